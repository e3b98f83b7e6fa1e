"""An estimate with its bounds, and the floor that every method shares."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from .components import Components
from .unexplained import Unexplained

Z95 = 1.96
Z_FLOOR = 2.24  # one-sided 5%, shared among the four penalties
FLOOR_PENALTIES = np.array([0.01, 0.1, 1.0, 10.0])


class Estimate(NamedTuple):
    """A value, its 95% interval, and a floor that assumes nothing of where the signal lies."""

    method: str
    value: float
    low: float
    high: float
    floor: float

    def clipped(self) -> "Estimate":
        """With 0 ≤ floor ≤ low ≤ value ≤ high ≤ 1."""
        value, low, high, floor = np.clip(self[1:], 0, 1).tolist()
        value = max(value, floor)
        low = max(min(low, value), floor)
        return Estimate(self.method, value, low, max(high, value), floor)


class Pending(NamedTuple):
    """An estimate whose bounds wait for a pass over the rows. They will not move its value."""

    method: str
    value: float
    finish: Callable[[], Estimate]


def finished(estimate: Estimate | Pending) -> Estimate:
    return estimate.finish() if isinstance(estimate, Pending) else estimate


def floor_of(data: Components) -> float:
    return floor_from(data.unexplained(FLOOR_PENALTIES), data.m)


def floor_from(found: Unexplained, m: int) -> float:
    """The floor, from shares that end with those of FLOOR_PENALTIES."""
    at_most = (found.shares + student(m, Z_FLOOR) * found.errors) * found.allowance
    return float(1 - at_most[-len(FLOOR_PENALTIES) :].min())


def student(df: float, deviate: float) -> float:
    """Student's quantile with the same tail as a normal deviate."""
    return float(special.stdtrit(df, special.ndtr(deviate)))


def best_penalty(r2: float) -> float:
    """Noise over signal, which is ridge's best penalty for a random β, within the floor's range."""
    noise_to_signal = (1 - r2) / max(r2, 1e-9)
    return float(np.clip(noise_to_signal, FLOOR_PENALTIES[0], FLOOR_PENALTIES[-1]))
