"""`course check` and the last cell: the visible tests, through the grader's repair and scoring."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import CLUTTER, Files
from autograder.base.wording import counted
from autograder.engine import runners
from autograder.engine.execution.executor import Executor
from autograder.engine.execution.job import MEGABYTE, Setup
from autograder.engine.scoring import ScoredNotebook, Scorer
from autograder.engine.scoring.protection import with_imports
from autograder.notebook.masters import Master
from autograder.student.damage import find_damage
from autograder.student.diagnosis import Diagnosis, Finding
from autograder.student.work import Work
from autograder.student.workbook import newer_version

CELL_SECONDS = 90
"""Longer than the grader's, as a first run also compiles the course's algorithms."""
MOST_FILES, MOST_BYTES = 2000, 200 * MEGABYTE


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    damage: list[str]
    """What a repair would mend."""
    errors: list[str]
    """Those outside the questions."""
    remarks: list[str]

    @property
    def is_ready(self) -> bool:
        return not (self.damage or self.errors) and all(each.is_done for each in self.findings)

    def report(self, way_to_repair: str) -> str:
        width = max((len(finding.question) for finding in self.findings), default=0)
        rows = [(f"{f.question:<{width}}  {f.status:<12}  ", f.advice) for f in self.findings]
        rows += [("Problem: ", problem) for problem in (*self.errors, *self.damage)]
        if self.damage:
            rows.append(("To mend the cells, and keep your answers: ", way_to_repair))
        rows += [("Note: ", remark) for remark in self.remarks]
        lines = (head + text.strip().replace("\n", "\n" + " " * len(head)) for head, text in rows)
        return "\n".join([*map(str.rstrip, lines), "", self._summary()])

    def _summary(self) -> str:
        done = sum(finding.is_done for finding in self.findings)
        tally = f"{done} of {counted(len(self.findings), 'question')} done"
        if self.is_ready:
            has_tests = any(finding.status == "passes" for finding in self.findings)
            return f"Ready to hand in: {tally}.{' The grader also tries other inputs.' * has_tests}"
        problems = len(self.damage) + len(self.errors)
        to_fix = f", and {counted(problems, 'problem')} to fix" * bool(problems)
        return f"Not ready to hand in: {tally}{to_fix}."


def check(work: Work) -> Checked:
    """Raise `Held` if the notebook cannot be read or run."""
    if not any(own.role in ("test", "written", "task") for own in work.master.cells):
        raise CourseError(f"{work.path.name} has no questions. Is it an exercise?")
    files = _files_beside(work.path) | {f"{work.master.name}.ipynb": work.content}
    diagnosis = Diagnosis(work, _run(work.master, files))
    findings, errors = list(diagnosis.findings()), list(diagnosis.errors())
    return Checked(findings, list(find_damage(work)), errors, list(_remarks(work)))


def _remarks(work: Work) -> Iterator[str]:
    if tasks := [own.name for own in work.master.cells if own.role == "task"]:
        yield f"A person marks {', '.join(tasks)}. This check cannot tell whether that is done."
    if not work.original:
        yield "The notebook as it was handed out is not here, so a deleted cell would go unseen."
    if newer := newer_version(work.path):
        yield f"{newer.name} is a newer version of this notebook. Its first cell says what to do."


def _run(master: Master, files: Files) -> ScoredNotebook:
    environment = dict(os.environ) | runners.kernel_environment("validate")
    setup = Setup(
        environment=environment, is_sandboxed=False, is_for_many=False, draws_figures=False
    )
    setup = with_imports(setup, [master], {n: b"" for n in files if n.endswith(".py")})
    language = str(master.metadata.get("kernelspec", {}).get("language", "python"))
    kernel = runners.choose_kernel(master, "python3" if language.lower() == "python" else "")
    with Executor(setup, 1, can_fork=kernel is None) as executor:
        scorer = Scorer([master], {}, executor.run, {master.name: kernel}, lambda _: CELL_SECONDS)
        return scorer.score(files).notebooks[master.name]


def _files_beside(path: Path) -> Files:
    """Nearest first, up to a limit: much else may lie there, on Colab even a whole Drive."""
    files: Files = {}
    room, folders = MOST_BYTES, deque([path.parent])
    while folders and len(files) < MOST_FILES:
        for entry in sorted(folders.popleft().glob("[!.]*"))[:MOST_FILES]:
            if entry.name in CLUTTER or ".ipynb" in entry.name or not os.access(entry, os.R_OK):
                continue
            if entry.is_dir() and not (entry.is_symlink() or os.path.ismount(entry)):
                folders.append(entry)
            elif entry.is_file() and (size := entry.stat().st_size) <= room:
                files[entry.relative_to(path.parent).as_posix()] = entry.read_bytes()
                room -= size
    return files
