"""An elastic net with more columns in play than rows, without their square."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .exact_net import FEW_FOR_EACH_ROW, solve_exactly
from .roots import column_squares, cross_products
from .views import pieces

# A column is long if the ridge is below this share of its squares: too small to divide its pull by.
LEAST_RIDGE = 1e-10
FIRM_RIDGE, FAINT_RIDGE = 1e-2, 1e-6  # as shares of a typical column's squares; tuned for speed
LEAST_STEP, STEADY_STEPS = 1e-12, 4


def is_wide_net(columns: Floats, ridge: float, guess: Floats) -> bool:
    """Not if it is all but a lasso, for which Newton's method would need thousands of steps."""
    if not ridge or len(guess) <= len(columns):
        return False
    typical = np.median(column_squares(columns))
    most_in_a_lasso = len(columns) * (1 if ridge > FAINT_RIDGE * typical else 1.5)
    return bool(ridge > FIRM_RIDGE * typical or np.count_nonzero(guess) > most_in_a_lasso)


def solve_wide(
    columns: Floats, target: Floats, penalty: float, l1_ratio: float, guess: Floats
) -> Floats:
    threshold, ridge = penalty * l1_ratio, penalty * (1 - l1_ratio)
    is_long = ridge <= LEAST_RIDGE * column_squares(columns)
    if not is_long.any():
        return _by_residuals(columns, target, threshold, ridge, guess).slopes
    if is_long.sum() <= FEW_FOR_EACH_ROW * len(target):
        return _LongColumns(columns, target, penalty, l1_ratio, is_long).solve(guess)
    # So many long columns, if they all keep a slope, hold each other in check as a ridge would.
    with suppress(np.linalg.LinAlgError):
        if (found := _by_residuals(columns, target, threshold, ridge, guess)).is_exact:
            return found.slopes
    return solve_exactly(columns, target, penalty, l1_ratio, guess)


class _Found(NamedTuple):
    slopes: Floats
    is_exact: bool  # or else rounding error stopped the search


def _by_residuals(
    columns: Floats, target: Floats, threshold: float, ridge: float, guess: Floats
) -> _Found:
    """The slopes, by Newton's method on the dual problem, which has an unknown for each row.

    A slope is its column's pull beyond the threshold, over the ridge. The dual is quadratic while
    no slope changes its sign, so a whole step that changes none is exact but for rounding.
    """

    def at(residuals: Floats, pulls: Floats) -> tuple[Floats, float]:
        slopes = (pulls - np.clip(pulls, -threshold, threshold)) / ridge
        return slopes, float(residuals @ (residuals / 2 - target) + ridge * slopes @ slopes / 2)

    residuals, steady = target - columns @ guess, 0
    pulls = residuals @ columns
    slopes, value = at(residuals, pulls)
    while steady < STEADY_STEPS:
        if not steady:
            hessian = _hessian(columns, slopes != 0, ridge)
        step, share = np.linalg.solve(hessian, target - columns @ slopes - residuals), 1.0
        moves = step @ columns
        moved, after = at(residuals + step, pulls + moves)
        steady = steady + 1 if np.array_equal(np.sign(moved), np.sign(slopes)) else 0
        while not steady and after >= value:
            if (share := share / 2) < LEAST_STEP:
                return _Found(slopes, False)
            moved, after = at(residuals + share * step, pulls + share * moves)
        residuals = residuals + share * step
        # Once the signs hold, the pulls move by steps, so that each step mends their rounding.
        pulls = pulls + moves if steady else residuals @ columns
        slopes, value = at(residuals, pulls)[0], min(value, after)
    return _Found(slopes, True)


def _hessian(columns: Floats, is_active: Mask, ridge: float) -> Floats:
    active, rows = np.flatnonzero(is_active), len(columns)
    panels = (columns[:, active[own]].T for own in pieces(len(active), rows, fewest=rows))
    return np.eye(rows) + cross_products(panels) / ridge


class _Point(NamedTuple):
    slopes: Floats
    residuals: Floats
    objective: float


@dataclass(frozen=True, eq=False)
class _LongColumns:
    """Newton's method in the long columns' slopes, with the others kept at their best."""

    columns: Floats
    target: Floats
    penalty: float
    l1_ratio: float
    is_long: Mask

    @property
    def ridge(self) -> float:
        return self.penalty * (1 - self.l1_ratio)

    def solve(self, guess: Floats) -> Floats:
        point = self._best_beside_long(guess)
        while True:
            step, share = self._step(point), 1.0
            trial = self._best_beside_long(point.slopes + step)
            if np.array_equal(np.sign(trial.slopes), np.sign(point.slopes)):
                return trial.slopes
            while trial.objective >= point.objective:
                if (share := share / 2) < LEAST_STEP:  # only rounding error is left
                    return point.slopes
                trial = self._best_beside_long(point.slopes + share * step)
            point = trial

    def _best_beside_long(self, guess: Floats) -> _Point:
        threshold, ridge = self.penalty * self.l1_ratio, self.ridge
        slopes, is_short = guess * self.is_long, ~self.is_long
        left = self.target - self.columns @ slopes
        short = self.columns[:, is_short]
        slopes[is_short] = _by_residuals(short, left, threshold, ridge, guess[is_short]).slopes
        residuals = self.target - self.columns @ slopes
        cost = threshold * np.abs(slopes).sum() + ridge * slopes @ slopes / 2
        return _Point(slopes, residuals, float(residuals @ residuals / 2 + cost))

    def _step(self, point: _Point) -> Floats:
        """It is exact if no slope changes its sign: the short columns then only weight the rows."""
        is_active, now = ~self.is_long & (point.slopes != 0), point.slopes[self.is_long]
        root = np.linalg.cholesky(_hessian(self.columns, is_active, self.ridge))
        long = np.linalg.solve(root, self.columns[:, self.is_long])
        target, step = point.residuals @ root + long @ now, np.zeros(len(point.slopes))
        step[self.is_long] = solve_exactly(long, target, self.penalty, self.l1_ratio, now) - now
        return step
