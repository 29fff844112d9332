import csv
from pathlib import Path

import pytest
from openpyxl import Workbook

from autograder.base.errors import CourseError
from autograder.lms import fill as filling
from autograder.store.standings import load_standings
from tests.support.downloads import Inbox
from tests.support.marked_class import fully_marked, run

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (11),ps1 (12),Final Score\n"
    ",,,,,,Manual Posting,,\n"
    "    Points Possible,,,,,,5.00,{maximum},(read only)\n"
    '"Núñez, Ana",1,,ana,"A",call,4.50,{ana},90.0\n'
    '\n"Bo",2,,bo,"A ""B""",,EX,1.00,\n'
    "Zed,3,,zed,=A1,,,,"
)
UPLOAD = "Student,ID,SIS User ID,SIS Login ID,Section,ps1 (12)\n    Points Possible,,,,,{maximum}\n"
ANA = '"Núñez, Ana",1,,ana,"A",{ana}\n'
MOODLE = (
    '"Identifier","Full name","Email address","Grade","Maximum grade","Grade can be changed",'
    '"Feedback comments"\n"Participant 7","Ana","ana@x.edu","{ana}","10,00","{open}","One\ntwo"\n'
)
BLACKBOARD = "Last Name,Username,Quiz [Total Pts: 5 Score] |1,{},Availability\nN,ana,3,,Yes\n"
BRIGHTSPACE = (
    "Username,Quiz Points Grade <Numeric MaxPoints:5>,{},End-of-Line Indicator\n#ana,3,,#\n"
)


