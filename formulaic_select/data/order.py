"""Whether neighbouring rows are alike, as in a series or a panel.

Standard errors are too small, and random folds too kind, when both the residuals and some column
move slowly along the rows. Sorting independent rows can make them do so too: a frame that is sorted
by its response has residuals that rise with it, and one that is sorted by a predictor shows any
curve that the model lacks. So the residuals are judged without their trend in what is sorted.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask

FEWEST_ROWS = 20
# A lag-1 correlation is clear past this value, and past this many of its standard errors.
ALIKE, BEYOND_CHANCE = 0.3, 3.5
MOST_PAIRS = 500  # of neighbours, which give a column's correlation to about 0.05
# A response is sorted if it changes fewer times than this, or this share of its steps go one way.
FEWEST_CHANGES, ONE_WAY = 10, 0.9
# A series that only ever grows looks sorted too. It takes this correlation to tell it apart.
ALIKE_THOUGH_SORTED = 0.7
# A random walk is worth about 3 independent rows, and 19 times in 20 fewer than the first of these.
# Its residuals on unrelated walks are worth up to the second more for each.
WALK_ROWS, ROWS_PER_WALK = 10, 3


class Order(NamedTuple):
    correlation: float  # of the residuals of neighbouring rows
    effective_rows: float
    is_near_random_walk: bool


def examine_order(x: Floats, y: Floats, rows: Ints, fit: Callable[[], Floats]) -> Order | None:
    """Of these rows, or None if they pass for independent. `fit` gives the residuals of all."""
    count, width = len(rows), x.shape[1]
    if count < FEWEST_ROWS or not width:
        return None
    by_chance = BEYOND_CHANCE / np.sqrt(count)
    alike = max(ALIKE, by_chance)
    pairs = np.arange(0, count - 1, 1 + count // MOST_PAIRS)
    sample, following = x[rows[pairs]], x[rows[pairs + 1]]
    columns = _correlation(sample, following)
    if not (columns > alike).any():
        return None

    y, is_wide = y[rows], count < 2 * width
    # Many slow columns would fit whatever is slow, so there the response stands in.
    residuals, walks = (y, 0) if is_wide else (fit()[rows], _count_walks(sample, columns, count))
    correlation = _lag_one(residuals)
    effective_rows = float(_effective_rows(correlation, count))
    is_walk = effective_rows < WALK_ROWS + ROWS_PER_WALK * walks
    least = by_chance if is_walk else alike
    if correlation <= least:
        return None

    if _is_sorted(y) or _is_sorted_in_cells(np.diff(y)[pairs], (sample == following).all(axis=1)):
        if is_wide or len(np.unique(y)) < count / 2:
            return None
        residuals, least = _without_trend(residuals, y), max(least, ALIKE_THOUGH_SORTED)
    elif len(sorted_by := _sorted_columns(sample, columns > alike)):
        residuals = _without_trend(residuals, x[rows, sorted_by[0]])
    return Order(correlation, effective_rows, is_walk) if _lag_one(residuals) > least else None


def _lag_one(values: Floats) -> float:
    return float(_correlation(values[:-1], values[1:]))


def _correlation(values: Floats, following: Floats) -> Floats:
    """By the size of the steps, as Durbin and Watson have it, so that a trend's is near one."""
    ranges = np.ptp(values, axis=0)
    units = np.where(ranges > 0, ranges, np.inf)  # or squares may overflow
    steps = np.mean(((following - values) / units) ** 2, axis=0)
    variances = np.var((values - values[0]) / units, axis=0)
    return np.where(ranges > 0, np.maximum(1 - steps / (2 * variances + 1e-300), 0), 0.0)


def _effective_rows(correlation: Floats | float, rows: int) -> Floats | float:
    """As many independent rows would give a mean as sure."""
    return rows * (1 - correlation) / (1 + correlation)


def _count_walks(sample: Floats, correlations: Floats, rows: int) -> int:
    """The columns that are near random walks. A sorted factor's dummies are none."""
    slow = sample[:, _effective_rows(correlations, rows) < WALK_ROWS]
    return int(((slow > slow.min(axis=0)) & (slow < slow.max(axis=0))).any(axis=0).sum())


def _is_sorted(y: Floats) -> bool:
    """Within groups too. Then its few steps back are long, where those of a trend are short."""
    steps = np.diff(y)
    back, forward = sorted([-steps[steps < 0], steps[steps > 0]], key=len)
    if len(back) + len(forward) < FEWEST_CHANGES or not len(back):
        return True
    return len(forward) >= ONE_WAY * (len(back) + len(forward)) and back.mean() > forward.mean()


def _is_sorted_in_cells(steps: Floats, is_same_cell: Mask) -> bool:
    """As a printed table lists its cases. Small cells make too many steps back for `_is_sorted`."""
    signs = np.sign(steps[is_same_cell & (steps != 0)])
    one_way = max(np.sum(signs > 0), np.sum(signs < 0))
    return bool(is_same_cell.mean() > 0.5 and one_way >= max(FEWEST_CHANGES, ONE_WAY * len(signs)))


def _sorted_columns(sample: Floats, is_slow: Mask) -> Ints:
    """The one with the most values first."""
    steps = np.sign(np.diff(sample[:, is_slow], axis=0))
    changes = np.count_nonzero(steps, axis=0)
    is_sorted = np.abs(steps.sum(axis=0)) == changes
    return np.flatnonzero(is_slow)[is_sorted][np.argsort(-changes[is_sorted])]


def _without_trend(values: Floats, key: Floats) -> Floats:
    """Less a cubic in the key, and one in its ranks."""
    keys = (key - key.min()) / (np.ptp(key) or 1.0), pd.Series(key).rank(pct=True).to_numpy()
    basis = np.hstack([np.vander(own, 4) for own in keys])
    return values - basis @ np.linalg.lstsq(basis, values, rcond=None)[0]
