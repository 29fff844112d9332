"""The text that a reader could get out of a file, be it in an archive, a notebook or a page."""

import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

DEEPEST = 3
LONGEST_MEMBER = 50 * 2**20
"""Of a file in an archive, this many bytes are read."""
UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError)
TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def texts_in(name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each text with a name for its place, such as `old.ipynb in backup.zip`."""
    if depth < DEEPEST:
        with suppress(zipfile.BadZipFile, tarfile.TarError, *UNREADABLE):
            for inner, member in _members(content):
                place = f"{inner} in {name}" if inner else name
                yield from texts_in(place, member.read(LONGEST_MEMBER), depth + 1)
    text = content.decode("utf-8-sig", errors="replace")
    if '"cells"' in text:
        with suppress(ValueError, RecursionError):
            text = "\n".join(strings_in(json.loads(text)))
    yield name, text
    if text.lstrip().startswith("<"):  # Highlighting breaks code up with tags.
        yield name, html.unescape(TAG.sub("", text))


def strings_in(value: object) -> Iterator[str]:
    """All the text in a notebook's JSON, or in a part of it."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and all(isinstance(line, str) for line in value):
        yield "".join(value)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _members(content: bytes) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile]]:
    """Archives are known by their contents, as a document or a backup may have any name."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as zipped:
            yield from ((entry.filename, zipped.open(entry)) for entry in zipped.infolist())
    elif tarfile.is_tarfile(io.BytesIO(content)):
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for entry in tar:
                if entry.isfile() and (member := tar.extractfile(entry)):
                    yield entry.name, member
    elif content.startswith(b"\x1f\x8b"):
        yield "", gzip.GzipFile(fileobj=io.BytesIO(content))
