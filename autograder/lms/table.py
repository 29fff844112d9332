"""A table as a spreadsheet or a person saved it. A CSV file can be written back byte for byte."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import ZipFile

from charset_normalizer import from_bytes

from autograder.base.errors import CourseError

MAX_BYTES = 20_000_000
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
TITLE_ROWS = 30
SAVE_IT = "Save it as CSV (UTF-8) or as .xlsx."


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

    def column(self, place: int | None) -> list[str]:
        """The cells below the header that are not empty."""
        return [cell for row in self.body if (cell := row.cell(place))]

    @cached_property
    def body(self) -> list[Row]:
        below = (row for row in self.rows if row.line > self.header.line)
        return [row for row in below if any(row.cells) and row.cells != self.header.cells]

    def rewritten(
        self,
        column: int,
        values: Mapping[int, str],
        *,
        dropped: Collection[int] = (),
        rows: Iterable[Row] | None = None,
    ) -> bytes:
        """Return the file with `column` replaced on the given lines.

        The `dropped` columns go, and so do the rows that are not among `rows`. No other byte moves.
        """
        texts = []
        for row in self.rows if rows is None else rows:
            text, gap = row.text.rstrip("\r\n"), re.escape(self.separator)
            fields = re.findall(f'((?: *"(?:[^"]|"")*")?[^{gap}]*){gap}', text + self.separator)
            if (value := values.get(row.line)) is not None:
                fields += [""] * (column + 1 - len(fields))
                needs_quotes = self.separator in value or fields[column].lstrip().startswith('"')
                fields[column] = f'"{value}"' if needs_quotes else value
            kept = (field for place, field in enumerate(fields) if place not in dropped)
            texts.append(self.separator.join(kept) + row.text[len(text) :])
        return self.byte_order_mark + "".join(texts).encode(self.encoding)


def parse_number(cell: str) -> float | None:
    """`1,000` could be one or a thousand, so it is no number."""
    cell = unicodedata.normalize("NFKC", cell)
    is_clear = re.fullmatch(r"(?!\d{1,3},\d{3}$)\d+([.,]\d+)?(E[+-]\d\d)?", cell)
    return float(cell.replace(",", ".")) if is_clear else None


def decode(data: bytes) -> tuple[str, str] | None:
    """Return the text and its encoding."""
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    return None if match is None else (str(match), match.encoding)


def read_table(path: Path, is_heading: Callable[[str], bool]) -> Table:
    """Read `path`, taking as its header the row in which `is_heading` knows the most cells."""
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB.")
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        data = _workbook_as_csv(path, is_heading)
    if data.startswith(b"\xd0\xcf") or not (decoded := decode(data)):
        raise CourseError(f"{path.name} is not a table that we read. {SAVE_IT}")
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


def _workbook_as_csv(path: Path, is_heading: Callable[[str], bool]) -> bytes:
    """Take the visible sheet that has the most headings, or of several such the one left open."""
    from openpyxl import load_workbook
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(info.file_size for info in ZipFile(file).infolist()) > MAX_BYTES:
                raise CourseError(f"{path.name} unpacks to more than {MAX_BYTES // 10**6} MB.")
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = []
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
                if isinstance(sheet, ReadOnlyWorksheet) and sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs declare a wrong size.
                    sheets.append([list(map(_shown, row)) for row in sheet.values])
    except CourseError:
        raise
    except Exception as error:  # openpyxl lets any error of its parsers through.
        raise CourseError(f"{path.name} is not a workbook that we read. {SAVE_IT}") from error

    def headings(rows: list[list[str]]) -> int:
        return max((sum(map(is_heading, row)) for row in rows[:TITLE_ROWS]), default=0)

    text = io.StringIO()
    csv.writer(text).writerows(max(sheets, key=headings, default=[]))
    return text.getvalue().encode()


def _shown(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if is_whole else str(value)


def _split(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        tidy = [" ".join(re.sub("[\u200b\ufeff]", "", cell).split()) for cell in cells]
        rows.append(Row(start + 1, tidy, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows
