"""The zip for students: the assignment, and the software that runs and checks it."""

import io
import json
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import course_utils
from autograder.base import materials
from autograder.base.files import CLUTTER, Files, walk

DISTRIBUTION = "ensembles-and-clusters"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
PINNED = ("matplotlib", "numba", "numpy", "pandas", "scikit-learn", "scipy")
"""The packages whose version can change an answer."""
EXERCISE_LINK = re.compile(rb"\[([^][\n]+)\]\(\.\./exercises/\w+/([\w.]+)\)")
README = """\
# {assignment}

You need Python 3.11 or later. With Python {python}, or with conda, you get the same numerical
libraries as the grader. In this folder, set up once. On macOS or Linux:

    python3 -m venv .venv
    source .venv/bin/activate
    pip install -r {for_pip}

On Windows, in the Command Prompt:

    py -m venv .venv
    .venv\\Scripts\\activate
    pip install -r {for_pip}

Or with conda, on any of them:

    conda env create -f {for_conda}
    conda activate {distribution}

If an earlier assignment made that environment, use `update` in place of `create`.

In each new terminal, repeat the `activate` line, and then:

    jupyter lab {notebook}
    course check {notebook}

`course check` runs the visible tests from a clean start, as the grader will. The grader also runs
hidden tests on other inputs. Hand in {notebooks}, and any module that you wrote for it.
"""
ENVIRONMENT = f"""\
name: {DISTRIBUTION}
channels: [conda-forge, nodefaults]
dependencies:
  - python={PYTHON}
  - pip
  - pip:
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
    files = _set_up_files(assignment, notebooks, released)
    files |= {f"software/{name}": content for name, content in _software().items()}
    if with_lectures:
        lectures = _read(materials.notebooks_folder() / "lectures")
        files |= {name: _relinked(lecture, notebooks) for name, lecture in lectures.items()}
    files |= {f"{materials.ORIGINALS}/{name}": released[name] for name in notebooks} | released

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in sorted(files.items()):
            zipped.writestr(f"{assignment}/{name}", content)
    return archive.getvalue()


def _relinked(lecture: bytes, notebooks: list[str]) -> bytes:
    """Point links to this exercise at its place in the zip, which holds none of the others."""

    def relink(link: re.Match[bytes]) -> bytes:
        text, name = link.groups()
        return b"[%s](../%s)" % (text, name) if name.decode() in notebooks else text

    return EXERCISE_LINK.sub(relink, lecture)


def _set_up_files(assignment: str, notebooks: list[str], released: Files) -> Files:
    readme, for_pip, for_conda = (
        f"setup-{name}" if name in released else name  # The instructor's own file keeps the name.
        for name in ("README.md", "requirements.txt", "environment.yml")
    )
    instructions = README.format(
        assignment=assignment,
        python=PYTHON,
        distribution=DISTRIBUTION,
        for_pip=for_pip,
        for_conda=for_conda,
        notebook=f'"{notebooks[0]}"' if " " in notebooks[0] else notebooks[0],
        notebooks=" and ".join(notebooks),
    )
    # Another Python may have no build of these versions.
    pins = [f'{name}=={metadata.version(name)}; python_version == "{PYTHON}"\n' for name in PINNED]
    return {
        readme: instructions.encode(),
        for_pip: "".join([*pins, "./software\n"]).encode(),
        for_conda: f"{ENVIRONMENT}      - -r {for_pip}\n".encode(),
    }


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
