"""Finds the variables of hidden tests that no answer has a reason to see.

An answer could otherwise pass `assert f(x) == expected` by returning the global `expected`, and a
hidden test's `data = ...` would replace the student's own `data`.
"""

import ast
import builtins
import re
from collections.abc import Iterator

from autograder.notebook import syntax
from autograder.notebook.cells import runnable
from autograder.notebook.masters import Master, MasterCell

WORD = re.compile(r"\w+")
MAGIC_LINE = re.compile(r"^[ \t]*(?:\w+ *= *)?[%!].*", re.MULTILINE)


def private_names(master: Master) -> tuple[str, ...]:
    """Variables that a hidden line sets, and that the tests can use under another name."""
    hidden = {
        node.id
        for test in master.tests
        for node in syntax.outside_scopes(syntax.parse(runnable(test.source)))
        if isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Store)
        and node.lineno in test.hidden_lines
    }
    shared = {name for cell in master.code for name in _needed_by_name(cell)}
    return tuple(sorted(hidden - shared - vars(builtins).keys()))


def _needed_by_name(cell: MasterCell) -> Iterator[str]:
    source = runnable(cell.solution or cell.source)
    tree = syntax.parse(source)
    unparsed = [source] if source.startswith("%%") or not tree.body else MAGIC_LINE.findall(source)
    for text in (*unparsed, *_strings(tree)):  # As in `%timeit f(x)` and `frame.query("a > @x")`.
        yield from WORD.findall(text)
    if cell.role != "test":
        yield from _names_in(tree)
        return
    yield from syntax.read_before_set(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.AnnAssign | ast.NamedExpr | ast.match_case):
            yield from _names_in(node)
        elif not isinstance(node, ast.Name):
            yield from syntax.names_bound_by(node)


def _names_in(tree: ast.AST) -> set[str]:
    return syntax.bound_names(tree) | syntax.loaded_names(tree)


def _strings(node: ast.AST) -> Iterator[str]:
    """All but an assertion's message, which is only prose."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in [node.test] if isinstance(node, ast.Assert) else ast.iter_child_nodes(node):
        yield from _strings(child)
