"""The order in which an expression's transforms can be learnt: those inside a call before it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import FormulaicSelectError
from ..formula.functions.expression import Expression, Transform
from ..formula.functions.namespace import LEARNERS
from ..formula.syntax.translate import Variable
from .transform_state import COLLECTORS

WAY_OUT = "Compute the column beforehand with Dask, or use data.compute()."
# Their parts do not run exactly once each, from left to right.
IRREGULAR = (
    ast.Lambda, ast.IfExp, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
)  # fmt: skip
TAKE_SEVERAL_COLUMNS = ("poly", "te", "min", "max")


def needs_all_rows(variable: Variable) -> FormulaicSelectError:
    return FormulaicSelectError(
        f"{variable.name} does not work row by row, and a Dask DataFrame's rows are never all in "
        f"one place. {WAY_OUT}"
    )


@dataclass(frozen=True, eq=False)
class TransformOrder:
    variable: Variable
    names: dict[str, Any]  # what the code takes from the caller
    learnt: dict[str, Transform] = field(default_factory=dict)  # by the code of each call

    def __post_init__(self) -> None:
        tree = _parsed(self.variable.code)
        calls = list(self._calls(tree))
        mentions = sum(self._is_learner(node) for node in ast.walk(tree))
        if mentions > len(calls) or not all(map(self._can_be_learnt, calls)):
            raise needs_all_rows(self.variable)
        if "interaction" in self.variable.free_names and "interaction" not in self.names:
            raise FormulaicSelectError(
                f"{self.variable.name} cannot order its levels across a Dask DataFrame's "
                "partitions. Join the factors with : or *."
            )

    @property
    def is_finished(self) -> bool:
        return self._is_learnt(_parsed(self.variable.code))

    def next_steps(self) -> list[Expression]:
        """The calls whose arguments can now be computed or, once none is left, the whole."""
        if self.is_finished:
            return [self.expression({})]
        ready = {
            ast.unparse(call): call
            for call in self._calls(_parsed(self.variable.code))
            if not self._is_learnt(call) and all(map(self._is_learnt, ast.iter_child_nodes(call)))
        }
        return [
            Expression(self.variable._replace(code=code), self.names, {}, self._transforms(call))
            for code, call in ready.items()
        ]

    def expression(self, dtypes: dict[str, Any]) -> Expression:
        transforms = self._transforms(_parsed(self.variable.code))
        return Expression(self.variable, self.names, dtypes, transforms)

    def _transforms(self, node: ast.AST) -> tuple[Transform, ...]:
        codes = map(ast.unparse, self._calls(node))
        return tuple(self.learnt[code] for code in codes if code in self.learnt)

    def _is_learnt(self, node: ast.AST) -> bool:
        return all(ast.unparse(call) in self.learnt for call in self._calls(node))

    def _calls(self, node: ast.AST) -> Iterator[ast.Call]:
        """Of learners, in the order in which they run."""
        if not isinstance(node, IRREGULAR):
            for child in ast.iter_child_nodes(node):
                yield from self._calls(child)
        if isinstance(node, ast.Call) and self._is_learner(node.func):
            yield node

    def _is_learner(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Name) or node.id in self.names:
            return False
        return node.id in LEARNERS and node.id in self.variable.free_names

    def _can_be_learnt(self, call: ast.Call) -> bool:
        """Its options must be the same in every partition."""
        name = ast.unparse(call.func)
        positional = [] if name in TAKE_SEVERAL_COLUMNS else call.args[1:]
        options = [*positional, *(keyword.value for keyword in call.keywords)]
        return name in COLLECTORS and not any(map(self._reads_rows, options))

    def _reads_rows(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and self._is_learner(node.func):
            return ast.unparse(node.func) not in ("mean", "sd", "sum", "var", "min", "max")
        if isinstance(node, ast.Name):
            return node.id == "Q"
        return any(map(self._reads_rows, ast.iter_child_nodes(node)))


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
