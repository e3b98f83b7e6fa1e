"""Kong and Valiant's estimator, from chains of distinct rows.

With G the strict upper triangle of XXᵀ, yᵀGʲy / C(m, j + 1) is unbiased for βᵀΣʲ⁺¹β. If Σ = I, the
first of these is the explained variance. If not, a polynomial Σⱼ aⱼxʲ⁺¹ that is close to x over
Σ's eigenvalues mixes them into βᵀΣβ.
"""

from collections.abc import Iterator

import numpy as np
from scipy import optimize

from ...arrays import Floats
from ...data.rows import Rows
from ...linalg.centring import centre
from ...linalg.ridge_path import scaled_columns
from .bounds import Z95, Z_FLOOR, Estimate, floor_of
from .classical import unless_refuted
from .components import Components

MOST_MOMENTS = 10
MOST_AUTOMATIC_MOMENTS = 6  # tuned: higher moments are too noisy to help
TYPICAL_R2 = 0.5  # a guess, which sets bias against variance when the order is chosen


def pairwise(rows: Rows, standardize: bool, surviving: float = 1.0) -> Estimate:
    """For identity covariance. `surviving` is the share of the signal that whitening left."""
    moments, without = _moments(*_uncorrelated_rows(rows, standardize), order=1)
    value = moments[0] / surviving
    error = _jackknife_error(without[:, 0]) / surviving
    low, high = min(value, 1) - Z95 * error, max(value, 0) + Z95 * error
    return Estimate("kong_valiant", value, low, high, floor=min(value, 1) - Z_FLOOR * error)


def polynomial(
    data: Components, order: int | None, extremes: tuple[float, float] | None
) -> Estimate:
    """For columns whose correlation matrix is unknown, or has eigenvalues within `extremes`."""
    highest = order or min(MOST_AUTOMATIC_MOMENTS, data.m // 2)
    least, top = extremes or _eigenvalue_range(data)
    moments, without = _moments(
        *_uncorrelated_rows(data.source.in_memory("method='kong_valiant'"), True), highest
    )
    traces = _trace_moments(data, highest + 2)
    candidates = []
    sizes = [order] if order else range(1, highest + 1)
    for size in sizes:
        coefficients = _polynomial(least / top, size) / top ** np.arange(1, size + 1)
        # What the moments come to for a unit signal, if β is random or follows strong directions.
        if_random, if_strong = traces[1 : size + 1], traces[2 : size + 2] / traces[1]
        if order is None and coefficients @ if_random > 0:
            coefficients /= coefficients @ if_random  # which makes it unbiased for a random β
        kept = float(coefficients @ if_random), float(coefficients @ if_strong)
        error = _jackknife_error(without[:, :size] @ coefficients)
        risk = error**2 + TYPICAL_R2**2 * np.mean((1 - np.array(kept)) ** 2)
        candidates.append((risk, float(coefficients @ moments[:size]), error, kept))
    _, value, error, kept = min(candidates)
    low = (min(value, 1) - Z95 * error) / max(1.0, *kept)
    high = (max(value, 0) + Z95 * error) / min(1.0, *kept) if min(kept) > 0 else 1.0
    return unless_refuted(Estimate("kong_valiant", value, low, high, floor_of(data)), data)


def _jackknife_error(without: Floats) -> float:
    """The standard error of an estimate, from its values without each row."""
    return float(np.sqrt((len(without) - 1) * without.var()))


def _uncorrelated_rows(rows: Rows, standardize: bool) -> tuple[Floats, Floats]:
    """m rows of mean zero. Plain centring would correlate the rows, and bias every pair."""
    summary, m = rows.summary, len(rows.y) - 1
    used, scales = scaled_columns(summary, True, standardize)
    block = np.column_stack([rows.x[:, used], rows.y]) - summary.mean[[*used, -1]]
    _, block = centre(block, rows.weights_or_ones)
    block[:, :-1] /= scales * np.sqrt(summary.weight / (m if standardize else m + 1))
    return block[:, :-1], block[:, -1] * np.sqrt(m / summary.squares[-1])


def _moments(x: Floats, y: Floats, order: int) -> tuple[Floats, Floats]:
    """The estimates of βᵀΣʲ⁺¹β / var y for j up to `order`, and their values without each row."""
    m = len(y)
    ending = list(_chains(x, y, order))
    starting = [chain[::-1] for chain in _chains(x[::-1], y[::-1], order)]
    moments, without, choices = np.empty(order), np.empty((m, order)), float(m)
    for j in range(1, order + 1):
        choices *= (m - j) / (j + 1)
        total = y @ ending[j]
        through = sum(ending[k] * starting[j - k] for k in range(j + 1))
        moments[j - 1] = total / choices
        without[:, j - 1] = (total - through) / (choices * (m - j - 1) / m)
    variances_without = np.maximum(m - y**2, 1e-12) / (m - 1)
    return moments, without / variances_without[:, None]


def _chains(x: Floats, y: Floats, order: int) -> Iterator[Floats]:
    """y, Gᵀy, (Gᵀ)²y and so on, each by running sums in O(n·d)."""
    yield y
    for _ in range(order):
        earlier = np.cumsum(x[:-1] * y[:-1, None], axis=0)
        y = np.append(0.0, np.einsum("ij,ij->i", x[1:], earlier))
        yield y


def _eigenvalue_range(data: Components) -> tuple[float, float]:
    """The sample's extremes. Sampling inflates a top eigenvalue ℓ to ℓ + γℓ/(ℓ − 1): undo that."""
    ratio = data.d / data.m
    observed = data.values * ratio
    middle = (observed.max() + 1 - ratio) / 2
    larger_root = middle + np.sqrt(max(middle**2 - observed.max(), 0.0))
    least_detectable = 1 + np.sqrt(ratio)
    least = observed.min() if data.rank == data.d else 0.0
    return least, max(larger_root, least_detectable)


def _trace_moments(data: Components, count: int) -> Floats:
    """tr(Σᵏ)/d for k from 1. Times d/m, they are the free cumulants of XXᵀ/m's spectrum."""
    ratio = data.d / data.m
    sample = [np.sum((data.values * ratio) ** k) / data.m for k in range(1, count + 1)]
    series = np.array([1.0, *sample])
    rest, power, cumulants = series.copy(), np.ones(1), []
    for k in range(1, count + 1):  # M(z) = 1 + Σ κₖ zᵏ M(z)ᵏ
        power = np.convolve(power, series)
        cumulants.append(rest[k])
        rest[k:] -= rest[k] * power[: count + 1 - k]
    return np.maximum(np.array(cumulants) / ratio, 1.0)


def _polynomial(least: float, size: int) -> Floats:
    """Small coefficients a for which Σⱼ aⱼxʲ⁺¹ is within twice the minimax distance of x."""
    x = np.linspace(least, 1, 100)
    powers = x[:, None] ** np.arange(2, size + 2)
    both, target = np.vstack([powers, -powers]), np.concatenate([x, -x])
    slack = np.column_stack([both, -np.ones(len(both))])
    minimax = optimize.linprog([*np.zeros(size), 1], slack, target, bounds=(None, None)).fun
    costs = np.tile(2.0 ** np.arange(size), 2)
    parts = optimize.linprog(costs, np.hstack([both, -both]), target + 2 * minimax + 1e-6).x
    return parts[:size] - parts[size:]
