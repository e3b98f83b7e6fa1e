"""What R's operators do row by row. translate.py turns the operators into calls of these.

A missing number is NaN. A logical with missing values has pandas' dtype "boolean", whose three-way
logic is R's.
"""

import datetime
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ...arrays import Floats
from .levels import find_levels, flattened, is_categorical, level_codes, r_text, undeclared

ARITHMETIC = {
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": operator.truediv,
    "FloorDiv": operator.floordiv, "Mod": operator.mod, "Pow": operator.pow,
}  # fmt: skip
RELATIONS = {
    "Eq": operator.eq, "NotEq": operator.ne, "Lt": operator.lt,
    "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge,
}  # fmt: skip
NUMBER_KINDS = {"floating", "integer", "mixed-integer-float", "boolean"}


def number(x: Any) -> Any:
    """An operand of arithmetic: True counts as 1, and integers cannot overflow."""
    x = _operand(x)
    if is_categorical(x):
        raise TypeError("a factor is no number. For its labels, use as.numeric(as.character(f))")
    if isinstance(x, str):
        raise TypeError(f"{x!r} is not a number")
    if isinstance(x, pd.Series) and x.dtype.kind in "biuf":
        return pd.Series(x.to_numpy(dtype=float, na_value=np.nan), x.index)
    if isinstance(x, np.ndarray | np.generic) and x.dtype.kind in "biuf":
        return x.astype(float)
    return x


def floats(x: Any) -> Floats:
    """An argument that must be numbers. Dates and durations count in days."""
    x = number(x)
    if isinstance(x, pd.Timestamp | pd.Timedelta):
        return floats(pd.Series([x]))[0]
    if isinstance(x, pd.Series) and x.dtype.kind == "M":
        x = x - pd.Timestamp(0, unit="s", tz=x.dt.tz)
    if isinstance(x, pd.Series) and x.dtype.kind == "m":
        x = x.dt.total_seconds() / 86_400
    if is_text(x):
        raise TypeError("it needs numbers")
    return np.asarray(x, dtype=float)


def observed(x: Any) -> Floats:
    """The numbers that a transform learns from: those that are not missing."""
    values = floats(x)
    values = values[~np.isnan(values)]
    if not len(values) or np.isinf(values).any():
        raise ValueError("what it is given is infinite in some rows, or missing in all")
    return values


def logical(x: Any) -> pd.Series:
    values = np.atleast_1d(floats(x))
    return _with_gaps(values != 0, np.isnan(values))


def is_text(x: Any) -> bool:
    return _kind(x) in ("string", "mixed", "mixed-integer")


def arithmetic(first: Any, *steps: Any) -> Any:
    """``arithmetic(a, "Add", b, "Sub", c)``, from the left, so that a long sum does not nest."""
    total = number(first)
    for name, operand in zip(steps[::2], map(number, steps[1::2]), strict=True):
        if {np.ndim(total), np.ndim(operand)} == {1, 2}:
            raise ValueError("it combines a matrix with a vector. Write an interaction instead")
        if name == "Pow" and isinstance(total, int | float):
            total = np.float64(total)  # Python's powers can grow without bound, or be complex
        total = ARITHMETIC[name](total, operand)
    return total


def compare(relation: str, left: Any, right: Any) -> Any:
    left, right = _operand(left), _operand(right)
    missing = np.asarray(pd.isna(left)) | np.asarray(pd.isna(right))
    if is_categorical(left) or is_categorical(right):
        left, right = _level_positions(relation, left, right)
    else:
        _check_comparable(left, right)
        left, right = _filled(left), _filled(right)
    holds = RELATIONS[relation](left, right)
    return _with_gaps(holds, missing) if np.ndim(holds) == 1 else np.where(missing, np.nan, holds)


def among(values: Any, options: Any) -> pd.Series:
    """R's %in%, which is never missing."""
    values, options = pd.Series(_operand(values)), pd.Series(flattened(undeclared(options)))
    if is_categorical(values) or values.dtype.kind == "M":
        found = level_codes(values, options.dropna().tolist()) >= 0
    else:
        _check_comparable(values, options)
        found = number(values).isin(number(options).dropna()).to_numpy()
    return pd.Series(found | (values.isna().to_numpy() & options.isna().any()))


