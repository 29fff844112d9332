"""A file that gives a time for each of many students."""

import re
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.dates import read_time
from autograder.lms.directory import Directory
from autograder.lms.roster import BLANKS, Roster
from autograder.lms.systems import read_roster
from autograder.store.course import Course
from autograder.store.times import parse_time


def read_times(course: Course, assignment: str, path: Path, column: str = "") -> dict[str, str]:
    """Return each student's time in ISO 8601. A row with no time is passed over."""
    roster = read_roster(path, assignment)
    place = _time_column(roster, column)
    students = Directory(course, assignment).find([who for _, who in roster.people])
    times, faults = dict[str, str](), []
    found = {row.line: student for student, (row, _) in zip(students, roster.people, strict=True)}
    for row, who, first in roster.rows:
        if (cell := row.cell(place)).casefold() in BLANKS:
            continue
        try:
            if (student := found[first.line]) is None:
                raise CourseError(f"{who.name or who.stem} is not one student of this course.")
            time = (read_time(cell) or parse_time(cell)).isoformat()
            if times.setdefault(student, time) != time:
                raise CourseError(f"{student} has another time on line {first.line}.")
        except CourseError as error:
            faults.append(f"{path.name}, line {row.line}: {error}")
    if faults:
        raise CourseError("\n".join([*faults[:10], "Nothing was changed."]))
    return times


def _time_column(roster: Roster, wanted: str) -> int:
    titles = {p: cell for p, cell in enumerate(roster.headings) if p not in roster.columns.values()}
    if wanted:
        places = [place for place, title in titles.items() if title.casefold() == wanted.casefold()]
    elif "time" in roster.columns:
        places = [roster.columns["time"]]
    else:
        dated = re.compile(r"\d[-/.:]\d+[-/.: ]|\d \w+\.?,? \d{4}|\d, \d{4}").search
        places = [place for place in titles if any(map(dated, roster.table.column(place)))]
    if len(places) != 1:
        options = ", ".join(repr(titles[place]) for place in places or titles) or "it has no other"
        raise CourseError(
            f"Which column of {roster.table.name} has the times? Name it with --column: {options}."
        )
    return places[0]
