"""Writes final scores into the instructor's own Canvas gradebook or Moodle worksheet."""

import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.directory import Directory
from autograder.lms.formats import number
from autograder.lms.identity import words
from autograder.lms.roster import Roster, distinct_members, read_roster
from autograder.lms.table import Row
from autograder.store.course import Course
from autograder.store.standing import Standing

CANVAS_ASSIGNMENT = re.compile(r"(.*?) ?[(\uff08](\d+)[)\uff09]")


@dataclass(frozen=True)
class Filled:
    content: bytes
    lms: str
    column: str
    count: int
    notes: dict[str, list[str]]
    """The students to whom each note applies."""


def fill(
    course: Course,
    assignment: str,
    standings: list[Standing],
    path: Path,
    *,
    column: str = "",
    scale: bool = False,
) -> Filled:
    roster = read_roster(path, assignment)
    if not roster.lms and not column:
        raise CourseError(
            f"{path.name} is neither a Canvas gradebook nor a Moodle grading worksheet. "
            "To fill another file, name its column of grades with --column."
        )
    place = _grade_column(roster, assignment, column)
    rows = _rows_by_student(course, assignment, roster)
    notes = defaultdict(list)
    matched = {row.line for row in rows.values()}
    for row, who in roster.members:
        if row.line not in matched:
            notes["Left as they were, unknown to this course"].append(who.name or who.stem)
    values, has_decimal_comma = {}, _has_decimal_comma(roster)
    for standing in standings:
        if standing.student not in rows:
            if standing.status != "missing":
                notes[f"Handed in work, but have no row in {path.name}"].append(standing.student)
            continue
        row = rows[standing.student]
        if (reason := _reason_to_leave(roster, row, place, standing)) or standing.score is None:
            notes[f"Left as they were, {reason}"].append(standing.student)
            continue
        maximum = _maximum(roster, row, place)
        score = _rescaled(standing.score, standing.max_score, maximum, path.name, scale=scale)
        if roster.lms == "Moodle" and maximum is not None and score > maximum:
            notes["Cut to the maximum, since Moodle skips higher grades"].append(standing.student)
            score = maximum
        value, before = number(score, 2), row.cell(place)
        if _parse_number(before) != float(value):
            values[row.line] = value.replace(".", ",") if has_decimal_comma else value
            if before not in ("", "-"):
                notes["Replaced an earlier grade"].append(f"{standing.student} (was {before})")
        else:
            values[row.line] = before
    content = roster.table.with_cells(place, values)
    return Filled(content, roster.lms, roster.table.header.cells[place], len(values), notes)


def _rows_by_student(course: Course, assignment: str, roster: Roster) -> dict[str, Row]:
    members = distinct_members(roster)
    students = Directory(course, assignment).find([who for _, who in members])
    rows = {student: row for student, (row, _) in zip(students, members, strict=True) if student}
    if not rows:
        raise CourseError(
            f"Nobody in {roster.table.name} is a student of this course. "
            f"Was it exported from {assignment}, the assignment that you collected?"
        )
    return rows


def _grade_column(roster: Roster, assignment: str, wanted: str) -> int:
    headings = roster.table.header.cells
    if not wanted and roster.lms == "Moodle" and "grade" in roster.columns:
        return roster.columns["grade"]
    titles = {
        place: match[1]
        for place, heading in enumerate(headings)
        if (match := CANVAS_ASSIGNMENT.fullmatch(heading))
    }
    taken = {place for meaning, place in roster.columns.items() if meaning != "grade"}
    free = {place: cell for place, cell in enumerate(headings) if cell and place not in taken}
    name = words(wanted or assignment)
    phrase = f" {' '.join(name)} "
    guesses = [
        [p for p, cell in (free | titles).items() if "".join(words(cell)) == "".join(name)],
        [p for p in titles if phrase in f" {' '.join(words(headings[p]))} "],
        [
            p
            for p in titles
            if len(titles) == 1 and not wanted and _may_be(roster, p, titles[p], assignment)
        ],
    ]
    if len(places := next(filter(None, guesses), [])) == 1:
        return places[0]
    options = ", ".join(repr(headings[place]) for place in places or titles or free)
    raise CourseError(
        f"Which column of {roster.table.name} is {wanted or assignment}? "
        f"Name one with --column: {options or 'it has no column for grades'}."
    )


def _may_be(roster: Roster, place: int, title: str, assignment: str) -> bool:
    """`Homework 1` may be ps1 and `Homework 2` is not. Failing numbers, it must be empty."""
    theirs, ours = ({*map(int, re.findall(r"\d{1,9}", name))} for name in (title, assignment))
    if theirs and ours:
        return bool(theirs & ours)
    return not any(row.cell(place) for row, _ in roster.members)


def _reason_to_leave(roster: Roster, row: Row, place: int, standing: Standing) -> str:
    if not standing.is_final:
        return standing.status
    if row.cell(place).upper() == "EX":
        return "excused"
    return "locked in Moodle" if roster.cell(row, "unlocked").casefold() == "no" else ""


def _maximum(roster: Roster, row: Row, place: int) -> float | None:
    cell = roster.cell(row, "maximum")
    for other in roster.table.body[:5] if roster.lms == "Canvas" else []:
        if "points possible" in map(str.casefold, other.cells):
            cell = other.cell(place)
    if cell and _parse_number(cell) is None:
        raise CourseError(f"{roster.table.name}: the maximum grade {cell!r} is not a clear number.")
    return _parse_number(cell)


def _rescaled(score: float, ours: float, theirs: float | None, name: str, *, scale: bool) -> float:
    if theirs is None and scale:
        raise CourseError(f"{name} gives no maximum grade to scale to.")
    if theirs is None or math.isclose(ours, theirs, abs_tol=0.005):
        return score
    if not scale or not ours or not theirs:
        raise CourseError(
            f"The assignment is out of {ours:g}, but {name} expects grades out of {theirs:g}. "
            "Add --scale to convert them, or change the maximum in the LMS and export again."
        )
    return score * theirs / ours


def _parse_number(cell: str) -> float | None:
    """`1,000` could be one or a thousand, so it is no number."""
    cell = unicodedata.normalize("NFKC", cell)
    is_clear = re.fullmatch(r"\d+([.,]\d+)?(E[+-]\d\d)?", cell) and not re.fullmatch(
        r"\d{1,3},\d{3}", cell
    )
    return float(cell.replace(",", ".")) if is_clear else None


def _has_decimal_comma(roster: Roster) -> bool:
    cells = (cell for row in roster.table.body for cell in row.cells)
    return any(re.fullmatch(r"\d+,\d\d?", cell) for cell in cells)
