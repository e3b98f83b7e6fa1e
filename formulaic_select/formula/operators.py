"""What R's operators do row by row. translate.py turns the operators into calls of these."""

import operator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .declared import declare, flattened

RELATIONS = {
    "Eq": operator.eq, "NotEq": operator.ne, "Lt": operator.lt,
    "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge,
}  # fmt: skip


def number(x: Any) -> Any:
    if isinstance(x, str):
        raise TypeError(f"{x!r} is not a number")
    x = np.asarray(x) if isinstance(x, list) else x
    narrow = getattr(getattr(x, "dtype", None), "kind", "") in ("b", "i", "u")
    return x.astype(float) if narrow else x


def compare(relation: str, left: Any, right: Any) -> Any:
    return RELATIONS[relation](*_comparable(left, right))


def among(values: Any, options: Any) -> pd.Series:
    values, options = _comparable(values, flattened(options))
    return pd.Series(values).isin(options)


def _comparable(*sides: Any) -> list[Any]:
    """Refuse what Python would quietly call unequal."""
    values = [declare(side).values for side in sides]
    cells = [
        np.ravel(np.asarray(side, dtype=object if isinstance(side, list) else None))
        for side in values
    ]
    if any(pd.isna(side).any() for side in cells):
        raise ValueError("it compares a value that is NaN in some rows")
    kinds = {infer_dtype(side) for side in cells}
    if "string" in kinds and kinds & {"floating", "integer", "mixed-integer-float", "boolean"}:
        raise TypeError("it compares text with numbers; add or remove the quotes")
    return values


OPERATORS: dict[str, Any] = {
    "_all": lambda *values: reduce(np.logical_and, values),
    "_among": among,
    "_any": lambda *values: reduce(np.logical_or, values),
    "_compare": compare,
    "_not": np.logical_not,
    "_number": number,
    "_power": lambda base, exponent: (1.0 * number(base)) ** number(exponent),
    "_quotient": lambda left, right: number(left) // number(right),
    "_remainder": lambda left, right: number(left) % number(right),
}
