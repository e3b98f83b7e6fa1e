"""A DataFrame's columns, whatever their dtype, as private copies of a few plain kinds.

Numbers become float64, side by side in one matrix. The rest are Series: booleans, text and other
objects, categories, or dates.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError, did_you_mean, listed
from ..functions.dtypes import least_numeric, plain


def is_dask_frame(data: Any) -> bool:
    """Told without importing Dask."""
    kind = type(data)
    return kind.__module__.startswith("dask.") and kind.__name__ == "DataFrame"


def as_frame(data: Any, argument: str = "data") -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if is_dask_frame(data):
        raise FormulaicSelectError(
            f"{argument} must be in memory here, not a Dask DataFrame: pass its .compute()."
        )
    try:
        frame = data.to_pandas() if hasattr(data, "to_pandas") else None
    except ModuleNotFoundError as error:
        raise FormulaicSelectError(
            f"Reading {argument} needs pyarrow. Install it: pip install pyarrow"
        ) from error
    except ValueError as error:
        raise FormulaicSelectError(
            f"{argument} has a column type that pandas cannot hold, such as Int128. Cast that "
            f"column to Float64. The conversion said: {error}"
        ) from error
    if not isinstance(frame, pd.DataFrame):
        raise FormulaicSelectError(
            f"{argument} must be a pandas, Polars or Dask DataFrame, not a {type(data).__name__}."
        )
    for name, column in frame.items():
        # Polars lists an unordered category's levels as they first appear, which means nothing.
        if isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered:
            frame[name] = column.cat.reorder_categories(column.cat.categories.sort_values())
    for name in _long_integers(data):
        frame[name] = data[name].to_pandas(use_pyarrow_extension_array=True)
    return frame


def _long_integers(data: Any) -> list[str]:
    """The Polars columns that to_pandas() rounds to floats, to make room for their nulls."""
    columns = data.get_columns() if hasattr(data, "get_columns") else []
    return [c.name for c in columns if str(c.dtype) in ("Int64", "UInt64") and c.null_count()]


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
    def read(cls, frame: pd.DataFrame, names: list[str], positions: dict[str, int]) -> "Columns":
        sources = np.fromiter(map(positions.__getitem__, names), np.intp, len(names))
        if repeated := [repr(names[j]) for j in np.flatnonzero(sources < 0)]:
            raise FormulaicSelectError(
                f"More than one column is called {listed(repeated)}. Rename or drop all but one."
            )
        codes, dtypes = pd.factorize(frame.dtypes.to_numpy()[sources])
        native = np.array([is_native(dtype) for dtype in dtypes], dtype=bool)[codes]
        coarse = np.array([_is_coarse(dtype) for dtype in dtypes], dtype=bool)[codes]
        converted = {names[j]: plain(frame.iloc[:, sources[j]]) for j in np.flatnonzero(~native)}
        others = {name: column for name, column in converted.items() if column.dtype != float}
        numeric = native.copy()
        numeric[~native] = [name not in others for name in converted]
        places = dict(zip(compress(names, numeric.tolist()), count()))
        numbers = np.empty((len(frame), len(places)), order="F")
        numbers[:, native[numeric]] = frame.take(sources[native], axis=1).to_numpy(dtype=float)
        for name in converted.keys() - others.keys():
            numbers[:, places[name]] = converted[name]
        narrow = {names[j] for j in np.flatnonzero(coarse & numeric)}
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
        found |= {name: np.asarray(pd.isna(own.array)) for name, own in self.others.items()}
        return {name: gap for name, gap in found.items() if gap.any()}

    def constant(self) -> set[str]:
        """The columns with at most one value, apart from missing ones."""
        top = self.numbers[:8].copy()  # scattered through memory, and read twice below
        suspects = ~(np.fmax.reduce(top, initial=-np.inf) > np.fmin.reduce(top, initial=np.inf))
        names = list(self.places)
        numbers = {names[j] for j in suspects.nonzero()[0] if not _varies(self.numbers[:, j])}
        return numbers | {name for name in self.others if _is_constant(self[name].dropna())}

    def take(self, rows: Mask) -> "Columns":
        if rows.all():
            return self
        others = {name: rows_of(column, rows) for name, column in self.others.items()}
        return Columns(self.numbers.T.compress(rows, axis=1).T, self.places, others, self.narrow)


def read_new(frame: pd.DataFrame, names: Iterable[str], numeric: Collection[str]) -> Columns:
    """Columns of new rows. Those that were `numeric` in the training rows must still be."""
    positions, names = column_positions(frame), list(dict.fromkeys(names))
    if absent := [name for name in names if name not in positions]:
        advice = did_you_mean(absent[0], positions.keys() - set(names))
        noun = "column" if len(absent) == 1 else "columns"
        raise FormulaicSelectError(
            f"The new data lacks the {noun} {listed([repr(name) for name in absent])}.{advice}"
        )
    columns = Columns.read(frame, names, positions)
    for name, column in columns.others.items():
        if name in numeric and column.notna().any():
            raise FormulaicSelectError(
                f"{name!r} was numeric in the training rows, but now has the dtype "
                f"{column.dtype}, with values such as {least_numeric(column)!r}. Convert it with "
                "pd.to_numeric."
            )
    return columns


def as_new_rows(data: Any) -> pd.DataFrame:
    """patsy and statsmodels also take a dict, of columns or of one row's values."""
    if isinstance(data, dict):
        return pd.DataFrame({name: np.atleast_1d(values) for name, values in data.items()})
    return as_frame(data, "The new data")


def is_mostly_empty(gap: Mask) -> bool:
    return bool(2 * gap.sum() > len(gap))


def rows_of(column: pd.Series, rows: Mask) -> pd.Series:
    """Booleans are nullable while some are missing, and can be plain again afterwards."""
    column = column[rows].set_axis(range(np.count_nonzero(rows)))
    return plain(column) if column.dtype.kind == "b" else column


def is_native(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def _is_coarse(dtype: Any) -> bool:
    return bool(re.search(r"float(16|32)|^(half)?float\[", str(dtype), re.I))


def _varies(numbers: Floats) -> bool:
    return bool(np.fmax.reduce(numbers, initial=-np.inf) > np.fmin.reduce(numbers, initial=np.inf))


def _is_constant(column: pd.Series) -> bool:
    values = column.to_numpy()
    return all(np.array_equal(value, values[0]) for value in values[:8]) and (
        column.astype(str if column.dtype == object else column.dtype).nunique() <= 1
    )
