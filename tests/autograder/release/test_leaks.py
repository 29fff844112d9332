import gzip
import io
import json
import subprocess
import tarfile
import zipfile

import pytest

from autograder.notebook.filling import filled_in
from autograder.release.leaks import find_leaks
from autograder.release.new_course import create_course
from autograder.release.publishing import release
from autograder.release.wheel import zipped
from tests.support.small_course import SPREAD, SmallCourse, answer, cell, judged, questions


def leaks(folder, more=(), files=None):
    masters = SmallCourse(folder, [*questions(), *more]).masters
    return " ".join(find_leaks(masters, filled_in(masters, {}) | (files or {})))


def tarred(content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz") as tar:
        entry = tarfile.TarInfo("old/work.ipynb")
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def test_a_solution_is_found_however_it_is_packed(tmp_path):
    copy = json.dumps({"cells": [{"source": SPREAD.splitlines(keepends=True)}]}).encode()
    files = {
        "a.zip": zipped({"work.ipynb": copy}, effort=6),
        "b.zip": zipped({"inner.tar.xz": tarred(copy)}, effort=6),
        "c.gz": gzip.compress(copy),
        "d.ipynb.bak": copy,
        "e.html": b"<pre><b>return</b> <i>max</i>(values) &#45; min(values)</pre>",
    }
    innocent = {"data.zip": zipped({"a.csv": b"1,2"}, effort=6), "cut.gz": files["c.gz"][:30]}
    found = leaks(tmp_path, files=files | innocent)
    assert [name for name in files | innocent if f"{name} would give away" in found] == list(files)


LINE = "assert abs(result - expected) < 1e-9"
GENERIC = {
    "a line of a visible test": [judged("t1", LINE), judged("t2", "result = 1", LINE)],
    "a line of a supplied cell": [
        cell("model.fit(X_train, y_train)"),
        answer("fit", "if True:\n    model.fit(X_train, y_train)"),
    ],
    "a prompt in code": [
        cell("# Put your working in this cell", "plot", solution=True, points=1),
        cell("# Put your working in this cell"),
    ],
    "a prompt in prose": [
        cell("Type your reasons, in two sentences.", "w", kind="markdown", solution=True, points=1),
        cell("Type your reasons, in two sentences.", kind="markdown"),
    ],
}


@pytest.mark.parametrize("what", GENERIC)
def test_what_is_public_anyway_is_no_leak(tmp_path, what):
    assert leaks(tmp_path, GENERIC[what]) == ""


def test_only_a_tagged_cell_may_show_an_answer(tmp_path):
    tagged = cell(SPREAD) | {"metadata": {"tags": ["shows-answer"]}}
    assert leaks(tmp_path / "a", [tagged]) == ""
    assert "If cell 14 shows it on purpose" in leaks(tmp_path / "b", [tagged, cell(SPREAD)])


def test_a_solutions_pictures_stay_behind_and_a_questions_go_out(tmp_path):
    text = (
        "![](attachment:the%20data.png) ![](many.txt)\n"
        "=== BEGIN SOLUTION ===\n![](attachment:tree.png) ![](./tree.svg)\n=== END SOLUTION ==="
    )
    sketch = cell(text, "sketch", kind="markdown", solution=True, points=1)
    sketch["attachments"] = {name: {"image/png": "AAAA"} for name in ("the data.png", "tree.png")}
    small = SmallCourse(tmp_path, [*questions(), sketch])
    (small.source / "tree.svg").write_text("<svg/>")
    with zipfile.ZipFile(release(small.course, "hw").archive) as archive:
        released = json.loads(archive.read("hw/work.ipynb"))["cells"][-1]
        assert "hw/many.txt" in archive.namelist() and "hw/tree.svg" not in archive.namelist()
    assert list(released["attachments"]) == ["the data.png"]


@pytest.mark.parametrize("folder", [".", "teaching/autumn"])
def test_git_would_add_no_grades_from_a_new_course(tmp_path, folder):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text("*.log")
    create_course(tmp_path / folder)
    for name in ("gradebook.db", "grades.csv", "records/hw/ann.json", "submitted/ann/a", "x.log"):
        (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / name).touch()
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    own = {"nbgrader_config.py", "source", "banks"} if folder == "." else set()
    assert {name.partition("/")[0] for name in listed.decode().split()} == {".gitignore", *own}
