"""REML, which takes β for random with no favourite direction, and so needs no spare rows."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ...arrays import Floats
from .bounds import FLOOR_PENALTIES, Z95, Estimate, best_penalty, finished, floor_from, student
from .classical import classical, unless_refuted
from .components import Components
from .unexplained import few_rows_allowance

# The jackknife counts each pair of rows twice, so the true error is from 1/√2 to 1 of its own.
# Heavy tails push it toward 1, and make estimates too high rather than too low. 0.85 is tuned.
ERROR_SHARE_BELOW, ERROR_SHARE_ABOVE = 0.85, 0.5**0.5


class Hidden(NamedTuple):
    """At each penalty, the share of the signal that T mistakes for noise, by how β lies."""

    even: Floats  # with equal signal in every direction
    random: Floats
    strong: Floats  # along the strong directions


def reml(data: Components) -> Estimate:
    if data.is_certain:
        return finished(classical(data))._replace(method="reml")
    value = reml_r2(data)
    best = best_penalty(value)
    pair = np.array([best / 2, best * 2])
    found = data.unexplained(np.array([*pair, best, *FLOOR_PENALTIES]))
    floor = floor_from(found, data.m)
    hidden = _hidden_shares(data, pair)
    if np.ptp(hidden.random) < 1e-9:  # a flat spectrum holds no information
        return Estimate("reml", value, 0.0, 1.0, floor)

    # The interval is built on the blend of the pair that hides no signal when β is random.
    first, second = hidden.random
    blend = np.array([second, -first]) / (second - first)
    centre = 1 - blend @ found.shares[:2]
    error = np.sqrt(max(blend @ found.covariance[:2, :2] @ blend, 0.0))
    margin = student(data.m, Z95) * error
    low = min(centre, 1) - ERROR_SHARE_BELOW * margin
    high = max(centre, 0) + ERROR_SHARE_ABOVE * margin * few_rows_allowance(data.m)

    # Where β is not random, the blend sees more or less than all of the signal.
    seen = [1.0, 1 - blend @ hidden.even, 1 - blend @ hidden.strong]
    low = min(low / max(seen), value)
    high = high / min(seen) if min(seen) > 0 else 1.0
    low = 1 - (1 - low) * found.allowance[2]  # at the best penalty
    return unless_refuted(Estimate("reml", value, low, high, floor), data)


def reml_r2(data: Components) -> float:
    """R² under the random-effects model, whose share of signal is sought on the logit scale."""

    def variances(logit: float) -> tuple[Floats, float, float]:
        """Along each component and outside them all, and the scale of both that fits best."""
        noise = special.expit(-logit)
        along = noise + special.expit(logit) * data.values
        scale = (np.sum(data.effects**2 / along) + data.rss / noise) / data.m
        return along, noise, scale

    def deviance(logit: float) -> float:
        along, noise, scale = variances(logit)
        return np.log(along).sum() + data.free * np.log(noise) + data.m * np.log(scale)

    start = min(range(-14, 42), key=deviance)  # the likelihood can have several peaks
    best = optimize.minimize_scalar(deviance, bounds=(start - 1, start + 1)).x
    _, noise, scale = variances(best)
    return float(1 - scale * noise)


def _hidden_shares(data: Components, penalties: Floats) -> Hidden:
    m, values = data.m, data.values[:, None]
    directions = data.rank if data.free else data.d
    fitted_df = np.sum(values / (values + penalties), axis=0)
    inverse_trace = np.sum(1 / (values + penalties), axis=0) + data.free / penalties
    random = fitted_df / inverse_trace
    # tr(Σ²)/d, without the spread that sampling alone gives the eigenvalues.
    spread = np.sum(values**2) / m - 1
    second_moment = max(1.0, data.d * spread * m / ((m - 1) * (m + 2)))
    strong = random * (1 - random) * data.d / (fitted_df * second_moment)
    return Hidden(1 - fitted_df / directions, random, strong)
