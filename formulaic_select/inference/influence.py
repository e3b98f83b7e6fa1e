"""Rows that a fit depends on too much, or is very far from."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats
from .diagnostics import row_measures
from .hat import Hat
from .regression import Regression

# These were set so that few of the data sets in tests/benchmarks/sweep.py raise a check idly.
GREAT_COOKS_DISTANCE, ODD_VALUE = 2.0, 5.0  # the second in the other rows' standard deviations
GREAT_SHARE_OF_RSS = 0.5
WILD_RESIDUAL, FELT_SHARE_OF_RSS = 10.0, 0.02  # the first studentized
BEYOND_CHANCE = 0.001
MOST_SUSPECTS = 20  # rows, and columns of one row, that are looked into
NO_PART = 1e-6


class OddValue(NamedTuple):
    row: int
    column: str


def influential_rows(regression: Regression) -> OddValue | list[int]:
    """A row with an odd value in a column, or else the outliers, the worst first."""
    solution = regression.solution
    if solution.df_resid < 3 or not solution.span.rss or not len(solution.span.basis):
        return []
    distances, studentized = row_measures(regression, ["cooks_distance", "studentized"]).T.values
    if not regression.design.family.estimates_dispersion:
        distances = distances / max(solution.variance, 1.0)
    return _odd_value(regression, distances) or _outliers(regression, distances, studentized)


def _odd_value(regression: Regression, distances: Floats) -> OddValue | None:
    """In a row that moves the fit far, or that the fit passes through and so has no distance."""
    suspects = np.flatnonzero(~(distances <= GREAT_COOKS_DISTANCE))
    worst_first = suspects[np.argsort(-np.nan_to_num(distances[suspects], nan=np.inf))]
    for row in worst_first[:MOST_SUSPECTS]:
        if column := _odd_column(regression, row):
            return OddValue(row, column)
    return None


def _odd_column(regression: Regression, row: int) -> str | None:
    """The number, not a level, in which a row lies furthest from the others, if that is far."""
    design, coding = regression.design, regression.coding
    summary, weight = coding.summary(design.summary), design.rows.weights_or_ones[row]
    gaps = coding.apply(design.rows.x[row]) - summary.mean[:-1]
    own = gaps**2 * weight * summary.weight / max(summary.weight - weight, 1e-300)
    others = np.maximum(summary.squares[:-1] - own, 0) / (design.count - 2)
    factors = [term for term in regression.terms if design.spec.layout.has_factor(term)]
    is_odd = ~np.isin(coding.owners, factors) & (own > ODD_VALUE**2 * others)
    candidates = np.flatnonzero(is_odd & (np.abs(gaps * _slope_changes(regression, row)) > NO_PART))
    oddest_first = candidates[np.argsort(others[candidates] / own[candidates])]
    for column in oddest_first[:MOST_SUSPECTS]:
        if len(np.unique(coding.apply(design.rows.x)[:, column])) > 2:  # a flag is a level too
            return coding.names[column + design.spec.layout.intercept]
    return None


def _slope_changes(regression: Regression, row: int) -> Floats:
    """For a unit more of the row's response. A row alone in its level moves no number's slope."""
    solution, coding, rows = regression.solution, regression.coding, regression.working.rows
    (q,) = Hat.of(solution, coding).q(coding.apply(rows.x[[row]]))
    changes = solution.padded(solution.coefficient_map @ q) * rows.weights_or_ones[row]
    return changes[int(solution.intercept) :]


def _outliers(regression: Regression, distances: Floats, studentized: Floats) -> list[int]:
    sizes, df = np.nan_to_num(np.abs(studentized), posinf=1e100), regression.solution.df_resid - 1
    is_outlier = (distances > GREAT_COOKS_DISTANCE) & (sizes > ODD_VALUE)
    if regression.design.family.is_least_squares:
        shares = sizes**2 / (sizes**2 + df)
        is_great = (shares > GREAT_SHARE_OF_RSS) | (distances > GREAT_COOKS_DISTANCE)
        is_wild = (sizes > WILD_RESIDUAL) & (shares > FELT_SHARE_OF_RSS)
        by_chance = -special.stdtrit(df, BEYOND_CHANCE / (2 * len(sizes)))
        is_outlier = (is_great | is_wild) & (sizes > by_chance)
    return sorted(np.flatnonzero(is_outlier).tolist(), key=lambda row: -sizes[row])
