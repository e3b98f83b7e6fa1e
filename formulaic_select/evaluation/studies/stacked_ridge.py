"""Ridge on hundreds of splits of one small sample, as one stack of arrays.

Fitted one at a time, such a split spends most of its time on the calls and not the arithmetic.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints, padded
from ...data.rows import Rows
from ...data.schemes import Split

NULL_SHARE = 1e-13  # of the largest eigenvalue: less is rounding error


def stacked_errors(
    rows: Rows, intercept: bool, splits: Sequence[Split], penalties: Floats
) -> Floats:
    """The held-out mean squared error, with one row a split and one column a penalty."""
    points, weights = np.column_stack([rows.x, rows.y]), rows.weights_or_ones
    trains, tests = zip(*splits, strict=True)
    train, train_weights = _stacked(points, weights, trains)
    test, test_weights = _stacked(points, weights, tests)

    shares = train_weights / train_weights.sum(axis=2, keepdims=True)
    first = train[:, :1]  # measuring from a row leaves a constant exactly zero
    means = first + shares @ (train - first)
    scales = np.sqrt(shares @ (train - means) ** 2)
    scales[scales == 0] = 1.0
    scales[..., -1] = 1.0  # the response keeps its units
    train, test = ((own - intercept * means) / scales for own in (train, test))

    products = (train.transpose(0, 2, 1) * train_weights) @ train
    values, vectors = np.linalg.eigh(products[:, :-1, :-1])
    effects = products[:, -1:, :-1] @ vectors
    values[values <= NULL_SHARE * values[:, -1:]] = np.inf
    predictions = (test[..., :-1] @ vectors * effects) @ (1 / (values[..., None] + penalties))
    squares = test_weights @ (predictions - test[..., -1:]) ** 2
    return squares[:, 0] / test_weights.sum(axis=2)


def _stacked(points: Floats, weights: Floats, sets: Sequence[Ints]) -> tuple[Floats, Floats]:
    """Each set's rows, padded to one length by rows of no weight, and a row of their weights."""
    positions, is_real = padded(sets)
    return points[positions], (weights[positions] * is_real)[:, None]
