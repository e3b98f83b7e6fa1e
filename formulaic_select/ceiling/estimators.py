"""Adjusted R², REML, and the floor. docs/learnability.md derives them."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ..arrays import Floats
from .spectral import Spectral, jackknife_error

Z95, Z_FLOOR, Z_DISAGREE = 1.96, 2.24, 2.58
FLOOR_PENALTIES = np.array([0.01, 0.1, 1.0, 10.0])
NO_PENALTY = 1e-7
PLENTY_FREE, SOME_FREE = 100, 30


class Estimate(NamedTuple):
    """On the scale of R², and not yet clipped."""

    method: str
    value: float
    low: float
    high: float
    floor: float


def by_default(data: Spectral) -> Estimate:
    """Adjusted R² where rows are plenty, or where it shows REML's assumption to be wrong."""
    if data.free >= min(PLENTY_FREE, data.m / 2) or (
        data.free and not data.rss and data.rank == data.d
    ):
        return classical(data)
    if data.free >= SOME_FREE and data.rss:
        gap = np.log(max(1 - _reml_fit(data)[0], 1e-300) * data.free / data.rss)
        if abs(gap) > Z_DISAGREE * _classical_spread(data)[0]:
            return classical(data)
    return reml(data)


def classical(data: Spectral) -> Estimate:
    if not data.rss or not data.rank:
        return Estimate("classical", *[float(data.rank > 0)] * 4)
    noise, (spread, floor) = data.rss / data.free, _classical_spread(data)
    low, high, sure = 1 - noise * np.exp(np.minimum(spread * np.array([Z95, -Z95, Z_FLOOR]), 700))
    return Estimate("classical", 1 - noise, low, high, min(max(floor, sure), 1 - noise))


def reml(data: Spectral) -> Estimate:
    if data.free and not (data.rss and data.rank):
        return classical(data)._replace(method="reml")
    value, _ = _reml_fit(data)
    middle = np.clip((1 - value) / max(value, 1e-9), 0.01, 10)
    pair = np.array([middle / 2, 2 * middle])
    shares, without = data.unexplained(np.concatenate([pair, FLOOR_PENALTIES]))
    floor = _floor(shares[2:], without[:, 2:])
    even, random, strong = _hidden_shares(data, pair)
    if np.ptp(random) < 1e-9:  # a flat spectrum holds no information
        return Estimate("reml", value, 0.0, 1.0, floor)
    # The mix of the two that hides no signal when β has no favourite direction.
    mix = np.array([random[1], -random[0]]) / (random[1] - random[0])
    centre, error = 1 - mix @ shares[:2], float(jackknife_error(without[:, :2] @ mix))
    hidden = [0.0, mix @ even, mix @ strong]
    low = (min(centre, 1) - Z95 * error) / (1 - min(hidden))
    high = (max(centre, 0) + Z95 * error) / (1 - max(hidden)) if max(hidden) < 1 else 1.0
    return Estimate("reml", value, low, high, floor)


def floor_of(data: Spectral) -> float:
    return _floor(*data.unexplained(FLOOR_PENALTIES))


def _floor(shares: Floats, without: Floats) -> float:
    return float(np.max(1 - shares - Z_FLOOR * jackknife_error(without)))


def _classical_spread(data: Spectral) -> tuple[float, float]:
    """The standard error of log(1 − R²), by theory or by the jackknife if larger; and the floor."""
    m, free, noise = data.m, data.free, data.rss / data.free
    shares, without = data.unexplained(np.array([NO_PENALTY * data.values.min(), *FLOOR_PENALTIES]))
    gaussian = np.sqrt(2 / free - 2 / m + 4 * max(1 - noise, 0) / m)
    observed = np.sqrt(free / m) * jackknife_error(without[:, 0]) / shares[0]
    return float(max(gaussian, observed)), _floor(shares[1:], without[:, 1:])


def _reml_fit(data: Spectral) -> tuple[float, float]:
    """R², and the signal's share h of a random-effects model."""

    def fit(logit: float) -> tuple[float, float]:
        signal, noise = special.expit(logit), special.expit(-logit)
        spreads = noise + signal * data.values
        scale = (np.sum(data.z**2 / spreads) + data.rss / noise) / data.m
        return np.log(spreads).sum() + data.free * np.log(noise) + data.m * np.log(
            scale
        ), scale * noise

    grid = np.arange(-14.0, 42.0)  # the likelihood can have several peaks
    start = grid[np.argmin([fit(logit)[0] for logit in grid])]
    best = optimize.minimize_scalar(lambda logit: fit(logit)[0], bounds=(start - 1, start + 1)).x
    return float(1 - fit(best)[1]), float(special.expit(best))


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
