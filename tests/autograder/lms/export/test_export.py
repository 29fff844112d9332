import csv
import json
import re
from pathlib import Path

import pytest

from autograder.base.errors import CourseError
from tests.support.marked_class import fully_marked, run

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),ps1 (12),Final Score\n"
    "    Points Possible,,,,,5.00,{maximum},(read only)\n"
    '"Núñez, Ana",1,,ana,"A",4.50,{ana},90.0\n'
    '\n"Bo",2,,bo,"A ""B""",EX,1.00,\n'
    "Zed,3,,zed,=A1,,,"
)
MOODLE = (
    '"Identifier","Full name","Email address","Grade","Maximum grade","Grade can be changed",'
    '"Feedback comments"\n"Participant 7","Ana","ana@x.edu","{ana}","10,00","{open}","One\ntwo"\n'
)


def fill(content, *options):
    Path("lms.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("export", "ps1", "--fill", "lms.csv", *options)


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


@pytest.mark.parametrize(
    ("encoding", "mark", "separator", "line_end"),
    [
        ("utf-8", "", ",", "\n"),
        ("utf-8", "\ufeff", ";", "\r\n"),
        ("cp1252", "", ",", "\r\n"),
        ("utf-16-le", "\ufeff", "\t", "\r\n"),
        ("utf-16-be", "\ufeff", ",", "\r"),
    ],
)
def test_filling_changes_only_the_final_grades_bytes(graded, encoding, mark, separator, line_end):
    def saved(ana):
        text = CANVAS.format(maximum="10.00", ana=ana).replace("\n", line_end)
        return (mark + text.replace(",", separator)).encode(encoding)

    graded.hand_in("bo")
    outcome = fill(saved(""))
    assert outcome.stdout_bytes == saved("8")
    assert "unmarked (1): bo" in outcome.stderr
    assert "unknown to this course (1): Zed" in outcome.stderr


def test_another_maximum_is_refused_unless_scaled(graded):
    with pytest.raises(CourseError, match=r"out of 10.*out of 25.*--scale"):
        fill(CANVAS.format(maximum=25, ana=""))
    outcome = fill(CANVAS.format(maximum=25, ana=3), "--scale")
    assert outcome.stdout == CANVAS.format(maximum=25, ana=20)
    assert "ana (was 3)" in outcome.stderr


def test_an_excused_student_stays_excused(graded):
    excused = CANVAS.format(maximum=10, ana="EX")
    assert fill(excused).stdout == excused


def test_a_column_is_not_guessed_among_several(graded):
    renamed = CANVAS.replace("ps1 (12)", "Problem set (12)")
    with pytest.raises(CourseError, match=r"'Quiz \(11\)', 'Problem set \(12\)'"):
        fill(renamed.format(maximum=10, ana=""))
    outcome = fill(renamed.format(maximum=10, ana=""), "--column", "problem set")
    assert outcome.stdout == renamed.format(maximum=10, ana=8)


@pytest.mark.parametrize(
    ("essay", "is_open", "grade"), [(2.5, "Yes", "8,5"), (2.5, "No", ""), (9, "Yes", "10")]
)
def test_a_moodle_worksheet(graded, essay, is_open, grade):
    graded.mark("ana", "essay", essay)
    outcome = fill(MOODLE.format(ana="", open=is_open))
    assert outcome.stdout == MOODLE.format(ana=grade, open=is_open)


@pytest.mark.parametrize(("title", "before"), [("Homework 01", 3), ("Means", "")])
def test_a_lone_column_that_may_be_the_assignment_is_filled(graded, title, before):
    assert fill(f"Student,ID,Section,{title} (7)\nAna,1,A,{before}").stdout.endswith("A,8")


@pytest.mark.parametrize(("title", "before"), [("Homework 2", ""), ("Midterm", 3)])
def test_a_lone_column_of_another_assignment_is_not_overwritten(graded, title, before):
    with pytest.raises(CourseError, match="--column"):
        fill(f"Student,ID,Section,{title} (7)\nAna,1,A,{before}")


def test_a_file_of_another_class_is_refused(graded):
    with pytest.raises(CourseError, match="Nobody"):
        fill("Student,ID,Section,ps1 (1)\nZed,3,A,\n")
