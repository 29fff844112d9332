"""Mutants: copies of a model answer with one small slip in each, of kinds that students make."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.notebook import syntax
from autograder.notebook.masters import Master, MasterCell

Change = tuple[str, ast.AST]
"""The kind of slip, and what takes a node's place."""

COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Div,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_PAIRS = {"min": "max", "argmin": "argmax", "any": "all", "mean": "sum"}
OPPOSITES = _PAIRS | {other: one for one, other in _PAIRS.items()}
ONE = ast.Constant(1)


@dataclass(frozen=True)
class Mutant:
    master: Master
    cell: MasterCell
    kind: str
    number: int
    """The number of the first changed line in the cell."""
    line: str
    becomes: str
    source: str


def mutants_of(master: Master, cell: MasterCell) -> list[Mutant]:
    """Only lines that students do not get are changed."""
    lines = cell.solution.split("\n")
    given = {line.strip() for line in cell.released.split("\n")}
    tree = syntax.parse(cell.solution)
    mutants: dict[str | None, Mutant | None] = {ast.dump(tree): None}
    for node in _nodes(tree):
        if lines[node.lineno - 1].strip() in given:
            continue
        for kind, new in _changes(node, master.imported):
            first, last = node.lineno - 1, node.end_lineno
            line = _one_line("\n".join(lines[first:last]))
            forms: dict[str | None, Mutant] = {}
            for changed in _spliced(lines[first:last], node, new):
                source = "\n".join([*lines[:first], changed, *lines[last:]])
                mutant = Mutant(master, cell, kind, node.lineno, line, _one_line(changed), source)
                forms.setdefault(_meaning(source), mutant)
            # The brackets stay only where they change the meaning.
            forms.pop(None, None)
            if forms:
                mutants.setdefault(*forms.popitem())
    return sorted(filter(None, mutants.values()), key=lambda mutant: mutant.number)


def _nodes(node: ast.AST) -> Iterator[Any]:
    """Statements and expressions, but for those in the wording of a message."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.expr):
            yield child
        if not isinstance(child, ast.JoinedStr | ast.Raise | ast.arg):
            yield from _nodes(child)


def _changes(node: ast.AST, modules: Collection[str]) -> Iterator[Change]:
    match node:
        case ast.Compare(ops=ops):
            for place, op in enumerate(ops):
                for other in COMPARISONS[type(op)]:
                    changed = [*ops[:place], other(), *ops[place + 1 :]]
                    yield "a flipped comparison", _with(node, ops=changed)
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield "a changed operator", _with(node, op=OPERATORS[type(op)]())
        case ast.Constant(bool(value)):
            yield "a changed constant", ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (
                ("an off-by-one", ast.Constant(n)) for n in (value + 1, value - 1) if n >= 0
            )
        case ast.Constant(float(value)):
            yield "a changed constant", ast.Constant(2 * value or 1.0)
        case ast.Call():
            yield from _changed_calls(node)
    yield from (("a dropped step", rest) for rest in _without_a_step(node, modules))


def _changed_calls(call: ast.Call) -> Iterator[Change]:
    arguments, name = call.args, getattr(call.func, "attr", getattr(call.func, "id", ""))
    for dropped in call.keywords:
        kept = [keyword for keyword in call.keywords if keyword is not dropped]
        yield "a dropped argument", _with(call, keywords=kept)
    if len(arguments) > 1:
        yield "a dropped argument", _with(call, args=arguments[:-1])
        yield "swapped arguments", _with(call, args=[arguments[1], arguments[0], *arguments[2:]])
    if name == "len":
        yield "an off-by-one", ast.BinOp(call, ast.Sub(), ONE)
    if name == "range" and 0 < len(arguments) < 3:
        start, stop = [ast.Constant(0), *arguments][-2:]
        later, sooner = ast.BinOp(start, ast.Add(), ONE), ast.BinOp(stop, ast.Sub(), ONE)
        yield from (
            ("an off-by-one", _with(call, args=a)) for a in ([later, stop], [start, sooner])
        )
    if name in OPPOSITES:
        field = "attr" if isinstance(call.func, ast.Attribute) else "id"
        yield "a changed function", _with(call, func=_with(call.func, **{field: OPPOSITES[name]}))


def _without_a_step(node: ast.AST, modules: Collection[str]) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(operand=rest):
            yield rest
        case ast.BinOp(left, _, right):
            yield from (side for side in (left, right) if not isinstance(side, ast.Constant))
        case ast.BoolOp(values=values):
            yield from values
        case ast.IfExp(_, one, other):
            yield from (one, other)
        case ast.Call(ast.Attribute(owner)) if not _is_module(owner, modules):
            yield owner
        case ast.Call(args=[first, *_]):
            yield first
        case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Raise() | ast.Assert() | ast.Break():
            yield ast.Pass()
        case ast.Assign([target], value) if not isinstance(
            target, ast.Name
        ) or target.id in syntax.loaded_names(value):
            yield ast.Pass()


def _is_module(node: ast.expr, modules: Collection[str]) -> bool:
    if isinstance(node, ast.Attribute):
        return _is_module(node.value, modules)
    return isinstance(node, ast.Name) and node.id in modules


def _with(node: ast.AST, **fields: object) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(lines: list[str], old: Any, new: ast.AST) -> list[str]:
    """The lines with the new node in place, bare and in brackets. Columns are counted in bytes."""
    before = lines[0].encode()[: old.col_offset].decode(errors="ignore")
    after = lines[-1].encode()[old.end_col_offset :].decode(errors="ignore")
    text = ast.unparse(new)
    return [before + form + after for form in (text, f"({text})")]


def _meaning(source: str) -> str | None:
    tree = syntax.parse(source)
    return ast.dump(tree) if tree.body else None


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n"))
