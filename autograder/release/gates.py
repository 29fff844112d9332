"""Tests the tests, by grading answers whose marks are known."""

from collections.abc import Callable, Iterator
from functools import partial

from autograder.engine.scoring import Scored
from autograder.grading.settings import Settings
from autograder.notes import Held
from autograder.release.bank import Answer, Bank
from autograder.release.trials import Trials, running_trials

Gate = Callable[[], Iterator[str]]


def failed_gates(settings: Settings, bank: Bank, progress: Callable[[int, int], None]) -> list[str]:
    faults: list[str] = []
    with running_trials(settings, len(bank.answers) + 2) as trials:
        gates: list[tuple[str, Gate]] = [
            ("The master", lambda: _earns_everything(trials.score(trials.model))),
            ("The blank notebook", lambda: _earns_nothing(trials.score({}))),
        ]
        for answer in bank.answers:
            title = f"The {answer.verdict} answer to {answer.cell} ({answer.why})"
            gates.append((title, partial(_meets_its_verdict, answer, settings, trials)))
        for number, more in enumerate(trials.pool.map(lambda gate: _run(*gate), gates), start=1):
            faults += more
            progress(number, len(gates))
            if faults and number == 1:  # Every other gate would repeat the master's fault.
                break
    return faults


def _run(title: str, gate: Gate) -> list[str]:
    try:
        return [f"{title} {fault}" for fault in gate()]
    except Held as reason:
        return [f"{title} cannot be graded: {reason}"]


def _meets_its_verdict(answer: Answer, settings: Settings, trials: Trials) -> Iterator[str]:
    if answer.verdict == "right":
        yield from _earns_everything(trials.score(trials.model | {answer.cell: answer.source}))
    elif all(
        trials.keeps_full_marks(master, cell, answer.source)
        for master in settings.masters
        for cell in master.cells
        if cell.name == answer.cell
    ):
        yield "passes every test."


def _earns_everything(scored: Scored) -> Iterator[str]:
    for notebook in scored.notebooks.values():
        for cell, result in zip(notebook.repaired.cells, notebook.results, strict=True):
            if cell.master is None or (verdict := notebook.verdicts.get(cell.name)) is None:
                continue
            if verdict.score < cell.master.points or result.failure:
                failure = result.failure
                detail = f"{failure.line} {failure.name} {failure.message}" if failure else ""
                yield f"loses points in {cell.name}: {detail.strip() or verdict.message}"
            elif result.value is not None and result.value > cell.master.points:
                yield f"ends {cell.name} in {result.value:g}. A last value is read as the score."


def _earns_nothing(scored: Scored) -> Iterator[str]:
    for notebook in scored.notebooks.values():
        yield from (f"earns points in {name}." for name, v in notebook.verdicts.items() if v.score)
