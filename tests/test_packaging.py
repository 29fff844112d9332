import re
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from autograder.base.files import CLUTTER, walk
from autograder.release import handout

ROOT = Path(__file__).resolve().parents[1]
LOCK = [Requirement(line) for line in (ROOT / "requirements.lock").read_text().splitlines()]


def locked(python):
    machine = {"python_version": python, "python_full_version": f"{python}.9"}
    machine["sys_platform"] = "linux"
    applicable = (pin for pin in LOCK if not pin.marker or pin.marker.evaluate(machine))
    return {pin.name: str(pin.specifier).removeprefix("==") for pin in applicable}


def wheel_names(project, folder, kind):
    (wheel,) = WheelBuilder(str(project)).build(directory=str(folder), versions=[kind])
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def files_in(folder):
    paths = walk(ROOT / folder, [*CLUTTER, ".*", "*.RData"])
    return {path.relative_to(ROOT).as_posix() for path in paths}


def test_a_wheel_built_from_the_sdist_holds_the_packages_their_data_and_the_notebooks(tmp_path):
    (sdist,) = SdistBuilder(str(ROOT)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    names = wheel_names(*(tmp_path / "unpacked").iterdir(), tmp_path, "standard")
    notebooks = {f"autograder/{name}" for name in files_in("notebooks")}
    assert names == files_in("autograder") | files_in("course_utils") | notebooks
    assert "autograder/notebooks/lectures/00_getting_started.ipynb" in names


def test_an_editable_install_copies_nothing_that_could_go_stale(tmp_path):
    assert [Path(name).suffix for name in wheel_names(ROOT, tmp_path, "editable")] == [".pth"]


def test_the_conda_environment_has_the_locks_versions():
    *from_conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    lines = [line.replace("-base", "") for line in (*from_conda, *from_pip["pip"]) if "=" in line]
    versions = dict(re.split("=+", line) for line in lines)
    lock = locked(versions.pop("python"))
    assert versions == {name: lock[name] for name in {*versions, *handout.PINNED}}


@pytest.mark.parametrize("python", ["3.11", "3.15"])
def test_the_lock_satisfies_the_project(python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [project["project"]["dependencies"], *project["dependency-groups"].values()]
    lock = locked(python)
    for wanted in (Requirement(line) for group in groups for line in group):
        assert lock[wanted.name] in wanted.specifier, "Run `make lock`."


def test_a_handout_names_its_own_set_up_files_where_the_instructors_took_their_names(tmp_path):
    released = {"hw.ipynb": b"{}", "requirements.txt": b"mine"}
    (tmp_path / "hw.zip").write_bytes(handout.pack("hw", released, with_lectures=False))
    with zipfile.ZipFile(tmp_path / "hw.zip") as archive:
        assert archive.read("hw/requirements.txt") == b"mine"
        assert b"pip install -r setup-requirements.txt" in archive.read("hw/README.md")
        conda = yaml.safe_load(archive.read("hw/environment.yml"))
        *pins, software = archive.read("hw/setup-requirements.txt").decode().splitlines()
    assert conda["dependencies"][-1] == {"pip": ["-r setup-requirements.txt"]}
    assert software.endswith(".whl[lab]") and all(
        Requirement(pin).marker.evaluate() for pin in pins
    )
