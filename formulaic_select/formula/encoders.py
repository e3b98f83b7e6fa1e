"""A variable's values as numbers: a matrix if it is numeric, and level codes if it is a factor."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import patsy
from patsy.contrasts import code_contrast_matrix

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError, did_you_mean, listed
from .ambiguity import check_levels
from .columns import Columns, plain
from .declared import Declared, declare, flattened, level_text
from .expression import Expression
from .translate import Variable

MOST_LEVELS = 10_000
# Beyond these sizes, squares overflow or vanish.
LARGEST, SMALLEST = 1e140, 1e-140


class Contrast(NamedTuple):
    matrix: Floats
    suffixes: list[str]


@dataclass(frozen=True, eq=False)
class Numeric:
    variable: Variable
    expression: Expression | None
    width: int

    @property
    def suffixes(self) -> list[str]:
        return [""] if self.width == 1 else [f"[{j}]" for j in range(self.width)]

    def encode(self, columns: Columns) -> Floats:
        values = new_values(self.variable, self.expression, columns)
        return checked_numbers(self.variable, values, columns)


@dataclass(frozen=True, eq=False)
class Factor:
    variable: Variable
    expression: Expression | None
    levels: list[Any]
    labels: list[Any]
    contrast: Any
    counts: tuple[int, ...] = ()  # the training rows at each level

    @cached_property
    def contrasts(self) -> dict[bool, Contrast]:
        """The coding that spans the intercept too, under True, and the one that does not."""
        if len(self.levels) == 1:  # a column of zeros, which shows as aliased
            return {True: Contrast(np.ones((1, 1)), [""]), False: Contrast(np.zeros((1, 1)), [""])}
        try:
            coded = {
                full: code_contrast_matrix(full, self.labels, self.contrast, patsy.Treatment)
                for full in (True, False)
            }
        except Exception as error:  # the contrast is the user's object, and may be anything
            raise FormulaicSelectError(
                f"{self.variable.name} cannot be coded: {error}. A contrast is a matrix, or one of "
                "Treatment, Sum, Helmert, Diff and Poly."
            ) from error
        size, reduced = len(self.levels), coded[False]
        if reduced.matrix.shape != (size, size - 1):
            raise FormulaicSelectError(
                f"The contrast of {self.variable.name} must have {size} rows and {size - 1} "
                "columns."
            )
        if coded[True].matrix.shape != (size, size):  # a bare matrix has no form of full rank
            coded[True] = patsy.Treatment().code_with_intercept(self.labels)
        return {full: Contrast(c.matrix, c.column_suffixes) for full, c in coded.items()}

    def encode(self, columns: Columns) -> Ints:
        """The level of each row, or -1 where the training rows had no such level."""
        return self.codes(self.values(columns))

    def values(self, columns: Columns) -> pd.Series:
        return declare(new_values(self.variable, self.expression, columns)).values

    def codes(self, values: pd.Series) -> Ints:
        codes, found = _factorize(self.variable, values)
        known = {level: code for code, level in enumerate(self.levels)}
        return np.array([*(known.get(level, -1) for level in found), -1])[codes]

    def unseen(self, value: Any) -> FormulaicSelectError:
        levels = [level_text(level) for level in self.levels]
        return FormulaicSelectError(
            f"{self.variable.name} has the level {_tidy(value)!r}, which is not among its "
            f"levels in the training rows: {listed(levels)}. Recode or drop those rows."
            + did_you_mean(level_text(value), levels)
        )


Encoder = Numeric | Factor


def learn(
    variable: Variable, columns: Columns, names: Mapping[str, Any]
) -> tuple[Encoder, Floats | Ints]:
    """A variable's encoder, and its encoded values on the training rows."""
    expression, values = training_values(variable, columns, names)
    if isinstance(values, np.ndarray) or (isinstance(values, pd.Series) and values.dtype == float):
        numbers = checked_numbers(variable, values, columns)
        return Numeric(variable, expression, numbers.shape[1]), numbers
    declared = declare(values)
    codes, levels = _factorize(variable, declared.values)
    if (codes < 0).any():
        raise _spoilt(variable, int(codes.argmin()), "no value", columns)
    if not isinstance(values, Declared):
        check_levels(variable, levels, np.bincount(codes), values.dtype == "category")
    factor = _factor(variable, expression, levels, declared)
    codes = factor.codes(declared.values)
    return replace(factor, counts=tuple(np.bincount(codes).tolist())), codes


