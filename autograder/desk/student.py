"""One student's page: their marks and each one's history, their files, and a score to give."""

from pathlib import PurePosixPath
from urllib.parse import quote

from tornado.web import HTTPError

from autograder.base.errors import CourseError
from autograder.base.files import digest_of, is_notebook
from autograder.desk.answers import notebook_path
from autograder.desk.handler import Handler, read_number
from autograder.desk.marking import QuestionHandler
from autograder.desk.showing import address, handed_in_files, render, show_notebook
from autograder.store.changes import clear_score, give_score
from autograder.store.decisions import read_decisions
from autograder.store.doubts import open_doubts
from autograder.store.history import read_history
from autograder.store.marks import Refused
from autograder.store.standing import Standing, distinct_work
from autograder.store.standings import load_standings

MOST_NOTEBOOKS = 10


class StudentPage(Handler):
    def show(self, problem: str = "") -> str:
        standing = self._standing()
        where = (self.course, self.assignment, standing.work_id)
        files, history = handed_in_files(*where), read_history(*where)
        if standing.is_scored:
            folder = self.course.folder("autograded", *where[1:])
            paths = sorted(folder.glob("*.ipynb"))
        else:
            paths = [path for name, path in files.items() if is_notebook(name)]
        comments = standing.comments | standing.old_comments
        marks = {
            grade.key: history.mark(
                grade, None if grade.kind == "test" else comments.get(grade.key, "")
            )
            for grade in (standing.grades if standing.is_scored else [])
        }
        changes = [c for key, mark in marks.items() for c in history.leading_to(key, mark)]
        return self.page(
            "student",
            standing=standing,
            work=standing.work_id,
            seen=_state(standing),
            problem=problem,
            typed={name: self.get_body_argument(name, "") for name in ("points", "comment")},
            marks=marks,
            causes=open_doubts([standing]),
            can_drop=standing.work_id in read_decisions(self.course, self.assignment).scores,
            changes=changes,
            folder=self.course.folder("submitted", *where[1:]),
            files=files,
            notebooks=[show_notebook(*where, path) for path in paths[:MOST_NOTEBOOKS]],
        )

    def act(self) -> str | bytes:
        standing = self._standing()
        where = (self.course, self.assignment, standing.student)
        try:
            if self.get_body_argument("seen") != _state(standing):
                raise Refused("This work or its score has changed since you opened it.")
            if self.get_body_argument("clear", ""):
                clear_score(*where)
            else:
                points = read_number(self.get_body_argument("points"))
                give_score(*where, points, self.get_body_argument("comment", ""))
        except CourseError as error:
            self.set_status(422)
            return self.show(f"Not saved. {error}").encode()
        return address("student", assignment=self.assignment, id=standing.student)

    def _standing(self) -> Standing:
        student = self.get_query_argument("id")
        standings = load_standings(self.course, self.assignment)
        known = (*standings, *distinct_work(standings))  # Anonymous work has an id of its own.
        if not (standing := next((s for s in known if s.student == student), None)):
            raise HTTPError(404, "There is no student %r.", student)
        return standing


def _state(standing: Standing) -> str:
    return digest_of([standing.submission_digest, standing.given])


class WholeNotebook(QuestionHandler):
    def show(self) -> str:
        dealer, student = self.dealer(), self.get_query_argument("id")
        if student not in dealer.answers:
            raise HTTPError(404, "There is no graded work of %r.", student)
        where = (self.course, self.assignment, student)
        path = notebook_path(self.course, self.assignment, dealer.question, student)
        return render(
            "notebook",
            assignment=self.assignment,
            work=student,
            files=handed_in_files(*where),
            notebooks=[show_notebook(*where, path)] if path.exists() else [],
            marked=dealer.question.name,
        )


class HandedInFile(Handler):
    def show(self) -> bytes:
        student, name = self.get_query_argument("id"), self.get_query_argument("name", strip=False)
        is_known = student in self.course.submissions(self.assignment)
        files = handed_in_files(self.course, self.assignment, student) if is_known else {}
        if name not in files:
            raise HTTPError(404, "No such file was handed in.")
        # Never shown in place, where a student's HTML would have the marker's rights.
        self.set_header("Content-Type", "application/octet-stream")
        saved_as = quote(PurePosixPath(name).name)
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{saved_as}")
        return files[name].read_bytes()
