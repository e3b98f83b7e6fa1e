"""p-values and intervals from estimates that could only have been seen in certain intervals.

Everything is in units of the estimated standard error. With σ known, the estimate would be a
Gaussian truncated to the intervals. To allow for σ being estimated, that Gaussian is averaged over
the σ that the full model leaves plausible, which gives a truncated Student's t. Only σ within five
normal deviates of its estimate takes part: with t's own tails, a mean far enough away could never
be rejected, and the intervals of marginal effects would all be endless.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from ..arrays import Floats

DEVIATES = np.linspace(-5, 5, 21)
SLIVER = 1e-7
HALVINGS = 12  # of a bracket. A straight line across what is left is then good to six digits.


class TruncatedEstimates:
    def __init__(self, estimates: Floats, sets: Sequence[Floats], df: float) -> None:
        """Each set holds intervals, one a row, measured from its estimate."""
        self.estimates, sides = estimates, []
        for own in sets:
            own = np.vstack([own, [-SLIVER, SLIVER]])  # it was seen, whatever rounding says
            sides += [np.minimum(own[own[:, 0] < 0], 0), np.maximum(own[own[:, 1] > 0], 0)]
        sizes = [len(side) for side in sides]
        self.starts = np.cumsum(sizes) - sizes
        self.owners = np.repeat(np.arange(len(sides)) // 2, sizes)
        self.lows, self.highs = np.vstack(sides).T + estimates[self.owners]
        # The estimated σ over the true one, at each of the deviates.
        self.precisions = np.sqrt(special.chdtri(df, special.ndtr(DEVIATES)) / df)

    def p_values(self) -> Floats:
        """For a mean of zero: twice the tail beyond the estimate, on the estimate's own side."""
        log_odds = self._log_odds(np.zeros_like(self.estimates))
        return np.minimum(2 * special.expit(-np.sign(self.estimates) * log_odds), 1.0)

    def intervals(self, level: float, nearest: float, farthest: float) -> Floats:
        """The lower and the upper ends, each held within these distances of its estimate."""
        goal = special.logit((1 + level) / 2) * np.array([[1.0], [-1.0]])
        low = self.estimates + np.array([[-farthest], [nearest]])
        high = self.estimates + np.array([[-nearest], [farthest]])
        # Trying zero first makes an interval exclude it exactly when the p-value says so.
        middle = np.clip(0.0, low, high)
        for _ in range(HALVINGS + 1):
            is_below = self._log_odds(middle) > goal
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
            middle = (low + high) / 2
        at_low, at_high = self._log_odds(np.array([low, high])) - goal
        share = np.clip(at_low / np.maximum(at_low - at_high, SLIVER**2), 0, 1)
        return low + share * (high - low)

    def _log_odds(self, means: Floats) -> Floats:
        """Of a smaller estimate against a larger one. They fall as the mean rises."""
        low, high = self.lows - means[..., self.owners], self.highs - means[..., self.owners]
        # Mirror each interval to the left of zero, where the tail keeps its digits.
        near = special.log_ndtr(np.minimum(high, -low)[..., None] * self.precisions)
        far = special.log_ndtr(np.minimum(low, -high)[..., None] * self.precisions)
        masses = near + np.log(np.maximum(-np.expm1(far - near), 1e-300)) - DEVIATES**2 / 2
        by_side = np.logaddexp.reduceat(np.logaddexp.reduce(masses, -1), self.starts, -1)
        return by_side[..., ::2] - by_side[..., 1::2]
