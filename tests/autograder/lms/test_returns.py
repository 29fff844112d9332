import io
from zipfile import ZipFile

import nbformat
import pytest

from tests.support.downloads import CLASS, FORMS, ROSTER, Inbox, as_if_graded, named, zipped
from tests.support.graded_course import HIDDEN_TEST, MARK_SCHEME
from tests.support.marked_class import run


def returned(graded, files):
    Inbox(graded.course.root).collect(files, ROSTER)
    as_if_graded(graded)
    output = run("feedback", "ps1").output
    with ZipFile("feedback/ps1.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files.pop("ana/p1.html") == graded.page("ana").read_bytes()
    return files, output


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("files", "canvas")])
def test_a_page_goes_back_under_the_name_that_the_work_came_with(graded, form):
    files, _ = returned(graded, {named(form, CLASS[1], "p1.ipynb"): "x"})
    assert files == {named(form, CLASS[1], "p1.html"): graded.page("j_nunez").read_bytes()}


def test_canvas_gets_a_file_of_the_type_that_it_will_name_it(graded):
    files, output = returned(
        graded,
        {
            "bakerbo_101_9001_rain.csv": "1",
            "bakerbo_101_9002_mine.ipynb": "x",
            "leesam_103_9003_work.zip": zipped({"p1.ipynb": "x"}),
            "leesam_104_9004_scan.pdf": "x",
        },
    )
    assert list(files) == ["bakerbo_101_9002_p1.ipynb", "leesam_103_9003_feedback.zip"]
    notebook, archive = files.values()
    nbformat.validate(nbformat.reads(notebook.decode(), 4))
    assert b"8 / 10" in notebook
    assert not any(secret in notebook.decode() for secret in (HIDDEN_TEST, MARK_SCHEME))
    assert ZipFile(io.BytesIO(archive)).read("p1.html") == graded.page("slee1").read_bytes()
    assert "(1): slee2" in output
