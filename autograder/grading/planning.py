"""Decides, by content, which submissions need grading."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.base import materials
from autograder.base.files import folder_digest, walk
from autograder.grading.outcome import Task
from autograder.grading.settings import Settings
from autograder.store.records import Record, read_record, source_digest, submission_digest
from autograder.store.scores import AutoScores, known_students, read_scores

EARLIER_ATTEMPT = "Manual marks given to an earlier attempt were kept. Check them in Formgrader."
GRADER_CODE = ("engine", "grading", "notebook")


def plan(
    settings: Settings, gradebook: Gradebook, folders: dict[str, Path], *, force: bool
) -> Iterator[Task]:
    course, assignment = settings.course, settings.assignment
    automatic, manual = read_scores(gradebook, assignment)
    enrolled = folders.keys() if settings.autograde.create_student else known_students(gradebook)
    common = Record(
        "interrupted",
        source_digest=source_digest(course, assignment),
        environment_digest=environment_digest(settings),
    )
    for student, folder in folders.items():
        old = read_record(course, assignment, student)
        try:
            digests = replace(
                common, submission_digest=submission_digest(course, assignment, student)
            )
        except (OSError, RecursionError) as error:
            yield Task(student, folder, common, obstacle=f"The submission cannot be read: {error}")
            continue
        if student not in enrolled:
            obstacle = (
                "This student is not in the gradebook, and c.Autograde.create_student is off."
            )
            yield Task(student, folder, replace(digests, environment_digest=""), obstacle=obstacle)
            continue
        autograded = course.folder("autograded", assignment, student)
        if old and not force and _is_current(old, digests, automatic.get(student), autograded):
            continue
        is_new = bool(old and old.submission_digest not in ("", digests.submission_digest))
        flags = (EARLIER_ATTEMPT,) if is_new and student in manual else ()
        yield Task(student, folder, digests, is_new, flags)


def _is_current(old: Record, now: Record, scores: AutoScores | None, autograded: Path) -> bool:
    return (
        old.status != "interrupted"
        and old.submission_digest == now.submission_digest
        and old.source_digest == now.source_digest
        and old.environment_digest == now.environment_digest
        and (old.status == "held" or any(autograded.glob("*.ipynb")))
        # Stock nbgrader may have graded it since, or the gradebook may have been replaced.
        and scores is not None
        and all(scores.get(cell) == verdict.score for cell, verdict in old.verdicts.items())
    )


def environment_digest(settings: Settings) -> str:
    """Hash all that could change a score, besides the submission and the source folder."""
    setup = settings.setup
    timeout_function = getattr(settings.execute.timeout_func, "__code__", None)
    parts = [
        sys.version,
        [(m.name, [(c.source, c.tags.get("points")) for c in m.cells]) for m in settings.masters],
        (settings.kernels, setup.limits, setup.is_sandboxed, settings.students_may_replace),
        sorted(settings.course.config.Grader.items()),
        settings.execute.timeout,
        timeout_function and (timeout_function.co_code, timeout_function.co_consts),
        _installed_versions([*sys.path, *setup.readable]),
        [folder_digest(materials.PACKAGE / name, ["__pycache__"]) for name in GRADER_CODE],
        list(_unversioned_packages(setup.imports)),
        [_sizes_and_times(path) for path in settings.readable],
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _installed_versions(folders: list[str]) -> list[str]:
    patterns = ("*.dist-info", "python*/site-packages/*.dist-info")
    return sorted(
        {p.name for f in folders if f for pattern in patterns for p in Path(f).glob(pattern)}
    )


def _unversioned_packages(imports: tuple[str, ...]) -> Iterator[str]:
    """A package that is imported from a checkout changes with no change of version."""
    for name in sorted({name.partition(".")[0] for name in imports} - sys.stdlib_module_names):
        spec = find_spec(name)
        if not spec or not spec.origin or "-packages" in spec.origin:
            continue
        if spec.submodule_search_locations:
            yield folder_digest(Path(spec.origin).parent, ["__pycache__"])
        else:
            yield hashlib.sha256(Path(spec.origin).read_bytes()).hexdigest()


def _sizes_and_times(path: Path) -> list[tuple[str, int, int]]:
    """Shared data can be too large to hash on every run."""
    files = [each for each in (walk(path) if path.is_dir() else [path]) if each.is_file()]
    return [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in files]
