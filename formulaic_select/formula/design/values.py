"""A variable's values on a frame's rows, and the checks that they can be fitted."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError
from ...limits import LARGEST, SMALLEST
from ..functions.expression import Expression, Value
from ..functions.levels import Declared, tidy, undeclared
from ..syntax.translate import Variable
from .columns import Columns, rows_of


@dataclass(frozen=True, eq=False)
class Reading:
    variable: Variable
    expression: Expression | None  # None for a column as it stands
    values: Value
    missing: Mask

    @classmethod
    def learn(cls, variable: Variable, columns: Columns, names: dict[str, Any]) -> "Reading":
        if not variable.code:
            return cls.of(variable, None, columns)
        inputs = {name: columns[name] for name in variable.columns}
        expression, evaluated = Expression.learn(variable, names, inputs)
        return cls(variable, expression, *evaluated)

    @classmethod
    def of(cls, variable: Variable, expression: Expression | None, columns: Columns) -> "Reading":
        if expression is None:
            values = columns[variable.name]
            if variable.name in columns.places:  # a view would keep all the columns alive
                values = values.copy()
            return cls(variable, None, values, np.asarray(pd.isna(values.array)))
        inputs = {name: columns[name] for name in variable.columns}
        return cls(variable, expression, *expression.evaluate(inputs))

    @property
    def is_numeric(self) -> bool:
        return not isinstance(self.values, Declared) and self.values.dtype == float

    def gaps(self, columns: Columns) -> dict[str, Mask]:
        """The missing rows, under the columns' own names where those account for them."""
        own = {name: columns.gaps[name] for name in self.variable.columns if name in columns.gaps}
        if own and np.array_equal(self.missing, np.any(list(own.values()), axis=0)):
            return own
        return {self.variable.name: self.missing} if self.missing.any() else {}

    def take(self, rows: Mask) -> "Reading":
        if rows.all():
            return self
        values = undeclared(self.values)
        values = rows_of(values, rows) if isinstance(values, pd.Series) else values[rows]
        if isinstance(self.values, Declared):
            values = replace(self.values, values=values)
        return replace(self, values=values, missing=self.missing[rows])

    def numbers(self, columns: Columns) -> Floats:
        """The values as a matrix. `columns` has the same rows, to show what gave a bad value."""
        values = undeclared(self.values)
        if values.dtype.kind not in "fb":
            raise FormulaicSelectError(
                f"{self.variable.name} was numeric in the training rows, but now has values such "
                f"as {values.iloc[0]!r}. Convert the columns with pd.to_numeric."
            )
        if isinstance(values, pd.Series):
            values = values.to_numpy(dtype=float, na_value=np.nan)[:, None]
        present = values
        if self.missing.any():  # such gaps are yet to be filled
            present = np.where(self.missing[:, None] & np.isnan(values), 0.0, values)
        largest = max(-present.min(), present.max())
        if not largest < LARGEST:
            row, column = np.argwhere(~(np.abs(present) < LARGEST))[0]
            raise self.spoilt(row, f"{values[row, column]:g}", columns)
        if 0 < largest < SMALLEST:
            raise FormulaicSelectError(
                f"{self.variable.name!r} is too small to square. Change its units."
            )
        return values

    def check_present(self, columns: Columns) -> None:
        """A value that is missing for no gap in the columns, as of a narrow cut(), is a fault."""
        absent = np.asarray(pd.isna(undeclared(self.values).array))
        if self.missing.any():
            absent = absent & ~self.missing
        if absent.any():
            raise self.spoilt(int(absent.argmax()), "no value", columns)

    def spoilt(self, row: int, outcome: str, columns: Columns) -> FormulaicSelectError:
        name = self.variable.name
        if not self.variable.code:
            return FormulaicSelectError(
                f"{name!r} holds {outcome}, which cannot be fitted. Correct the value, or replace "
                "it with NaN to drop the row."
            )
        inputs = [f"{c} is {tidy(columns[c].iloc[row])!r}" for c in self.variable.columns]
        return FormulaicSelectError(
            f"{name} gives {outcome} where {' and '.join(inputs)}. Change the transform, or drop "
            "such rows."
        )


def extreme_columns(columns: Columns, among: Collection[str]) -> list[Reading]:
    """The numeric columns of these names that may be too large or too small."""
    names, squares = list(columns.places), columns.squares
    places = np.flatnonzero(~(squares < LARGEST**2) | (squares < SMALLEST**2))
    suspects = [names[place] for place in places if names[place] in among]
    return [Reading.of(Variable(name), None, columns) for name in suspects]
