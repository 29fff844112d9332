"""Shows the instructor's cells the supplied files that a student's code has changed or removed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path


class SuppliedFiles:
    """Make it before any student's cell runs. Those cells go on seeing their own changes."""

    def __init__(
        self, folder: Path, names: Sequence[str], note: Callable[[str, str], None]
    ) -> None:
        self._folder = folder
        self._contents = {name: (folder / name).read_bytes() for name in names}
        self._note = note

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with ExitStack() as put_back:
            for name in self._changed():
                self._note("original_used", name)
                path = self._folder / name
                if path.exists() or path.is_symlink():
                    students = path.replace(path.with_name(f".{path.name}.students"))
                    put_back.callback(students.replace, path)
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    put_back.callback(path.unlink, missing_ok=True)
                path.write_bytes(self._contents[name])
            try:
                yield
            finally:
                for name in self._changed():
                    self._note("changed_in_test", name)

    def _changed(self) -> list[str]:
        return [
            name
            for name, content in self._contents.items()
            if not ((path := self._folder / name).is_file() and path.read_bytes() == content)
        ]
