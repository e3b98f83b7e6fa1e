"""Predictions of a logarithm or a square root, in the units of the column inside it."""

import ast
import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats
from ..data.rows import Rows
from ..data.source import Source
from ..errors import FormulaicSelectError
from ..formula.design.response import Response
from .predictor import Predictor

BASES = {"log": math.e, "log1p": math.e, "log2": 2.0, "log10": 10.0, "sqrt": None}


@dataclass(frozen=True)
class Inverse:
    """Of log(y + shift, base) or, without a base, of sqrt(y + shift)."""

    base: float | None
    shift: float

    @classmethod
    def of(cls, response: Response) -> "Inverse":
        expression = response.expression
        # A function of the caller's own may have one of these names, and do anything.
        is_ours = expression is not None and expression.names.keys() <= {"np"}
        if is_ours and (found := _read(ast.parse(response.variable.code, mode="eval").body)):
            return found
        raise FormulaicSelectError(
            "original_scale=True undoes log(y), log(y + 1), log2, log10, log1p or sqrt on the left "
            f"side, but that is {response.variable.name}. Leave the option out."
        )

    def __call__(self, values: Floats) -> Floats:
        unshifted = np.maximum(values, 0) ** 2 if self.base is None else self.base**values
        return unshifted - self.shift


@dataclass(frozen=True)
class Smearing:
    """Duan's mean: the average of a prediction's inverses, with each residual added in turn."""

    inverse: Inverse
    moments: Floats  # the mean of the residuals and of their squares, or of their antilogarithms

    @classmethod
    def of(cls, predictor: Predictor, source: Source) -> "Smearing":
        inverse = Inverse.of(predictor.spec.response)
        weight, totals = source.total(partial(_sums, predictor, inverse.base))()
        return cls(inverse, totals / weight)

    def __call__(self, predictions: Floats) -> Floats:
        if self.inverse.base is not None:
            return self.inverse.base**predictions * self.moments[0] - self.inverse.shift
        roots, (mean, square) = np.maximum(predictions, 0), self.moments
        return roots**2 + 2 * roots * mean + square - self.inverse.shift


def _sums(predictor: Predictor, base: float | None, rows: Rows) -> tuple[float, Floats]:
    residuals = rows.y - predictor.intercept - rows.x @ predictor.slopes  # y is less any offset
    terms = [residuals, residuals**2] if base is None else [base**residuals]
    return rows.weights_or_ones.sum(), np.array(terms) @ rows.weights_or_ones


def _read(call: ast.expr) -> Inverse | None:
    match call:
        case ast.Call(ast.Name("I"), [inner]):
            return _read(inner)
        case ast.Call(
            ast.Name(name) | ast.Call(_, [ast.Attribute(_, name)]), [inner, *more], named
        ):
            base, shift = BASES.get(name), _shift(inner)
        case _:
            return None
    match name, [*more, *(keyword.value for keyword in named)]:
        case "log", [ast.Constant(int(given) | float(given))] if given > 1:
            base = given
        case _, options if options or name not in BASES:
            return None
    return None if shift is None else Inverse(base, shift + (name == "log1p"))


def _shift(inner: ast.expr) -> float | None:
    """What is added to a column, if nothing else is done to it."""
    match inner:
        case ast.Call(ast.Name("Q")):
            return 0.0
        case ast.Call(ast.Name("_arithmetic"), [left, ast.Constant("Add" | "Sub" as sign), right]):
            column, number = (right, left) if isinstance(left, ast.Constant) else (left, right)
            is_shift = _shift(column) == 0 and (sign == "Add" or column is left)
            if (
                is_shift
                and isinstance(number, ast.Constant)
                and isinstance(number.value, int | float)
            ):
                return number.value if sign == "Add" else -number.value
    return None
