"""Adjusted R², REML, and the floor. docs/learnability.md derives them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from ...arrays import Floats
from .spectral import Spectral, Unexplained, jackknife_error

Z95, Z_FLOOR, Z_DISAGREE = 1.96, 2.24, 2.58
FLOOR_PENALTIES = np.array([0.01, 0.1, 1.0, 10.0])
PLENTY_FREE, SOME_FREE = 100, 30
# The jackknife counts each pair of rows twice, so the true error is from 1/√2 to 1 of its own.
# Heavy tails push it toward 1, and make estimates too high rather than too low.
REACH_DOWN, REACH_UP = 0.85, 0.5**0.5


class Estimate(NamedTuple):
    """On the scale of R², and not yet clipped."""

    method: str
    value: float
    low: float
    high: float
    floor: float


def by_default(data: Spectral) -> Estimate:
    """Adjusted R² where rows are plenty, or where it shows REML's assumption to be wrong."""
    if data.free >= min(PLENTY_FREE, data.m / 2):
        return classical(data)
    if data.free >= SOME_FREE and data.rss:
        gap = np.log(max(1 - _reml_fit(data), 1e-300) * data.free / data.rss)
        if abs(gap) > Z_DISAGREE * _classical_spread(data, data.unexplained(_no_penalty(data))):
            return classical(data)
    return reml(data)


def classical(data: Spectral) -> Estimate:
    if not data.rss or not data.rank:
        return Estimate("classical", *[float(data.rank > 0)] * 4)
    noise = data.rss / data.free
    penalties = [*_no_penalty(data), _best_penalty(1 - noise), *FLOOR_PENALTIES]
    found = data.unexplained(np.array(penalties))
    spread, deviates = _classical_spread(data, found), np.array([Z95, Z_FLOOR])
    reach = np.minimum(spread * _student(data.free, deviates), 100)
    most, surely = noise * np.exp(reach) * found.imbalance[1]
    least = noise
    for _ in range(5):  # the spread grows with R², so it is taken at the upper end itself
        least = noise * np.exp(-Z95 * max(spread, _gaussian_spread(data, 1 - least)))
    floor = min(max(_floor(data, found), 1 - surely), 1 - noise)
    return Estimate("classical", 1 - noise, 1 - most, 1 - least, floor)


def reml(data: Spectral) -> Estimate:
    if data.free and not (data.rss and data.rank):
        return classical(data)._replace(method="reml")
    value = _reml_fit(data)
    penalties = _best_penalty(value) * np.array([0.5, 2, 1])
    found = data.unexplained(np.array([*penalties, *FLOOR_PENALTIES]))
    even, random, strong = _hidden_shares(data, penalties[:2])
    if np.ptp(random) < 1e-9:  # a flat spectrum holds no information
        return Estimate("reml", value, 0.0, 1.0, _floor(data, found))
    # The mix of two penalties that hides no signal when β has no favourite direction.
    mix = np.array([random[1], -random[0]]) / (random[1] - random[0])
    centre, hidden = 1 - mix @ found.shares[:2], [0.0, mix @ even, mix @ strong]
    reach = _student(data.m, Z95) * float(jackknife_error(found.without[:, :2] @ mix))
    low = min((min(centre, 1) - REACH_DOWN * reach) / (1 - min(hidden)), value)
    high = (max(centre, 0) + REACH_UP * reach) / (1 - max(hidden)) if max(hidden) < 1 else 1.0
    low = 1 - (1 - low) * found.imbalance[2]
    return unless_refuted(Estimate("reml", value, low, high, _floor(data, found)), data)


def unless_refuted(estimate: Estimate, data: Spectral) -> Estimate:
    """Raise an upper end that adjusted R², which sees the weakest directions too, shows too low."""
    if data.free and 1 - data.rss / data.free > estimate.high:
        check = classical(data)
        if check.low > estimate.value:
            return estimate._replace(high=check.high)
    return estimate


def floor_of(data: Spectral) -> float:
    return _floor(data, data.unexplained(FLOOR_PENALTIES))


def _floor(data: Spectral, found: Unexplained) -> float:
    """From the floor's penalties, which come last."""
    shares, without, imbalance = (part[..., -len(FLOOR_PENALTIES) :] for part in found)
    at_most = shares + _student(data.m, Z_FLOOR) * jackknife_error(without)
    return float(1 - np.min(at_most * imbalance))


def _student(df: int, deviate: Any) -> Any:
    return special.stdtrit(df, special.ndtr(deviate))


def _best_penalty(r2: float) -> float:
    return min(max((1 - r2) / max(r2, 1e-9), 0.01), 10)


def _no_penalty(data: Spectral) -> Floats:
    return 1e-7 * data.values[-1:]


def _classical_spread(data: Spectral, found: Unexplained) -> float:
    """The standard error of log(1 − R²): by theory or, if larger, from the first penalty found."""
    observed = np.sqrt(data.free / data.m) * jackknife_error(found.without[:, 0]) / found.shares[0]
    return max(_gaussian_spread(data, 1 - data.rss / data.free), float(observed))


def _gaussian_spread(data: Spectral, r2: float) -> float:
    return (2 / data.free - 2 / data.m + 4 * max(r2, 0) / data.m) ** 0.5


def _reml_fit(data: Spectral) -> float:
    """R² under a random-effects model, whose share of signal is sought on the logit scale."""

    def fit(logit: float) -> tuple[float, float]:
        signal, noise = special.expit(logit), special.expit(-logit)
        spreads = noise + signal * data.values
        scale = (np.sum(data.z**2 / spreads) + data.rss / noise) / data.m
        deviance = np.log(spreads).sum() + data.free * np.log(noise) + data.m * np.log(scale)
        return deviance, scale * noise

    grid = np.arange(-14.0, 42.0)  # the likelihood can have several peaks
    start = grid[np.argmin([fit(logit)[0] for logit in grid])]
    best = optimize.minimize_scalar(lambda logit: fit(logit)[0], bounds=(start - 1, start + 1)).x
    return float(1 - fit(best)[1])


def _hidden_shares(data: Spectral, penalties: Floats) -> tuple[Floats, Floats, Floats]:
    """The share of the signal that T mistakes for noise, for three ways that β can lie.

    They are: with equal signal in every direction, at random, and along the strong directions.
    """
    m, values = data.m, data.values[:, None]
    columns = data.rank if data.free else data.d
    used = np.sum(values / (values + penalties), axis=0)
    random = used / (np.sum(1 / (values + penalties), axis=0) + data.free / penalties)
    second_moment = max(1.0, data.d / m * (np.sum(values**2) / m - 1) * m**2 / ((m - 1) * (m + 2)))
    return 1 - used / columns, random, random * (1 - random) * data.d / (used * second_moment)
