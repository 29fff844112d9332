"""The changes made to a cell's syntax tree before it runs. Line numbers stay as they were."""

import ast
import builtins
import re
from collections.abc import Collection

globals()["__builtins__"] = dict(vars(builtins))

VET = "_grader_vet"
REMARK = "_grader_remark"
KEEP = "_grader_keep"
CARRY_ON = "_grader_carry_on"
PRIVATE = "_grader_own_"
COMPILER = re.compile(r"jit|vectorize")
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def alias(name: str) -> str:
    return f"_instructors_{name}"


def defined_names(statement: ast.AST) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [name.asname or name.name.partition(".")[0] for name in statement.names]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return [statement.name] if isinstance(statement, DEFINITIONS) else []  # type: ignore[union-attr]


def call(function: str, argument: ast.expr, place: ast.AST) -> ast.Call:
    name = ast.copy_location(ast.Name(function, ast.Load()), place)
    return ast.copy_location(ast.Call(name, [argument], []), place)


class InstructorsCell(ast.NodeTransformer):
    """Reads protected names through aliases and, in a test, vets whatever is compared."""

    def __init__(self, protected: Collection[str], *, is_test: bool) -> None:
        self.protected = protected
        self.is_test = is_test

    def visit_Module(self, node: ast.Module) -> ast.Module:
        body: list[ast.stmt] = []
        for statement in node.body:
            body.append(self.visit(statement))
            if self.is_test and isinstance(statement, ast.Expr):
                statement.value = call(REMARK, statement.value, statement)
            for name in defined_names(statement):
                if name in self.protected:
                    keep = call(KEEP, ast.copy_location(ast.Constant(name), statement), statement)
                    body.append(ast.copy_location(ast.Expr(keep), statement))
        node.body = body
        return node

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self.protected and isinstance(node.ctx, ast.Load):
            node.id = alias(node.id)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        node.left = self._vetted(node.left)
        node.comparators = [self._vetted(operand) for operand in node.comparators]
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        # Only a difference is held against a tolerance, and other arithmetic must stay quick.
        visit = self._vetted if isinstance(node.op, ast.Sub) else self.visit
        node.left, node.right = visit(node.left), visit(node.right)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        is_compiled = any(COMPILER.search(ast.unparse(each)) for each in node.decorator_list)
        return node if is_compiled else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.Call:
        node.func = self.visit(node.func)
        node.args = [self._vetted(argument) for argument in node.args]
        for keyword in node.keywords:
            keyword.value = self._vetted(keyword.value)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        # A pattern may hold only literals and dotted names.
        node.body = [self.visit(statement) for statement in node.body]
        return node

    def _vetted(self, node: ast.expr) -> ast.expr:
        node = self.visit(node)
        if not self.is_test or isinstance(node, ast.Constant | ast.Starred):
            return node
        return call(VET, node, node)


class PrivateVariables(ast.NodeTransformer):
    """Renames a test's own variables. What its visible lines set is also set under the old name."""

    def __init__(self, private: Collection[str], hidden_lines: Collection[int]) -> None:
        self.private = private
        self.hidden_lines = hidden_lines

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self.private:
            node.id = PRIVATE + node.id
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.AST]:
        shared = self._shared(*node.targets)
        return [self.generic_visit(node), *shared]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        shared = self._shared(node.target)
        return [self.generic_visit(node), *shared]

    def visit_For(self, node: ast.For) -> ast.For:
        shared = self._shared(node.target)
        self.generic_visit(node)
        node.body[:0] = shared
        return node

    def visit_With(self, node: ast.With) -> ast.With:
        shared = self._shared(*(item.optional_vars for item in node.items if item.optional_vars))
        self.generic_visit(node)
        node.body[:0] = shared
        return node

    def _shared(self, *targets: ast.expr) -> list[ast.stmt]:
        names = (node for target in targets for node in ast.walk(target))
        return [
            ast.fix_missing_locations(
                ast.copy_location(
                    ast.Assign(
                        [ast.Name(name.id, ast.Store())], ast.Name(PRIVATE + name.id, ast.Load())
                    ),
                    name,
                )
            )
            for name in names
            if isinstance(name, ast.Name)
            and isinstance(name.ctx, ast.Store)
            and name.id in self.private
            and name.lineno not in self.hidden_lines
        ]


class StudentsCell(ast.NodeTransformer):
    """Lets the rest of a cell run after a statement that needed the student's own machine."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        node.body[:-1] = [self._wrapped(statement) for statement in node.body[:-1]]
        return node

    @staticmethod
    def _wrapped(statement: ast.stmt) -> ast.stmt:
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            return statement
        manager = ast.copy_location(ast.Name(CARRY_ON, ast.Load()), statement)
        return ast.copy_location(ast.With([ast.withitem(manager)], [statement]), statement)
