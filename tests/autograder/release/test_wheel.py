import ast
import io
import json
import os
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.base.files import write_files
from autograder.notebook.filling import filled_in, model_answers
from autograder.release.leaks import find_leaks
from autograder.release.new_course import create_course
from autograder.release.requirements import other_packages
from autograder.release.wheel import REQUIRES, student_wheel
from autograder.store.course import Course
from autograder.store.source import load_masters
from tests.support.small_course import SmallCourse, answer, cell, judged

COLAB = Path(__file__).parents[2] / "support/colab.txt"
REQUIRED = {canonicalize_name(each.name): each for each in map(Requirement, REQUIRES)}


@pytest.fixture(scope="module")
def wheel():
    return student_wheel()


@pytest.fixture(scope="module")
def masters(tmp_path_factory):
    create_course(folder := tmp_path_factory.mktemp("course"))
    course = Course.open(folder)
    return {name: load_masters(course, name)[0] for name in course.assignments()}


def test_the_wheel_holds_no_solution(wheel, masters):
    assert not list(find_leaks(list(masters.values()), {wheel.name: wheel.content}))


def test_the_wheel_admits_colabs_versions_and_ours():
    pins = dict(line.split("==") for line in COLAB.read_text().splitlines() if "==" in line)
    for name, version in pins.items():
        assert version in REQUIRED.get(canonicalize_name(name), Requirement(name)).specifier
    for each in REQUIRED.values():
        if not each.marker or each.marker.evaluate({"extra": "lab"}):
            assert metadata.version(each.name) in each.specifier


@pytest.mark.needs("linux")
def test_the_wheel_imports_only_what_it_holds_or_requires(wheel):
    archive = zipfile.ZipFile(io.BytesIO(wheel.content))
    paths = [name for name in archive.namelist() if name.endswith(".py")]
    held = {path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in paths}
    imported = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(archive.read(path)))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module)
    outside = {name.partition(".")[0] for name in imported - held} - sys.stdlib_module_names
    providers = metadata.packages_distributions()
    lacking = {
        module
        for module in outside
        if not REQUIRED.keys() & set(map(canonicalize_name, providers.get(module, ())))
    }
    assert not lacking


def test_the_zip_installs_what_students_must_import(tmp_path):
    cells = [
        cell("import os, yaml, helpers, numpy\nimport nowhere_at_all", "setup"),
        answer("f", "def f():\n    from hypothesis import strategies"),
        judged("test_f", "f()", "import mypy"),
    ]
    found = other_packages(SmallCourse(tmp_path, cells).masters, {"helpers.py": b"import PIL"})
    packages, (notice,) = found
    assert packages == ["PyYAML", "hypothesis", "pillow"] and "nowhere_at_all" in notice


# Colab's own module, as far as a notebook of ours uses it.
GOOGLE_COLAB = {
    "google/colab/__init__.py": b"",
    "google/colab/_message.py": b"""
import json
def blocking_request(request_type, request="", timeout_sec=5, parent=None):
    assert request_type == "get_ipynb"
    return {"ipynb": json.load(open("../open-in-the-browser.json"))}
""",
    "google/colab/files.py": b"""
import glob, shutil
def upload():
    shutil.copy(*glob.glob("../*.whl"), ".")
""",
}
RUN_ALL = """
import json, google.colab
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(open("../open-in-the-browser.json"))["cells"]:
    if cell["cell_type"] == "code":
        shell.run_cell("".join(cell["source"])).raise_error()
"""


@pytest.mark.skipif("COLAB_PYTHON" not in os.environ, reason=f"Needs {COLAB.name}'s environment.")
def test_an_exercise_sets_itself_up_and_is_checked_among_colabs_versions(wheel, masters, tmp_path):
    def python(*arguments):
        command = [os.environ["COLAB_PYTHON"], *arguments]
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "MPLBACKEND": "agg"}
        return subprocess.check_output(command, cwd=content, env=environment, text=True)

    (content := tmp_path / "content").mkdir()
    iris = [masters["iris"]]
    notebook = json.loads(filled_in(iris, model_answers(iris))["iris.ipynb"])
    for each in notebook["cells"]:
        each["metadata"]["id"] = each.pop("id")
    write_files(tmp_path, GOOGLE_COLAB | {wheel.name: wheel.content})
    (tmp_path / "open-in-the-browser.json").write_text(json.dumps(notebook))

    python("-m", "pip", "uninstall", "--yes", "course_utils")
    before = set(python("-m", "pip", "freeze").splitlines())
    printed = python("-c", RUN_ALL)
    assert "Ready to hand in" in printed and "would go unseen" not in printed
    assert before <= set(python("-m", "pip", "freeze").splitlines())
