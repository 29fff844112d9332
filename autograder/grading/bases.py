"""What each score rests on: the student's answer, and the test that judged it."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.base.files import Files, digest_of, is_notebook
from autograder.engine.repair import Repaired
from autograder.engine.scoring import Scored
from autograder.grading.handed_in import RECEIPTS
from autograder.grading.settings import Settings
from autograder.notebook.answers import answer_digests
from autograder.notebook.cells import Json, same_text
from autograder.store.records import Basis
from autograder.store.scores import AutoScores


def digests_of_tests(settings: Settings) -> dict[str, str]:
    """Hash each test with the locked code above it and the supplied files that the master names."""
    code = "\n".join(cell.solution or cell.source for m in settings.masters for cell in m.code)
    named = {n: c for n, c in settings.supplied.items() if PurePosixPath(n).stem in code}
    digests, shared = {}, [files_digest(named)]
    for master in settings.masters:
        for cell in master.code:
            if cell.role == "test":
                digests[f"{master.name}/{cell.name}"] = digest_of(
                    [shared, cell.source, cell.points]
                )
            elif cell.role == "given":
                shared.append(cell.source)
    return digests


def bases_of(
    settings: Settings, tests: Mapping[str, str], files: Files, scored: Scored, scores: AutoScores
) -> dict[str, Basis]:
    others = {
        name: content
        for name, content in files.items()
        if not is_notebook(name) and name not in RECEIPTS and settings.supplied.get(name) != content
    }
    other_files = files_digest(others) if others else ""
    bases = {}
    for master in settings.masters:
        answers = {}
        if notebook := scored.notebooks.get(master.name):
            answers = answer_digests(
                _cells(notebook.repaired), _blank(notebook.repaired), other_files
            )
        for cell in master.cells:
            if cell.role in ("test", "written", "task"):
                key = f"{master.name}/{cell.name}"
                answer = answers.get(cell.name, digest_of(other_files))
                bases[key] = Basis(answer, cell.points, scores.get(key), tests.get(key, ""))
    return bases


def _cells(notebook: Repaired) -> Iterator[Json]:
    for cell in notebook.cells:
        metadata = cell.master.cell["metadata"] if cell.master else {}
        text = {"cell_type": cell.cell_type, "source": cell.source, "attachments": cell.attachments}
        yield text | {"metadata": metadata}


def _blank(notebook: Repaired) -> Iterator[str]:
    for cell in notebook.cells:
        own = cell.master
        if (
            own
            and own.role == "written"
            and same_text(cell.source.strip() or own.released, own.released)
        ):
            yield cell.name


def files_digest(files: Files) -> str:
    return digest_of({name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)})
