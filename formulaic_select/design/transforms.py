"""R's functions that learn from the training rows, in the form of patsy's stateful transforms."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
from patsy.mgcv_cubic_splines import CR

MOST_SPLINE_COLUMNS = 1000

Transform = Callable[[Any], Any]


def stateful(learn: Callable[..., Transform]) -> Callable[..., Any]:
    """Turn a function from the training values to a transform into one that patsy remembers."""

    class Learner:
        def memorize_chunk(self, *arguments: Any, **options: Any) -> None:
            self.learnt = learn(*arguments, **options)

        def memorize_finish(self) -> None:
            """All rows come in one chunk."""

        def transform(self, x: Any, *arguments: Any, **options: Any) -> Any:
            return self.learnt(x)

    return patsy.stateful_transform(Learner)


def poly(x: Any, degree: int = 1, raw: bool = False) -> Transform:
    """R's orthogonal polynomials, by their three-term recurrence."""
    x = np.asarray(x, dtype=float)
    if degree != int(degree) or not 1 <= degree < min(len(np.unique(x)), MOST_SPLINE_COLUMNS):
        raise ValueError("the degree must be a whole number below the count of distinct values")
    if raw:
        return lambda new: np.asarray(new, dtype=float)[:, None] ** np.arange(1, degree + 1)
    origin, steps = x.mean(), []
    x, before, current, length = x - origin, 0 * x, np.full(len(x), len(x) ** -0.5), 0.0
    for _ in range(int(degree)):
        centre = x @ current**2
        following = (x - centre) * current - length * before
        steps.append((centre, length, length := float(np.linalg.norm(following))))
        before, current = current, following / length

    def transform(new: Any) -> np.ndarray:
        new = np.asarray(new, dtype=float) - origin
        columns = [0 * new, np.full(len(new), len(x) ** -0.5)]
        for centre, previous, length in steps:
            columns.append(((new - centre) * columns[-1] - previous * columns[-2]) / length)
        return np.column_stack(columns[2:])

    return transform


def scale(x: Any, center: Any = True, scale: Any = True) -> Transform:
    x = np.asarray(x, dtype=float)
    centre = x.mean(axis=0) if center is True else float(center)
    spread = np.sqrt(np.sum((x - centre) ** 2, axis=0) / (len(x) - 1))
    divisor = spread if scale is True else float(scale or 1)
    return lambda new: (np.asarray(new, dtype=float) - centre) / divisor


def ns(x: Any, df: int = 1, knots: Any = None) -> Transform:
    """A natural cubic spline with R's knots. Beside an intercept, it spans what R's does."""
    _check_spline(df)
    knots = np.quantile(x, np.arange(1, df) / df) if knots is None else np.atleast_1d(knots)
    if not len(knots):
        return poly(x)
    spline = CR()
    spline.memorize_chunk(x, knots=knots, constraints="center")
    spline.memorize_finish()
    return spline.transform


def cut(x: Any, breaks: Any, labels: Any = None, right: bool = True, **options: Any) -> Transform:
    edges = pd.cut(x, breaks, right=right, retbins=True, **options)[1]
    return partial(pd.cut, bins=edges, labels=labels, right=right, **options)


def statistic(function: Callable[..., Any]) -> Callable[..., Any]:
    """A summary such as the mean: new rows get the training rows' value."""

    def learn(x: Any, *arguments: Any, na_rm: bool = True) -> Transform:
        value = function(np.asarray(x, dtype=float), *arguments)
        return lambda new: value

    return stateful(learn)


def spline(function: Any) -> Callable[..., Any]:
    """One of patsy's splines, with a limit on its size."""

    def learn(x: Any, df: int | None = None, *arguments: Any, **options: Any) -> Transform:
        _check_spline(df or 1)
        basis = function.__patsy_stateful_transform__()
        basis.memorize_chunk(x, df, *arguments, **options)
        basis.memorize_finish()
        return lambda new: basis.transform(new, df, *arguments, **options)

    return stateful(learn)


def _check_spline(df: int) -> None:
    if not 1 <= df <= MOST_SPLINE_COLUMNS:
        raise ValueError(f"a spline may have from 1 to {MOST_SPLINE_COLUMNS:,} columns")


TRANSFORMS: dict[str, Any] = {
    **{learn.__name__: stateful(learn) for learn in (poly, scale, ns, cut)},
    **{name: spline(getattr(patsy, name)) for name in ("bs", "cr", "cc")},
    **{name: getattr(patsy, name) for name in ("te", "center", "standardize")},
    **{name: statistic(getattr(np, name)) for name in ("mean", "median", "quantile", "sum")},
    "min": statistic(lambda x: x.min()),
    "max": statistic(lambda x: x.max()),
    "sd": statistic(lambda x: x.std(ddof=1)),
    "var": statistic(lambda x: x.var(ddof=1)),
}
