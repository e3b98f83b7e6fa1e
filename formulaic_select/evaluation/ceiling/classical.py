"""Adjusted R². Its interval is symmetric in the logarithm of the noise, 1 − R²."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .bounds import (
    FLOOR_PENALTIES,
    Z95,
    Z_FLOOR,
    Estimate,
    Pending,
    best_penalty,
    finished,
    floor_from,
    student,
)
from .components import Components
from .unexplained import Unexplained

NO_PENALTY = 1e-7  # as a share of the least eigenvalue
LARGEST_LOG_MARGIN = 100  # keeps exp from overflowing


def classical(data: Components) -> Estimate | Pending:
    if data.is_certain:
        r2 = 1.0 if data.rank else 0.0
        return Estimate("classical", r2, r2, r2, r2)
    r2 = 1 - data.rss / data.free
    penalties = np.array([NO_PENALTY * data.values[-1], best_penalty(r2), *FLOOR_PENALTIES])
    finish = partial(_with_bounds, r2, data.m, data.free, data.ask_unexplained(penalties))
    return Pending("classical", r2, finish)


def log_noise_error(data: Components) -> float:
    """The standard error of log(1 − R²)."""
    found = data.unexplained(NO_PENALTY * data.values[-1:])
    return _log_error(1 - data.rss / data.free, data.m, data.free, found)


def unless_refuted(estimate: Estimate, data: Components) -> Estimate:
    """Raise an upper end that adjusted R², which sees the weakest directions too, shows too low."""
    if data.free and 1 - data.rss / data.free > estimate.high:
        check = finished(classical(data))
        if check.low > estimate.value:
            return estimate._replace(high=check.high)
    return estimate


def _with_bounds(r2: float, m: int, free: int, read: Callable[[], Unexplained]) -> Estimate:
    found, noise = read(), 1 - r2
    error = _log_error(r2, m, free, found)
    allowance = found.allowance[1]  # at the best penalty

    def lower_bound(deviate: float) -> float:
        margin = min(student(free, deviate) * error, LARGEST_LOG_MARGIN)
        return float(1 - noise * np.exp(margin) * allowance)

    high = r2
    for _ in range(5):  # the error grows with R², so it is taken at the upper end itself
        high = 1 - noise * np.exp(-Z95 * max(error, gaussian_log_error(high, m, free)))
    floor = max(floor_from(found, m), lower_bound(Z_FLOOR))
    return Estimate("classical", r2, lower_bound(Z95), high, min(floor, r2))


def _log_error(r2: float, m: int, free: int, found: Unexplained) -> float:
    """By theory or, if that is larger, by the jackknife at the first penalty, which is none."""
    observed = np.sqrt(free / m) * found.errors[0] / found.shares[0]
    return max(gaussian_log_error(r2, m, free), float(observed))


def gaussian_log_error(r2: float, m: float, free: float) -> float:
    return (2 / free - 2 / m + 4 * max(r2, 0) / m) ** 0.5
