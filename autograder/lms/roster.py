"""Who is on each row of a class list, a Canvas gradebook or a Moodle grading worksheet."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.identity import Identity, split_name, words
from autograder.lms.table import Row, Table, read_table

HEADINGS = {
    "id": "id, student id, user id",
    "lms": "lms user id, lms id, canvas id, canvas user id",
    "login": "username, user, login, login id, sis login id, net id",
    "number": "student number, student no, id number, number, sis user id, org defined id",
    "email": "email, email address, student email, mail, e mail adresse, adresse de courriel, "
    "direccion de correo",
    "name": "name, full name, student, student name, vollstandiger name, nom complet, "
    "nombre completo",
    "first": "first name, first, given name, given names, forename, vorname, prenom, nombre",
    "last": "last name, last, surname, family name, nachname, nom, apellidos, apellido s",
    "participant": "identifier, identifiant, identificador",
    "time": "last modified submission",
    "grade": "grade, bewertung, note, calificacion",
    "maximum": "maximum grade, bestwertung, note maximale, calificacion maxima",
    "unlocked": "grade can be changed",
    "section": "section",
}
MEANINGS = {h.replace(" ", ""): key for key, names in HEADINGS.items() for h in names.split(",")}
KEYS = ("id", "login", "number", "lms", "email")
NAMES = ("name", "first", "last")
BLANKS = {"", "-", "--", "na", "n/a", "#n/a", "null", "nan"}


@dataclass(frozen=True)
class Roster:
    table: Table
    lms: str
    """Canvas, Moodle, or empty for any other list."""
    columns: dict[str, int]
    members: list[tuple[Row, Identity]]

    def cell(self, row: Row, meaning: str) -> str:
        return row.cell(self.columns.get(meaning))


def read_roster(path: Path, assignment: str) -> Roster:
    table = read_table(path, lambda cell: _meaning(cell) is not None)
    columns: dict[str, int] = {}
    for place, heading in enumerate(table.header.cells):
        if meaning := _meaning(heading):
            columns.setdefault(meaning, place)
    if not columns.keys() & {*KEYS, *NAMES, "participant"}:
        raise CourseError(
            f"{path.name} has no heading that we know. Its first row should name the columns, "
            "such as: id, first name, last name, email."
        )
    lms = _settle_columns(table, columns)
    roster = Roster(table, lms, columns, [])
    for row in table.body:
        if who := _identify(roster, row, assignment):
            roster.members.append((row, who))
    if not roster.members:
        raise CourseError(f"{path.name} lists no students.")
    return roster


def distinct_members(roster: Roster) -> list[tuple[Row, Identity]]:
    """Drop rows that repeat a student, and refuse rows that give one id to two people."""
    seen: dict[tuple[str, str], tuple[Row, Identity]] = {}
    for row, who in roster.members:
        key = next(iter(who.keys.items()), ("line", str(row.line)))
        earlier, other = seen.setdefault(key, (row, who))
        if words(other.name) != words(who.name):
            raise CourseError(
                f"{roster.table.name}, lines {earlier.line} and {row.line}: "
                f"{other.name} and {who.name} both have the id {key[1]}."
            )
    return list(seen.values())


def _meaning(heading: str) -> str | None:
    return MEANINGS.get("".join(words(heading)))


def _settle_columns(table: Table, columns: dict[str, int]) -> str:
    """Name the LMS, and read `ID` as that LMS means it."""
    place = columns.get("participant", columns.get("id"))
    cells = [row.cell(place) for row in table.body]
    is_numbered = sum(bool(re.fullmatch(r"\D{8,}\d+", cell)) for cell in cells) * 2 > len(cells)
    if "participant" in columns or (is_numbered and "maximum" in columns and "id" in columns):
        if is_numbered or "maximum" in columns:
            if "participant" not in columns:
                columns["participant"] = columns.pop("id")
            return "Moodle"
        columns.setdefault("id", columns.pop("participant"))
    headings = {"".join(words(heading)) for heading in table.header.cells}
    is_canvas = "sisloginid" in headings or {"student", "id", "section"} <= headings
    if "id" in columns and is_canvas:
        columns["lms"] = columns.pop("id")
        return "Canvas"
    return ""


def _identify(roster: Roster, row: Row, assignment: str) -> Identity | None:
    """Return None for a row that is no student: a remark, a total, Canvas's own rows."""
    where = f"{roster.table.name}, line {row.line}"
    width = len(roster.table.header.cells)
    if _is_remark(roster, row):
        return None
    if any(row.cells[width:]):
        raise CourseError(
            f"{where} has more cells than the header. "
            f"Put quotation marks around a name that contains {roster.table.separator!r}."
        )
    keys = {kind: key for kind in KEYS if (key := _key(roster.cell(row, kind), where))}
    first, last = roster.cell(row, "first"), roster.cell(row, "last")
    if (name := roster.cell(row, "name")) and not (first and last):
        is_surname = first and words(first)[:1] not in ([word] for word in words(name))
        first, last = (first, name) if is_surname else split_name(name)
    stem = keys.get("id") or keys.get("login") or keys.get("number")
    stem = stem or keys.get("email", "").split("@")[0] or "_".join(words(f"{first} {last}"))
    number = keys.get("lms", "")
    if roster.lms == "Canvas" and (not number or name == "Student, Test"):
        return None
    if roster.lms == "Moodle":
        if not (match := re.search(r"\d+$", roster.cell(row, "participant"))):
            return None
        number = match[0]
        keys = {f"Moodle/{assignment}": number} | keys
        stem = stem or f"participant_{number}"
    if not (stem or number):
        return None
    return Identity(keys, first, last, stem=stem or number, number=number * number.isdigit())


def _is_remark(roster: Roster, row: Row) -> bool:
    first, *others = filter(None, row.cells)
    is_name = any(roster.cell(row, meaning) == first for meaning in NAMES)
    is_sentence = " " in first and not others and not is_name
    return is_sentence or bool(re.match(r"# |totals?\b|---|```", first, re.IGNORECASE))


def _key(cell: str, where: str) -> str:
    """Undo what spreadsheets and Brightspace do to an id."""
    key = re.sub(r"""^(?:="(.*)"|['#](.+)|(\d+)[.,]0{1,2})$""", r"\1\2\3", cell)
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", key, re.IGNORECASE):
        raise CourseError(
            f"{where}: a spreadsheet has rounded the id {cell}. Export the file anew."
        )
    if re.fullmatch(r"\d{1,3}([,. ']\d{3})+", key):
        key = re.sub(r"\D", "", key)
    return "" if cell.casefold() in BLANKS else key
