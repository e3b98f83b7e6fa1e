"""What a formula may call: R's usual functions, patsy's, and the caller's own."""

import copy
import inspect
from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import patsy

from ..errors import FormulaicSelectError, did_you_mean
from .transforms import TRANSFORMS
from .translate import Variable

PACKAGE = __name__.partition(".")[0]


@dataclass(frozen=True)
class Declared:
    """Values that the user has called a factor."""

    values: Any
    levels: Any = None
    labels: Any = None
    reference: Any = None
    contrast: Any = None


def declare(x: Any, **options: Any) -> Declared:
    given = {name: value for name, value in options.items() if value is not None}
    return replace(x if isinstance(x, Declared) else Declared(x), **given)


def factor(x: Any, levels: Any = None, labels: Any = None, ordered: bool = False) -> Declared:
    return declare(x, levels=levels, labels=labels)


def interaction(*factors: Any) -> Declared:
    texts = [pd.Series(declare(x).values).astype(object).map(level_text) for x in factors]
    return Declared(reduce(lambda joined, text: joined + "." + text, texts))


def level_text(level: Any) -> str:
    """A level as coefficients name it: 4 whether the column holds integers or floats."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def as_numeric(x: Any) -> Any:
    if isinstance(x, Declared) or isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
        raise ValueError(
            "a factor's numbers could be its codes or its labels; convert it in pandas"
        )
    return np.asarray(x, dtype=float)


def log(x: Any, base: float | None = None) -> Any:
    return np.log(number(x)) / (1.0 if base is None else np.log(base))


def number(x: Any) -> Any:
    if isinstance(x, str | list):
        raise TypeError(f"{x!r} is not a number")
    return (
        x.astype(float) if getattr(getattr(x, "dtype", None), "kind", "") in ("b", "i", "u") else x
    )


FUNCTIONS: dict[str, Any] = {
    **TRANSFORMS,
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc", "round", "pi")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    **{name: getattr(patsy, name) for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")},
    **dict.fromkeys(("factor", "as_factor", "ordered", "as_ordered"), factor),
    **dict.fromkeys(("as_numeric", "as_double"), as_numeric),
    **dict.fromkeys(("I", "offset"), lambda x: x),
    **{kind.__name__: kind for kind in (int, float, str, bool)},
    "as_integer": lambda x: np.trunc(as_numeric(x)),
    "C": lambda data, contrast=None, levels=None: declare(data, contrast=contrast, levels=levels),
    "c": lambda *values: list(values),
    "ceiling": np.ceil,
    "ifelse": np.where,
    "Inf": np.inf,
    "interaction": interaction,
    "log": log,
    "np": np,
    "pd": pd,
    "pmax": lambda *values: reduce(np.maximum, values),
    "pmin": lambda *values: reduce(np.minimum, values),
    "relevel": lambda x, ref: declare(x, reference=ref),
    "seq": lambda first, last, by=1: np.arange(first, last + by / 2, by),
    # Operators become calls of these: see translate.py.
    "_all": lambda *values: reduce(np.logical_and, values),
    "_among": lambda x, values: pd.Series(x).isin(np.atleast_1d(np.asarray(values, dtype=object))),
    "_any": lambda *values: reduce(np.logical_or, values),
    "_not": np.logical_not,
    "_number": number,
    "_power": lambda base, exponent: (1.0 * number(base)) ** number(exponent),
}


def callers_names() -> Mapping[str, Any]:
    """The variables of the nearest caller outside this package."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == PACKAGE:
        frame = frame.f_back
    return ChainMap(dict(frame.f_locals), frame.f_globals) if frame else {}


def borrowed(variable: Variable, caller: Mapping[str, Any], columns: Collection[str]) -> dict:
    """What the variable's code takes from the caller, as it is now."""
    taken = {}
    for name in variable.free_names:
        value = caller.get(name)
        # A function that the caller wrote hides ours, as in R. An import such as math.log does not.
        own = inspect.isfunction(value) and value.__module__ == caller.get("__name__")
        if name in caller and (own or name not in FUNCTIONS):
            mutable = isinstance(value, list | dict | set | np.ndarray | pd.Series)
            taken[name] = copy.copy(value) if mutable else value
        elif name not in FUNCTIONS:
            advice = did_you_mean(name, columns) or did_you_mean(name, FUNCTIONS)
            raise FormulaicSelectError(
                f"In {variable.name}, {name!r} is neither a column, nor a known function, nor "
                f"defined where the formula is used.{advice}"
            )
    if not variable.columns:
        raise FormulaicSelectError(
            f"{variable.name} uses no column of the data. Add its values to the DataFrame."
        )
    return taken
