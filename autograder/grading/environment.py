"""The conditions in which work is graded. When they change, it is graded again."""

import hashlib
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from autograder.base import materials
from autograder.base.files import digest_of, folder_digest, walk
from autograder.grading.settings import Settings

GRADER_CODE = ("engine", "grading", "notebook", "notes")


def environment_digest(settings: Settings, conditions: str) -> str:
    """Hash all that could change a score, besides the submission and the source folder."""
    cells = [
        (m.name, [(c.source, c.tags.get("points")) for c in m.cells]) for m in settings.masters
    ]
    return digest_of([conditions, cells])


def conditions_digest(settings: Settings) -> str:
    """The same, but for the masters' text."""
    setup = settings.setup
    timeout_function = getattr(settings.execute.timeout_func, "__code__", None)
    parts = [
        sys.version,
        (settings.kernels, setup.limits, setup.is_sandboxed, settings.students_may_replace),
        sorted(settings.course.config.Grader.items()),
        settings.execute.timeout,
        sorted(settings.supplied),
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
