"""Tests the tests, by grading answers whose marks are known."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from autograder.engine.runners import cores
from autograder.engine.scoring import Scored, Scorer
from autograder.grading.settings import Settings
from autograder.notebook.filling import filled_in, model_answers
from autograder.notebook.masters import Master
from autograder.notes import Held
from autograder.release.bank import Bank


@dataclass(frozen=True)
class Trial:
    title: str
    answers: dict[str, str]
    judge: Callable[[Scored], Iterator[str]]


def failed_gates(settings: Settings, bank: Bank, progress: Callable[[int, int], None]) -> list[str]:
    model = model_answers(settings.masters)
    trials = [
        Trial("The master", model, _earns_everything),
        Trial("The blank notebook", {}, _earns_nothing),
    ]
    for answer in bank.answers:
        title = f"The {answer.verdict} answer to {answer.cell} ({answer.why})"
        judge = _earns_everything if answer.verdict == "right" else _loses_points
        trials.append(Trial(title, model | {answer.cell: answer.source}, judge))

    faults: list[str] = []
    workers = min(cores(), len(trials))
    with settings.scorer(workers) as (scorer, executor), ThreadPoolExecutor(workers) as pool:
        try:
            found = pool.map(lambda trial: _run(trial, settings.masters, scorer), trials)
            for number, more in enumerate(found, start=1):
                faults += more
                progress(number, len(trials))
                if faults and number == 1:  # Every other trial would repeat the master's fault.
                    break
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            executor.abandon()
    return faults


def _run(trial: Trial, masters: Sequence[Master], scorer: Scorer) -> list[str]:
    try:
        scored = scorer.score(filled_in(masters, trial.answers), hide_tests=False)
    except Held as reason:
        return [f"{trial.title} cannot be graded: {reason}"]
    return [f"{trial.title} {fault}" for fault in trial.judge(scored)]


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


def _loses_points(scored: Scored) -> Iterator[str]:
    if all(
        notebook.verdicts[test.name].score == test.points
        for notebook in scored.notebooks.values()
        for test in notebook.repaired.master.tests
    ):
        yield "passes every test."
