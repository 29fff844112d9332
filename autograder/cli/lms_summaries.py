"""The words with which the LMS commands end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.wording import counted
from autograder.cli.terminal import say
from autograder.lms.attempts import Outcome, attempts_folder
from autograder.lms.collect import Collection, unclaimed_folder
from autograder.lms.fill import Filled
from autograder.store.course import Course
from autograder.store.standing import Standing, tally
from autograder.store.standings import load_standings

NAMES_SHOWN = 20


def say_collection(course: Course, assignment: str, found: Collection) -> None:
    outcomes = Counter(found.outcomes.values())
    source = f"a {found.lms} download" if found.lms else "plain folders and files"
    say(f"Collected {counted(len(found.outcomes), 'student')} from {source}: {_tally(outcomes)}.")
    others = {
        "receipts": found.receipts,
        "stray": len(found.strays),
        "refused": len(found.refused),
        "system clutter": found.clutter,
    }
    files = {"students' work": found.files - sum(others.values())} | others
    kinds = ", ".join(f"{kind} {count}" for kind, count in files.items() if count)
    say(f"{counted(found.files, 'file')}: {kinds}.")
    if kept := found.earlier_attempts + outcomes["replaced"] + outcomes["older"]:
        folder = attempts_folder(course, assignment).relative_to(course.root)
        say(f"{counted(kept, 'earlier attempt')} kept in {folder}.")
    unclaimed = unclaimed_folder(course, assignment).relative_to(course.root)
    lists = {
        "Replaced by newer work": [s for s, o in found.outcomes.items() if o == "replaced"],
        "Older than the work already here": [s for s, o in found.outcomes.items() if o == "older"],
        "Marked late": found.marked_late,
        "Nothing handed in": found.missing,
        "Not on the roster": found.not_on_roster,
        f"Nobody's files, kept in {unclaimed}": found.strays,
    }
    for title, names in lists.items():
        if names:
            say(f"{title} ({len(names)}): {', '.join(names)}")
    for line in [*(f"Refused {entry}." for entry in found.refused), *found.flags]:
        say(line)
    if found.assumed_zone:
        say(f"Times were read in {found.assumed_zone}. If that is wrong, add --timezone.")


def say_after_change(course: Course, assignment: str, student: str | None = None) -> None:
    standings = []
    with suppress(CourseError):  # A due date may be set before the assignment is released.
        standings = load_standings(course, assignment)
    for standing in standings:
        if standing.student == student:
            score = (
                "" if standing.score is None else f", {standing.score:g} of {standing.max_score:g}"
            )
            penalty = f" after a late penalty of {standing.penalty:g}" if standing.penalty else ""
            say(f"{student}: {standing.status}{score}{penalty}.")
    if student is None:
        for line in _lateness(assignment, standings):
            say(line)
    if any(standing.status != "missing" for standing in standings):
        say(f"Next: course feedback {assignment}, and course export {assignment}")
    else:
        say(f"Next: course collect {assignment} ZIP")


def say_export(
    assignment: str, standings: list[Standing], filled: Filled | None, output: Path | None
) -> None:
    statuses = Counter(standing.status for standing in standings)
    lines = [f"{counted(len(standings), 'student')}: {tally(standings)}."]
    lines += _lateness(assignment, standings)
    if flagged := [standing.student for standing in standings if standing.flags]:
        lines.append(_listed("Flagged", flagged))
    if filled:
        lines.append(f"Filled {counted(filled.count, 'grade')} under {filled.column!r}.")
        lines += [_listed(note, names) for note, names in filled.notes.items()]
    if output:
        lines.append(f"Wrote {output}.")
    if statuses["provisional"]:
        step = f"course review {assignment}, for the provisional scores, then export again"
    elif statuses["held"]:
        step = f"course report {assignment}, which says what the held work needs"
    elif statuses["unmarked"]:
        step = f"course mark {assignment}, for the written answers, then export again"
    elif filled:
        step = f"upload the file to {filled.lms or 'your LMS'}"
    else:
        step = f"course export {assignment} --fill LMS_FILE -o FILE, for a file that your LMS takes"
    for line in [*lines, f"Next: {step}"]:
        say(line, err=True)


def _lateness(assignment: str, standings: list[Standing]) -> Iterator[str]:
    if late := [standing.student for standing in standings if standing.lateness.is_late]:
        yield _listed("Late", late)
    if untimed := [standing.student for standing in standings if standing.lateness.is_time_unknown]:
        yield _listed("Taken as on time, for want of a time of handing in", untimed)
        yield f"Give Moodle's worksheet as --roster, or run `course handed-in {assignment} ...`."


def _listed(title: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return f"{title} ({len(names)}): {', '.join(names[:NAMES_SHOWN])}{more}"


def _tally(counts: Counter[Outcome]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items())
