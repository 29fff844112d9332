"""Opens a download and sorts its files by sender."""

import shutil
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from autograder.base.errors import CourseError
from autograder.lms.archive import (
    DAMAGE,
    DOWNLOAD_LIMIT,
    Entry,
    Listing,
    is_work,
    is_zip,
    list_download,
    list_zip,
)
from autograder.lms.systems import plain, recognise
from autograder.lms.upload import Context, Upload


@dataclass(frozen=True)
class Download:
    lms: str
    """Empty for a plain folder or zip."""
    listing: Listing
    senders: list[list[Upload]]

    @property
    def strays(self) -> list[Entry]:
        claimed = {id(upload.entry) for uploads in self.senders for upload in uploads}
        return [entry for entry in self.listing.entries if id(entry) not in claimed]


def open_download(path: Path, context: Context, stack: ExitStack) -> Download:
    """The entries can be read for as long as `stack` is open."""
    listing = list_download(path, stack)
    if not (reading := recognise(listing.entries, context)):
        listing = _unwrapped(listing, context, stack)
        reading = recognise(listing.entries, context)
    lms, uploads = reading or ("", plain.read_download(listing.entries, context))
    if not uploads:
        found = [*listing.refused, *(str(entry.path) for entry in listing.entries)]
        raise CourseError(
            f"{path.name} holds no student's work that we recognise (found: "
            f"{'; '.join(found[:3]) or 'nothing'}). Give a download from Canvas, Moodle, "
            "Blackboard or Brightspace, or a folder of STUDENT/NOTEBOOK.ipynb or STUDENT.ipynb."
        )
    senders: dict[tuple[str, str], list[Upload]] = {}
    for upload in uploads:
        if not upload.is_rehearsal:
            senders.setdefault(next(iter(upload.sender.keys.items())), []).append(upload)
    return Download(lms, listing, [senders[key] for key in sorted(senders)])


def _unwrapped(outer: Listing, context: Context, stack: ExitStack) -> Listing:
    """Look inside a download that was zipped once more, or put alone in a folder."""
    work = [entry for entry in outer.entries if is_work(entry.path)]
    if len(work) != 1 or not is_zip(work[0].path):
        return outer
    # On disk, since each seek backwards in a compressed entry would unpack it from the start.
    file = stack.enter_context(TemporaryFile())  # noqa: SIM115
    with suppress(CourseError, *DAMAGE), work[0].open() as source:
        shutil.copyfileobj(source, file)
        inner = list_zip(file, work[0].path.name, DOWNLOAD_LIMIT)
        owners = {
            upload.sender.stem
            for upload in plain.read_download(inner.entries, context)
            if upload.path.stem in context.notebooks
            or upload.sender.stem.casefold() in context.known_keys
        }
        if len(owners) > 1 or recognise(inner.entries, context):
            inner.entries += [entry for entry in outer.entries if entry is not work[0]]
            return Listing(
                inner.entries, outer.refused + inner.refused, outer.clutter + inner.clutter
            )
    return outer
