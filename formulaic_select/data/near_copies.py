"""Rows that are one row, stored twice with different rounding or a little noise.

Rows that fill m dimensions have about k εᵐ neighbours within ε times the distance to their k-th.
So a neighbour is too close for chance if that is small for all the rows together. The dimension is
measured, since a hundred columns of a spectrum may fill only two.
"""

import numpy as np
from scipy import sparse, spatial

from ..arrays import Floats, Ints, Mask
from ..linalg.views import Matrix, pieces
from .signatures import centres_and_spreads, sampled, signatures

# All were tuned on the cases in tests/data/test_copies.py.
NEAR = 0.05  # a share of the columns' spread, and of the distance to the rows around
DIRECTIONS, NEIGHBOURS, PROBES = 12, 8, 50
SELDOM = 0.001
# Rows that differ in fewer columns lie on a grid, of which distances say little.
FEWEST_DIFFERENCES = 5
# If more of the pairs that share their predictors differ in the response, they are replicates.
MOST_REPLICATES = 0.2


def near_copies(x: Matrix, y: Floats) -> Ints:
    """A number for each of some distinct rows, which only its near copies share."""
    first, second = _close_pairs(x)
    agree = np.abs(y[first] - y[second]) <= NEAR * y.std()
    if not agree.any() or np.mean(~agree) > MOST_REPLICATES:
        return np.arange(len(y))
    links = np.ones(agree.sum()), (first[agree], second[agree])
    graph = sparse.coo_matrix(links, shape=(len(y), len(y)))
    return sparse.csgraph.connected_components(graph, directed=False)[1]


def _close_pairs(x: Matrix) -> tuple[Ints, Ints]:
    k, no_rows = min(NEIGHBOURS, len(x) // 3), np.arange(0)
    if k < 2 or x.shape[1] < FEWEST_DIFFERENCES:
        return no_rows, no_rows
    points = signatures(x, DIRECTIONS) / np.sqrt(DIRECTIONS)
    tree = spatial.KDTree(points)
    suspects = np.flatnonzero(tree.query(points, [2], distance_upper_bound=NEAR)[0] < NEAR)
    if not len(suspects):
        return no_rows, no_rows
    inner, outer = tree.query(sampled(points, PROBES), [k + 1, 2 * k + 1])[0].T
    doubling = np.log2(outer[inner > 0] / inner[inner > 0]).sum() / len(inner)  # 1 / dimension
    share = min((SELDOM / (k * len(x))) ** doubling, NEAR)
    distances, neighbours = tree.query(points[suspects], k + 1)
    is_close = distances < share * distances[:, -1:]  # a row is close to itself
    has_close = is_close.sum(axis=1) > 1
    suspects, neighbours, is_close = suspects[has_close], neighbours[has_close], is_close[has_close]
    next_nearest = neighbours[np.arange(len(suspects)), is_close.sum(axis=1)]
    last_close = neighbours[np.arange(len(suspects)), is_close.sum(axis=1) - 1]
    spreads = centres_and_spreads(x)[1] if len(suspects) else np.ones(x.shape[1])
    is_alone = np.concatenate(
        [
            _stand_apart(x[suspects[own]], x[last_close[own]], x[next_nearest[own]], spreads)
            for own in pieces(len(suspects), x.shape[1])
        ]
    )
    rows, ranks = np.nonzero(is_close & is_alone[:, None] & (neighbours != suspects[:, None]))
    return suspects[rows], neighbours[rows, ranks]


def _stand_apart(rows: Floats, close: Floats, others: Floats, spreads: Floats) -> Mask:
    """Whether each row is still near its close one, in only the columns that tell the three apart.

    The rows of one level share a large factor's many zeros, however much their numbers differ.
    """
    telling = np.count_nonzero((rows != others) | (rows != close), axis=1)
    gaps = np.sum(((rows - close) / spreads) ** 2, axis=1)
    is_off_grid = np.count_nonzero(rows != others, axis=1) >= FEWEST_DIFFERENCES
    return is_off_grid & (gaps <= telling * (2 * NEAR) ** 2)
