"""Reads a student's code for ways of getting at hidden tests."""

import ast
import re
from collections.abc import Iterator, Sequence

from autograder.notebook import syntax

OWN_MACHINE = re.compile(r"[A-Za-z]:[\\/]\w|~/\w|/(Users|home|content|mnt|Volumes|kaggle)/")
MAGIC = re.compile(r"^[ \t]*(\w+ *= *)?[%!?]|\?$", re.MULTILINE)
CODE_LINE = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
HISTORY_MAGIC = re.compile(
    r"^[ \t]*%(hist|history|save|notebook|recall|rep|logstart)\b", re.MULTILINE
)
MACHINERY = re.compile(
    r"history_manager|ast_transformers|f_back|f_locals|co_consts|pythonapi|_grader_\w+|_instructors_\w+"
)
# Any of these can carry a value from one call to a later cell.
CARRIERS = frozenset(
    {"globals", "locals", "vars", "dir", "exec", "eval", "setattr", "getattr", "__import__", "open"}
    | {"get_ipython", "builtins", "__main__", "sys", "os", "gc", "inspect", "logging", "threading"}
    | {"subprocess", "pathlib", "Path", "pickle", "shelve", "sqlite3", "atexit", "_", "__", "Out"}
    | {"__builtins__", "operator", "importlib", "ctypes", "IPython", "warnings", "functools"}
)
WRITER = re.compile(r"seed|set_|save|write|dump|to_(csv|json|pickle|parquet|excel)|tofile|__")
MUTATOR = re.compile(r"append|add|extend|insert|update|set|put")


def snooping(source: str) -> str:
    """Say what the cell looks at that no answer needs; empty for an ordinary cell."""
    tree = syntax.parse(source)
    names = syntax.loaded_names(tree) - syntax.bound_names(tree)
    if HISTORY_MAGIC.search(source) or names & {"In", "_ih", "_i", "_ii", "_iii"}:
        return "reads the history of the cells that were run, where tests are not kept"
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    if found := sorted(filter(MACHINERY.fullmatch, names | attributes)):
        return f"looks into the interpreter ({', '.join(found[:3])})"
    return ""


def own_machine_path(source: str) -> str:
    """A path in the cell that can only exist on the student's computer, if there is one."""
    texts = (n.value for n in ast.walk(syntax.parse(source)) if isinstance(n, ast.Constant))
    return next((t[:200] for t in texts if isinstance(t, str) and OWN_MACHINE.match(t)), "")


def may_remember(students: Sequence[str], everyones: Sequence[str], hidden_names: set[str]) -> bool:
    """Whether the student's code could keep something of a hidden test and show it later.

    It errs towards yes, which only costs a second run without the hidden tests.
    """
    if any(MAGIC.search(source) or _is_unread(source) for source in students):
        return True
    variables = {
        node.id
        for source in everyones
        for node in syntax.outside_scopes(syntax.parse(source))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    given = [syntax.parse(source) for source in everyones if source not in students]
    constants = {
        name
        for tree in given
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        for name in syntax.global_names(statement)
        if name.isupper()
    } - {name for source in students for name in syntax.global_names(syntax.parse(source))}
    for tree in map(syntax.parse, students):
        nodes = list(ast.walk(tree))
        imported = {name.partition(".")[0] for node in nodes for name in _imported_by(node)}
        read = _read_before_bound(tree)
        if (read | imported) & (CARRIERS | hidden_names) or any(map(WRITER.match, imported)):
            return True
        for node in syntax.outside_scopes(tree):
            if isinstance(node, ast.ClassDef):
                return True
            if isinstance(node, syntax.FUNCTIONS) and _has_effects(
                node, variables - _only_consulted(constants, node)
            ):
                return True
    return False


def _only_consulted(constants: set[str], function: ast.AST) -> set[str]:
    """The instructor's constants that serve only as an index, a comparand or a method's option."""
    harmless: set[ast.AST] = set()
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Attribute(attr=method)):
                harmless.update(keyword.value for keyword in node.keywords)
                harmless.update(node.args if method in ("drop", "isin", "difference") else ())
            case ast.Subscript():
                harmless.add(node.slice)
            case ast.Compare():
                harmless.update(node.comparators)
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return constants - {name.id for name in names if name not in harmless}


def _is_unread(source: str) -> bool:
    """IPython runs some cells that do not parse here, such as those pasted with `>>>`."""
    return not syntax.parse(source).body and bool(CODE_LINE.search(source))


def _read_before_bound(tree: ast.Module) -> set[str]:
    read: set[str] = set()
    bound: set[str] = set()
    for statement in tree.body:
        # `x = x` binds the name too, so only an inner scope's names and a loop's are its own.
        outer = list(syntax.outside_scopes(statement))
        owners = [node for node in outer if isinstance(node, syntax.SCOPES)]
        targets = [node.target for node in outer if isinstance(node, ast.For)]
        own = {name for owner in (*owners, *targets) for name in syntax.bound_names(owner)}
        read |= syntax.loaded_names(statement) - bound - own
        bound |= syntax.global_names(statement)
    return read


def _imported_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, syntax.IMPORTS):
        yield from (name.name for name in node.names)
    if isinstance(node, ast.ImportFrom) and node.module:
        yield node.module


def _has_effects(
    function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, variables: set[str]
) -> bool:
    defaults = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    if getattr(function, "decorator_list", None):
        return True
    if not all(isinstance(default, ast.Constant | ast.UnaryOp) for default in defaults):
        return True
    nodes = list(ast.walk(function))[1:]
    local = {name for node in nodes for name in syntax.names_bound_by(node)}
    local -= {
        name
        for node in nodes
        if isinstance(node, syntax.IMPORTS)
        for name in syntax.global_names(node)
    }
    if (syntax.loaded_names(function) - local) & variables:
        return True
    for node in nodes:  # An inner function's state outlives a call, and so does a library's.
        if isinstance(node, syntax.FUNCTIONS) and _has_effects(node, set()):
            return True
        if isinstance(node, ast.Assign | ast.NamedExpr) and _root(node.value) not in ("", *local):
            local = local - syntax.global_names(node)
    return any(_reaches_out(node, local) for node in nodes)


def _reaches_out(node: ast.AST, local: set[str]) -> bool:
    match node:
        case (
            ast.Global()
            | ast.Nonlocal()
            | ast.Yield()
            | ast.ClassDef()
            | ast.Attribute(ctx=ast.Store())
        ):
            return True
        case ast.Attribute(attr=method) if WRITER.match(method):
            return not (method.startswith("set_") and _root(node) in local)
        case ast.Attribute(attr=method) if MUTATOR.match(method):
            return _root(node) not in (*local, "np", "numpy")
        case ast.Subscript(ctx=ast.Store()):
            return _root(node) not in local
    return False


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
