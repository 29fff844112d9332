"""Where each student stands on all the assignments together."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.store.course import Course
from autograder.store.sheet import read_sheet
from autograder.store.standing import DIGITS, Standing, Status
from autograder.store.standings import load_standings

NOT_FINAL: tuple[Status, ...] = ("unmarked", "provisional", "held")


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str
    standings: dict[str, Standing]
    """By assignment."""

    def assignments(self, *statuses: Status) -> list[str]:
        return [name for name, standing in self.standings.items() if standing.status in statuses]

    @property
    def total(self) -> float | None:
        """Missing work counts as nothing. There is no total while any score may change."""
        earned = sum(standing.score or 0.0 for standing in self.standings.values())
        return None if self.assignments(*NOT_FINAL) else round(earned, DIGITS)

    @property
    def max_total(self) -> float:
        asked = (s.max_score for s in self.standings.values() if not s.is_excused)
        return round(sum(asked, 0.0), DIGITS)

    @property
    def late_days_used(self) -> int:
        return sum(s.lateness.free_days for s in self.standings.values() if not s.given)


@dataclass(frozen=True)
class Term:
    assignments: list[str]
    """Those for which there is any work or score, by due date and then by name."""
    students: list[Student]


def load_term(course: Course) -> Term:
    sheets = {name: read_sheet(course, name) for name in course.assignments()}
    names, by_student = [], defaultdict[str, dict[str, Standing]](dict)
    for name in sorted(sheets, key=lambda name: (str(sheets[name].due or "never"), name)):
        if not (sheets[name].blanks or course.submissions(name)):
            continue
        standings = load_standings(course, name)
        if any(standing.has_feedback for standing in standings):
            names.append(name)
            for standing in standings:
                by_student[standing.student][name] = standing
    students = []
    for student, own in sorted(by_student.items()):
        first = next(iter(own.values()))
        students.append(Student(student, first.name, first.email, own))
    return Term(names, students)
