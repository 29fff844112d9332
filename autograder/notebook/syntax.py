"""What can be told about a cell's Python without running it."""

import ast
import textwrap
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

LONGEST_PARSED = 200_000
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Python 3.11's parser keeps its depth counter in a global.
_parsing = threading.Lock()


@lru_cache(maxsize=512)
def parse(source: str) -> ast.Module:
    """Parse a cell, magics included. One that does not parse gives an empty module."""
    if len(source) <= LONGEST_PARSED:
        with _parsing, warnings.catch_warnings(action="ignore"):
            for prepare in (str, without_magics):
                try:
                    return ast.parse(
                        prepare(textwrap.dedent(source) if source[:1].isspace() else source)
                    )
                except (SyntaxError, ValueError, RecursionError, MemoryError):
                    if not any(mark in source for mark in "%!?"):
                        break
    return ast.Module([], [])


def without_magics(source: str) -> str:
    """Blank out magics and shell lines. Cheaper than IPython's translation, and enough here."""
    lines = []
    for line in source.split("\n"):
        code = line.lstrip()
        target, assigned, value = code.partition("=")
        indent = line[: len(line) - len(code)]
        if code.startswith(("%", "!", "?")) or code.endswith("?"):
            line = f"{indent}pass"
        elif assigned and value.lstrip().startswith(("%", "!")):
            line = f"{indent}{target}= _"
        lines.append(line)
    return "\n".join(lines)


def names_bound_by(node: ast.AST) -> list[str]:
    """The names that this one node binds."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return [node.id]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.arg():
            return [node.arg]
        case ast.Global() | ast.Nonlocal():
            return node.names
    name = getattr(node, "name", None)  # def, class, except ... as, and patterns
    return [name] if isinstance(name, str) else []


def outside_scopes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk `node` without entering functions, classes and comprehensions."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if not isinstance(current, SCOPES):
            pending.extend(ast.iter_child_nodes(current))


def global_names(node: ast.AST) -> set[str]:
    return {name for each in outside_scopes(node) for name in names_bound_by(each)}


def defined_names(source: str) -> set[str]:
    """The functions and classes that a cell defines."""
    return {node.name for node in outside_scopes(parse(source)) if isinstance(node, DEFINITIONS)}


def bound_names(node: ast.AST) -> set[str]:
    """The names bound anywhere within `node`, in any scope."""
    return {name for each in ast.walk(node) for name in names_bound_by(each)}


def loaded_names(node: ast.AST) -> set[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


@lru_cache(maxsize=512)
def read_before_set(tree: ast.Module) -> set[str]:
    """The names that a cell takes from earlier cells."""
    read: set[str] = set()
    bound: set[str] = set()

    def visit(node: ast.AST) -> None:
        match node:
            case ast.Name(ctx=ast.Store()):
                bound.add(node.id)
            case ast.Name() if node.id not in bound:
                read.add(node.id)
            case ast.AugAssign(ast.Name(name)) if name not in bound:
                read.add(name)
            case ast.Assign(value=first) | ast.For(iter=first):
                visit(first)
        if isinstance(node, SCOPES):
            read.update(loaded_names(node) - bound_names(node) - bound)
        else:
            for child in ast.iter_child_nodes(node):
                visit(child)

    visit(tree)
    return read


def changed_names(node: ast.AST, libraries: Collection[str] = ()) -> set[str]:
    """The names that `node` binds, or alters as in `a[0] = 1`, `a.b = 1` and `a.append(1)`.

    Calling a function of one of the `libraries` does not count as altering it.
    """
    names = set()
    for each in outside_scopes(node):
        names.update(names_bound_by(each))
        match each:
            case (
                ast.Attribute(altered, ctx=ast.Store())
                | ast.Subscript(altered, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(altered)))
            ):
                while isinstance(altered, ast.Attribute | ast.Subscript):
                    altered = altered.value
                if isinstance(altered, ast.Name) and altered.id not in libraries:
                    names.add(altered.id)
    return names


def is_read_later(names: set[str], later_cells: Iterable[str]) -> bool:
    """Whether one of the cells uses one of the names before any of them has set it again."""
    for source in later_cells if names else ():
        if names & read_before_set(parse(source)):
            return True
        names = names - global_names(parse(source))
    return False


def definitions_only(source: str) -> str:
    """The cell's imports, functions, classes and constants, without the work that it does."""
    kept = [
        statement
        for statement in parse(source).body
        if isinstance(statement, (*IMPORTS, *DEFINITIONS))
        or (isinstance(statement, ast.Assign) and _is_literal(statement.value))
    ]
    return "\n".join(map(ast.unparse, kept))


def _is_literal(node: ast.expr) -> bool:
    return not any(
        isinstance(each, ast.Call | ast.BinOp | ast.comprehension) for each in ast.walk(node)
    )


def imported_names(sources: Iterable[str]) -> set[str]:
    """Dotted names that may be modules: imports, and attributes reached through them."""
    nodes = [node for source in sources for node in ast.walk(parse(source))]
    meaning = {}
    found = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            found |= {name.name for name in node.names}
            for name in node.names:
                bound = names_bound_by(name)[0]
                meaning[bound] = name.name if name.asname else bound
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            meaning |= {n.asname or n.name: f"{node.module}.{n.name}" for n in node.names}
            found |= {f"{node.module}.{name.name}" for name in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute):
            root, _, rest = ast.unparse(node).partition(".")
            if root in meaning and rest.replace(".", "_").isidentifier():
                found.add(f"{meaning[root]}.{rest}")
    split = [name.removesuffix(".*").split(".") for name in found]
    return {".".join(parts[:end]) for parts in split for end in range(1, len(parts) + 1)}
