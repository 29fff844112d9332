"""Grades the model answers with one of them changed, running only the cells that could notice."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import dropwhile, takewhile
from threading import Lock

from autograder.engine.runners import cores
from autograder.engine.scoring import Scored, Scorer
from autograder.grading.settings import Settings
from autograder.notebook import syntax
from autograder.notebook.filling import filled_in, model_answers
from autograder.notebook.masters import Master, MasterCell

# In a hurry, an answer that may never end gets this many times the model answer's time, and a bit.
SLOWDOWN_ALLOWED = 10
SPARE_SECONDS = 3


class Trials:
    def __init__(self, scorer: Scorer, pool: ThreadPoolExecutor, is_hurried: bool) -> None:
        self.pool = pool
        self.model = model_answers(scorer.masters)
        self._whole = scorer
        self._is_hurried = is_hurried
        self._excerpts: dict[tuple[MasterCell, ...], Scorer | None] = {}
        self._lock = Lock()

    def score(self, answers: dict[str, str]) -> Scored:
        return _score(self._whole, answers)

    def keeps_full_marks(self, master: Master, cell: MasterCell, source: str) -> bool:
        """Most wrong answers are settled by the tests right below them, which is much quicker."""
        answers = self.model | {f"{master.name}/{cell.name}": source}
        excerpt = self._excerpt(master, cell, source)
        if excerpt and not _is_full(_score(excerpt, answers)):
            return False
        return _is_full(self.score(answers))

    def _excerpt(self, master: Master, cell: MasterCell, source: str) -> Scorer | None:
        """A scorer of a few cells, unless the model answer itself needs more than those."""
        cells = _cells_that_judge(master, cell, source)
        with self._lock:
            if cells not in self._excerpts:
                few = replace(master, cells=list(cells))
                self._excerpts[cells] = self._proved(replace(self._whole, masters=[few]))
            return self._excerpts[cells]

    def _proved(self, scorer: Scorer) -> Scorer | None:
        scored = _score(scorer, self.model)
        if not _is_full(scored):
            return None
        limit = SPARE_SECONDS + SLOWDOWN_ALLOWED * scored.seconds
        return replace(scorer, timeout_of=lambda _: limit) if self._is_hurried else scorer


@contextmanager
def running_trials(
    settings: Settings, most_at_once: int, *, is_hurried: bool = False
) -> Iterator[Trials]:
    workers = min(cores(), most_at_once)
    with settings.scorer(workers) as (scorer, executor), ThreadPoolExecutor(workers) as pool:
        try:
            yield Trials(scorer, pool, is_hurried)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            executor.abandon()


def _cells_that_judge(master: Master, cell: MasterCell, source: str) -> tuple[MasterCell, ...]:
    """The next tests below an answer, the answer, and the cells whose names those use."""
    code = [each for each in master.cells if each is cell or each.cell_type == "code"]
    below = dropwhile(lambda each: each.role != "test", code[code.index(cell) :])
    tests = list(takewhile(lambda each: each.role == "test", below))
    needed = syntax.read_before_set(syntax.parse(source))
    kept = []
    for each in reversed(code[: code.index([cell, *tests][-1]) + 1]):
        tree = syntax.parse(each.solution or each.source)
        if each is cell or each in tests or needed & syntax.changed_names(tree):
            kept.append(each)
            needed |= syntax.read_before_set(tree)
    return tuple(reversed(kept))


def _score(scorer: Scorer, answers: dict[str, str]) -> Scored:
    return scorer.score(filled_in(scorer.masters, answers), hide_tests=False)


def _is_full(scored: Scored) -> bool:
    return all(
        notebook.verdicts[test.name].score == test.points
        for notebook in scored.notebooks.values()
        for test in notebook.repaired.master.tests
    )
