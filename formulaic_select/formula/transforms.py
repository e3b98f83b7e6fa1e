"""R's functions that learn from the training rows, in the form of patsy's stateful transforms."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
from scipy.interpolate import BSpline

MOST_COLUMNS = 1000

Transform = Callable[[Any], Any]


def stateful(learn: Callable[..., Transform]) -> Callable[..., Any]:
    """Turn a function from the training values to a transform into one that patsy remembers."""

    class Learner:
        def memorize_chunk(self, x: Any, *arguments: Any, **options: Any) -> None:
            if not np.isfinite(np.asarray(x, dtype=float)).all():
                raise ValueError("what it is given is NaN or infinite in some rows")
            self.learnt = learn(x, *arguments, **options)

        def memorize_finish(self) -> None:
            """All rows come in one chunk."""

        def transform(self, x: Any, *arguments: Any, **options: Any) -> Any:
            return self.learnt(x)

    return patsy.stateful_transform(Learner)


def poly(x: Any, degree: int = 1, raw: bool = False) -> Transform:
    """R's orthogonal polynomials, by their three-term recurrence."""
    x = np.asarray(x, dtype=float)
    if degree != int(degree) or not 1 <= degree < min(len(np.unique(x)), MOST_COLUMNS):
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


def bs(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    include_intercept: bool = False,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
) -> Transform:
    """B-splines, as R and patsy have them. As in R, the end pieces go on past the boundary."""
    inner = 0 if df is None else df - degree - include_intercept
    basis = _b_splines(x, inner, knots, degree, lower_bound, upper_bound)
    return lambda new: basis(np.asarray(new, dtype=float))[:, not include_intercept :]


def ns(x: Any, df: int = 1, knots: Any = None) -> Transform:
    """R's natural cubic splines: B-splines mixed so that they are straight past the boundary."""
    basis = _b_splines(x, df - 1, knots, 3, None, None)
    ends = basis.t[[0, -1]]
    mix = np.linalg.qr(basis(ends, 2)[:, 1:].T, mode="complete")[0][:, 2:]

    def transform(new: Any) -> np.ndarray:
        inside = np.clip(np.asarray(new, dtype=float), *ends)
        return (basis(inside) + basis(inside, 1) * (np.asarray(new) - inside)[:, None])[:, 1:] @ mix

    return transform


def _b_splines(
    x: Any, count: int, knots: Any, degree: int, low: float | None, high: float | None
) -> BSpline:
    if not 0 <= count + degree <= MOST_COLUMNS or count < 0:
        raise ValueError(f"a spline may have from its degree to {MOST_COLUMNS:,} columns")
    if knots is None:
        knots = np.quantile(x, np.arange(1, count + 1) / (count + 1))
    inner = np.sort(knots, axis=None)
    low, high = np.min(x) if low is None else low, np.max(x) if high is None else high
    if not low < high or ((inner <= low) | (inner >= high)).any():
        raise ValueError(f"its knots, {inner.tolist()}, must lie between {low:g} and {high:g}")
    all_knots = np.concatenate([[low] * (degree + 1), inner, [high] * (degree + 1)])
    return BSpline(all_knots, np.eye(len(inner) + degree + 1), degree)


def cut(
    x: Any, breaks: Any, labels: Any = None, right: bool = True, include_lowest: bool = False
) -> Transform:
    if not np.ndim(breaks) and not 1 < breaks <= MOST_COLUMNS:
        raise ValueError(f"it may make from 2 to {MOST_COLUMNS:,} intervals")
    edges = pd.cut(x, breaks, right=right, retbins=True)[1].astype(float)
    if include_lowest and not right:  # R then closes the last interval
        edges[-1] = np.nextafter(edges[-1], np.inf)
    binned = partial(pd.cut, bins=edges, labels=labels, right=right, include_lowest=include_lowest)
    return (lambda new: binned(new) + 1) if labels is False else binned


def statistic(function: Callable[..., Any]) -> Callable[..., Any]:
    """A summary such as the mean: new rows get the training rows' value."""

    def learn(x: Any, *arguments: Any, na_rm: bool = True, **options: Any) -> Transform:
        value = function(np.asarray(x, dtype=float), *arguments, **options)
        return lambda new: value

    return stateful(learn)


def of_patsy(function: Any) -> Callable[..., Any]:
    """One of patsy's own transforms, behind the same checks as ours."""

    def learn(x: Any, *arguments: Any, **options: Any) -> Transform:
        if options.get("df", arguments[0] if arguments else 0) > MOST_COLUMNS:
            raise ValueError(f"a spline may have {MOST_COLUMNS:,} columns")
        learner = function.__patsy_stateful_transform__()
        learner.memorize_chunk(x, *arguments, **options)
        learner.memorize_finish()
        return lambda new: learner.transform(new, *arguments, **options)

    return stateful(learn)


TRANSFORMS: dict[str, Any] = {
    **{learn.__name__: stateful(learn) for learn in (poly, scale, bs, ns, cut)},
    **{name: of_patsy(getattr(patsy, name)) for name in ("cr", "cc", "center", "standardize")},
    "te": patsy.te,
    "mean": statistic(lambda x: x.mean()),
    "median": statistic(lambda x: np.median(x)),
    "sum": statistic(lambda x: x.sum()),
    "min": statistic(lambda x: x.min()),
    "max": statistic(lambda x: x.max()),
    "sd": statistic(lambda x: x.std(ddof=1)),
    "var": statistic(lambda x: x.var(ddof=1)),
    "quantile": statistic(lambda x, probs=(0, 0.25, 0.5, 0.75, 1): np.quantile(x, probs)),
}
