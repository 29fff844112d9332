"""Notices when the functions that tests rely on are replaced, and puts them back."""

import builtins
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

from .authorship import Authorship, file_of

globals()["__builtins__"] = dict(vars(builtins))

ALWAYS_WHOLE = ("builtins", "math", "ast", "json", "json.encoder", "json.decoder")
ASSERTION_LIBRARIES = ("testing", "unittest", "checks", "nose", "doctest")
COMPARISONS = frozenset({"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__bool__"})
# Kernels and honest tests swap these as a matter of course.
VOLATILE = frozenset(
    {"input", "print", "open", "display", "get_ipython", "exit", "quit", "_", "displayhook"}
)
CACHED = type(cache(len))
SHELL_HOOKS = (
    *("showtraceback", "_showtraceback", "showsyntaxerror", "CustomTB", "custom_exceptions"),
    *("run_cell", "run_cell_async", "run_ast_nodes", "run_code", "transform_cell", "transform_ast"),
    *("run_cell_magic", "run_line_magic", "ask_exit"),
)


class Guard:
    def __init__(
        self, authorship: Authorship, attributes: Collection[str], answered: Collection[str]
    ) -> None:
        self.supplied_modules: set[str] = set()
        self._answered = answered
        self._authorship = authorship
        self._attributes = COMPARISONS | frozenset(attributes)
        self._modules: dict[str, ModuleType] = {}
        self._once_genuine: list[Any] = []
        self._owners: list[tuple[Any, Mapping[str, Any], list[str], list[Any]]] = []

    def watch_modules(self, names: Collection[str]) -> None:
        """Watch what the instructor's cells name, and the whole of any assertion library."""
        used = {name.partition(".")[0] for name in names}
        for name, module in list(sys.modules.items()):
            if name in self._modules or not (
                name in ALWAYS_WHOLE or name.partition(".")[0] in used
            ):
                continue
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            is_whole = (
                name in ALWAYS_WHOLE
                or self._authorship.is_supplied(file)
                or any(part.lstrip("_") in ASSERTION_LIBRARIES for part in name.split("."))
            )
            if module and (is_whole or name in names) and not self._authorship.is_students(file):
                self._modules[name] = module
                for owner in _with_classes(module, is_whole=is_whole):
                    open_names = self._answered if name in self.supplied_modules else ()
                    self._watch_callables(owner, open_names, is_whole=is_whole)

    def drop_forgeries(self, names: Collection[str]) -> list[str]:
        """Forget each module of the instructor's that was changed before it could be watched."""
        unwatched = self.supplied_modules.intersection(names, sys.modules) - self._modules.keys()
        forged = [name for name in sorted(unwatched) if self._is_forged(sys.modules[name])]
        for name in forged:
            del sys.modules[name]
        return forged

    def _is_forged(self, module: Any) -> bool:
        return not self._authorship.is_supplied(getattr(module, "__file__", None)) or any(
            self._authorship.is_students(file_of(value))
            for owner in _with_classes(module, is_whole=True)
            for name, value in vars(owner).items()
            if name in self._attributes and name not in self._answered
        )

    def watch_shell(self, shell: Any) -> None:
        for owner in (shell, *type(shell).__mro__[:-1]):
            self._watch(owner, list(SHELL_HOOKS))

    def restore(self, instructors_cell: str = "") -> list[str]:
        """Undo replacements and name them. One that the instructor's cell made stays."""
        replaced = []
        for owner, namespace, names, originals in self._owners:
            if all(map(is_, map(namespace.get, names), originals)):
                continue
            for index, name in enumerate(names):
                if (current := namespace.get(name)) is originals[index]:
                    continue
                if self._is_new_version(name, current, originals[index]) or (
                    instructors_cell and self._is_meant(name, current, instructors_cell)
                ):
                    self._once_genuine.append(originals[index])
                    originals[index] = current
                    continue
                replaced.append(name)
                if originals[index] is None:
                    delattr(owner, name)
                else:
                    setattr(owner, name, originals[index])
        for name, module in self._modules.items():
            if (current := sys.modules.get(name)) is not module:
                sys.modules[name] = module
                # Dropping a module and importing it again is a common way to reload it.
                file = getattr(module, "__file__", "")
                if current is not None and getattr(current, "__file__", None) != file:
                    replaced.append(name)
        return replaced

    def _is_new_version(self, name: str, replacement: Any, original: Any) -> bool:
        """Whether a reload put it there, or a library that patches another."""
        if isinstance(replacement, type):
            files = set(map(file_of, vars(replacement).values())) - {"", "<string>"}
            module = self._modules.get(replacement.__module__)
            is_supplied = self._authorship.is_supplied(getattr(module, "__file__", None))
            is_own = is_supplied and all(map(self._authorship.is_trusted, files))
            return is_own and replacement.__name__ == name
        function = replacement.__wrapped__ if type(replacement) is CACHED else replacement
        return (
            isinstance(function, FunctionType)
            and self._authorship.is_trusted(file_of(function))
            and (
                function.__code__.co_name == name
                or function.__code__ == getattr(original, "__code__", None)
            )
        )

    def _is_meant(self, name: str, replacement: Any, source: str) -> bool:
        if any(replacement is each for each in self._once_genuine):  # A patch has been stopped.
            return True
        if self._authorship.is_students(file_of(replacement)):
            return False
        is_assigned = re.search(rf"""\.{name}\s*=[^=]|[.'"]{name}['"]""", source)
        return bool(is_assigned) or self._authorship.is_instructors(file_of(replacement))

    def _watch_callables(self, owner: Any, open_names: Collection[str], *, is_whole: bool) -> None:
        names = [
            name
            for name, value in vars(owner).items()
            if (is_whole or name in self._attributes)
            and name not in VOLATILE
            and (callable(value) or isinstance(value, ModuleType))
        ]
        if isinstance(owner, type):  # An inherited method can be overridden here.
            names += [n for n in self._attributes if n not in vars(owner) and hasattr(owner, n)]
        if names := [name for name in names if name not in open_names]:
            self._watch(owner, names)

    def _watch(self, owner: Any, names: list[str]) -> None:
        namespace = vars(owner)
        self._owners.append((owner, namespace, names, [namespace.get(name) for name in names]))


def _with_classes(module: ModuleType, *, is_whole: bool) -> Iterator[Any]:
    yield module
    for name, value in list(vars(module).items()):
        is_mutable_class = isinstance(value, type) and not value.__flags__ & (1 << 8)
        if is_mutable_class and (
            value.__module__ == module.__name__ if is_whole else name in ("DataFrame", "Series")
        ):
            yield value
