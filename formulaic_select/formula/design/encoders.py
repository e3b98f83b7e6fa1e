"""A variable's values as numbers: a matrix if it is numeric, and level codes if it is a factor."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...errors import FormulaicSelectError, did_you_mean, listed
from ...limits import MOST_LEVELS
from ..functions.contrasts import Contrasts, code_levels
from ..functions.expression import Expression
from ..functions.levels import Declared, find_levels, level_codes, tidy
from ..syntax.translate import Variable
from .ambiguity import find_fault
from .columns import Columns, is_mostly_empty
from .values import Reading

GAP, UNSEEN = -1, -2  # in place of a level's code
GAP_LEVEL = "(missing)"


@dataclass(frozen=True, eq=False)
class Numeric:
    variable: Variable
    expression: Expression | None
    width: int

    @property
    def suffixes(self) -> list[str]:
        return [""] if self.width == 1 else [f"[{j}]" for j in range(self.width)]

    def encode(self, reading: Reading, columns: Columns) -> Floats:
        if reading.missing.all():  # what is empty has no telling dtype
            return np.full((len(reading.missing), self.width), np.nan)
        return reading.numbers(columns)


@dataclass(frozen=True, eq=False)
class Factor:
    variable: Variable
    expression: Expression | None
    labels: list[Any]  # of the levels, as text or plain numbers
    contrasts: Contrasts
    counts: tuple[int, ...]  # the training rows at each level
    has_gap_level: bool = False  # then it is the last

    def encode(self, reading: Reading, columns: Columns) -> Ints:
        """The level of each row, or GAP, or UNSEEN where the training rows had no such level."""
        reading.check_present(columns)
        try:
            codes = level_codes(reading.values, self.labels)
        except TypeError as error:
            raise FormulaicSelectError(
                f"{self.variable.name!r} holds values that are not levels: {error}."
            ) from error
        codes[codes < 0] = UNSEEN
        codes[reading.missing] = len(self.labels) - 1 if self.has_gap_level else GAP
        return codes

    def unseen(
        self, value: Any, way_out: str = "Recode or drop those rows"
    ) -> FormulaicSelectError:
        levels = [str(label) for label in self.labels]
        return FormulaicSelectError(
            f"{self.variable.name} has the level {tidy(value)!r}, which is not among its "
            f"levels in the training rows: {listed(levels)}. {way_out}."
            + did_you_mean(str(tidy(value)), levels)
        )


Encoder = Numeric | Factor


def learn_encoder(reading: Reading, columns: Columns) -> tuple[Encoder, Floats | Ints]:
    """A variable's encoder, and its encoded values on the training rows."""
    variable, values = reading.variable, reading.values
    if reading.is_numeric:
        numbers = reading.numbers(columns)
        return Numeric(variable, reading.expression, numbers.shape[1]), numbers
    reading.check_present(columns)
    undecided = variable.code and not isinstance(values, Declared)  # columns have been screened
    if undecided and (fault := find_fault(variable, values)):
        raise FormulaicSelectError(fault.sentence)
    codes, levels = find_levels(values)
    if not is_mostly_empty(reading.missing):
        return make_factor(reading, levels, np.bincount(codes[codes != GAP])), codes
    # So many gaps cannot be imputed, and mostly mean "none".
    codes = np.where(codes == GAP, len(levels), codes)
    factor = make_factor(reading, [*levels, GAP_LEVEL], np.bincount(codes))
    return replace(factor, has_gap_level=True), codes


def make_factor(reading: Reading, levels: list[Any], counts: Ints) -> Factor:
    labels = [tidy(level) for level in levels]
    contrast = reading.values.contrast if isinstance(reading.values, Declared) else None
    contrasts = _contrasts(reading.variable, labels, contrast)
    return Factor(reading.variable, reading.expression, labels, contrasts, tuple(counts.tolist()))


def _contrasts(variable: Variable, labels: list[Any], contrast: Any) -> Contrasts:
    if len(labels) > MOST_LEVELS:
        raise FormulaicSelectError(
            f"{variable.name} has {len(labels):,} levels, past the limit of {MOST_LEVELS:,}. "
            "Merge the rare ones, or pass the column as groups=."
        )
    try:
        return code_levels(labels, contrast)
    except Exception as error:  # the contrast is the user's object, and may be anything
        raise FormulaicSelectError(
            f"{variable.name} cannot be coded: {error}. A contrast is a matrix, one of R's "
            "contr.* functions, or one of Treatment, Sum, Helmert, Diff and Poly."
        ) from error
