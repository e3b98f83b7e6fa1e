"""What a formula may call: R's usual functions, and patsy's."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from . import factors, splines, transforms
from .contrasts import CONTRASTS
from .levels import Declared, flattened, is_categorical, undeclared
from .operators import OPERATORS, as_character, floats, is_text, logical, widened

MOST_SEQUENCE = 1_000_000


def as_numeric(x: Any) -> Any:
    x = undeclared(x)
    if is_categorical(x):
        raise ValueError(
            "a factor's numbers could be its codes or its labels. For the labels, write "
            "as.numeric(as.character(f))"
        )
    numbers = floats(pd.to_numeric(x) if is_text(x) else x)
    return pd.Series(numbers) if numbers.ndim == 1 else numbers


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    branches = [undeclared(yes), undeclared(no)]
    if any(map(is_categorical, branches)):
        raise TypeError("R would take a factor's codes here. Put as.character() around it")
    condition = floats(test)
    if any(np.ndim(branch) > condition.ndim for branch in branches):
        raise ValueError("its test must have as many values as its branches")
    if any(map(is_text, branches)):
        texts = [as_character(branch).to_numpy() for branch in branches]
        chosen = np.where(condition != 0, *texts)
        return pd.Series(np.where(np.isnan(condition), np.array(None), chosen), dtype=object)
    chosen = np.where(condition != 0, *map(floats, branches))
    numbers = np.where(np.isnan(condition), np.nan, chosen)
    given = [pd.Series(branch).dropna() for branch in branches]
    return logical(numbers) if all(b.empty or b.dtype.kind == "b" for b in given) else numbers


def log(x: Any, base: float | None = None) -> Any:
    if np.isscalar(base) and base in (2, 10):  # exact at the powers, as floor(log(x, 10)) needs
        return widened(np.log2 if base == 2 else np.log10)(x)
    return widened(np.log)(x) / (1.0 if base is None else widened(np.log)(base))


def rounded(x: Any, digits: float = 0) -> Floats:
    """R's rule: the nearer of the two candidates as floats, and the even one in a tie."""
    x, unit = floats(x), 10.0 ** round(digits)
    size = np.abs(x)
    steps = np.floor(size * unit)
    lower, upper = steps / unit, np.ceil(size * unit) / unit
    tie_goes_down = (size - lower == upper - size) & (steps % 2 == 0)
    return np.sign(x) * np.where((size - lower < upper - size) | tie_goes_down, lower, upper)


def seq(from_: float, to: float, by: float | None = None, length_out: int | None = None) -> Floats:
    if by is not None and length_out is not None:
        raise TypeError("it takes by= or length.out=, not both")
    if by is None:
        by = 1 if to >= from_ else -1
    count = np.floor((to - from_) / by + 1e-10) + 1 if length_out is None else np.ceil(length_out)
    if not 1 <= count <= MOST_SEQUENCE:
        raise ValueError(f"a sequence may have from 1 to {MOST_SEQUENCE:,} values")
    if length_out is not None:
        return np.linspace(from_, to, int(count))
    return np.clip(from_ + by * np.arange(count), min(from_, to), max(from_, to))


def parallel(keeping_na: np.ufunc, skipping_na: np.ufunc) -> Callable[..., Any]:
    def extreme(*values: Any, na_rm: bool = False) -> Any:
        return reduce(skipping_na if na_rm else keeping_na, map(floats, values))

    return extreme


def is_na(x: Any) -> pd.Series:
    return pd.Series(undeclared(x)).isna()


def _numeric(function: np.ufunc) -> Callable[[Any], Any]:
    return lambda x: function(as_numeric(floats(x)))


ELEMENTWISE = {
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    "ceiling": np.ceil,
}

# Each takes the training rows, and returns the function that any rows then go through.
LEARNERS: dict[str, Callable[..., Any]] = {
    "as_factor": factors.as_factor,
    "as_ordered": lambda x: factors.ordered(x),
    "cut": factors.cut,
    "factor": factors.factor,
    "ordered": factors.ordered,
    "relevel": factors.relevel,
    "bs": splines.bs,
    "cc": partial(splines.cubic_splines, cyclic=True),
    "cr": partial(splines.cubic_splines, cyclic=False),
    "ns": splines.ns,
    "te": splines.te,
    "center": transforms.center,
    "poly": transforms.poly,
    "quantile": transforms.quantile,
    "scale": transforms.scale,
    "standardize": transforms.standardize,
    "sd": transforms.statistic("std"),
    **{name: transforms.statistic(name) for name in ("mean", "median", "sum", "min", "max", "var")},
}

FUNCTIONS: dict[str, Any] = {
    **OPERATORS,
    **LEARNERS,
    **CONTRASTS,
    **{name: _numeric(function) for name, function in ELEMENTWISE.items()},
    **dict.fromkeys(("as_numeric", "as_double"), as_numeric),
    **dict.fromkeys(("I", "offset"), lambda x: x),
    **{kind.__name__: kind for kind in (int, float, str, bool)},
    "T": True,
    "F": False,
    "Inf": np.inf,
    "NA": np.nan,
    "pi": np.pi,
    "np": np,
    "pd": pd,
    "as_character": lambda x: Declared(as_character(x)),
    "as_integer": lambda x: np.trunc(as_numeric(x)),
    "as_logical": logical,
    "C": factors.with_contrast,
    "c": flattened,
    "cbind": lambda *columns: np.column_stack(np.broadcast_arrays(*map(floats, columns))),
    "ifelse": ifelse,
    "interaction": factors.interaction,
    "is_na": is_na,
    "log": log,
    "pmax": parallel(np.maximum, np.fmax),
    "pmin": parallel(np.minimum, np.fmin),
    "round": rounded,
    "seq": seq,
}
