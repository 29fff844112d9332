"""The zip that takes feedback back to the LMS that the work came from."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.lms.systems import canvas, moodle
from autograder.store.course import Course
from autograder.store.groups import by_student, read_groups
from autograder.store.links import read_link
from autograder.store.receipts import Receipt, read_receipt
from autograder.store.standing import Standing

AsNotebook = Callable[[Standing, str], bytes]


@dataclass
class Returns:
    archive: Path
    next_step: str
    left_out: list[str] = field(default_factory=list)
    """The students to whom the LMS cannot return a file that opens."""


def pack_feedback(
    course: Course,
    assignment: str,
    standings: list[Standing],
    notebooks: list[str],
    as_notebook: AsNotebook,
) -> Returns:
    """Pack the pages that are in the feedback folder, or for Canvas notebooks in their place."""
    archive = course.root / course.directory.feedback_directory / f"{assignment}.zip"
    returns = Returns(archive, f"course export {assignment}")
    groups = by_student(read_groups(course, assignment))
    names = {standing.student: standing.name or standing.student for standing in standings}

    def files(standing: Standing) -> Iterator[tuple[str, bytes]]:
        student, group = standing.student, groups.get(standing.student)
        receipt = read_receipt(course, assignment, standing.work_id) or Receipt("")
        folder = course.folder("feedback", assignment, student)
        pages = {notebook: folder / f"{notebook}.html" for notebook in notebooks}
        members = [member for member in group.members if member in names] if group else [student]
        is_sender = student == (standing.work_id if standing.work_id in members else members[0])
        prefix = group.prefixes.get(student, "") if group else ""
        if receipt.lms == moodle.NAME:
            returns.next_step = (
                f"course export {assignment} --fill WORKSHEET -o FILE. Upload that to Moodle "
                "before this zip, or Moodle will skip the grades"
            )
        if receipt.lms != canvas.NAME:
            prefix = prefix or (receipt.prefix if is_sender else "") or f"{student}/"
            yield from ((f"{prefix}{page.name}", page.read_bytes()) for page in pages.values())
        elif is_sender or prefix:  # Canvas gives a comment to all of the sender's group.
            shown = replace(standing, name=", ".join(names[member] for member in members))
            if not is_sender:
                receipt = Receipt(canvas.NAME, prefix, [f"{prefix}{notebooks[0]}.ipynb"])
            found = list(_for_canvas(receipt, pages, lambda name: as_notebook(shown, name)))
            returns.left_out += [] if found else members
            yield from found

    archive.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=archive.parent) as scratch:
        draft = Path(scratch) / archive.name
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
            for standing in standings:
                for name, content in files(standing):
                    zipped.writestr(name, content)
        draft.replace(archive)
    if read_link(course, assignment).url:
        returns.next_step, returns.left_out = f"course push {assignment}", []
    return returns


def _for_canvas(
    receipt: Receipt, pages: dict[str, Path], as_notebook: Callable[[str], bytes]
) -> Iterator[tuple[str, bytes]]:
    """Canvas renames a file after the student's attachment, so it must be of that one's type."""
    attachments = canvas.attachments(receipt.prefix, receipt.names)

    def of_type(pattern: str) -> dict[str, str]:
        return {p: file for p, file in attachments.items() if re.search(pattern, file.lower())}

    if own := of_type(r"\.ipynb(\.json|\.txt)?$"):
        for notebook in pages:
            alike = [prefix for prefix, file in own.items() if file.startswith(notebook)]
            prefix = min(alike or own, key=lambda prefix: len(own[prefix]))
            yield f"{prefix}{notebook}.ipynb", as_notebook(notebook)
    elif own := of_type(r"\.zip$"):
        content = io.BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED) as zipped:
            for page in pages.values():
                zipped.write(page, page.name)
        yield f"{next(iter(own))}feedback.zip", content.getvalue()
    elif own := of_type(r"\.html?$"):
        yield from ((f"{next(iter(own))}{page.name}", page.read_bytes()) for page in pages.values())
