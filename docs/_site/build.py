"""Builds the website into site/: `python -m docs._site.build`.

With REPOSITORY_URL set to the address under which the repository's files can be read, links to
source files lead there.
"""

import os
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from autograder.base.errors import CourseError
from autograder.base.files import Files, replace_folder, walk, write_files
from autograder.release.new_course import create_course
from autograder.release.wheel import student_wheel
from autograder.store.course import Course
from autograder.store.source import load_masters
from docs._site.faults import find_faults
from docs._site.finishing import finish
from docs._site.pages import gather

SETTINGS = Path(__file__).resolve().parent
ROOT = SETTINGS.parent.parent


def render(sources: Files, scratch: Path) -> Files:
    write_files(scratch / "sources", sources)
    built = scratch / "html"
    options = [
        *("--quiet", "--fail-on-warning", "--conf-dir", SETTINGS),
        *("--doctree-dir", scratch / "doctrees"),
        *("--define", f"repository_folder={ROOT}"),
        *("--define", f"repository_url={os.environ.get('REPOSITORY_URL', '')}"),
    ]
    if build_main([*map(str, options), str(scratch / "sources"), str(built)]):
        raise CourseError("Sphinx gave the warnings above.")
    return {path.relative_to(built).as_posix(): path.read_bytes() for path in walk(built, [".*"])}


def build(scratch: Path) -> Files:
    site = finish(render(gather(ROOT), scratch), student_wheel())
    create_course(scratch / "course")
    course = Course.open(scratch / "course")
    masters = [master for name in course.assignments() for master in load_masters(course, name)]
    if faults := sorted(set(find_faults(site, masters))):
        raise CourseError("\n".join(faults))
    return site


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            replace_folder(ROOT / "site", build(Path(scratch)))
        except CourseError as error:
            sys.exit(f"{error}\nsite/ was left as it was.")
    print(f"No warning, broken link or solution. Open {(ROOT / 'site/index.html').as_uri()}")


if __name__ == "__main__":
    main()
