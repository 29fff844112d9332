"""The site's sources, laid out as in the repository so that relative links hold in both."""

import pkgutil
from pathlib import Path

import course_utils
from autograder.base.files import CLUTTER, Files, walk

HOME = "index"
"""The name under which the README is published."""
EXERCISES = ("evaluation", "iris", "algae", "clustering", "density")
STUDYING = ("students", "topics", "differences-from-r")
TEACHING = ("instructors", "lms", "feedback", "writing-assignments", "checks")


def gather(root: Path) -> Files:
    ignored = [*CLUTTER, ".*", "_site"]
    paths = [*walk(root / "docs", ignored), *walk(root / "notebooks", ignored)]
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in (*paths, *root.glob("CHANGELOG.md"))
    } | _api_pages()
    readme = (root / "README.md").read_text("utf-8")
    return files | {f"{HOME}.md": f"{readme}\n{_navigation(files)}".encode()}


def _api_pages() -> Files:
    modules = [module.name for module in pkgutil.iter_modules(course_utils.__path__)]
    return {
        f"api/{name}.rst": (
            f"{name}\n{'=' * len(name)}\n\n.. automodule:: course_utils.{name}\n"
        ).encode()
        for name in modules
        if not name.startswith("_")
    }


def _navigation(files: Files) -> str:
    pages = sorted(
        name.rpartition(".")[0] for name in files if name.endswith((".md", ".ipynb", ".rst"))
    )
    sections = {
        "Studying": [f"docs/{name}" for name in STUDYING],
        "Lectures": [page for page in pages if page.startswith("notebooks/lectures/")],
        "Exercises": [f"notebooks/exercises/{name}/{name}" for name in EXERCISES],
        "Teaching": [f"docs/{name}" for name in TEACHING],
        "course_utils": [page for page in pages if page.startswith("api/")],
    }
    placed = {page for section in sections.values() for page in section}
    sections["Reference"] = sorted(set(pages) - placed, key=lambda page: ("/" not in page, page))
    return "".join(
        "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", *section, "```\n"])
        for caption, section in sections.items()
    )
