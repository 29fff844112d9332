"""The zip for students: the assignment, and the software that runs and checks it."""

import io
import json
import zipfile
from importlib import metadata
from pathlib import Path

import course_utils
from autograder import materials
from autograder.storage import CLUTTER, Files, walk

DISTRIBUTION = "ensembles-and-clusters"
README = """\
# {assignment}

You need Python 3.11 or later. In this folder, set up once, with pip:

    python -m venv .venv
    source .venv/bin/activate          (on Windows: .venv\\Scripts\\activate)
    pip install -r requirements.txt

or with conda:

    conda env create -f environment.yml
    conda activate {distribution}

Then:

    jupyter lab {notebook}
    course check {notebook}

`course check` runs the visible tests from a clean start, as the grader will. The grader also runs
hidden tests on other inputs. Hand in {notebooks}, and any module that you wrote for it.
"""
ENVIRONMENT = f"""\
name: {DISTRIBUTION}
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - ./software
"""
PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = ">=3.11"
dependencies = {dependencies}

[project.scripts]
course = "autograder.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["autograder", "course_utils"]
"""


def pack(assignment: str, released: Files, *, with_lectures: bool) -> bytes:
    notebooks = [name for name in released if name.endswith(".ipynb")]
    readme = README.format(
        assignment=assignment,
        distribution=DISTRIBUTION,
        notebook=f'"{notebooks[0]}"' if " " in notebooks[0] else notebooks[0],
        notebooks=" and ".join(notebooks),
    )
    files = {
        "README.md": readme.encode(),
        "requirements.txt": b"./software\n",
        "environment.yml": ENVIRONMENT.encode(),
    }
    for name in files.keys() & released.keys():  # The instructor's own file keeps the name.
        files[f"setup-{name}"] = files.pop(name)
    files |= {f"software/{name}": content for name, content in _software().items()}
    if with_lectures:
        files |= _read(materials.notebooks_folder() / "lectures")
    files |= {f"{materials.ORIGINALS}/{name}": released[name] for name in notebooks} | released

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in sorted(files.items()):
            zipped.writestr(f"{assignment}/{name}", content)
    return archive.getvalue()


def _software() -> Files:
    project = PROJECT.format(
        name=DISTRIBUTION,
        version=metadata.version(DISTRIBUTION),
        dependencies=json.dumps(metadata.requires(DISTRIBUTION), indent=4),
    )
    return {
        "pyproject.toml": project.encode(),
        **_read(Path(course_utils.__file__).parent),
        **_read(materials.PACKAGE, materials.ASSIGNMENTS.name, "notebooks"),
    }


def _read(folder: Path, *left_out: str) -> Files:
    paths = walk(folder, [*CLUTTER, *left_out])
    return {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths}
