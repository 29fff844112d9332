"""Downloads as each LMS names them, and a course to collect them into."""

import io
import json
import shutil
import zipfile
from dataclasses import dataclass

from autograder.lms.collect import collect
from autograder.lms.intake import Options
from autograder.store.course import Course
from autograder.store.standing import distinct_work
from autograder.store.standings import load_standings
from tests.support.marked_class import fully_marked


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    login: str
    number: int


CLASS = [
    Person("Bo", "Baker", "bbaker", 101),
    Person("José", "Núñez", "j_nunez", 102),
    Person("Sam", "Lee", "slee1", 103),
    Person("Sam", "Lee", "slee2", 104),
    Person("Ann_Marie", "O'Neil", "aoneil", 105),
]
FORMS = {
    "canvas": "{sortable}_{p.number}_9{p.number}_{file}",
    "moodle": "{p.first} {p.last}_{p.number}_assignsubmission_file/{file}",
    "moodle_old": "{p.first} {p.last}_{p.number}_assignsubmission_file_/{file}",
    "moodle_flat": "{p.first} {p.last}_{p.number}_assignsubmission_file_{file}",
    "blackboard": "Week_1_{p.login}_attempt_2026-10-05-23-10-09_{file}",
    "brightspace": "{p.number}-77 - {p.first} {p.last} - Oct 5, 2026 905 AM/{file}",
    "brightspace_flat": "{p.number}-77 - {p.first} {p.last} - Oct 5, 2026 1105 PM - {file}",
    "folders": "{p.login}/{file}",
    "files": "{p.login}_{file}",
}
ROSTER = "id,first_name,last_name,lms_user_id\n" + "".join(
    f"{p.login},{p.first},{p.last},{p.number}\n" for p in [*CLASS, Person("Al", "Ng", "ang", 106)]
)


def named(form, person, file="hw.ipynb"):
    sortable = f"{person.last}{person.first}".lower().replace("'", "")
    return FORMS[form].format(p=person, sortable=sortable, file=file)


def zipped(files, date=(2026, 10, 6, 12, 0, 0)):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, date)
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


class Inbox:
    """Collects into one assignment of the course in `root`."""

    def __init__(self, root, assignment="ps1"):
        self.course, self.assignment = Course.open(root), assignment

    def file(self, name, content):
        path = self.course.root / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def collect(self, files, roster=None, **options):
        download = self.file("download.zip", files if isinstance(files, bytes) else zipped(files))
        roster = roster and self.file("roster.csv", roster)
        return collect(self.course, self.assignment, download, roster, Options(**options))

    def submitted(self):
        folders = self.course.submissions(self.assignment)
        return {student: contents(folder) for student, folder in folders.items()}

    def notebooks(self):
        return {student: files.get("hw.ipynb") for student, files in self.submitted().items()}

    def kept(self, kind="attempts"):
        return sorted(contents(self.course.records_folder(self.assignment) / kind).values())


def answered(graded, **answers):
    """The released p1 as text, with these cells' answers."""
    notebook = json.loads((graded.course.folder("release", "ps1") / "p1.ipynb").read_bytes())
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = answers.get(name, cell["source"])
    return json.dumps(notebook)


def as_if_graded(graded, *students):
    """Give collected work a final 8, without a kernel. With no ids, all that awaits grading."""
    waiting = distinct_work(load_standings(graded.course, "ps1"))
    for student in students or [work.student for work in waiting if work.needs_grading]:
        folder = graded.course.folder("submitted", "ps1", student)
        with graded.course.gradebook() as gradebook:
            name = gradebook.find_student(student).first_name
        aside = folder.rename(folder.with_name("aside"))
        fully_marked(graded, student, name=name)
        shutil.rmtree(folder)
        aside.rename(folder)
        graded.record(student)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_text("latin-1") for p in files}
