"""What more rows would buy: the theory's curve, set between today's score and the ceiling."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.design import Design
from .ceiling import Ceiling
from .pilot import Pilot
from .ridge_risk import RidgeRisk

# The range is the middle 90% of the scenarios, widened by a factor for what they all leave out.
# The factor was chosen on real data: see docs/methods/learnability.md.
QUANTILES, WIDENING = (0.05, 0.95), 1.5
LEAST_ROOM = 0.5  # of the theory's gain, between today's score and the ceiling
MOST_ROWS_SOUGHT = 10**15


class Outlook(NamedTuple):
    """The score on some number of rows, and its gain over today with a range."""

    score: float
    gain: float
    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class Forecast:
    design: Design
    ceiling: Ceiling
    reached: float = 0.0  # the best cross-validated score, where there is one
    has_ridge: bool = False  # whether ridge was among the models that were validated

    @cached_property
    def today(self) -> float:
        """As measured or else as expected, and no lower than what is already at hand."""
        start = self.ceiling.baseline if self.has_ridge else self._expected
        return min(max(start, self.reached), self.ceiling.estimate)

    @property
    def has_room(self) -> bool:
        """If not, today's score was lucky or the ceiling is too low."""
        return self.ceiling.estimate - self.today >= LEAST_ROOM * self._total_gain

    def at(self, rows: float) -> Outlook:
        """`rows` is the total, of which today's are a part. Groups keep their size."""
        gains, chances = self._gains(rows / self.design.count), self._risk.chances
        order = np.argsort(gains)
        low, high = gains[order][np.searchsorted(np.cumsum(chances[order]), QUANTILES)]
        most = max(self.ceiling.interval[1] - self.today, 0.0)
        gain = min(self._scale * float(chances @ gains), most)
        lower, upper = self._scale * low / WIDENING, min(high * WIDENING, most)
        return Outlook(self.today + gain, gain, min(lower, gain), max(upper, gain))

    def rows_for(self, gain: float) -> int | None:
        totals = range(self.design.count, MOST_ROWS_SOUGHT)
        position = bisect_left(totals, gain, key=lambda rows: self.at(rows).gain)
        return totals[position] if position < len(totals) else None

    @cached_property
    def _pilot(self) -> Pilot:
        return Pilot.of(self.design)

    @cached_property
    def _risk(self) -> RidgeRisk:
        return RidgeRisk.of(self._pilot)

    @cached_property
    def _total_gain(self) -> float:
        return float(self._risk.chances @ self._gains(math.inf))

    @cached_property
    def _expected(self) -> float:
        """Today's score by the theory: below the ceiling by at least all that is left to gain."""
        ceiling = self.ceiling
        (best,) = ceiling.on_metric(np.array([ceiling.r2.value]))
        now = self._risk.chances @ ceiling.on_metric(self._risk.r2(1))
        return max(ceiling.estimate - max(self._total_gain, float(best - now)), ceiling.baseline)

    @cached_property
    def _scale(self) -> float:
        """The gain shrinks to fit under the ceiling or, failing that, with today's error."""
        ceiling, total = self.ceiling, self._total_gain
        if not total or self._expected == 1:
            return 0.0
        if self.has_room:
            return min((ceiling.estimate - self.today) / total, 1.0)
        skill = max(ceiling.estimate - ceiling.baseline, 0.0)
        return min((1 - self.today) / (1 - self._expected), skill / total, 1.0)

    def _gains(self, multiple: float) -> Floats:
        """In each scenario. More rows bring new rare levels, so a share stays unlearnt for long."""
        now, then = (self.ceiling.on_metric(self._risk.r2(own)) for own in (1, multiple))
        return (then - now) * (1 - self._pilot.lone_share)
