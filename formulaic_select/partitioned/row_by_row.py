"""The test that an expression gives each row the same value, whichever rows are beside it.

In each partition it is tried on half of the rows, backwards, and on a few rows alone. Those few
then meet the ones of other partitions, which shows up code such as `year - year.min()` even where
each partition holds one year.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import FormulaicSelectError
from ..formula.functions.dtypes import plain
from ..formula.functions.expression import Expression, Inputs, Value, cells_of, same_cells
from .transform_order import needs_all_rows


@dataclass(frozen=True, eq=False)
class Probe:
    """A few rows with their values. It stays on the workers."""

    expression: Expression
    inputs: Inputs
    cells: np.ndarray

    @classmethod
    def of(cls, expression: Expression, inputs: Inputs, values: Value) -> "Probe":
        whole = cls(expression, inputs, cells_of(values))
        telling = _telling_rows(inputs, whole.cells)
        whole._take(np.arange(len(whole.cells))[::-2])._check()
        for row in telling:
            whole._take(np.array([row]))._check()
        return whole._take(telling)

    def check_beside(self, other: "Probe") -> None:
        inputs = {
            name: plain(pd.concat([column, other.inputs[name]]))
            for name, column in self.inputs.items()
        }
        if all(column.isna().all() for column in inputs.values()):
            return
        own, others = np.split(self._cells_of(inputs), [len(self.cells)])
        if not (same_cells(own, self.cells) and same_cells(others, other.cells)):
            raise needs_all_rows(self.expression.variable)

    def _take(self, rows: Ints) -> "Probe":
        inputs = {
            name: column.iloc[rows].set_axis(range(len(rows)))
            for name, column in self.inputs.items()
        }
        return Probe(self.expression, inputs, self.cells[rows])

    def _check(self) -> None:
        if not same_cells(self._cells_of(self.inputs), self.cells):
            raise needs_all_rows(self.expression.variable)

    def _cells_of(self, inputs: Inputs) -> np.ndarray:
        try:
            return cells_of(self.expression.rehearse(inputs).values)
        except FormulaicSelectError as error:
            raise needs_all_rows(self.expression.variable) from error


def _telling_rows(inputs: Inputs, cells: np.ndarray) -> Ints:
    """Where clipping, filling or flagging would show: at gaps, extremes and changes of value."""
    first_values = pd.Series(cells.reshape(len(cells), -1)[:, 0])
    rows = {len(cells) - 1, int((first_values != first_values[0]).argmax())}
    for column in (*inputs.values(), first_values):
        rows.add(int(column.isna().argmax()))
        if column.dtype.kind in "fmM" and column.notna().any():
            rows.update([int(column.argmin()), int(column.argmax())])
    return np.array(sorted(rows))
