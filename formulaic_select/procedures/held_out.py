"""The loss of rows that a model was not fitted to: in validation, in tuning and in a search.

n training rows cannot support a probability below about 1 / (2n + 2), yet a separated fit gives
10⁻²⁰, and one such row would outweigh all the others. So what was observed is scored at no less
than that chance. The loss of a row that was not confidently wrong stays as it is.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..data.source import Data
from ..families import Binomial, Family
from .procedure import Model

BLOCK_CELLS = 2**16  # stays in the cache


@np.errstate(divide="ignore")
def supported_range(
    family: Family, y: Floats, training_rows: Ints | float
) -> tuple[Floats, Floats]:
    """The least and the greatest η at which each row is scored."""
    least, unbounded = 1 / (2 * training_rows + 2), np.full(y.shape, np.inf)
    low = -unbounded if family.is_least_squares else family.link(least * np.minimum(y, 1))
    return low, -family.link(least * (1 - y)) if isinstance(family, Binomial) else unbounded


def row_deviances(family: Family, y: Floats, eta: Floats, training_rows: float) -> Floats:
    """At a weight of one. The rows run along the last axis, and η includes the offset."""
    return family.deviances(y, eta.clip(*supported_range(family, y, training_rows)))


def mean_deviances(
    family: Family, intercepts: Floats, slopes: Floats, data: Data, training_rows: float
) -> Floats:
    """The weighted mean deviance, which for least squares is the MSE, of each column of slopes."""
    if family.is_least_squares:
        summary = data.summary
        about_mean = summary.root[:, -1:] - summary.root[:, :-1] @ slopes
        at_mean = summary.mean[-1] - intercepts - summary.mean[:-1] @ slopes
        return np.sum(about_mean**2, axis=0) / summary.weight + at_mean**2
    rows, total, step = data.rows, np.zeros(len(intercepts)), BLOCK_CELLS // len(intercepts) + 1
    weights, offset = rows.weights_or_ones, np.broadcast_to(rows.offset_or_zero, rows.count)
    for start in range(0, rows.count, step):
        own = slice(start, start + step)
        eta = intercepts[:, None] + slopes.T @ rows.x[own].T + offset[own]
        total += row_deviances(family, rows.y[own], eta, training_rows) @ weights[own]
    return total / weights.sum()


def total_deviance(family: Family, model: Model, data: Data) -> float:
    """On a model's own rows, where the loss needs no bound."""
    means = mean_deviances(family, np.array([model.intercept]), model.slopes[:, None], data, np.inf)
    return float(means[0] * data.summary.weight)
