"""A module for each LMS: how it names the files of a download, and what its grade file is like."""

from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.archive import Entry, is_work
from autograder.lms.identity import spelling
from autograder.lms.roster import Roster
from autograder.lms.systems import blackboard, brightspace, canvas, moodle
from autograder.lms.table import read_table
from autograder.lms.upload import Context, Upload

ROSTERS = (canvas.Gradebook, moodle.Worksheet, blackboard.GradeCenter, brightspace.Grades, Roster)


def recognise(entries: list[Entry], context: Context) -> tuple[str, list[Upload]] | None:
    """Name the LMS whose pattern fits the most files, and return those files."""
    readings = {
        system.NAME: list(system.read_download(entries, context))
        for system in (moodle, blackboard, brightspace)
    }
    lms, uploads = max(readings.items(), key=lambda reading: len(reading[1]))
    if uploads:
        return lms, uploads
    # Canvas's pattern is loose enough to fit a file of any other origin by chance.
    uploads = canvas.read_download(entries, context)
    work = sum(is_work(entry.path) for entry in entries)
    is_canvas = uploads and sum(is_work(upload.entry.path) for upload in uploads) * 2 >= work
    return (canvas.NAME, uploads) if is_canvas else None


def read_roster(path: Path, assignment: str) -> Roster:
    known = {heading for kind in ROSTERS for heading in kind.meanings}
    table = read_table(path, lambda cell: spelling(cell) in known)
    readings = (kind(table, assignment) for kind in ROSTERS)
    if not (roster := next((reading for reading in readings if reading.fits()), None)):
        raise CourseError(
            f"{path.name} has no heading that we know. Its first row should name the columns, "
            "such as: id, first name, last name, email."
        )
    if not roster.people:
        raise CourseError(f"{path.name} lists no students.")
    return roster
