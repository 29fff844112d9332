"""A simulated class, drawn from an assignment's bank and packed as Canvas would pack it."""

import csv
import io
import json
import random
import zipfile
from collections.abc import Callable, Sequence

from autograder.desk.answers import load_answers, markable
from autograder.desk.questions import load_questions
from autograder.notebook.cells import Json, role_of
from autograder.notebook.filling import filled_in, model_answers
from autograder.notebook.masters import Master
from autograder.release.bank import Bank
from autograder.store.course import Course
from autograder.store.history import Entry
from autograder.store.marks import Edit, save_marks
from autograder.store.standings import load_standings

FIRST_ID = 1001
NOTE = "A simulated mark, drawn at random."


def simulated_answers(masters: Sequence[Master], bank: Bank, rng: random.Random) -> dict[str, str]:
    """One student's answers. Their skill is drawn once, so that scores spread as real ones do."""
    skill = rng.betavariate(5, 2)
    answers = {}
    for key, model in model_answers(masters).items():
        name = key.partition("/")[2]
        verdict = "right" if rng.random() < skill else "wrong"
        banked = [a.source for a in bank.answers if (a.cell, a.verdict) == (name, verdict)]
        typed = "\n".join(line for line in model.split("\n") if " SOLUTION" not in line)
        choices = bank.written.get(name) or banked + [typed] * (verdict == "right") or [typed]
        answers[key] = rng.choice(choices)
    return answers


def canvas_download(master: Master, bank: Bank, size: int, rng: random.Random) -> bytes:
    """The first few students damage their notebook, one is late, and the last hands in nothing."""
    accidents = [_cut_short, _edited(_delete_a_test), _edited(_lose_metadata), _edited(_crash)]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for number in range(size - 1):
            ((name, content),) = filled_in([master], simulated_answers([master], bank, rng)).items()
            if number < len(accidents):
                content = accidents[number](content)
            elif number == len(accidents):
                name = f"{master.name} (1).ipynb"
            late = "_LATE" if number == len(accidents) + 1 else ""
            who = f"student{number + 1:02}simulated{late}_{FIRST_ID + number}"
            zipped.writestr(f"{who}_{9 * FIRST_ID + number}_{name}", content)
    return archive.getvalue()


def canvas_gradebook(master: Master, size: int) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["Student", "ID", "SIS Login ID", "Section", f"{master.name} (1)"])
    writer.writerow(["    Points Possible", "", "", "", sum(c.points for c in master.cells)])
    for number in range(size):
        name, login = f"Student {number + 1:02}, Simulated", f"sim{number + 1:02}"
        writer.writerow([name, FIRST_ID + number, login, "Simulated class", ""])
    return table.getvalue().encode()


def mark_written_answers(
    course: Course, assignment: str, rng: random.Random, *, leave: int
) -> None:
    """Tick rubric items at random, as a marker would at the desk, for all but `leave` students."""
    standings = markable(load_standings(course, assignment))
    marked = standings[: len(standings) - leave]
    for key, question in load_questions(course, assignment).items():
        waiting = [s for s in marked if any(grade.key == key for grade in s.unmarked)]
        edits = []
        for answer in load_answers(course, assignment, question, waiting):
            ticks = sorted(i.id for i in question.rubric if i.points > 0 and rng.random() < 0.8)
            typed = question.max_score * rng.choice([0.5, 1, 1])
            entry = Entry(tuple(ticks), None, NOTE) if question.rubric else Entry(None, typed, NOTE)
            edits.append(Edit(answer.student, answer.version, Entry(), entry))
        save_marks(course, assignment, key, edits, "simulation", question.rubric)


def _cut_short(content: bytes) -> bytes:
    return content[: len(content) // 2]


def _edited(edit: Callable[[list[Json]], None]) -> Callable[[bytes], bytes]:
    def apply(content: bytes) -> bytes:
        notebook = json.loads(content)
        edit(notebook["cells"])
        return json.dumps(notebook).encode()

    return apply


def _delete_a_test(cells: list[Json]) -> None:
    cells.remove(next(c for c in cells if role_of(c["metadata"].get("nbgrader", {})) == "test"))


def _lose_metadata(cells: list[Json]) -> None:
    for cell in cells:
        cell["metadata"] = {}
        del cell["id"]


def _crash(cells: list[Json]) -> None:
    cells.insert(2, {"cell_type": "code", "metadata": {}, "source": "import os\nos.abort()"})
