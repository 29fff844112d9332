import csv
import json
import re
from pathlib import Path

from tests.support.marked_class import fully_marked, run


def test_only_final_work_has_a_score_in_the_csv(graded):
    graded.hand_in("bo")
    graded.course.folder("submitted", "ps1", "cy").mkdir(parents=True)
    with graded.course.gradebook() as gradebook:
        gradebook.add_student("di")
    outcome = run("export", "ps1")
    columns = ("student", "status", "score", "score_so_far", "p1/test_mean", "p1/essay")
    assert [[row[c] for c in columns] for row in csv.DictReader(outcome.stdout.splitlines())] == [
        ["ana", "graded", "8", "", "4", "2"],
        ["bo", "unmarked", "", "5", "4", ""],
        ["cy", "held", "", "", "", ""],
        ["di", "missing", "", "", "", ""],
    ]
    assert "1 graded, 1 unmarked, 1 held, 1 missing" in outcome.stderr


def test_json(graded):
    graded.hand_in("bo")
    run("export", "ps1", "-o", "grades.json")
    cells = {"p1/test_mean": 4, "p1/test_open": 1, "p1/essay": None, "p1/plot": None}
    expected = {"student": "bo", "status": "graded", "score": 5, "max_score": 10, "late": False}
    expected |= {"cells": cells, "flags": [], "final": False}
    assert expected.items() <= json.loads(Path("grades.json").read_bytes())[1].items()


def test_no_cell_is_a_formula_however_a_spreadsheet_splits_the_row(graded):
    fully_marked(graded, "=1+1", name=" @SUM(A1)")
    graded.record("=1+1", flags=["-2;+3\t=4\n=5\x1b[31m"])
    text = run("export", "ps1").stdout
    assert "'=1+1" in text
    assert not [cell for cell in re.split("[,;\t\n]", text) if re.match(r'[ "]*[=+@-]', cell)]
    assert "\x1b" not in text
