"""Runs the instructor's cells by a path that the student's cells cannot redirect."""

import ast
import builtins
import json
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from inspect import CO_COROUTINE
from io import IOBase
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from . import rewriting
from .authorship import INSTRUCTOR_CELL, Authorship
from .dice import Dice
from .guard import Guard
from .impostors import REFUSAL, Vetting
from .obstacles import Obstacles
from .paths import Paths
from .supplied import SuppliedFiles
from .verdicts import describe, describe_parts, partial_credit, reports_failure
from .watch import Watch

globals()["__builtins__"] = dict(vars(builtins))

TEST_DOUBLES = re.compile(r"\bANY\b|Mock\b|\bmock|\bpatch\b|_called")
# IPython would run the body of such a test as it runs a student's cell.
WRAPPING_MAGIC = re.compile(r"\A%%(time|capture)( +--[\w-]+)* *$", re.MULTILINE)
READS_HISTORY = re.compile(r"\b(In\[|_ih\[|_i+\b)")
READS_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|now)(_ns)?\(\)|timeit")
MOST_OF_A_KIND = 5
RECURSION_LIMIT = 3000  # Many students' kernels have it, as older versions of jedi set it.
Report = dict[str, Any]


class Judge:
    def __init__(
        self, shell: Any, modules: Sequence[str], attributes: Sequence[str], answered: Sequence[str]
    ) -> None:
        self._shell = shell
        self._namespace = shell.user_ns
        self._modules = modules
        self._notes: list[tuple[str, str, int]] = []
        self._cells_run = 0
        self._authorship = Authorship()
        self._watch = Watch(self._authorship, self._note)
        self._transformer = TransformerManager()
        self._originals: dict[str, Any] = {**vars(builtins), "get_ipython": shell.get_ipython}
        self._obstacles = Obstacles(shell, self._authorship, self._note)
        self._paths = Paths(self._authorship, self._note)
        self._dice = Dice()
        self._folder = Path.cwd()
        self._supplied_files = SuppliedFiles((), self._authorship, self._note)
        self._streams = sys.stdout, sys.stderr
        self._handed_in_folders: set[Path] = set()
        self._may_change_folder = False
        shell.ask_exit = lambda: self._note("called_exit")
        shell._showtraceback = shell._showtraceback  # One object from now on, for the guard.
        shell.ast_transformers.append(rewriting.StudentsCell())
        shell.input_transformers_cleanup.append(self._paths.in_script)
        self._transformer.cleanup_transforms.append(self._paths.in_script)
        self._pipelines = [
            (live, list(live))
            for live in (
                shell.ast_transformers,
                shell.input_transformers_post,
                shell.input_transformers_cleanup,
                shell.input_transformer_manager.line_transforms,
            )
        ]
        self._guard = Guard(self._authorship, attributes, answered)
        setattr(builtins, rewriting.CARRY_ON, self._obstacles)

    def watch_from_now(self) -> None:
        """Take the libraries as they stand to be the genuine ones."""
        self._guard.watch_modules(self._modules)
        self._guard.watch_shell(self._shell)

    def begin(
        self,
        scratch: str,
        notebook: str,
        supplied: Sequence[str],
        kept: Sequence[str],
        readable: Sequence[str],
        course: Sequence[str],
        shared_tmp: Sequence[str] | None,
        may_change_folder: bool,
    ) -> None:
        """Take up a submission, whose folder is the current one."""
        self._folder = Path.cwd()
        self._supplied_files = SuppliedFiles(kept, self._authorship, self._note)
        self._handed_in_folders = {path for path in self._folder.rglob("*") if path.is_dir()}
        self._may_change_folder = may_change_folder
        self._authorship.scratch = scratch
        self._authorship.is_sandboxed = shared_tmp is not None
        self._authorship.readable = (
            *readable,
            sys.prefix,
            sys.base_prefix,
            *filter(None, sys.path),
        )
        self._authorship.supplied = frozenset(str(self._folder / name) for name in supplied)
        self._guard.supplied_modules = {
            name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for name in supplied
        }
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        sys.meta_path.append(self._obstacles)
        self._dice.roll("", is_first=True)
        self._paths.start(self._folder, shared_tmp)
        self._watch.start(course, str(self._folder / notebook))

    def before_students_cell(self, seed: str) -> None:
        self._dice.roll(seed)

    def after_students_cell(self) -> Report:
        self._undo_tampering()
        if error := getattr(self._shell.last_execution_result, "error_in_exec", None):
            self._obstacles.examine(error)
            frames = traceback.walk_tb(error.__traceback__)
            self._note("aborted", "", self._authorship.line_in_cell(frames))
        return self._report()

    @staticmethod
    def encode(report: Report) -> str:
        return json.dumps(report)

    def flush_files(self) -> None:
        """Do what an orderly shutdown would, for the notebook that runs next."""
        for value in list(self._namespace.values()):
            if issubclass(type(value), IOBase):
                with suppress(Exception):
                    value.flush()

    async def run_instructors_cell(
        self,
        source: str,
        role: str,
        hidden_lines: Sequence[int],
        protected_names: Sequence[str],
        private_names: Sequence[str] = (),
        part: str = "whole",
        opening_lines: int = 0,
        seed: str = "",
    ) -> Report:
        self._undo_tampering()
        self._cells_run += 1
        filename = f"{INSTRUCTOR_CELL} {self._cells_run}>"
        is_test, is_silenced = role == "test", part == "opening" or source.rstrip().endswith(";")
        if not (start := opening_lines if part == "rest" else 0):
            self._dice.roll(seed)
        if is_test and (magic := WRAPPING_MAGIC.match(source)):
            source, is_silenced = source[magic.end() :], is_silenced or magic[1] == "capture"
        vet = Vetting(self._authorship, uses_doubles=bool(TEST_DOUBLES.search(source)))
        helpers = self._lend_helpers(protected_names, vet)
        if READS_HISTORY.search(source):  # It counts back from its own entry, which stays blank.
            self._shell.history_manager.store_inputs(self._shell.execution_count, "")
        if not hidden_lines:
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        rewriters = (
            rewriting.PrivateVariables(private_names, hidden_lines),
            rewriting.InstructorsCell(set(protected_names), is_test=is_test),
        )

        self._watch.has_meddled = False
        error: BaseException | None = None
        value = credit = None
        try:
            with (
                self._in_own_folder(),
                self._supplied_files.in_place(),
                self._testing(source) if is_test else nullcontext(),
            ):
                for code in self._compile(source, start, filename, rewriters):
                    value = eval(code, self._namespace)
                    if code.co_flags & CO_COROUTINE:
                        value = await value
                credit = partial_credit(value, is_silenced=is_silenced)
        except BaseException as raised:
            self._obstacles.examine(error := raised)

        has_tampered = self._undo_tampering(source) or self._watch.has_meddled
        if any(self._namespace.get(name, helper) is not helper for name, helper in helpers.items()):
            self._note("replaced", "a name in a running test")
            has_tampered = True
        if vet.has_refused:
            self._note("impostor")
            error = error or AssertionError(REFUSAL)
        if is_test and has_tampered:
            error = error or AssertionError("The answer interfered with the test.")

        explain = partial(
            describe,
            authorship=self._authorship,
            filename=filename,
            lines=source.split("\n"),
            hidden_lines=hidden_lines,
        )
        if error is not None:
            failure, trail = explain(error)
            return self._report(failure=failure, traceback=trail)
        if value is not None and not is_silenced:
            with suppress(Exception):
                self._shell.displayhook(value)
        has_parts = isinstance(value, float) and self._authorship.is_installed(type(value))
        parts = getattr(value, "parts", ()) if has_parts else ()
        for each in parts:
            self._obstacles.examine(each.failure)
        return self._report(value=credit, parts=describe_parts(parts, explain))

    def _compile(
        self, source: str, start: int, filename: str, rewriters: Sequence[ast.NodeTransformer]
    ) -> list[CodeType]:
        """Compile the statements below line `start`, then the last expression if there is one."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        try:
            tree: Any = ast.parse(source, filename)
        except SyntaxError:
            tree = ast.parse(self._transformer.transform_cell(source), filename)
        tree.body = [statement for statement in tree.body if statement.lineno > start]
        ends_in_value = tree.body and isinstance(tree.body[-1], ast.Expr)
        for rewriter in rewriters:
            tree = rewriter.visit(tree)
        parts: list[tuple[Any, str]] = [(tree, "exec")]
        if ends_in_value:
            parts.append((ast.Expression(tree.body.pop().value), "eval"))
        return [compile(part, filename, mode, flags, True, optimize=0) for part, mode in parts]

    def _lend_helpers(self, protected: Sequence[str], vet: Vetting) -> dict[str, Any]:
        """Put in the namespace what the rewritten cell calls, and return it for checking later."""

        def keep(name: str) -> None:
            self._originals[name] = lend(rewriting.alias(name), self._namespace[name])

        def lend(name: str, value: Any) -> Any:
            helpers[name] = self._namespace[name] = value
            return value

        def remark(value: Any) -> Any:
            if reports_failure(value):
                raise AssertionError("The test runner reported a failure.")
            return value

        helpers: dict[str, Any] = {}
        lend(rewriting.VET, vet)
        lend(rewriting.KEEP, keep)
        lend(rewriting.REMARK, remark)
        lend("__builtins__", builtins)
        for name in protected:
            # The cell that defines a name may have failed, and the student defined it instead.
            source = self._originals if name in self._originals else self._namespace
            if name in source:
                lend(rewriting.alias(name), source[name])
        return helpers

    @contextmanager
    def _testing(self, source: str) -> Iterator[None]:
        if sys.gettrace() or sys.getprofile():
            self._note("tracer")
            sys.settrace(None)
            sys.setprofile(None)
        # `%%capture` and `%run` show an error instead of raising it.
        shown: list[BaseException] = []
        displayhook, show = sys.displayhook, self._shell._showtraceback
        self._shell._showtraceback = lambda _kind, error, _trace: shown.append(error)
        sys.displayhook = lambda _: self._note("forged_result")
        self._watch.is_testing, self._paths.test = True, source
        try:
            with self._obstacles.timing() if READS_CLOCK.search(source) else nullcontext():
                yield
        finally:
            self._watch.is_testing, self._paths.test = False, ""
            sys.displayhook, self._shell._showtraceback = displayhook, show
        if shown:
            raise shown[0]

    @contextmanager
    def _in_own_folder(self) -> Iterator[None]:
        """Undo a student's `chdir`, unless it leads to a folder that they handed in."""
        try:
            students = Path.cwd()
        except FileNotFoundError:  # A temporary folder, since removed.
            os.chdir(students := self._folder)
        if self._may_change_folder or students in (self._folder, *self._handed_in_folders):
            yield
            return
        self._note("left_folder")
        os.chdir(self._folder)
        try:
            yield
        finally:
            os.chdir(students)

    def _undo_tampering(self, instructors_cell: str = "") -> bool:
        # Some silence warnings with `sys.stderr = None`, after which IPython can run no cell.
        sys.stdout, sys.stderr = sys.stdout or self._streams[0], sys.stderr or self._streams[1]
        replaced = self._guard.restore(instructors_cell)
        if self._authorship.supplied:  # The last cell may have imported one of them.
            replaced += self._guard.drop_forgeries(self._modules)
            self._guard.watch_modules(self._modules)
        for live, original in self._pipelines:
            if live != original:
                live[:] = original
                replaced.append("the way cells are compiled")
        if replaced:
            self._note("replaced", ", ".join(replaced[:3]))
        return bool(replaced)

    def _note(self, kind: str, detail: str = "", line: int = 0) -> None:
        if sum(other == kind for other, _, _ in self._notes) < MOST_OF_A_KIND:
            stack = reversed(list(traceback.walk_stack(sys._getframe())))
            note = kind, detail, line or self._authorship.line_in_cell(stack)
            self._notes += [note] if note not in self._notes else []

    def _report(self, **fields: Any) -> Report:
        notes, self._notes = self._notes, []
        return {"notes": notes, **fields}
