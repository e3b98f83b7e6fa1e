"""Spline bases: R's bs and ns, and patsy's cr, cc and te. They learn as in transforms.py."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import patsy
from scipy.interpolate import BSpline

from ...arrays import Floats
from ...limits import check_basis
from .operators import floats, observed


@dataclass(frozen=True)
class BSplines:
    knots: Floats  # with each boundary knot degree + 1 times
    degree: int
    coefficients: Floats  # of the B-splines, for each column
    natural: bool = False  # straight past the boundary; otherwise the end pieces go on

    def __call__(self, x: Any, *_: Any) -> Floats:
        spline = BSpline(self.knots, self.coefficients, self.degree)
        return (
            _straight_beyond(spline, self.knots, floats(x)) if self.natural else spline(floats(x))
        )


def bs(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    intercept: bool = False,
    Boundary_knots: Any = None,
    *,
    include_intercept: bool = False,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
) -> BSplines:
    """R's arguments, and then patsy's names for the same."""
    intercept = intercept or include_intercept
    ends = _ends(x, lower_bound, upper_bound) if Boundary_knots is None else Boundary_knots
    count = 0 if df is None else df - degree - int(intercept)
    return _b_splines(x, count, knots, degree, intercept, ends)


def ns(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    intercept: bool = False,
    Boundary_knots: Any = None,
) -> BSplines:
    """The combinations of cubic B-splines that have no curvature at the boundary."""
    ends = _ends(x) if Boundary_knots is None else Boundary_knots
    count = 0 if df is None else df - 1 - int(intercept)
    basis = _b_splines(x, count, knots, 3, intercept, ends)
    curvature = BSpline(basis.knots, basis.coefficients, 3)(basis.knots[[0, -1]], 2)
    return replace(basis, coefficients=basis.coefficients @ _null_space(curvature), natural=True)


def _b_splines(x: Any, count: int, knots: Any, degree: int, intercept: bool, ends: Any) -> BSplines:
    low, high = np.sort(floats(ends))
    if knots is None and count < 0:
        raise ValueError(f"its df must be greater by at least {-count}")
    check_basis(len(x), max(1, degree + (count if knots is None else np.size(knots))))
    if knots is None:
        values = observed(x)
        inside = values[(low <= values) & (values <= high)]
        knots = np.quantile(inside, np.linspace(0, 1, int(count) + 2)[1:-1])
    inner = np.sort(floats(knots), axis=None)
    if not low < high or not ((low <= inner) & (inner < high)).all():
        raise ValueError(
            f"its knots, {inner.tolist()}, must lie between {low:g} and {high:g}. Lower df, or "
            "give knots="
        )
    # In a column of mostly zeros, knots fall on the boundary. As in R, each gives a zero column.
    size, on_boundary = len(inner) + int(degree) + 1, np.count_nonzero(inner == low)
    coefficients = np.eye(size)[on_boundary:, 0 if intercept else 1 :]
    repeats = np.ones(int(degree) + 1)
    all_knots = np.concatenate([low * repeats, inner[on_boundary:], high * repeats])
    return BSplines(all_knots, int(degree), coefficients)


@dataclass(frozen=True)
class CubicSplines:
    """patsy's own record of what it has learnt cannot be pickled, so this holds its arguments."""

    cyclic: bool
    knots: Floats  # with the boundaries
    constraints: Floats | None = None

    def __call__(self, x: Any, *_: Any) -> Floats:
        low, *inner, high = self.knots
        basis = patsy.cc if self.cyclic else patsy.cr
        options = None, inner, low, high, self.constraints
        return _where_finite(lambda values: basis(values, *options), floats(x))


def cubic_splines(
    x: Any,
    df: int | None = None,
    knots: Any = None,
    lower_bound: float | None = None,
    upper_bound: float | None = None,
    constraints: Any = None,
    *,
    cyclic: bool,
) -> CubicSplines:
    low, high = _ends(x, lower_bound, upper_bound)
    if knots is None and df is None:
        raise TypeError("it needs df= or knots=")
    check_basis(len(x), np.size(knots) + 2 if knots is not None else df or 0)
    taken = int(cyclic) + (0 if constraints is None else len(np.atleast_2d(constraints)))
    if knots is None:
        distinct = np.unique(observed(x))
        inside = distinct[(low <= distinct) & (distinct <= high)]
        knots = np.quantile(inside, np.linspace(0, 1, int(df or 0) + taken)[1:-1])
    free = CubicSplines(cyclic, np.concatenate([[low], np.unique(floats(knots)), [high]]))
    if len(free.knots) < 3 and not cyclic:
        raise ValueError(
            "without an inner knot it is a straight line. Raise df, or write the column"
        )
    if df not in (None, len(free.knots) - taken):
        raise ValueError(f"its knots give {len(free.knots) - taken} columns, not {df}")
    return replace(free, constraints=_constraints(constraints, lambda: free(x)))


@dataclass(frozen=True)
class TensorProduct:
    constraints: Floats | None = None

    def __call__(self, *bases: Any) -> Floats:
        return patsy.te(*map(floats, bases), constraints=self.constraints)


def te(*bases: Any, constraints: Any = None) -> TensorProduct:
    rows = len(bases[0])
    check_basis(rows, prod(np.size(basis) // rows for basis in bases))
    return TensorProduct(_constraints(constraints, lambda: TensorProduct()(*bases)))


def _constraints(given: Any, free_columns: Callable[[], Floats]) -> Floats | None:
    """ "center" becomes the training rows' means, so that new rows are not centred on their own."""
    if isinstance(given, str) and given == "center":
        return np.nanmean(free_columns(), axis=0, keepdims=True)
    return None if given is None else np.atleast_2d(np.asarray(given, dtype=float))


def _where_finite(basis: Callable[[Floats], Floats], x: Floats) -> Floats:
    """patsy's splines take no gaps."""
    is_finite = np.isfinite(x).ravel()
    return np.where(is_finite[:, None], basis(np.where(is_finite, x.ravel(), 0.0)), np.nan)


def _ends(x: Any, low: float | None = None, high: float | None = None) -> tuple[float, float]:
    values = observed(x)
    return values.min() if low is None else low, values.max() if high is None else high


def _straight_beyond(spline: BSpline, knots: Floats, x: Floats) -> Floats:
    inside = np.clip(x, knots[0], knots[-1])
    columns, beyond = spline(inside), x != inside
    columns[beyond] += spline(inside[beyond], 1) * (x - inside)[beyond, None]
    return columns


def _null_space(constraints: Floats) -> Floats:
    """By QR, which picks the same basis as R does."""
    return np.linalg.qr(constraints.T, mode="complete")[0][:, len(constraints) :]