def as_character(x: Any) -> pd.Series:
    codes, levels = find_levels(x)
    texts = np.array([*map(r_text, levels), None], dtype=object)
    return pd.Series(texts[codes], dtype=object)


def widened(function: Any) -> Any:
    """NumPy would compute np.exp(x > 0) in float16."""
    if not isinstance(function, np.ufunc) or function.types[0].startswith("?"):
        return function
    return lambda *values, **options: function(*map(number, values), **options)


def _operand(x: Any) -> Any:
    x = undeclared(x)
    if isinstance(x, list):
        return pd.Series(x).to_numpy()
    return pd.Timestamp(x) if isinstance(x, datetime.date) else x


def _kind(x: Any) -> str:
    cells = np.ravel(x)
    return infer_dtype(cells[~pd.isna(cells)]) if np.any(~pd.isna(cells)) else "empty"


def _with_gaps(holds: Any, missing: Any) -> pd.Series:
    holds = np.asarray(holds, dtype=bool)
    if not np.any(missing):
        return pd.Series(holds)
    return pd.Series(pd.arrays.BooleanArray(holds, np.broadcast_to(missing, holds.shape).copy()))


def _filled(x: Any) -> Any:
    """A side of a comparison, without the kinds of missing value that Python cannot compare."""
    if np.ndim(x) == 1 and is_text(x):
        return np.where(pd.isna(x), "", np.asarray(x, dtype=object))
    return x if isinstance(x, str) else number(x)


def _check_comparable(left: Any, right: Any) -> None:
    """Refuse what Python would quietly call unequal."""
    kinds = {_kind(left), _kind(right)}
    if (is_text(left) or is_text(right)) and kinds & NUMBER_KINDS:
        raise TypeError("it compares text with numbers; add or remove the quotes")
    if kinds & {"datetime64", "datetime", "timedelta64"} and kinds & NUMBER_KINDS:
        raise TypeError("it compares dates with numbers; use as.numeric(), which gives days")


def _level_positions(relation: str, left: Any, right: Any) -> tuple[Any, Any]:
    """Factors are equal where their labels are, and ordered as their levels are."""
    sides: list[Any] = [side if np.ndim(side) else [side] for side in (left, right)]
    if relation in ("Eq", "NotEq"):
        return as_character(sides[0]).to_numpy(), as_character(sides[1]).to_numpy()
    factors = [side for side in sides if is_categorical(side)]
    if not all(side.cat.ordered for side in factors):
        raise TypeError(
            "only an ordered factor has greater and lesser levels, and only among those it was "
            "given. Use ordered(), == or %in%"
        )
    levels = list(factors[0].cat.categories)
    if list(factors[-1].cat.categories) != levels:
        raise TypeError("the two factors have different levels")
    positions = [level_codes(side, levels) for side in sides]
    for side, codes in zip(sides, positions, strict=True):
        if ((codes < 0) & ~np.asarray(pd.isna(side))).any():
            raise ValueError("it compares a factor with a value that is not one of its levels")
    return positions[0], positions[1]


def _connective(join: Callable[[Any, Any], Any]) -> Callable[..., pd.Series]:
    def connect(*values: Any) -> pd.Series:
        columns = np.broadcast_arrays(*map(floats, values))
        return logical(reduce(join, (logical(column).astype("boolean") for column in columns)))

    return connect


OPERATORS: dict[str, Any] = {
    "_all": _connective(operator.and_),
    "_among": among,
    "_any": _connective(operator.or_),
    "_arithmetic": arithmetic,
    "_compare": compare,
    "_not": lambda x: ~logical(x),
    "_number": number,
    "_quotient": lambda left, right: arithmetic(left, "FloorDiv", right),
    "_remainder": lambda left, right: arithmetic(left, "Mod", right),
    "_widened": widened,
}
