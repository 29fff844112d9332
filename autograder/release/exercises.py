"""Generates `notebooks/exercises` from the masters: `python -m autograder.release.exercises`."""

import tempfile
from pathlib import Path

from autograder.base import materials
from autograder.base.files import Files, replace_folder
from autograder.notebook.filling import filled_in
from autograder.release.new_course import create_course
from autograder.store.course import Course
from autograder.store.source import load_masters


def students_copies() -> Files:
    with tempfile.TemporaryDirectory() as folder:
        create_course(Path(folder))
        course = Course.open(Path(folder))
        return {
            f"{assignment}/{name}": content
            for assignment in course.assignments()
            for name, content in filled_in(load_masters(course, assignment), {}).items()
        }


if __name__ == "__main__":
    replace_folder(materials.notebooks_folder() / "exercises", students_copies())