def fill(content, *options):
    Path("lms.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("export", "ps1", "--fill", "lms.csv", *options)


def one_column(title, before=""):
    return f"Student,ID,Section,{title}\nPoints Possible,,,10\nAna,1,A,{before}"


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
def test_canvas_gets_only_what_is_to_change(graded, encoding, mark, separator, line_end):
    def saved(text, ana):
        text = text.format(maximum="10.00", ana=ana).replace("\n", line_end)
        return (mark + text.replace(",", separator)).encode(encoding)

    graded.hand_in("bo")
    outcome = fill(saved(CANVAS, ""))
    assert outcome.stdout_bytes == saved(UPLOAD + ANA, "8")
    assert "unmarked (1): bo" in outcome.stderr
    assert "unknown to this course (1): Zed" in outcome.stderr


@pytest.mark.parametrize("before", ["8.00", "EX", "N/A"])
def test_a_canvas_cell_that_is_right_or_closed_is_not_sent(graded, before):
    assert fill(CANVAS.format(maximum=10, ana=before)).stdout == UPLOAD.format(maximum=10)


def test_canvas_learns_of_an_excusal(graded):
    run("excuse", "ps1", "ana")
    assert fill(CANVAS.format(maximum=10, ana="")).stdout.endswith(ANA.format(ana="EX"))
    assert fill(MOODLE.format(ana="", open="Yes")).stdout == MOODLE.format(ana="", open="Yes")


def test_another_maximum_is_refused_unless_scaled(graded):
    with pytest.raises(CourseError, match=r"out of 10.*out of 25.*--scale"):
        fill(CANVAS.format(maximum=25, ana=""))
    outcome = fill(CANVAS.format(maximum=25, ana=3), "--scale")
    assert outcome.stdout.endswith(ANA.format(ana=20))
    assert "ana (was 3)" in outcome.stderr


@pytest.mark.parametrize("title", ["Quiz 1", "Homework 1", "ps1 peer review", "ps10", "PS 0.1"])
def test_a_column_is_never_guessed(graded, title):
    with pytest.raises(CourseError, match=rf"--column.*'{title} \(7\)'"):
        fill(one_column(f"{title} (7)"))


def test_the_assignments_own_name_may_be_spelt_otherwise(graded):
    assert fill(one_column("PS 1 (7)")).stdout.endswith("A,8")


def test_a_named_column_is_remembered_by_its_id(graded):
    fill(one_column("Problem set (7)"), "--column", "problem set")
    assert fill(one_column("Renamed (7)")).stdout.endswith("A,8")
    with pytest.raises(CourseError, match="--column"):
        fill(one_column("Problem set (8)"))


def test_the_instructor_is_asked_once(graded):
    Path("lms.csv").write_text(CANVAS.replace("ps1", "HW").format(maximum=10, ana=""), "utf-8")
    asked = []
    options = filling.Options(ask=lambda question, columns: asked.append(columns) or 1)
    standings = load_standings(graded.course, "ps1")
    for _ in range(2):
        filled = filling.fill(graded.course, "ps1", standings, Path("lms.csv"), options)
        assert filled.column == "HW (12)"
    assert asked == [["Quiz (11)", "HW (12)"]]


@pytest.mark.parametrize(
    ("essay", "is_open", "grade"), [(2.5, "Yes", "8,5"), (2.5, "No", ""), (2.5, "Não", "")]
)
def test_a_moodle_worksheet_keeps_every_other_byte(graded, essay, is_open, grade):
    graded.mark("ana", "essay", essay)
    outcome = fill(MOODLE.format(ana="", open=is_open))
    assert outcome.stdout == MOODLE.format(ana=grade, open=is_open)
    assert "feedback zip only afterwards" in outcome.stderr.splitlines()[-1]


def test_extra_credit_is_cut_to_moodles_maximum(graded):
    graded.mark("ana", "essay", 9)
    run("review", "ps1", "--accept", "all")
    assert fill(MOODLE.format(ana="", open="Yes")).stdout == MOODLE.format(ana=10, open="Yes")


def test_another_assignments_worksheet_is_refused(graded):
    Inbox(graded.course.root).collect({"Bo Baker_41_assignsubmission_file/p1.ipynb": "x"})
    fully_marked(graded, "bo_baker")
    with pytest.raises(CourseError, match="another assignment"):
        fill(MOODLE.format(ana="", open="Yes").replace("Ana", "Bo Baker"))


@pytest.mark.parametrize(
    ("content", "heading", "row"),
    [
        (BLACKBOARD, "ps1 [Total Pts: 100 Score] |4711", "N,ana,80,Yes"),
        (BLACKBOARD, "ps1 [Gesamtpunktzahl: 100 Punktzahl] |4711", "N,ana,80,Yes"),
        (BRIGHTSPACE, "ps1 Points Grade <Numeric MaxPoints:100 Weight:10>", "#ana,80,#"),
    ],
)
def test_the_maximum_is_read_from_the_heading(graded, content, heading, row):
    with pytest.raises(CourseError, match="out of 100"):
        fill(content.format(heading))
    header, line = fill(content.format(heading), "--scale").stdout.splitlines()
    assert (heading in header, "Quiz" in header, line) == (True, False, row)


@pytest.mark.parametrize(
    "content",
    [
        BLACKBOARD.format("ps1 |4711"),
        BRIGHTSPACE.format("ps1 Points Grade"),
        "Student,ID,Section,ps1 (7)\nAna,1,A,",
        "Identifier,Full name,Grade\nParticipant 7,Ana,",
    ],
)
def test_no_number_is_written_without_a_maximum(graded, content):
    with pytest.raises(CourseError, match="--out-of"):
        fill(content)
    for options in (["--out-of", 50], []):
        assert "40" in next(csv.reader(fill(content, "--scale", *options).stdout.splitlines()[1:]))


@pytest.mark.parametrize(
    "content",
    [
        BLACKBOARD.format("ps1 [Total Pts: 10 Letter] |4711"),
        BRIGHTSPACE.format("ps1 Scheme Symbol"),
        BRIGHTSPACE.format("ps1 Points Grade <PassFail MaxPoints:10>"),
        one_column("ps1 (7)", "complete"),
        'Identifier,Full name,Grade,Scale\nParticipant 7,Ana,,"Fail\nPass"',
    ],
)
def test_a_scale_takes_no_number(graded, content):
    with pytest.raises(CourseError, match="takes no number"):
        fill(content, "--out-of", 10)


def test_the_instructors_own_table_takes_points_unless_it_has_another_maximum(graded):
    assert fill("id,HW\nana,", "--column", "hw").stdout == "id,HW\nana,8"
    for heading in ("HW /20", "HW (20 points)"):
        assert fill(f"id,{heading}\nana,", "--column", "hw", "--scale").stdout.endswith("ana,16")
    with pytest.raises(CourseError, match="--out-of"):
        fill("id,Assignment: HW (Real)\nana,", "--column", "hw")


def test_a_workbook_is_filled_as_csv(graded):
    book = Workbook()
    for row in csv.reader(one_column("ps1 (7)").splitlines()):
        book.active.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save("lms.xlsx")
    assert run("export", "ps1", "--fill", "lms.xlsx").stdout.splitlines()[-1] == "Ana,1,A,8"


def test_a_file_of_another_class_is_refused(graded):
    with pytest.raises(CourseError, match="Nobody"):
        fill(one_column("ps1 (1)").replace("Ana", "Zed"))
