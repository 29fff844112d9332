"""A graded class with every kind of question, and a desk that serves it from this process."""

import asyncio
import copy
import re
import shutil
from contextlib import contextmanager, suppress
from threading import Thread

import pytest
import requests

from autograder.desk.answers import read_answer
from autograder.desk.questions import load_questions
from autograder.desk.server import Place, Server
from autograder.store.column import read_column
from autograder.store.marks import Edit, save_marks
from autograder.store.standings import load_standings
from tests.support.small_course import (
    SPREAD,
    WRONG_SPREAD,
    SmallCourse,
    add_after,
    answer,
    cell,
    judged,
)

ESSAY, NOTE, CODE, TASK, TEST = (f"work/{n}" for n in ("essay", "note", "tidy", "task", "test"))
RUBRIC = (
    "Rubric:\n- (2) Names outliers. | Look at the ends.\n- (1) Gives a cure.\n- (-0.5) Rambles."
)
ESSAYS = {
    "ada": "One outlier sets the spread, so use quartiles.",
    "bo": "It needs sorting, which takes a long time.",
    "cy": "An outlier sets the spread; use the quartiles!",
    "di": "Sorting is needed, and that takes long.",
    "ed": "No idea.",
    "flo": "No  idea.\n",
}


def questions(rubric=RUBRIC):
    task = cell(
        "## Extend\nPrint more.\n=== BEGIN MARK SCHEME ===\nAny output will do.\n"
        "Rubric:\n- (-1) Prints nothing.\n=== END MARK SCHEME ===",
        "task",
        kind="markdown",
        points=1,
    )
    task["metadata"]["nbgrader"].update(task=True, grade=False)
    model = f"=== BEGIN SOLUTION ===\nExtremes decide it.\n\n{rubric}\n=== END SOLUTION ==="
    tidy = "### BEGIN SOLUTION\nprint(1)\n# Rubric:\n# - (1) Is short.\n### END SOLUTION"
    return [
        cell("## Spread\nWrite `spread`.", kind="markdown"),
        answer("spread", SPREAD),
        judged("test", "assert spread([1, 3]) == 2", points=2),
        cell("print('The spread is', spread([1, 90]))", "shown"),
        cell("## Why\nWhy is the spread fragile?", kind="markdown"),
        cell(model, "essay", kind="markdown", solution=True, points=3),
        cell("## Note\nSay anything.", kind="markdown"),
        cell("Anything.", "note", kind="markdown", solution=True, points=3),
        cell("## Tidy\nPrint 1.", kind="markdown"),
        cell(tidy, "tidy", solution=True, points=1),
        task,
    ]


class Class(SmallCourse):
    def submit(self, student, *edits, **answers):
        usual = {"essay": ESSAYS.get(student), "note": f"Note of {student}.", "tidy": "print(1)"}
        wrong = {"spread": WRONG_SPREAD} if student in ("bo", "di") else {}
        return self.hand_in(student, *edits, **usual | wrong | answers)

    def standing(self, student):
        return next(s for s in load_standings(self.course, "hw") if s.student == student)

    def scores(self, key):
        standings = load_standings(self.course, "hw")
        return {
            s.student: g.score for s in standings for g in s.grades if g.key == key and s.is_scored
        }

    def mark(self, student, key):
        return read_column(self.course, "hw", key).mark(student)

    def opened(self, student, key):
        """What a marker would see now, as a function that saves an entry over that."""
        course = self.course
        question = load_questions(course, "hw")[key]
        version = read_answer(course, "hw", question, student)[0].version
        seen = self.mark(student, key).entry

        def save(wanted, by="ana"):
            edit = Edit(student, version, seen, wanted)
            return save_marks(course, "hw", key, [edit], by, question.rubric)

        save.seen, save.ids = seen, [item.id for item in question.rubric]
        return save


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    made = Class(tmp_path_factory.mktemp("class"), questions())
    for student in ESSAYS:
        made.submit(student, add_after("task", f"print('More from {student}')"))
    (made.submit("gus", essay="Cut.") / "work.ipynb").write_text('{"cells": [')
    made.grade(sandbox=False)
    with made.course.gradebook() as gradebook:
        gradebook.update_or_create_student("ada", first_name="Ada", last_name="Ñandú")
    return made


@pytest.fixture
def work(graded_class, tmp_path, monkeypatch):
    """Six graded students, of whom bo and di fail the test, and gus, who is held."""
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    own = copy.copy(graded_class)
    own.root = shutil.copytree(graded_class.root, tmp_path / "course")
    own.source = own.root / "source/hw"
    return own


@contextmanager
def running_desk(course, **place):
    server, loop = Server(course, ["ana", "ben"], Place(**place)), asyncio.new_event_loop()
    task = loop.create_task(server.serve())

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    (thread := Thread(target=run)).start()
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


@pytest.fixture
def desk(work):
    with running_desk(work.course) as server:
        yield server


class Visitor(requests.Session):
    """A marker who has followed their link, without a browser."""

    def __init__(self, server, marker="ana", verify=True, assignment="hw"):
        super().__init__()
        self.trust_env, self.verify, self.folder = False, verify, f"{server.url}/{marker}/"
        self.params = {"assignment": assignment}
        self.home = self.get(server.link(marker, ""))
        self.token = re.search(r'data-token="(\w+)"', self.home.text)[1]

    def page(self, name, /, **query):
        return self.get(self.folder + name, params=query)

    def form(self, name, fields, **query):
        return self.post(self.folder + name, {"desk": self.token, **fields}, params=query)

    def call(self, name, key, body):
        query, headers = {"cell": key}, {"X-Desk-Token": self.token}
        return self.post(self.folder + name, json=body, params=query, headers=headers)
