"""The site's sources, laid out as in the repository so that relative links hold in both."""

import pkgutil
from pathlib import Path

import course_utils
from autograder.base.files import CLUTTER, Files, walk

HOME = "index"
"""The name under which the README is published."""
LECTURES = "notebooks/lectures/"
EXERCISES = ("evaluation", "iris", "algae", "clustering", "density", "capstone")
STUDYING = ("students", "topics", "glossary", "differences-from-r")
TEACHING = (
    *("instructors", "lms", "collecting", "canvas", "lateness", "doubts", "marking", "feedback"),
    *("scores", "audit", "writing-assignments", "checks"),
)


def gather(root: Path) -> Files:
    ignored = [*CLUTTER, ".*", "_site"]
    paths = [*walk(root / "docs", ignored), *walk(root / "notebooks", ignored)]
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in (*paths, *root.glob("CHANGELOG.md"))
    } | _api_pages()
    readme = (root / "README.md").read_text("utf-8")
    return files | {f"{HOME}.md": f"{readme}\n{_navigation(files)}".encode()}


def api_modules() -> list[str]:
    modules = pkgutil.iter_modules(course_utils.__path__)
    return [module.name for module in modules if not module.name.startswith("_")]


def _api_pages() -> Files:
    return {
        f"api/{name}.rst": (
            f"{name}\n{'=' * len(name)}\n\n.. automodule:: course_utils.{name}\n"
        ).encode()
        for name in api_modules()
    }


def _navigation(files: Files) -> str:
    pages = sorted(
        name.rpartition(".")[0] for name in files if name.endswith((".md", ".ipynb", ".rst"))
    )
    sections = {
        "Studying": [f"docs/{name}" for name in STUDYING],
        "Lectures": [page for page in pages if page.startswith(LECTURES)],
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
