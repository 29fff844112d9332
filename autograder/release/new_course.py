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
# Grades and students' work, with the LMS's downloads and uploads, which lie in the folder itself.
PRIVATE = (
    *("/gradebook.db*", "/submitted/", "/autograded/", "/feedback/", "/records/", "/reports/"),
    *("/*.csv", "/*.tsv", "/*.json", "/*.xls", "/*.xlsx", "/*.zip"),
)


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
    _keep_from_git(folder)
    write_files(folder, new)
    return list(new), kept


def _keep_from_git(folder: Path) -> None:
    """A repository of the course's own may hold its sources. Another's gets none of it."""
    is_in_another = any((parent / ".git").exists() for parent in folder.resolve().parents)
    is_new = not any(folder.glob("*"))
    path = folder / ".gitignore"
    before = path.read_bytes() if path.exists() else b""
    wanted = [line.encode() for line in (["*"] if is_in_another and is_new else PRIVATE)]
    if b"*" not in before.splitlines() and (missing := sorted({*wanted} - {*before.splitlines()})):
        lines = [b"# Students' work and grades stay out of git.", *missing, b""]
        write_files(folder, {path.name: before + b"\n" * bool(before) + b"\n".join(lines)})
