"""A p-value and an interval from an estimate that could only have been seen in certain intervals.

Everything is in units of the estimated standard error. With σ known, the estimate would be a
Gaussian truncated to the intervals. To allow for σ being estimated, that Gaussian is averaged over
the σ that the full model leaves plausible, which gives a truncated Student's t. Only σ within five
normal deviates of its estimate takes part: with t's own tails, a mean far enough away could never
be rejected, and the intervals of marginal effects would all be endless.
"""

from functools import lru_cache

import numpy as np
from scipy import optimize, special

from ..arrays import Floats

DEVIATES = np.linspace(-5, 5, 21)
FARTHEST_BOUND = 1e6
SLIVER = 1e-7
FAR_EDGE = 6.0  # normal deviates, past which a cut changes no interval


@lru_cache(maxsize=8)
def _precisions(df: float) -> Floats:
    """The estimated σ over the true one, at each of the deviates."""
    return np.sqrt(special.chdtri(df, special.ndtr(DEVIATES)) / df)[:, None]


class TruncatedEstimate:
    def __init__(self, estimate: float, offsets: Floats, df: float) -> None:
        """`offsets` holds the intervals, measured from the estimate."""
        self.estimate, self.df = estimate, df
        around = offsets[(offsets[:, 0] < 0) & (offsets[:, 1] > 0)]
        self.room = np.abs(around).min() if len(around) else 0.0  # to the nearest edge
        offsets = np.vstack([offsets, [-SLIVER, SLIVER]])  # it was seen, whatever rounding says
        below = np.minimum(offsets[offsets[:, 0] < 0], 0)
        above = np.maximum(offsets[offsets[:, 1] > 0], 0)
        self.edges, self.below = np.vstack([below, above]).T + estimate, len(below)

    def p_value(self) -> float:
        """For a mean of zero: twice the tail beyond the estimate, on the estimate's own side."""
        return min(2 * special.expit(-np.sign(self.estimate) * self._log_odds(0.0)), 1.0)

    def interval(self, level: float) -> tuple[float, float]:
        margin = special.stdtrit(self.df, (1 + level) / 2)
        if (self.room - margin) * _precisions(self.df).min() > FAR_EDGE:
            return self.estimate - margin, self.estimate + margin
        odds = special.logit((1 + level) / 2)
        return self._mean_with(odds), self._mean_with(-odds)

    def _log_odds(self, mean: float) -> float:
        """Of a smaller estimate against a larger one. They fall as the mean rises."""
        low, high = (self.edges[:, None, :] - mean) * _precisions(self.df)
        # Mirror each interval to the left of zero, where the tail keeps its digits.
        near = special.log_ndtr(np.minimum(high, -low))
        far = special.log_ndtr(np.minimum(low, -high))
        masses = near + np.log(np.maximum(-np.expm1(far - near), 1e-300))
        by_interval = np.logaddexp.reduce(masses - DEVIATES[:, None] ** 2 / 2)
        smaller, larger = np.logaddexp.reduceat(by_interval, [0, self.below])
        return smaller - larger

    def _mean_with(self, log_odds: float) -> float:
        def excess(mean: float) -> float:
            return self._log_odds(mean) - log_odds

        # Starting from zero makes the interval exclude it exactly when the p-value says so.
        side = 1.0 if excess(0.0) > 0 else -1.0
        near, step = 0.0, 4.0
        while step < FARTHEST_BOUND:
            far = side * (max(side * self.estimate, 0.0) + step)
            if side * excess(far) < 0:
                return optimize.brentq(excess, near, far, xtol=1e-8, maxiter=500)
            near, step = far, 4 * step
        return side * np.inf
