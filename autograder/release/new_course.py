"""Makes an ordinary nbgrader course folder that holds our assignments."""

import re
from pathlib import Path

from autograder.base import materials
from autograder.base.files import Files, write_files

CONFIGURATION = """\
c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "{course_id}"

# Seconds that one cell may run.
c.Execute.timeout = 30

# These keep hidden tests and students' scripts out of the pages that nbgrader itself makes.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "autograder.feedback.WithholdHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
c.HTMLExporter.preprocessors = ["autograder.safe_html.preprocessor.Defuse"]
"""


def create_course(folder: Path) -> tuple[list[str], list[str]]:
    """Write what is missing. Return the files written, and those that were there and are kept."""
    course_id = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "course"
    files: Files = {"nbgrader_config.py": CONFIGURATION.format(course_id=course_id).encode()}
    for master in sorted(materials.ASSIGNMENTS.glob("*/*.ipynb")):
        name = master.parent.name
        files[f"source/{name}/{master.name}"] = master.read_bytes()
        files[f"banks/{name}.toml"] = master.with_name("bank.toml").read_bytes()
    kept = [name for name in files if (folder / name).exists()]
    new = {name: content for name, content in files.items() if name not in kept}
    write_files(folder, new)
    return list(new), kept
