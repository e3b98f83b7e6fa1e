"""Centring by a reflection, which turns n rows into n − 1 that stay uncorrelated.

The reflection takes the direction of the weights' square roots onto the first row. That row then
holds the mean, and is left off.
"""

import numpy as np

from ..arrays import Floats


def centre(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The points' mean, and the reflected rows, which overwrite the points."""
    mean, roots = weights @ points / weights.sum(), np.sqrt(weights)
    # The reflection amounts to measuring every row from a place between the first and the mean.
    points -= mean + roots[0] / (roots[0] + np.sqrt(weights.sum())) * (points[0] - mean)
    if (weights != 1).any():
        points *= roots[:, None]
    return mean, points[1:]


def reflect_back(rows: Floats, weights: Floats) -> Floats:
    """The weighted deviations from the mean that `centre` turns into these rows."""
    roots, length = np.sqrt(weights), np.sqrt(weights.sum())
    first = -roots[1:] @ rows / length
    return np.vstack([first, rows + np.outer(roots[1:] / (length + roots[0]), first)])
