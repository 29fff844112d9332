"""A CSV file as a spreadsheet or a person saved it, which can be written back byte for byte."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from charset_normalizer import from_bytes

from autograder.base.errors import CourseError

MAX_BYTES = 20_000_000
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
TITLE_ROWS = 30


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    text: str
    """As it stands in the file, with its line end."""

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    name: str
    byte_order_mark: bytes
    encoding: str
    separator: str
    rows: list[Row]
    header: Row

    @cached_property
    def body(self) -> list[Row]:
        below = (row for row in self.rows if row.line > self.header.line)
        return [row for row in below if any(row.cells) and row.cells != self.header.cells]

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """Return the file with `column` replaced on the given lines, and nothing else changed."""
        texts = (
            self._with_cell(row, column, values[row.line]) if row.line in values else row.text
            for row in self.rows
        )
        return self.byte_order_mark + "".join(texts).encode(self.encoding)

    def _with_cell(self, row: Row, column: int, value: str) -> str:
        text, gap = row.text.rstrip("\r\n"), re.escape(self.separator)
        fields = re.findall(f'((?: *"(?:[^"]|"")*")?[^{gap}]*){gap}', text + self.separator)
        fields += [""] * (column + 1 - len(fields))
        needs_quotes = self.separator in value or fields[column].lstrip().startswith('"')
        fields[column] = f'"{value}"' if needs_quotes else value
        return self.separator.join(fields) + row.text[len(text) :]


def decode(data: bytes) -> tuple[str, str] | None:
    """Return the text and its encoding."""
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    return None if match is None else (str(match), match.encoding)


def read_table(path: Path, is_heading: Callable[[str], bool]) -> Table:
    """Read `path`, taking as its header the row in which `is_heading` knows the most cells."""
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf")) or not (decoded := decode(data)):
        raise CourseError(f"{path.name} is not a CSV file. Save it as CSV (UTF-8).")
    text, encoding = decoded
    if encoding == "utf_16":
        encoding = "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
    mark = data[: len(data) - len(text.encode(encoding))]
    try:
        readings = {separator: _split(text, separator) for separator in SEPARATORS}
    except csv.Error as error:
        raise CourseError(f"{path.name} does not read as CSV: {error}.") from None
    candidates = [(gap, row) for gap, rows in readings.items() for row in rows[:TITLE_ROWS]]
    if not candidates:
        raise CourseError(f"{path.name} is empty.")
    separator, header = max(candidates, key=lambda pair: sum(map(is_heading, pair[1].cells)))
    table = Table(path.name, mark, encoding, separator, readings[separator], header)
    for row in table.body:
        if row.text.count('"') % 2 and len(row.text.splitlines()) > 1:
            raise CourseError(f"{path.name}, line {row.line}: a quotation mark is never closed.")
    return table


def _split(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        tidy = [" ".join(re.sub("[\u200b\ufeff]", "", cell).split()) for cell in cells]
        rows.append(Row(start + 1, tidy, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows
