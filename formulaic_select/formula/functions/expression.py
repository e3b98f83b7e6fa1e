"""Evaluating a variable on the training rows, and later on new ones.

An expression sees whole columns, before any row is dropped, as it does in R.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
import numpy as np
import pandas as pd

from ...arrays import Mask
from ...errors import FormulaicSelectError
from ..syntax.translate import Variable
from .dtypes import plain
from .levels import Declared, is_categorical, undeclared, with_levels
from .namespace import FUNCTIONS, LEARNERS

Inputs = Mapping[str, pd.Series]
Value: TypeAlias = pd.Series | np.ndarray | Declared  # an array is a matrix of numbers
Transform = Callable[..., Any]
Learners = Mapping[str, Callable[..., Transform]]

WITNESS_ROWS = 50


class Evaluated(NamedTuple):
    values: Value
    missing: Mask  # the rows to drop. A NaN in any other row, as of log(-1), is a fault


class Witnesses(NamedTuple):
    """A few training rows with their values, to tell whether Python code works row by row."""

    inputs: Inputs
    cells: np.ndarray


@dataclass(frozen=True, eq=False)
class Expression:
    variable: Variable
    names: dict[str, Any]  # what the code takes from the caller
    dtypes: dict[str, Any]  # of the training columns
    transforms: tuple[Transform, ...] = ()  # what each call of a learner learnt, in order
    witnesses: Witnesses | None = None  # optional: without them, new rows are not checked

    def __getstate__(self) -> dict[str, Any]:
        # cloudpickle carries the caller's functions, which another process could not import.
        return {"fields": cloudpickle.dumps(vars(self))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(cloudpickle.loads(state["fields"]))

    @property
    def runs_python(self) -> bool:
        """Whether it calls more than our own functions, which are known to work row by row."""
        return self.variable.has_attributes or any(map(callable, self.names.values()))

    @classmethod
    def learn(
        cls, variable: Variable, names: dict[str, Any], inputs: Inputs
    ) -> tuple["Expression", Evaluated]:
        dtypes = {name: column.dtype for name, column in inputs.items()}
        expression, transforms = cls(variable, names, dtypes), list[Transform]()
        evaluated = expression._evaluate(inputs, transforms)
        witnesses = None
        if expression.runs_python:
            present = np.flatnonzero(~evaluated.missing)
            step = max(2, math.ceil(len(present) / WITNESS_ROWS))
            rows = present[::-step]  # backwards, so that a lag or a running sum shows
            witnesses = Witnesses(_rows(inputs, rows), cells_of(evaluated.values)[rows])
        return replace(expression, transforms=tuple(transforms), witnesses=witnesses), evaluated

    def evaluate(self, inputs: Inputs) -> Evaluated:
        """The values of new rows. Refused where they depend on the rows around them."""
        inputs = {name: _like(dtype, inputs[name]) for name, dtype in self.dtypes.items()}
        alone = self._evaluate(inputs, list(self.transforms))
        if self.witnesses is None:
            return alone
        together = {
            name: _like(self.dtypes[name], pd.concat([column, inputs[name]], ignore_index=True))
            for name, column in self.witnesses.inputs.items()
        }
        cells = cells_of(self._evaluate(together, list(self.transforms)).values)
        old, new = np.split(cells, [len(self.witnesses.cells)])
        if not (same_cells(old, self.witnesses.cells) and same_cells(new, cells_of(alone.values))):
            raise FormulaicSelectError(
                f"The value of {self.variable.name} in one row depends on the other rows, or on "
                "something that has changed since the fit, so it cannot be carried to new rows. "
                "Use scale(), center(), mean() or cut(), which remember the training rows, or "
                "compute the column beforehand."
            )
        return alone

    def rehearse(self, inputs: Inputs, learners: Learners = LEARNERS) -> Evaluated:
        """Unchecked values. The calls that have learnt nothing yet go to these learners."""
        return self._evaluate(inputs, list(self.transforms), learners)

    def _evaluate(
        self, inputs: Inputs, transforms: list[Transform], learners: Learners = LEARNERS
    ) -> Evaluated:
        run = partial(self._run, transforms=transforms, learners=learners)
        gaps = np.any([column.isna() for column in inputs.values()], axis=0)
        invalid_operations: list[str] = []

        def note(kind: str, _flag: int) -> None:
            invalid_operations.append(kind)

        try:
            with np.errstate(all="ignore", invalid="call", call=note):
                values = self._run_despite_gaps(run, inputs, gaps)
        except Exception as error:  # a formula is the user's code, and may raise anything
            raise self.failure(error) from error
        missing = pd.isna(cells_of(values)).reshape(len(gaps), -1).any(axis=1)
        # NA and a lag make missing values on purpose. log(-1) and a cut() too narrow do not.
        deliberate = self.runs_python and not invalid_operations
        if deliberate or "NA" in self.variable.free_names or "np.nan" in self.variable.code:
            return Evaluated(values, missing)
        return Evaluated(values, missing & gaps)

    def _run_despite_gaps(self, run: Callable[..., Value], inputs: Inputs, gaps: Mask) -> Value:
        """Python code such as x.astype(int) fails on a gap. Row by row, it can do without those."""
        try:
            return run(inputs)
        except (TypeError, ValueError, AttributeError):
            if not (self.runs_python and gaps.any()):
                raise
            rows = np.flatnonzero(~gaps)
            if not len(rows):
                return pd.Series(np.full(len(gaps), np.nan))
            values = run(_rows(inputs, rows))
            reordered = run(_rows(inputs, rows[::-2]))
            if not same_cells(cells_of(reordered), cells_of(values)[::-2]):
                raise
            return _spread(values, rows, len(gaps))

    def _run(self, inputs: Inputs, transforms: list[Transform], learners: Learners) -> Value:
        """Calls of learners use `transforms` in order, and add to them once all are used."""
        learnt: Iterator[Transform] = iter(transforms.copy())

        def apply(learn: Callable[..., Transform], /, x: Any, *more: Any, **options: Any) -> Any:
            transform = next(learnt, None)
            if transform is None:
                transform = learn(x, *more, **options)
                transforms.append(transform)
            return transform(x, *more)

        scope = FUNCTIONS | {name: partial(apply, learn) for name, learn in learners.items()}
        # A copy, because the caller's function may write to its argument.
        scope |= self.names | {"Q": lambda name: inputs[str(name)].copy()}
        return _one_a_row(eval(self.variable.code, scope), len(inputs[self.variable.columns[0]]))

    def failure(self, error: Exception) -> FormulaicSelectError:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        text = [name for name, dtype in self.dtypes.items() if dtype == np.dtype(object)]
        hint = f" The column {text[0]!r} holds text." if text else ""
        if text and ".dt." in self.variable.code:
            hint += " Convert it with pd.to_datetime."
        return FormulaicSelectError(f"{self.variable.name} cannot be computed: {reason}.{hint}")


def _one_a_row(result: Any, rows: int) -> Value:
    values = undeclared(result)
    if np.ndim(values) not in (1, 2) or len(values) != rows or not np.size(values):
        raise ValueError(f"it must give one value for each of the {rows} rows")
    if np.ndim(values) == 2:
        return np.asarray(values, dtype=float)
    return result if isinstance(result, Declared) else plain(pd.Series(values))


def _rows(inputs: Inputs, rows: np.ndarray) -> Inputs:
    return {name: plain(column.iloc[rows]) for name, column in inputs.items()}


def _spread(values: Value, rows: np.ndarray, count: int) -> Value:
    """The values at these rows of `count`, with the others missing."""
    if isinstance(values, Declared):
        return replace(values, values=_spread(values.values, rows, count))
    if isinstance(values, np.ndarray):
        return pd.DataFrame(values, rows).reindex(range(count)).to_numpy()
    return plain(values.set_axis(rows).reindex(range(count)))


def _like(dtype: Any, new: pd.Series) -> pd.Series:
    """New values as the training rows had them: comparisons need the categories' order."""
    if isinstance(dtype, pd.CategoricalDtype):
        values = new.astype(object)
        if values.dropna().isin(dtype.categories).all():
            return values.astype(dtype)
        return with_levels(new, list(dtype.categories), dtype.ordered)
    if new.isna().all():
        return pd.Series(index=new.index, dtype="boolean" if dtype.kind == "b" else dtype)
    return plain(new.astype(object)) if is_categorical(new) else new


def cells_of(values: Value) -> np.ndarray:
    values = undeclared(values)
    if isinstance(values, pd.Series) and values.dtype != float:
        return values.astype(object).to_numpy(na_value=None)
    return np.asarray(values)


def same_cells(found: np.ndarray, expected: np.ndarray) -> bool:
    if pd.isna(found).all() and pd.isna(expected).all():
        return True
    if found.shape != expected.shape:
        return False
    if found.dtype.kind == expected.dtype.kind == "f":
        size = np.abs(expected[np.isfinite(expected)]).max(initial=0.0)
        with np.errstate(all="ignore"):
            return np.allclose(found, expected, rtol=1e-9, atol=1e-13 * size, equal_nan=True)
    return bool(np.all((found == expected) | (pd.isna(found) & pd.isna(expected))))
