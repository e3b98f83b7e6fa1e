"""One column, whatever its dtype, as one of a few plain kinds."""

import datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ...errors import FormulaicSelectError


def plain(column: pd.Series) -> pd.Series:
    """A copy as floats, booleans, categories, dates or objects. Blank text is missing."""
    column = _dense(column)
    if column.dtype.kind in "OU" and not isinstance(column.dtype, pd.CategoricalDtype):
        return _from_objects(column)
    column = column.set_axis(range(len(column)))  # pandas 2.0's reset_index infers a dtype
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_categories(list(filter(_is_blank, column.cat.categories)))
    if column.dtype.kind in "mM":
        return column.copy()
    if column.dtype.kind == "b":
        return column.astype("boolean" if column.hasnans else bool).copy()
    if column.dtype.kind in "fiu":
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan, copy=True))
    return _from_objects(column)


def least_numeric(column: pd.Series) -> Any:
    """A value to show in an error: one that is no number, if there is one."""
    column = column.dropna()
    unreadable = pd.to_numeric(column.astype(str), errors="coerce").isna()
    return column.iloc[unreadable.argmax()]


def _dense(column: pd.Series) -> pd.Series:
    """Without the storage that would hide a column's kind."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if isinstance(column.dtype, pd.ArrowDtype):
        is_dictionary = hasattr(column.dtype.pyarrow_dtype, "index_type")
        if is_dictionary or column.dtype.kind in "mM":
            return column.array.__arrow_array__().to_pandas(date_as_object=False)
    return column


def _from_objects(column: pd.Series) -> pd.Series:
    values = column.to_numpy(dtype=object, na_value=None, copy=True)
    if any(map(_is_blank, {value for value in values if isinstance(value, str)})):
        values[[_is_blank(value) for value in values]] = None
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {bool, np.bool_}:
        return plain(pd.Series(values, dtype="boolean"))
    if kinds == {datetime.date}:
        return pd.Series(values.astype("datetime64[s]"))
    if kinds and all(issubclass(kind, datetime.datetime | datetime.timedelta) for kind in kinds):
        return pd.Series(values.tolist())
    if not all(issubclass(kind, Real | Decimal) for kind in kinds):
        return pd.Series(values, dtype=object)
    try:
        return pd.Series(values.astype(float))
    except OverflowError:
        raise FormulaicSelectError(
            f"{column.name!r} holds a number beyond 1e308. Change its units."
        ) from None


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()
