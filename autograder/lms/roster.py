"""A table with a row for each student. Each LMS's grade file is a kind of its own, in `systems`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from autograder.base.errors import CourseError
from autograder.lms.identity import Identity, spelling, split_name, words
from autograder.lms.table import Row, Table
from autograder.lms.timing import Timing

KEYS = ("id", "login", "number", "lms", "email")
NAMES = ("name", "first", "last")
BLANKS = {"", "-", "--", "na", "n/a", "#n/a", "null", "nan"}
STATED_MAXIMUM = re.compile(
    r"(?i)(?:out of|max\w*|(?<!\d)/)[ :.]*(\d[\d.,]*)|(?<![\w.,])(\d[\d.,]*) ?(?:pts|points)[])]"
)


def by_spelling(**headings: str) -> dict[str, str]:
    """Turn each meaning's list of headings into a meaning for each heading."""
    return {spelling(h): meaning for meaning, names in headings.items() for h in names.split(",")}


@dataclass
class Member:
    """What a class list says about one student."""

    who: Identity
    group: str = ""
    timing: Timing = field(default_factory=Timing)
    prefix: str = ""
    """What the LMS needs before a feedback file's name, if a group's name will not do."""


class Roster:
    lms: ClassVar[str] = ""
    meanings: ClassVar[dict[str, str]] = by_spelling(
        id="id, student id, user id, identifier, identifiant, identificador",
        lms="lms user id, lms id, canvas id, canvas user id",
        login="username, user, login, login id, sis login id, net id, benutzername, anmeldename, "
        "nom d'utilisateur, nombre de usuario, nome de usuário, nome de utilizador",
        number="student number, student no, id number, number, sis user id, org defined id, "
        "matrikelnummer",
        email="email, email address, student email, mail, e-mail-adresse, adresse de courriel, "
        "courriel, dirección de correo, correo electrónico, endereço de email",
        name="name, full name, student, student name, vollständiger name, nom complet, "
        "nombre completo, nome completo",
        first="first name, first, given name, given names, forename, vorname, prénom, nombre, nome",
        last="last name, last, surname, family name, nachname, nom, nom de famille, apellidos, "
        "apellido(s), sobrenome, apelido",
        group="group, group name, team, team name, project group, gruppe, groupe, grupo, équipe, "
        "equipo",
        maximum="maximum, max, max score, max points, maximum grade, points possible, out of",
        section="section",
    )
    excusal: ClassVar[str] = ""
    """What a cell holds for an excused student, if the LMS reads such a thing."""
    takes_extra_credit: ClassVar[bool] = True
    upload_step: ClassVar[str] = "upload the file to your LMS"

    def __init__(self, table: Table, assignment: str) -> None:
        self.table, self.assignment, self.headings = table, assignment, table.header.cells
        self.columns: dict[str, int] = {}
        for place, heading in enumerate(self.headings):
            if meaning := self.meanings.get(spelling(heading)):
                self.columns.setdefault(meaning, place)

    def fits(self) -> bool:
        """Whether the table is of this kind."""
        return bool(self.columns.keys() & {*KEYS, *NAMES})

    def cell(self, row: Row, meaning: str) -> str:
        return row.cell(self.columns.get(meaning))

    @cached_property
    def rows(self) -> list[tuple[Row, Identity, Row]]:
        """Each row that names a student, with the first row that names the same one."""
        seen: dict[tuple[str, str], tuple[Row, Identity]] = {}
        rows = []
        for row in self.table.body:
            if self._is_remark(row) or not (who := self.identify(row)):
                continue
            key = next(iter(who.keys.items()), ("line", str(row.line)))
            first, other = seen.setdefault(key, (row, who))
            if words(other.name) != words(who.name):
                raise CourseError(
                    f"{self.table.name}, lines {first.line} and {row.line}: "
                    f"{other.name} and {who.name} both have the id {key[1]}."
                )
            rows.append((row, who, first))
        return rows

    @cached_property
    def people(self) -> list[tuple[Row, Identity]]:
        return [(row, who) for row, who, first in self.rows if row is first]

    def identify(self, row: Row) -> Identity | None:
        where = f"{self.table.name}, line {row.line}"
        if any(row.cells[len(self.headings) :]):
            raise CourseError(
                f"{where} has more cells than the header. "
                f"Put quotation marks around a name that contains {self.table.separator!r}."
            )
        keys = {kind: key for kind in KEYS if (key := _key(self.cell(row, kind), where))}
        first, last = self.cell(row, "first"), self.cell(row, "last")
        if (name := self.cell(row, "name")) and not (first and last):
            is_surname = first and words(first)[:1] not in ([word] for word in words(name))
            first, last = (first, name) if is_surname else split_name(name)
        stem = keys.get("id") or keys.get("login") or keys.get("number")
        stem = stem or keys.get("email", "").split("@")[0] or "_".join(words(f"{first} {last}"))
        number = keys.get("lms", "")
        if not (stem or number):
            return None
        return Identity(keys, first, last, stem=stem or number, number=number * number.isdigit())

    def member(self, row: Row, who: Identity) -> Member:
        group = self.cell(row, "group")
        return Member(who, "" if group.casefold() in {*BLANKS, "none"} else group)

    def test_users(self) -> Iterable[str]:
        return ()

    def titles(self) -> dict[int, str]:
        """The columns that may take grades, each with the name of what it grades."""
        taken = self.columns.values()
        return {
            place: cell for place, cell in enumerate(self.headings) if cell and place not in taken
        }

    def column_key(self, place: int) -> str:
        """What will tell this column in a later export."""
        return self.headings[place]

    def scale(self, place: int) -> str:
        """What the column takes in place of a number, if anything."""
        return ""

    def maximum(self, row: Row, place: int) -> str:
        stated = STATED_MAXIMUM.search(self.headings[place])
        return (stated[1] or stated[2]) if stated else self.cell(row, "maximum")

    def takes_plain_points(self, place: int) -> bool:
        """The instructor's own column does. Brackets suggest an LMS that we do not know."""
        return not self.lms and not re.search(r"[(\[<|%]", self.headings[place])

    def reason_to_leave(self, row: Row, place: int) -> str:
        return "excused" if row.cell(place).casefold() in ("ex", "excused", "exempt") else ""

    def filled(self, place: int, values: Mapping[int, str]) -> bytes:
        """The file to upload, given the new grades by line."""
        return self.table.rewritten(place, values)

    def _is_remark(self, row: Row) -> bool:
        first, *others = filter(None, row.cells)
        is_name = any(self.cell(row, meaning) == first for meaning in NAMES)
        is_sentence = " " in first and not others and not is_name
        return is_sentence or bool(re.match(r"# |totals?\b|---|```", first, re.IGNORECASE))


class Itemised(Roster):
    """A file in which a heading's own form shows that it is a column of grades."""

    item: ClassVar[re.Pattern[str]]

    @cached_property
    def items(self) -> dict[int, re.Match[str]]:
        found = enumerate(map(self.item.fullmatch, self.headings))
        return {place: match for place, match in found if match}

    def fits(self) -> bool:
        return super().fits() and bool(self.items)

    def titles(self) -> dict[int, str]:
        return {place: item["title"] for place, item in self.items.items()}

    def filled(self, place: int, values: Mapping[int, str]) -> bytes:
        """The other assignments' grades may have changed since the export, so they stay out."""
        return self.table.rewritten(place, values, dropped=self.items.keys() - {place})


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
