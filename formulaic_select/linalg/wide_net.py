"""An elastic net with more columns in play than rows, without their square.

This is Newton's method on the dual problem, which has an unknown for each row. A slope is its
column's gradient beyond the threshold, over the ridge. The dual is quadratic while no slope changes
its sign, so a whole step that changes none is exact but for rounding.
"""

import numpy as np

from ..arrays import Floats
from .roots import column_squares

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
    """The slopes, or those at which rounding error stops the method."""
    threshold, ridge = penalty * l1_ratio, penalty * (1 - l1_ratio)

    def at(residuals: Floats, gradient: Floats) -> tuple[Floats, float]:
        slopes = (gradient - np.clip(gradient, -threshold, threshold)) / ridge
        return slopes, float(residuals @ (residuals / 2 - target) + ridge * slopes @ slopes / 2)

    residuals, steady = target - columns @ guess, 0
    gradient = residuals @ columns
    slopes, value = at(residuals, gradient)
    while steady < STEADY_STEPS:
        if not steady:
            active = columns[:, slopes != 0]
            hessian = np.eye(len(columns)) + active @ active.T / ridge
        try:
            step, share = np.linalg.solve(hessian, target - columns @ slopes - residuals), 1.0
        except np.linalg.LinAlgError:
            return guess
        moves = step @ columns
        moved, after = at(residuals + step, gradient + moves)
        steady = steady + 1 if np.array_equal(np.sign(moved), np.sign(slopes)) else 0
        while not steady and after >= value:
            if (share := share / 2) < LEAST_STEP:
                return slopes
            moved, after = at(residuals + share * step, gradient + share * moves)
        residuals = residuals + share * step
        # Once the signs hold, the gradient moves by steps, so that each step mends its rounding.
        gradient = gradient + moves if steady else residuals @ columns
        slopes, value = at(residuals, gradient)[0], min(value, after)
    return slopes
