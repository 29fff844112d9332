"""The words with which the LMS commands end."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.errors import CourseError
from autograder.base.wording import counted
from autograder.cli.terminal import say
from autograder.store.course import Course
from autograder.store.links import read_link
from autograder.store.standing import Standing, tally
from autograder.store.standings import load_standings
from autograder.store.term import NOT_FINAL, Term

if TYPE_CHECKING:
    from autograder.lms.fill import Filled
    from autograder.lms.intake import Collection
    from autograder.lms.returns import Returns

NAMES_SHOWN = 20


def say_collection(course: Course, assignment: str, found: "Collection") -> None:
    from autograder.lms.attempts import attempts_folder
    from autograder.lms.intake import unclaimed_folder

    outcomes = Counter(found.outcomes.values())
    source = f"a {found.lms} download" if found.lms else "plain folders and files"
    groups = [group for group in found.groups if group.holder in found.outcomes]
    senders = [counted(len(groups), "group")] * bool(groups)
    if len(found.outcomes) > len(groups) or not groups:
        senders.append(counted(len(found.outcomes) - len(groups), "student"))
    kinds = ", ".join(f"{count} {kind}" for kind, count in outcomes.items()) or "nothing yet"
    say(f"Collected {' and '.join(senders)} from {source}: {kinds}.")
    others = {
        "receipts": found.receipts,
        "stray": len(found.strays),
        "refused": len(found.refused),
        "system clutter": found.clutter,
    }
    files = {"students' work": found.files - sum(others.values())} | others
    kinds = ", ".join(f"{kind} {count}" for kind, count in files.items() if count)
    say(f"{counted(found.files, 'file')}: {kinds or 'none'}.")
    if kept := found.earlier_attempts + outcomes.total() - outcomes["new"] - outcomes["unchanged"]:
        folder = attempts_folder(course, assignment).relative_to(course.root)
        say(f"{counted(kept, 'earlier attempt')} kept in {folder}.")
    unclaimed = unclaimed_folder(course, assignment).relative_to(course.root)
    lists = {
        "Replaced by newer work": [s for s, o in found.outcomes.items() if o == "replaced"],
        "Older than the work already here": [s for s, o in found.outcomes.items() if o == "older"],
        "Groups": [f"{group.name} ({', '.join(group.members)})" for group in groups],
        "Marked late": found.marked_late,
        "Drafts": found.drafts,
        "Nothing handed in": found.missing,
        "Not on the roster": found.not_on_roster,
        f"Nobody's files, kept in {unclaimed}": found.strays,
    }
    for title, names in lists.items():
        if names:
            say(f"{title} ({len(names)}): {', '.join(names)}")
    for entry in found.refused:
        say(f"Refused {entry}.")
    for student, note in found.notes:
        say(f"{student}: {note.words()}" if student else note.words())
    if found.assumed_zone:
        say(f"Times were read in {found.assumed_zone}. If that is wrong, add --timezone.")


def say_after_change(course: Course, assignment: str, students: Container[str] = ()) -> None:
    standings = []
    with suppress(CourseError):  # A due date may be set before the assignment is released.
        standings = load_standings(course, assignment)
    shared = {standing.work_id for standing in standings if standing.student in students}
    for standing in standings:
        if standing.work_id in shared:
            score = (
                "" if standing.score is None else f", {standing.score:g} of {standing.max_score:g}"
            )
            penalty = f" after a late penalty of {standing.penalty:g}" if standing.penalty else ""
            say(f"{standing.student}: {standing.status}{score}{penalty}.")
    if not students:
        for line in _lateness(assignment, standings):
            say(line)
    is_linked = bool(read_link(course, assignment).url)
    if any(s.needs_grading for s in standings) if standings else course.submissions(assignment):
        say(f"Next: course grade {assignment}")
    elif not any(standing.has_feedback for standing in standings):
        say(
            f"Next: course pull {assignment}"
            if is_linked
            else f"Next: course collect {assignment} ZIP"
        )
    elif is_linked:
        say(f"Next: course push {assignment}")
    else:
        say(f"Next: course export {assignment}, and course feedback {assignment}")


def say_export(
    assignment: str, standings: list[Standing], filled: "Filled | None", output: Path | None
) -> None:
    statuses = Counter(standing.status for standing in standings)
    lines = [f"{counted(len(standings), 'student')}: {tally(standings)}."]
    lines += _lateness(assignment, standings)
    if flagged := [standing.student for standing in standings if standing.flags]:
        lines.append(listed("Flagged", flagged))
    if filled:
        lines.append(f"Filled {counted(filled.count, 'grade')} under {filled.column!r}.")
        lines += [listed(note, names) for note, names in filled.notes.items()]
    if output:
        lines.append(f"Wrote {output}.")
    if statuses["provisional"]:
        step = f"course review {assignment}, for the provisional scores, then export again"
    elif statuses["held"]:
        step = f"course report {assignment}, which says what the held work needs"
    elif statuses["unmarked"]:
        step = f"course mark {assignment}, for the written answers, then export again"
    elif filled:
        step = filled.next_step
    else:
        step = f"course export {assignment} --fill LMS_FILE -o FILE, for a file that your LMS takes"
    if filled and step != filled.next_step:
        lines.append(f"For the scores that are final, {filled.next_step}.")
    for line in [*lines, f"Next: {step}"]:
        say(line, err=True)


def say_term(term: Term, output: Path | None) -> None:
    students, assignments = len(term.students), len(term.assignments)
    say(f"{counted(students, 'student')}, {counted(assignments, 'assignment')}.", err=True)
    if waiting := [student.id for student in term.students if student.assignments(*NOT_FINAL)]:
        say(listed("No total yet, since a score is not final", waiting), err=True)
    if output:
        say(f"Wrote {output}.", err=True)


def say_returns(assignment: str, returns: "Returns") -> None:
    if returns.left_out:
        say(
            listed(
                "Not in the zip, since Canvas would give it a name that it cannot open under",
                returns.left_out,
            )
        )
        say(f"Send their pages from feedback/ yourself, or use `course push {assignment}`.")


def _lateness(assignment: str, standings: list[Standing]) -> Iterator[str]:
    if late := [standing.student for standing in standings if standing.lateness.is_late]:
        yield listed("Late", late)
    if untimed := [standing.student for standing in standings if standing.lateness.is_time_unknown]:
        yield listed("Not judged late, for want of a time of handing in", untimed)
        yield f"Give Moodle's worksheet as --roster, or run `course handed-in {assignment} ...`."


def listed(title: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return f"{title} ({len(names)}): {', '.join(names[:NAMES_SHOWN])}{more}"
