"""Strict nbval, with every figure compared too."""

import os
import time
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from queue import Empty
from unittest.mock import patch

import pytest
from nbval.kernel import RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile, NbCellError, coalesce_streams

from autograder.base.errors import CourseError
from autograder.verify import compare, lint
from autograder.verify.findings import Findings, Problem
from autograder.verify.kernel import LOAD
from autograder.verify.record import KEY
from autograder.verify.schedule import Notebooks, VerifyOptions, run_longest_first


class CellStuck(Exception):
    """A cell will never finish."""


def check(notebooks: Notebooks, options: VerifyOptions) -> None:
    """Run each notebook afresh, and report what departs from its stored outputs."""

    def check_one(session: pytest.Session, path: Path) -> Findings:
        stored = notebooks[path]
        problems = [*lint.source_problems(stored), *lint.output_problems(stored)]
        verdict = Findings(path, problems, cells=len(lint.code_cells(stored)))
        if verdict.cells and not problems:
            _run(IPyNbFile.from_parent(session, path=path.absolute()), verdict)
        return verdict

    _in_nbval_session(
        lambda session: run_longest_first(partial(check_one, session), notebooks, options),
        options.cell_seconds,
    )


def _in_nbval_session(work: Callable[[pytest.Session], None], cell_seconds: int) -> None:
    """nbval lives only inside pytest. One silent session serves all the kernels."""
    faults: list[BaseException] = []

    class Driver:
        def pytest_collection(self, session: pytest.Session) -> bool:
            session.config.option.color = "no"
            try:
                work(session)
            except BaseException as fault:  # pytest would swallow it.
                faults.append(fault)
            return True

    strict = ["--nbval", "--nbval-current-env", f"--nbval-cell-timeout={cell_seconds}"]
    # No project or personal setting may loosen the comparison, as a sanitiser would.
    alone = ["-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "-pnbval.plugin"]
    unused = ("assertion", "cacheprovider", "capture", "faulthandler", "logging", "terminal")
    with patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""):
        status = pytest.main([*strict, *alone, *(f"-pno:{name}" for name in unused)], [Driver()])
    if faults:
        raise faults[0]
    if status != pytest.ExitCode.NO_TESTS_COLLECTED:
        raise CourseError(f"nbval could not start: pytest ended with {status!r}.")


def _run(notebook: IPyNbFile, verdict: Findings) -> None:
    tests = list(notebook.collect())
    notebook.setup()
    try:
        notebook.kernel.await_reply = partial(_await_reply, notebook.kernel)
        notebook.kernel.kc.execute(LOAD, silent=True)
        for test in tests:
            if not _check_cell(test, verdict):
                break
    finally:
        if hasattr(notebook.kernel, "km"):  # nbval's teardown skips a kernel that has died.
            notebook.kernel.stop()


def _await_reply(kernel: RunningKernel, message_id: str, timeout: float) -> None:
    """Wait as nbval does, but without sitting out the timeout for a kernel that has died."""
    deadline = time.monotonic() + timeout
    while kernel.is_alive():
        try:
            return RunningKernel.await_reply(kernel, message_id, timeout=0.5)
        except Empty:
            if time.monotonic() > deadline:
                raise CellStuck(f"ran past {timeout:g} s.") from None
    raise CellStuck("killed its kernel.")


def _check_cell(test: IPyNbCell, verdict: Findings) -> bool:
    """Add the cell's problems to the verdict, and say whether later cells can still run."""

    def report(what: str, detail: str = "") -> None:
        verdict.problems.append(Problem(what, detail, test.cell_num + 1, test.cell.source))

    stored = coalesce_streams(deepcopy(test.cell.outputs))
    try:
        test.runtest()
    except CellStuck as stuck:
        report(str(stuck))
        return False
    except NbCellError as error:
        if raised := [output for output in test.test_outputs if output.output_type == "error"]:
            report(f"raised {raised[0].ename}.", raised[0].evalue)
            return False
        if test.parent.timed_out:
            report(str(error))
            return False
        drift = compare.text_drift(stored, test.test_outputs)
        report("shows other output.", drift or compare.shorten(error.inner_traceback.splitlines()))
    for what, detail in compare.figure_drift(stored, test.test_outputs):
        report(what, detail)
    figures = compare.figures(stored)
    verdict.figures += len(figures)
    verdict.figures_without_data += sum(KEY not in figure.metadata for figure in figures)
    return True
