"""A DataFrame's columns, whatever their dtype, as private copies of a few plain kinds.

Numbers become float64, side by side in one matrix. The rest are Series: booleans, text and other
objects, categories, or dates.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import compress, count, pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ..arrays import Floats, Ints, Mask
from ..errors import FormulaicSelectError

COPY_CELLS = 2**20


def as_frame(data: Any, argument: str = "data") -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    try:
        frame = data.to_pandas() if hasattr(data, "to_pandas") else None
    except ValueError as error:
        raise FormulaicSelectError(
            f"{argument} has a column type that pandas cannot hold, such as Int128. Cast that "
            f"column to Float64. The conversion said: {error}"
        ) from error
    if not isinstance(frame, pd.DataFrame):
        raise FormulaicSelectError(
            f"{argument} must be a pandas or Polars DataFrame, not a {type(data).__name__}."
        )
    # Polars lists an unordered category's levels as they first appear, which means nothing.
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered:
            frame[name] = column.cat.reorder_categories(column.cat.categories.sort_values())
    return frame


def column_positions(frame: pd.DataFrame) -> dict[str, int]:
    """Where each name stands in the frame, or -1 if it stands in several places."""
    names = list(map(str, frame.columns.tolist()))
    positions = dict(zip(names, count()))
    if len(positions) < len(names):
        positions.update((name, -1) for name, times in Counter(names).items() if times > 1)
    return positions


@dataclass(frozen=True, eq=False)
class Columns:
    numbers: Floats
    places: dict[str, int]  # of the numeric columns in `numbers`
    others: dict[str, pd.Series]
    narrow: set[str]  # the numeric columns that were stored as float32 or less

    @classmethod
    def read(
        cls, frame: pd.DataFrame, names: Sequence[str], positions: dict[str, int]
    ) -> "Columns":
        sources = np.array([positions[name] for name in names], dtype=np.intp)
        if (sources < 0).any():
            raise FormulaicSelectError(
                f"More than one column is called {names[int(sources.argmin())]!r}. Rename or drop "
                "all but one."
            )
        codes, dtypes = pd.factorize(frame.dtypes.to_numpy()[sources])
        native = np.array([_is_native(dtype) for dtype in dtypes], dtype=bool)[codes]
        coarse = np.array([_is_coarse(dtype) for dtype in dtypes], dtype=bool)[codes]
        converted = {n: plain(frame.iloc[:, positions[n]]) for n in compress(names, ~native)}
        others = {name: column for name, column in converted.items() if column.dtype != float}
        numeric = [name not in others for name in names]
        places = dict(zip(compress(names, numeric), count()))
        numbers = np.empty((len(frame), len(places)), order="F")
        _copy_runs(frame, np.where(native, sources, -2)[numeric], numbers)
        for name in converted.keys() - others.keys():
            numbers[:, places[name]] = converted[name]
        narrow = set(compress(names, coarse)).difference(others)
        return cls(numbers, places, others, narrow)

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.others:
            return self.others[name]
        return pd.Series(self.numbers[:, self.places[name]], copy=False)

    @cached_property
    def squares(self) -> Floats:
        """One pass that shows which columns hold NaN, infinity or extreme sizes."""
        with np.errstate(all="ignore"):
            return np.einsum("ij,ij->j", self.numbers, self.numbers)

    @cached_property
    def gaps(self) -> dict[str, Mask]:
        """Where each column that has missing values has them."""
        names = list(self.places)
        found = {
            names[j]: np.isnan(self.numbers[:, j]) for j in np.isnan(self.squares).nonzero()[0]
        }
        found |= {name: column.isna().to_numpy() for name, column in self.others.items()}
        return {name: gap for name, gap in found.items() if gap.any()}

    def constant(self) -> set[str]:
        """The columns with at most one value, apart from missing ones."""
        top = self.numbers[:8].copy()  # scattered through memory, and read twice below
        suspects = ~(np.fmax.reduce(top, initial=-np.inf) > np.fmin.reduce(top, initial=np.inf))
        names = list(self.places)
        candidates = [*(names[j] for j in suspects.nonzero()[0]), *self.others]
        return {name for name in candidates if _is_constant(self[name].dropna())}

    def take(self, rows: Mask) -> "Columns":
        if rows.all():
            return self
        others = {name: _narrowed(column[rows]) for name, column in self.others.items()}
        return Columns(self.numbers.T.compress(rows, axis=1).T, self.places, others, self.narrow)


def plain(column: pd.Series) -> pd.Series:
    """A copy as floats, booleans, categories, dates or objects. Blank text is missing."""
    column = column.set_axis(range(len(column)))  # pandas 2.0's reset_index infers a new dtype
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_categories(list(filter(_is_blank, column.cat.categories)))
    if column.dtype.kind in "mM" or column.dtype == bool:
        return column.copy()
    if column.dtype.kind in "fiu":
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan, copy=True))
    values = column.to_numpy(dtype=object, na_value=None, copy=True)
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, str) for kind in kinds):
        values[[_is_blank(value) for value in values]] = None
        kinds = set(map(type, values)) - {type(None)}
    if all(issubclass(kind, Real | Decimal) for kind in kinds) and kinds != {bool}:
        try:
            return pd.Series(values.astype(float))
        except OverflowError:
            raise FormulaicSelectError(
                f"{column.name!r} holds a number beyond 1e308. Change its units."
            ) from None
    return _narrowed(pd.Series(values, dtype=object))


def least_numeric(column: pd.Series) -> Any:
    """A value to show in an error: one that is no number, if there is one."""
    odd = column[pd.to_numeric(column.astype(object), errors="coerce").isna()]
    return (odd if len(odd) else column).head(1).tolist()[0]


def _is_native(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def _is_coarse(dtype: Any) -> bool:
    return bool(re.search(r"float(16|32)|^(half)?float\[", str(dtype), re.I))


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def _is_constant(column: pd.Series) -> bool:
    values = column.to_numpy()
    return all(np.array_equal(value, values[0]) for value in values[:8]) and (
        column.astype(str if column.dtype == object else column.dtype).nunique() <= 1
    )


def _narrowed(column: pd.Series) -> pd.Series:
    """Booleans must be objects while some are missing, and can be booleans again afterwards."""
    column = column.reset_index(drop=True)
    booleans = column.dtype == object and types.infer_dtype(column, skipna=False) == "boolean"
    return column.astype(bool) if booleans else column


def _copy_runs(frame: pd.DataFrame, sources: Ints, numbers: Floats) -> None:
    """Copy neighbouring columns together, and few enough at once to need little spare memory."""
    step = max(1, COPY_CELLS // max(1, len(frame)))
    edges = [0, *np.flatnonzero(np.diff(sources) != 1) + 1, len(sources)]
    for first, end in pairwise(edges):
        for start in range(first, end, step):
            stop = min(start + step, end)
            if sources[start] >= 0:
                run = frame.iloc[:, sources[start] : sources[stop - 1] + 1]
                numbers[:, start:stop] = run.to_numpy(dtype=float)