def training_values(
    variable: Variable, columns: Columns, names: Mapping[str, Any]
) -> tuple[Expression | None, Any]:
    if not variable.code:
        return None, columns[variable.name]
    expression = Expression(variable, dict(names), {c: columns[c] for c in variable.columns})
    return expression, _plain(expression.evaluate_training())


def new_values(variable: Variable, expression: Expression | None, columns: Columns) -> Any:
    if expression is None:
        return columns[variable.name]
    return _plain(expression.evaluate_new({name: columns[name] for name in variable.columns}))


def checked_numbers(variable: Variable, values: Any, columns: Columns) -> Floats:
    numbers = np.asarray(values, dtype=float).reshape(len(values), -1)
    sizes = np.abs(numbers)
    if not (usable := sizes < LARGEST).all():
        row, column = np.argwhere(~usable)[0]
        raise _spoilt(variable, row, f"{numbers[row, column]:g}", columns)
    if 0 < sizes.max() < SMALLEST:
        raise FormulaicSelectError(f"{variable.name!r} is too small to square. Change its units.")
    return numbers


def _plain(values: Any) -> Any:
    return plain(values) if isinstance(values, pd.Series) else values


def _spoilt(variable: Variable, row: int, outcome: str, columns: Columns) -> FormulaicSelectError:
    if not variable.code:
        return FormulaicSelectError(
            f"{variable.name!r} holds {outcome}, which cannot be fitted. Correct the value, or "
            "replace it with NaN to drop the row."
        )
    inputs = " and ".join(
        f"{name} is {_tidy(columns[name].iloc[row])}" for name in variable.columns
    )
    return FormulaicSelectError(
        f"{variable.name} gives {outcome} where {inputs}. Change the transform, or drop such rows."
    )


def _tidy(level: Any) -> Any:
    level = level.item() if isinstance(level, np.number | np.bool_ | np.str_) else level
    return int(level) if isinstance(level, float) and level.is_integer() else level


def _factorize(variable: Variable, values: pd.Series) -> tuple[Ints, list[Any]]:
    try:
        codes, levels = pd.factorize(values, sort=True)
    except TypeError as error:
        raise FormulaicSelectError(
            f"{variable.name!r} holds values that are neither numbers nor levels, such as "
            f"{values.iloc[0]!r}. Convert the column, or leave it out."
        ) from error
    return codes, [_tidy(level) for level in levels]


def _factor(
    variable: Variable, expression: Expression | None, found: list[Any], declared: Declared
) -> Factor:
    name = variable.name
    if len(found) > MOST_LEVELS:
        raise FormulaicSelectError(
            f"{name} has {len(found):,} levels, past the limit of {MOST_LEVELS:,}. Merge some."
        )
    if any(isinstance(level, int) and abs(level) > 2**53 for level in found):
        raise FormulaicSelectError(
            f"{name} has numbers too long to tell apart as floats. Convert them with astype(str)."
        )
    by_text = {level_text(level): level for level in found}  # R's levels=c("4", "6") mean numbers
    order = found
    if declared.levels is not None:
        order = [by_text.get(level_text(level), level) for level in flattened(declared.levels)]
    labels = [
        label if isinstance(label, str | int | float) else str(label)
        for label in map(_tidy, order if declared.labels is None else flattened(declared.labels))
    ]
    if strays := by_text.keys() - set(map(level_text, order)):
        raise FormulaicSelectError(f"{name} has the value {strays.pop()!r}, which levels= lacks.")
    if not len(order) == len(set(map(str, order))) == len(labels) == len(set(map(str, labels))):
        raise FormulaicSelectError(f"{name} needs one distinct label for each distinct level.")
    pairs = [pair for pair in zip(order, labels, strict=True) if level_text(pair[0]) in by_text]
    if declared.reference is not None:
        known = [level_text(label) for _, label in pairs]
        pairs.insert(0, pairs.pop(_reference(name, declared.reference, known)))
    levels, labels = map(list, zip(*pairs, strict=True))
    return Factor(variable, expression, levels, labels, declared.contrast)


def _reference(name: str, given: Any, labels: list[str]) -> int:
    """To R, a number is a position. Many mean a level by it, so both must agree if both can be."""
    text = level_text(given)
    readings = {labels.index(text)} if text in labels else set()
    if isinstance(given, int | float) and given in range(1, len(labels) + 1):
        readings.add(int(given) - 1)
    if len(readings) != 1:
        problem = (
            f"could mean a position or the level {text!r}" if readings else f"has no level {text!r}"
        )
        raise FormulaicSelectError(f"{name} {problem}. Give one of {listed(labels)}, in quotes.")
    return readings.pop()
