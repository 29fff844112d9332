"""`course release`: nothing is replaced until every gate has passed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import replace_file, replace_folder
from autograder.engine.execution.executor import why_no_sandbox
from autograder.grading.settings import Settings
from autograder.notebook.filling import filled_in
from autograder.release.bank import Bank, read_bank
from autograder.release.gates import failed_gates
from autograder.release.handout import pack
from autograder.release.leaks import find_leaks, pictures_of_solutions
from autograder.release.requirements import other_packages
from autograder.store.course import Course
from autograder.store.questions import store_questions
from autograder.store.source import load_masters


@dataclass(frozen=True)
class Released:
    folder: Path
    archive: Path
    points: float
    bank: Bank
    notices: list[str]
    settings: Settings


def release(
    course: Course, assignment: str, progress: Callable[[int, int], None] = lambda *_: None
) -> Released:
    masters = load_masters(course, assignment)
    bank = read_bank(course, assignment, masters)
    with course.exclusive(assignment):
        # The answers tried here are the instructor's own, so they may run without a sandbox.
        settings = Settings(course, assignment, masters, not why_no_sandbox(), draws_figures=False)
        files = settings.supplied | filled_in(masters, {})
        pictures = pictures_of_solutions(masters, files)
        files = {name: content for name, content in files.items() if name not in pictures}
        if faults := list(find_leaks(masters, files)) or failed_gates(settings, bank, progress):
            raise CourseError("\n  ".join([f"{assignment} was not released.", *faults]))

        folder = course.folder("release", assignment)
        archive = folder.with_name(f"{assignment}.zip")
        packages, notices = other_packages(masters, files)
        with_lectures = "course_utils" in settings.setup.imports
        zipped = pack(assignment, files, packages, with_lectures=with_lectures)
        notices += [f"{name} stays behind, as only a solution shows it." for name in pictures]
        notices += _missing_data(settings) + store_questions(course, assignment, masters)
        replace_folder(folder, files)
        replace_file(archive, zipped)
    points = sum(cell.points for master in masters for cell in master.cells)
    return Released(folder, archive, points, bank, notices, settings)


def _missing_data(settings: Settings) -> list[str]:
    """A master may ask for files that cannot be shipped with it."""
    wanted = {
        name for m in settings.masters for name in m.metadata.get("course", {}).get("data", [])
    }
    return [
        f"{name} is not on this machine, so students will download it. To hand it out, "
        "set COURSE_DATA to a folder that holds it and release again."
        for name in sorted(wanted - settings.supplied.keys())
    ]
