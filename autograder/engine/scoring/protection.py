"""Works out from the master what the kernel should import ahead and keep from the student."""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.base.files import Files
from autograder.engine.execution.job import Setup
from autograder.notebook import syntax
from autograder.notebook.masters import Master

# Tests swap these on purpose, and `super` must keep its spelling to work.
UNPROTECTED = {"input", "print", "open", "display", "exit", "quit", "help", "super"}
IMPORTS_EVERYTHING = re.compile(r"import\s+\*|%pylab|%run\b")
TOLERANCE = re.compile(r"(\w+_)?([ar]?tol|tolerance)", re.IGNORECASE)
CHANGES_FOLDER = re.compile(r"chdir|%cd\b")


def protected_names(master: Master) -> tuple[str, ...]:
    """Builtins, and what the instructor imports or defines, unless the master rebinds them."""
    defined: set[str] = set()
    rebound: set[str] = set()
    used: set[str] = set()
    imports: set[str] = set()
    for cell in master.code:
        if cell.is_instructors:
            tree = syntax.parse(cell.source)
            used |= syntax.loaded_names(tree)
            for statement in tree.body:
                nodes = list(ast.walk(statement))
                if isinstance(statement, syntax.IMPORTS):
                    imports |= {ast.dump(name) for name in statement.names}
                    defined |= syntax.global_names(statement)
                    continue
                if tolerance := _tolerance_set_by(statement):
                    defined.add(tolerance)
                    continue
                if isinstance(statement, syntax.DEFINITIONS):
                    defined.add(statement.name)
                    nodes = nodes[1:]
                rebound |= {name for node in nodes for name in syntax.names_bound_by(node)}
    for cell in master.code:
        if not cell.is_instructors:
            for node in syntax.outside_scopes(syntax.parse(cell.solution or cell.source)):
                if not (isinstance(node, ast.alias) and ast.dump(node) in imports):
                    rebound |= set(syntax.names_bound_by(node))
    if not _mentions(master, IMPORTS_EVERYTHING):
        defined |= {name for name in vars(builtins) if not name.startswith("_")}
    return tuple(
        sorted((defined | {"get_ipython"}) & (used | {"get_ipython"}) - rebound - UNPROTECTED)
    )


def _tolerance_set_by(statement: ast.stmt) -> str:
    """Other variables are left to the student, who may fairly clean `data` or try another `k`."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant(float())) if TOLERANCE.fullmatch(name):
            return name
    return ""


def may_change_folder(master: Master) -> bool:
    return _mentions(master, CHANGES_FOLDER)


def with_imports(setup: Setup, masters: Sequence[Master], supplied: Files) -> Setup:
    modules = [
        content.decode(errors="replace") for n, content in supplied.items() if n.endswith(".py")
    ]
    cells = [cell for master in masters for cell in master.code if not cell.is_skipped]
    everything = [*modules, *(cell.solution or cell.source for cell in cells)]
    judging = [*modules, *(cell.source for cell in cells if not cell.is_answer)]
    local = {name.partition("/")[0].removesuffix(".py") for name in supplied}
    imports = {n for n in syntax.imported_names(everything) if n.partition(".")[0] not in local}
    if any(re.search(r"%matplotlib|\.plot\b|\.hist\(", source) for source in everything):
        imports |= {"matplotlib", "matplotlib.pyplot"}
    attributes = {
        node.attr
        for source in judging
        for node in ast.walk(syntax.parse(source))
        if isinstance(node, ast.Attribute)
    }
    judging_imports = syntax.imported_names(judging)
    attributes |= {name.rpartition(".")[2] for name in judging_imports}
    answered = {
        node.attr if isinstance(node, ast.Attribute) else node.name
        for cell in cells
        if cell.is_answer
        for node in syntax.outside_scopes(syntax.parse(cell.solution or cell.source))
        if isinstance(node, syntax.DEFINITIONS)
        or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    }
    return replace(
        setup,
        answered_attributes=tuple(sorted(answered)),
        imports=tuple(sorted(imports)),
        judging_imports=tuple(sorted(judging_imports)),
        judging_attributes=tuple(sorted(attributes)),
    )


def _mentions(master: Master, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(cell.solution or cell.source) for cell in master.code)
