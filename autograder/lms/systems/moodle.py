"""Moodle: a download of `Full Name_N_assignsubmission_file/FILE`, and the grading worksheet."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.lms.archive import Entry
from autograder.lms.dates import read_time
from autograder.lms.identity import Identity, words
from autograder.lms.roster import Member, Roster, by_spelling
from autograder.lms.systems.names import START, matches, named
from autograder.lms.table import Row, Table
from autograder.lms.timing import Timing
from autograder.lms.upload import Context, Upload

NAME = "Moodle"
FILE = re.compile(
    START + r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<number>\d{1,20}))?"
    r"_assignsubmission_(?:file|onlinetext|[a-z]+)(?:_?/|_))(?P<file>.+)"
)
PARTICIPANT = r"(?i)(participante?|partecipante|teilnehmer\W?_?(in)?|deelnemer)"
# Every language pack that was read adds "(not submitted)" to its word for a draft.
DRAFT = re.compile(
    r"(?i)^(draft|entwurf|brouillon|borrador|rascunho|reopened|erneut|r[eé]-?(ouvert|abi?erto))"
    r"|^[^:\d]*?[(\uff08]"
)
DATED = re.compile(r"\d{4}|\d:\d\d")
NO = {"no", "nein", "non", "nao", "nee"}


def key_kind(assignment: str) -> str:
    """Each assignment numbers its participants anew."""
    return f"{NAME}/{assignment}"


def read_download(entries: list[Entry], context: Context) -> Iterator[Upload]:
    for entry, match in matches(FILE, entries):
        name, number = match["name"], match["number"] or ""
        keys = {key_kind(context.assignment): number or name}
        if not name or re.fullmatch(PARTICIPANT, name):
            sender = Identity(keys, stem=f"participant_{number}")
        else:
            sender = named(name, keys, number, context)
        yield Upload(
            entry, sender, PurePosixPath(match["file"]), match["prefix"], order=entry.modified
        )


class Worksheet(Roster):
    lms = NAME
    meanings = Roster.meanings | by_spelling(
        status="status, statut, estado, estatus",
        grade="grade, bewertung, note, calificación, nota, avaliação",
        maximum="maximum grade, bestwertung, note maximale, calificación máxima, nota máxima",
        scale="scale, skala, bewertungsskala, barème, escala",
        unlocked="grade can be changed, bewertung kann geändert werden, "
        "la note peut être modifiée, la calificación puede cambiarse, "
        "la calificación puede ser cambiada, nota pode ser alterada, a nota pode ser alterada",
        time="last modified (submission), zuletzt geändert (abgabe), "
        "dernière modification (travail remis), última modificación (entrega), "
        "última modificación (envío), última modificação (envio), última atualização (submissão)",
    )
    takes_extra_credit = False
    upload_step = (
        "upload the file to Moodle. Upload the feedback zip only afterwards, "
        "or Moodle will skip these grades"
    )

    def __init__(self, table: Table, assignment: str) -> None:
        super().__init__(table, assignment)
        self._place_by_content()
        for meaning in ("id", "number"):
            if self.columns.get(meaning) == self.columns.get("participant"):
                self.columns.pop(meaning, None)

    def _place_by_content(self) -> None:
        """Find what a translated heading hides: the columns' order is the same in any language."""

        def where(pattern: str, places: range = range(len(self.headings))) -> list[int]:
            columns = ((place, self.table.column(place)) for place in places)
            return [
                place
                for place, cells in columns
                if sum(bool(re.fullmatch(pattern, cell)) for cell in cells) * 2 > len(cells)
            ]

        def settle(meaning: str, places: list[int]) -> None:
            if places and places[0] not in self.columns.values():
                self.columns.setdefault(meaning, places[0])

        numbered = where(rf"{PARTICIPANT} ?\d+")
        is_long = len(self.headings) >= 7
        maxima = [p for p in where(r"\d+[.,]\d\d") if len({*self.table.column(p)}) == 1 and p > 1]
        if (
            not numbered
            and is_long
            and maxima
            and any(
                re.search(r"\d{4}\D.*\d:\d\d", cell)
                for row in self.table.body
                for cell in row.cells
            )
        ):
            numbered = where(r"\D{3,}\d+", range(1)) if "id" not in self.columns else []
        if not numbered:
            return
        self.columns["participant"] = numbered[0]
        if "scale" not in self.columns:
            settle("maximum", maxima[-1:])
        if (limit := self.columns.get("maximum", self.columns.get("scale"))) is not None:
            settle("grade", [limit - 1])
            settle("email", where(r"\S+@\S+", range(limit)))
            settle("status", [limit - 2 - ("group" in self.columns)])
            settle("name", [1] * (limit > 3))
            settle("time", where(r"-|.*\d:\d\d.*", range(limit, len(self.headings))))

    def fits(self) -> bool:
        return "participant" in self.columns and bool(
            self.columns.keys() & {"grade", "status", "time"}
        )

    def identify(self, row: Row) -> Identity | None:
        if not (match := re.search(r"\d+$", self.cell(row, "participant"))):
            return None
        who = super().identify(row) or Identity(stem=f"participant_{match[0]}")
        who.keys, who.number = {key_kind(self.assignment): match[0]} | who.keys, match[0]
        return who

    def member(self, row: Row, who: Identity) -> Member:
        parts = self.cell(row, "status").split(" - ")
        dates = [re.split(r"(?<!\d)[:\uff1a]", part, maxsplit=1)[-1].strip() for part in parts]
        extension = next(filter(DATED.search, dates), "")
        shown = self.cell(row, "time")
        time, extended_to = read_time(shown), read_time(extension)
        timing = Timing(
            time,
            unread_time="" if time or shown == "-" else shown,
            extended_to=extended_to,
            unread_extension="" if extended_to else extension,
            is_draft=bool(DRAFT.search(parts[0])),
        )
        name = " ".join(re.findall(r"[^\W_]+", who.name)) or "Participant"
        prefix = f"{name}_{who.number}_assignsubmission_file/"
        return Member(who, super().member(row, who).group, timing, prefix)

    def titles(self) -> dict[int, str]:
        """A worksheet is for one assignment."""
        if "grade" in self.columns:
            return {self.columns["grade"]: self.assignment}
        return super().titles()

    def scale(self, place: int) -> str:
        return next(iter(self.table.column(self.columns.get("scale"))), "")

    def reason_to_leave(self, row: Row, place: int) -> str:
        return "locked in Moodle" if NO & {*words(self.cell(row, "unlocked"))} else ""
