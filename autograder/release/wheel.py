"""The students' wheel: `course_utils`, `course lab` and `course check`, and no solution.

It is written directly, so that a release needs neither a build tool nor the project's sources.
"""

import base64
import hashlib
import io
import json
import zipfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import course_utils
from autograder.base import materials
from autograder.base.files import CLUTTER, Files, digest_of, walk

PROJECT = "ensembles-and-clusters"
NAME = "course_utils"
"""The notebooks' set-up cell looks for a wheel of this name."""
ROOMS = ("base", "engine", "notebook", "notes", "student")
MODULES = ("__init__.py", "cli/student.py", "cli/terminal.py")
# Each admits Google Colab's version, so that installing there changes nothing that Colab runs on.
REQUIRES = (
    "filelock>=3.15",
    "ipython>=7.34,<10",
    "ipywidgets>=7.7",
    "jupyter-client>=7.4",
    "landlockpy==0.2.0; sys_platform == 'linux'",
    "llvmlite",
    "matplotlib>=3.10,<3.12",
    "numba>=0.61,<0.69",
    "numpy>=2.1",
    "pandas>=2.2",
    "pillow>=10",
    "pooch>=1.8",
    "psutil>=5.9",
    "rdata>=0.11",
    "rich>=13",
    "scikit-learn>=1.6",
    "scipy>=1.14",
    "seccompy==0.2.0; sys_platform == 'linux'",
    "threadpoolctl>=3.1",
    "traitlets>=5.7",
    "typer>=0.19",
    "jupyterlab>=4.4; extra == 'lab'",
)
METADATA = """\
Metadata-Version: 2.1
Name: {name}
Version: {version}
Summary: What a student of Ensembles & Clusters needs
Requires-Python: >=3.11
Provides-Extra: lab
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: {PROJECT}\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
ENTRY_POINTS = "[console_scripts]\ncourse = autograder.cli.student:main\n"


class Wheel(NamedTuple):
    name: str
    """pip installs the file only under this name."""
    content: bytes


def student_wheel(originals: Files | None = None) -> Wheel:
    """Build the wheel, with the course's lectures and exercises for `course lab` to copy.

    For one assignment, give its released notebooks, which it then holds in their place.
    """
    own = {name: (materials.PACKAGE / name).read_bytes() for name in MODULES}
    own["cli/__init__.py"] = b""  # The project's own would import the instructor's commands.
    for room in ROOMS:
        own |= read_folder(materials.PACKAGE / room)
    if originals is None:
        notebooks = read_folder(materials.notebooks_folder())
        own |= {name: _without_outputs(name, content) for name, content in notebooks.items()}
    else:
        own |= {f"{materials.ORIGINALS}/{name}": content for name, content in originals.items()}
    files = read_folder(Path(course_utils.__file__).parent)
    files |= {f"autograder/{name}": content for name, content in own.items()}

    # pip skips a wheel whose version is installed, so the version follows the contents.
    project = metadata.distribution(PROJECT)
    version = f"{project.version}+g{digest_of(files)[:7]}"
    requires = "".join(f"Requires-Dist: {each}\n" for each in REQUIRES)
    about = {
        "METADATA": METADATA.format(name=NAME, version=version) + requires,
        "WHEEL": WHEEL,
        "entry_points.txt": ENTRY_POINTS,
        "LICENSE": project.read_text("licenses/LICENSE") or "",
    }
    folder = f"{NAME}-{version}.dist-info"
    files |= {f"{folder}/{name}": text.encode() for name, text in about.items()}
    record = [_record_line(name, content) for name, content in files.items()]
    files[f"{folder}/RECORD"] = "".join([*record, f"{folder}/RECORD,,\n"]).encode()
    return Wheel(f"{NAME}-{version}-py3-none-any.whl", zipped(files, effort=6))


def read_folder(folder: Path) -> Files:
    paths = walk(folder, CLUTTER)
    return {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths}


def zipped(files: Files, *, effort: int) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=effort) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def _without_outputs(name: str, content: bytes) -> bytes:
    """Figures would make the wheel many times larger, and it is uploaded to Colab every day."""
    if not name.endswith(".ipynb"):
        return content
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f'"{name}",sha256={digest},{len(content)}\n'
