"""The zip for students: the assignment, and the software that runs and checks it."""

import re
import sys
from collections.abc import Sequence
from importlib import metadata

from autograder.base import materials
from autograder.base.files import Files
from autograder.release.wheel import read_folder, student_wheel, zipped

# Not the name of the instructor's environment, whose packages the wheel would overwrite.
CONDA_NAME = "ensembles-and-clusters-student"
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
    conda activate {conda_name}

If an earlier assignment made that environment, use `update` in place of `create`.

In each new terminal, come to this folder, repeat the `activate` line, and open JupyterLab:

    course lab

The assignment is {notebooks}. This runs its visible tests from a clean start, as the grader will:

    course check {notebook}

The grader also runs hidden tests on other inputs. Hand in {notebooks}, and any module that you
wrote for it.

## On Google Colab

Nothing is installed on your computer. Open the notebook with File > Upload notebook. In the Files
pane, upload `{wheel}` and any data files from this folder.
Then run the notebook's first cell, or this one if it has no set-up cell:

    %pip install {for_colab}

Colab forgets uploads when it disconnects, so repeat that each day. To hand in, choose
File > Download > Download .ipynb.
"""
ENVIRONMENT = f"""\
name: {CONDA_NAME}
channels: [conda-forge, nodefaults]
dependencies:
  - python={PYTHON}
  - pip
  - pip:
"""


def pack(
    assignment: str, released: Files, packages: Sequence[str] = (), *, with_lectures: bool
) -> bytes:
    """`packages` are those that the assignment needs besides the wheel's."""
    notebooks = [name for name in released if name.endswith(".ipynb")]
    wheel = student_wheel({name: released[name] for name in notebooks})
    files = _set_up_files(assignment, released, wheel.name, packages) | {wheel.name: wheel.content}
    if with_lectures:
        lectures = read_folder(materials.notebooks_folder() / "lectures")
        files |= {name: _relinked(lecture, notebooks) for name, lecture in lectures.items()}
    files |= {f"{materials.ORIGINALS}/{name}": released[name] for name in notebooks} | released
    return zipped({f"{assignment}/{name}": files[name] for name in sorted(files)}, effort=1)


def _relinked(lecture: bytes, notebooks: list[str]) -> bytes:
    """Point links to this exercise at its place in the zip, which holds none of the others."""

    def relink(link: re.Match[bytes]) -> bytes:
        text, name = link.groups()
        return b"[%s](../%s)" % (text, name) if name.decode() in notebooks else text

    return EXERCISE_LINK.sub(relink, lecture)


def _set_up_files(assignment: str, released: Files, wheel: str, packages: Sequence[str]) -> Files:
    notebooks = [name for name in released if name.endswith(".ipynb")]
    readme, for_pip, for_conda = (
        f"setup-{name}" if name in released else name  # The instructor's own file keeps the name.
        for name in ("README.md", "requirements.txt", "environment.yml")
    )
    instructions = README.format(
        assignment=assignment,
        python=PYTHON,
        conda_name=CONDA_NAME,
        wheel=wheel,
        for_colab=" ".join([wheel, *packages]),
        for_pip=for_pip,
        for_conda=for_conda,
        notebook=f'"{notebooks[0]}"' if " " in notebooks[0] else notebooks[0],
        notebooks=" and ".join(notebooks),
    )
    # Another Python may have no build of these versions, and no index has a local one (`+cpu`).
    versions = {name: metadata.version(name).partition("+")[0] for name in (*PINNED, *packages)}
    pins = [f'{name}=={each}; python_version == "{PYTHON}"' for name, each in versions.items()]
    return {
        readme: instructions.encode(),
        for_pip: "\n".join([*pins, *packages, f"./{wheel}[lab]\n"]).encode(),
        for_conda: f"{ENVIRONMENT}      - -r {for_pip}\n".encode(),
    }
