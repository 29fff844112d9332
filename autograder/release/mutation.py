"""Grades mutants of the model answers, to find the slips that an assignment's tests miss."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from autograder.base.files import digest_of
from autograder.base.wording import counted
from autograder.grading.settings import Settings
from autograder.notebook.masters import Master
from autograder.notes import Held
from autograder.release.bank import Bank, Dismissal
from autograder.release.mutants import Mutant, mutants_of
from autograder.release.trials import running_trials
from autograder.store.documents import Damaged, read_document, write_document
from autograder.store.outline import Outline


@dataclass
class Remembered:
    source_digest: str
    survives: dict[str, bool] = field(default_factory=dict)
    """For each mutant tried, by its key."""


@dataclass(frozen=True)
class Findings:
    survivors: list[Mutant]
    """Those that keep full marks."""
    tried: int
    untried: int
    dismissed: int


def mutate(
    settings: Settings,
    bank: Bank,
    seconds: float,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Findings:
    """Start no mutant after `seconds`. The next call goes on, unless the source has changed."""
    path = settings.course.records_folder(settings.assignment) / "mutants.json"
    known = Remembered(Outline(settings.course, settings.assignment).digest)
    with suppress(Damaged):
        if (kept := read_document(path, Remembered)) and kept.source_digest == known.source_digest:
            known = kept
    everything = all_mutants(settings.masters)
    mutants = [m for m in everything if not any(dismisses(each, m) for each in bank.dismissed)]
    if waiting := [mutant for mutant in _in_turns(mutants) if _key(mutant) not in known.survives]:
        try:
            for number, (mutant, survives) in enumerate(_try(settings, waiting, seconds), start=1):
                known.survives[_key(mutant)] = survives
                progress(number, len(waiting))
        finally:
            write_document(path, known)
    tried = [mutant for mutant in mutants if _key(mutant) in known.survives]
    survivors = [mutant for mutant in tried if known.survives[_key(mutant)]]
    return Findings(
        survivors, len(tried), len(mutants) - len(tried), len(everything) - len(mutants)
    )


def all_mutants(masters: Sequence[Master]) -> list[Mutant]:
    return [
        mutant
        for master in masters
        if master.metadata.get("kernelspec", {}).get("language", "python").lower() == "python"
        for cell in master.code
        if cell.role == "answer" and master.tests
        for mutant in mutants_of(master, cell)
    ]


def dismisses(dismissal: Dismissal, mutant: Mutant) -> bool:
    return (
        dismissal.cell == mutant.cell.name
        and dismissal.line.strip() in ("", mutant.line)
        and dismissal.becomes.strip() in ("", mutant.becomes)
    )


def advice(found: Findings, assignment: str) -> Iterator[str]:
    if found.tried:
        dismissed = f" ({found.dismissed} more dismissed)" * bool(found.dismissed)
        yield (
            f"Made {counted(found.tried, 'small slip')} in the solutions{dismissed}: "
            f"{len(found.survivors) or 'none'} kept full marks."
        )
    for mutant in found.survivors:
        yield f"  {mutant.cell.name}, line {mutant.number}: {mutant.kind}"
        yield f"    - {mutant.line}\n    + {mutant.becomes}"
    for mutant in found.survivors[:1]:
        yield (
            "Add a test that catches each real mistake. To dismiss a harmless one, add it to "
            f"banks/{assignment}.toml like this:\n  [[dismissed]]"
        )
        fields = {"cell": mutant.cell.name, "line": mutant.line, "becomes": mutant.becomes}
        for name, text in (fields | {"why": "Your reason."}).items():
            yield f"  {name} = {json.dumps(text, ensure_ascii=False)}"
    if found.untried:
        yield f"Time ran out with {found.untried} untried. The next release goes on with them."


def _try(
    settings: Settings, mutants: list[Mutant], seconds: float
) -> Iterator[tuple[Mutant, bool]]:
    with running_trials(settings, len(mutants), is_hurried=True) as trials:
        deadline = time.monotonic() + seconds

        def survives(mutant: Mutant) -> bool | None:
            if time.monotonic() > deadline:
                return None
            try:
                return trials.keeps_full_marks(mutant.master, mutant.cell, mutant.source)
            except Held:
                return False

        for mutant, outcome in zip(mutants, trials.pool.map(survives, mutants), strict=True):
            if outcome is not None:
                yield mutant, outcome


def _in_turns(mutants: list[Mutant]) -> list[Mutant]:
    """One from each answer in turn, so that a short time still reaches every question."""
    cells = dict.fromkeys(mutant.cell for mutant in mutants)
    by_cell = ([mutant for mutant in mutants if mutant.cell is cell] for cell in cells)
    return [mutant for turn in zip_longest(*by_cell) for mutant in turn if mutant]


def _key(mutant: Mutant) -> str:
    return digest_of([mutant.master.name, mutant.cell.name, mutant.source])
