"""Writes final scores into the file that the instructor exported from the LMS."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.directory import Directory
from autograder.lms.formats import number
from autograder.lms.identity import spelling, words
from autograder.lms.roster import Roster
from autograder.lms.scaling import scaled
from autograder.lms.systems import moodle, read_roster
from autograder.lms.table import Row, parse_number
from autograder.store.course import Course
from autograder.store.groups import read_groups
from autograder.store.links import Column, linking, read_link
from autograder.store.standing import Standing

Ask = Callable[[str, list[str]], int]
"""Puts a question to the instructor, and returns which of the options they chose."""


@dataclass(frozen=True)
class Options:
    column: str = ""
    out_of: float | None = None
    """The column's maximum, for a file that does not give it."""
    scale: bool = False
    ask: Ask | None = None


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    count: int
    notes: dict[str, list[str]]
    """The students to whom each note applies."""
    next_step: str


def fill(
    course: Course,
    assignment: str,
    standings: list[Standing],
    path: Path,
    options: Options = Options(),
) -> Filled:
    roster = read_roster(path, assignment)
    known = read_link(course, assignment).columns.get(roster.lms)
    place = _grade_column(roster, known, options)
    heading, key = roster.headings[place], roster.column_key(place)
    if scale := roster.scale(place):
        raise CourseError(
            f"{heading!r} in {path.name} is graded on a scale ({scale}), which takes no number. "
            "Grade it in points in the LMS, and export it again."
        )
    column = Column(key, options.out_of or (known.maximum if known and known.key == key else None))
    rows = _rows_by_student(course, roster)
    notes = defaultdict(list)
    matched = {row.line for row in rows.values()}
    for row, who in roster.people:
        if row.line not in matched:
            notes["Left as they were, unknown to this course"].append(who.name or who.stem)
    values, count, has_decimal_comma = {}, 0, _has_decimal_comma(roster)
    for standing in standings:
        student = standing.student
        if not (own := rows.get(student)):
            if standing.has_feedback:
                notes[f"Handed in work, but have no row in {path.name}"].append(student)
            continue
        before, reason = own.cell(place), roster.reason_to_leave(own, place)
        if standing.is_excused and roster.excusal and not reason:
            value = roster.excusal
        elif reason or not standing.is_final:
            notes[f"Left as they were, {reason or standing.status}"].append(student)
            continue
        else:
            maximum = _maximum(roster, own, place, column, standing, options)
            score = scaled(standing, maximum, path.name, scale=options.scale)
            if score > maximum and not roster.takes_extra_credit:
                notes[f"Cut to the maximum, since {roster.lms} skips higher grades"].append(student)
                score = maximum
            value = number(score, 2).replace(".", "," if has_decimal_comma else ".")
        count += 1
        if parse_number(before) is None or parse_number(before) != parse_number(value):
            values[own.line] = value
            if parse_number(before) is not None:
                notes["Replaced an earlier grade"].append(f"{student} (was {before})")
    if column != known and (column.maximum or roster.titles()[place] != assignment or known):
        with linking(course, assignment) as link:
            link.columns[roster.lms] = column
    return Filled(roster.filled(place, values), heading, count, notes, roster.upload_step)


def _rows_by_student(course: Course, roster: Roster) -> dict[str, Row]:
    assignment, name = roster.assignment, roster.table.name
    directory, listed = Directory(course, assignment), [who for _, who in roster.people]
    students = directory.find(listed)
    rows = {
        student: row for student, (row, _) in zip(students, roster.people, strict=True) if student
    }
    if roster.lms == moodle.NAME:
        kind = moodle.key_kind(assignment)
        numbers = {who.keys[kind] for who in directory.people.values() if kind in who.keys}
        has_teams = any(roster.cell(row, "group") for row, _ in roster.people)
        if has_teams and numbers and not read_groups(course, assignment):
            raise CourseError(
                f"{name} is for groups, but the work was collected without them. "
                f"Run `course collect {assignment} DOWNLOAD --roster {name}` first."
            )
        if numbers and numbers.isdisjoint(who.keys[kind] for who in listed):
            raise CourseError(
                f"{name} is the worksheet of another assignment: its participants' numbers are "
                f"not those of the work that you collected for {assignment}."
            )
    if not rows:
        raise CourseError(
            f"Nobody in {name} is a student of this course. "
            f"Was it exported from {assignment}, the assignment that you collected?"
        )
    return rows


def _grade_column(roster: Roster, known: Column | None, options: Options) -> int:
    """The column that was named, now or before, or else the one with the assignment's own name."""
    titles, wanted = roster.titles(), options.column or roster.assignment
    phrase = f" {' '.join(words(wanted))} "
    places = [
        place
        for place, title in titles.items()
        if spelling(wanted) in (spelling(title), spelling(roster.headings[place]))
    ]
    if options.column:
        places = places or [
            p for p in titles if phrase in f" {' '.join(words(roster.headings[p]))} "
        ]
    elif known:
        places = [place for place in titles if roster.column_key(place) == known.key] or places
    if len(places) == 1:
        return places[0]
    places = places or list(titles)
    question = f"Which column of {roster.table.name} is {wanted}?"
    if options.ask and places:
        return places[options.ask(question, [roster.headings[place] for place in places])]
    listed = ", ".join(repr(roster.headings[place]) for place in places)
    raise CourseError(
        f"{question} Name one with --column, and it will be remembered: {listed}."
        if places
        else f"{roster.table.name} has no column for grades."
    )


def _maximum(
    roster: Roster, row: Row, place: int, column: Column, standing: Standing, options: Options
) -> float:
    where = f"{roster.headings[place]!r} in {roster.table.name}"
    stated = parse_number(cell := roster.maximum(row, place))
    if stated is not None and options.out_of not in (None, stated):
        raise CourseError(f"{where} is out of {stated:g}, not {options.out_of:g}.")
    if stated is not None:
        return stated
    if column.maximum:
        return column.maximum
    if roster.takes_plain_points(place) and not (cell or options.scale):
        return standing.max_score
    found = (
        f"The maximum of {where}, {cell!r}, is no clear number"
        if cell
        else f"{where} has no maximum"
    )
    raise CourseError(f"{found}. Say what it is with --out-of POINTS.")


def _has_decimal_comma(roster: Roster) -> bool:
    cells = (cell for row in roster.table.body for cell in row.cells)
    return any(re.fullmatch(r"\d+,\d\d?", cell) for cell in cells)
