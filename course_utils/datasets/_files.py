"""Finding, checking and downloading the data files that do not ship with the package."""

import hashlib
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

DOWNLOAD_SECONDS = 6.0


class DataUnavailableError(OSError):
    """A data file is neither on this computer nor within reach."""


class RemoteFile(NamedTuple):
    url: str
    sha256: str


REMOTE_FILES = {
    "algae.RData": RemoteFile(
        "https://raw.githubusercontent.com/cran/DMwR2/"
        "9733003d474885ff49caac364376dc98431830fe/data/algae.RData",
        "e5b7cbc01481613f8aded5e0f1cc48b3738e6a346fb8ed80129be3ec8f89c4c3",
    )
}


def local_data_file(name: str) -> Path | None:
    """Find a copy of the file `name` that has the right checksum, without using the network.

    Looks in the folder that `COURSE_DATA` names, then in the current folder (the notebook's
    own), then in the download cache. Returns None if there is no such copy, or if `name` is
    not one of the course's files.
    """
    if name not in REMOTE_FILES:
        return None
    return next((path for path in _places(name) if _has_checksum(path, name)), None)


def data_file(name: str) -> Path:
    """A checked copy of the file `name`, downloaded into the cache if there is none here."""
    if found := local_data_file(name):
        return found
    try:
        return _download(name)
    except (OSError, ValueError) as error:
        looked = "".join(
            f"\n  {path}: {'damaged (wrong checksum)' if path.is_file() else 'not there'}"
            for path in _places(name)
        )
        cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
        raise DataUnavailableError(
            f"Cannot get {name}.{looked}\n  {REMOTE_FILES[name].url}: download failed ({cause})\n"
            "Put the file beside your notebook, or set the environment variable COURSE_DATA to "
            "the folder that holds it."
        ) from None


def _cache_folder() -> Path:
    import pooch  # Slow to import, and not needed when the file is at hand.

    return Path(pooch.os_cache("ensembles-and-clusters"))


def _places(name: str) -> Iterator[Path]:
    if folder := os.environ.get("COURSE_DATA"):
        yield Path(folder).expanduser().absolute() / name
    yield Path.cwd() / name
    yield _cache_folder() / name


def _has_checksum(path: Path, name: str) -> bool:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() == REMOTE_FILES[name].sha256
    except OSError:
        return False


def _download(name: str) -> Path:
    import pooch

    url, sha256 = REMOTE_FILES[name]
    outcome: Future[str] = Future()

    def retrieve() -> None:
        downloader = pooch.HTTPDownloader(timeout=DOWNLOAD_SECONDS)
        try:
            outcome.set_result(
                pooch.retrieve(url, sha256, name, _cache_folder(), downloader=downloader)
            )
        except Exception as error:
            outcome.set_exception(error)

    # A socket's timeout covers neither a stuck name lookup nor a trickling server.
    threading.Thread(target=retrieve, daemon=True).start()
    return Path(outcome.result(timeout=DOWNLOAD_SECONDS))
