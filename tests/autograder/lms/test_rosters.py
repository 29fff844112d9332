import csv
import io

import pytest
from openpyxl import Workbook

from autograder.base.errors import CourseError
from autograder.lms.systems import read_roster

CLEAN = "id,first_name,last_name,email\n102,José,Núñez,jn@x.edu\n103,Bo,Baker,bb@x.edu\n"
EXPECTED = [("102", "José", "Núñez", "jn@x.edu"), ("103", "Bo", "Baker", "bb@x.edu")]
VARIANTS = {
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and empty rows": "Class list, autumn\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "padding": CLEAN.replace(",", " , "),
    "headings": CLEAN.replace(
        "id,first_name,last_name,email", "Student ID,Given name,SURNAME,E-Mail"
    ),
    "one name": 'ID,Name,Email\n102,"Núñez, José",jn@x.edu\n103,Bo Baker,bb@x.edu',
    "ids as numbers": CLEAN.replace("102", "102.0").replace("103", '="103"'),
    "twice over": CLEAN + CLEAN,
    "total": CLEAN + "Total,2\n",
    "remarks": f"```\n{CLEAN}Printed on Monday\n```",
}


def members(tmp_path, content):
    path = tmp_path / "roster.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [who for _, who in read_roster(path, "ps1").people]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, variant):
    people = members(tmp_path, VARIANTS[variant])
    assert [(who.stem, who.first, who.last, who.keys["email"]) for who in people] == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("102,Bo,Baker\n", "no heading"),
        ("id,name\n", "no students"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("id,name\n1,Baker, Bo\n", "line 2 has more cells"),
        ('id,name\n1,"Bo\n2,Al\n', "line 2: a quotation mark"),
        ("id,name\n1,Bo\n1,Al\n", "lines 2 and 3"),
        ("id,name\n1.2E+11,Bo\n", "rounded the id"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(CourseError, match=message):
        members(tmp_path, content)


def test_a_canvas_gradebook_is_a_roster(inbox):
    gradebook = (
        "Student,ID,SIS User ID,SIS Login ID,Section,HW (1)\n    Points Possible,,,,,10\n"
        '"Baker, Robert",101,S1,bbaker,A,\n"Student, Test",9,,abc,A,\n'
    )
    found = inbox.collect({"bakerbo_101_9001_hw.ipynb": "x"}, gradebook)
    assert (list(found.outcomes), found.missing) == (["bbaker"], [])


def test_a_bad_roster_leaves_the_course_untouched(inbox):
    with pytest.raises(CourseError, match="no heading"):
        inbox.collect({"ana/hw.ipynb": "x"}, "a,b\n")
    assert inbox.submitted() == {}


def test_names_and_ids_are_safe_in_formgrader(inbox):
    inbox.collect({"ana/hw.ipynb": "x"}, "id,first,last\n../<x>,<img src=x>,O'Neil\nnul,A,B\n")
    with inbox.course.gradebook() as gradebook:
        students = {s.id: (s.first_name, s.last_name) for s in gradebook.students}
    assert students == {
        "x": ("img src=x", "O'Neil"),
        "student_nul": ("A", "B"),
        "ana": (None, None),
    }


def test_a_workbook_is_read_from_the_sheet_that_has_the_class(tmp_path):
    book = Workbook()
    book.active.append(["Notes for the autumn"])
    sheet = book.create_sheet()
    for row in [["Class list"], [], *csv.reader(CLEAN.splitlines())]:
        sheet.append([float(cell) if cell.isdigit() else cell for cell in row])
    book.save(content := io.BytesIO())
    people = members(tmp_path, content.getvalue())
    assert [(who.stem, who.first, who.last, who.keys["email"]) for who in people] == EXPECTED
