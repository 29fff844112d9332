"""Follows a statement that could not do its work to the tests that may have felt it."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.engine.execution.job import Event
from autograder.engine.scoring.scored import ScoredNotebook, Stakes
from autograder.notebook import syntax
from autograder.notebook.cells import runnable

BINDING = re.compile(r"\b(?:def|class|type|import|as|for)\s+(\w+)|^\s*([\w, ]+)[\[.:=]", re.M)


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int
    lines: range
    reads: set[str]
    changes: set[str]


class Consequences:
    def __init__(self, notebook: ScoredNotebook) -> None:
        self._notebook = notebook
        self._cells = notebook.repaired.cells

    def stakes(self, index: int, event: Event) -> Stakes:
        """The lost points that what a cell met can account for."""
        if self._is_test(index) or not self._notebook.lost():
            return self._notebook.lost([index])
        spoiled = set(self._at(index, event.line))
        after = range(index, len(self._cells))
        # What was refused may have been meant to fetch or write a file.
        starved = (
            self._events("no_file", after) if event.kind in ("refused", "missing_file") else []
        )
        spoiled |= {each for cell, line in starved for each in self._at(cell, line)}
        spoiled = self._spread(spoiled)

        names = set().union(*(statement.changes for statement in spoiled))
        own = set().union(*(s.changes for s in self._statements if self._is_students(s.cell)))
        nearby = {test for each in spoiled for test in self._notebook.tests_of(each.cell)}
        felt = {cell for cell, _ in starved}
        for test in filter(self._is_test, range(len(self._cells))):
            reads = syntax.read_before_set(syntax.parse(self._cells[test].source))
            # A test that names nothing of the student's judges a figure, a file or an output.
            if test > index and (reads & names or (test in nearby and not reads & own)):
                felt.add(test)
        return self._notebook.lost(sorted(felt))

    def _spread(self, spoiled: set[Statement]) -> set[Statement]:
        """Add what reads a spoiled name, and what never ran because a spoiled statement raised."""
        aborts = self._events("aborted", range(len(self._cells)))
        while True:
            names = set().union(*(statement.changes for statement in spoiled))
            ends = {
                cell: line for cell, line in aborts if spoiled.intersection(self._at(cell, line))
            }
            more = {
                each
                for each in self._statements
                if each.reads & names or each.lines.start > ends.get(each.cell, each.lines.start)
            }
            if more <= spoiled:
                return spoiled
            spoiled = spoiled | more

    def _at(self, cell: int, line: int) -> list[Statement]:
        whole = [statement for statement in self._statements if statement.cell == cell]
        return [statement for statement in whole if line in statement.lines] or whole

    def _events(self, kind: str, cells: range) -> list[tuple[int, int]]:
        results = self._notebook.results
        return [(i, event.line) for i in cells for event in results[i].events if event.kind == kind]

    def _is_test(self, index: int) -> bool:
        return bool((own := self._cells[index].master) and own.role == "test")

    def _is_students(self, index: int) -> bool:
        return not self._cells[index].is_instructors

    @cached_property
    def _statements(self) -> list[Statement]:
        code = (i for i, cell in enumerate(self._cells) if cell.cell_type == "code")
        return [each for index in code if not self._is_test(index) for each in self._read(index)]

    def _read(self, index: int) -> Iterator[Statement]:
        source, libraries = (
            runnable(self._cells[index].source),
            self._notebook.repaired.master.imported,
        )
        body = syntax.parse(source).body
        if not body:
            words = re.findall(r"\w+", " ".join(map(" ".join, BINDING.findall(source))))
            yield Statement(index, range(0), set(), set(words) - libraries)
        for node in body:
            reads = syntax.read_before_set(ast.Module([node], []))
            changes = syntax.changed_names(node, libraries)
            match node:
                case ast.Expr(ast.Call(ast.Name(called))) if called in vars(builtins):
                    pass
                case ast.Expr(ast.Call()):  # It may have altered what it was given.
                    changes |= reads - vars(builtins).keys() - libraries
                case ast.ImportFrom(names=[ast.alias("*")]):
                    changes |= self._never_bound
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            is_whole = source.startswith("%%")  # IPython runs a cell magic as one line.
            yield Statement(index, range(0) if is_whole else lines, reads, changes)

    @cached_property
    def _never_bound(self) -> set[str]:
        trees = [syntax.parse(cell.source) for cell in self._cells if cell.cell_type == "code"]
        loaded = set().union(*map(syntax.loaded_names, trees))
        return loaded.difference(vars(builtins), *map(syntax.bound_names, trees))
