"""Which rows are copies of each other, rather than alike by chance.

Rows are compared by a signature: a fixed random mix of their scaled columns. If rows match by
chance, then many more rows nearly match: they share the predictors but not the response. Those near
misses, and the ties within each column, say how many whole matches chance would give.
"""

import numpy as np
from scipy import sparse, spatial, special

from ..arrays import Floats, Ints
from .schemes import units_of

SAMPLED_ROWS = 1000
# Values this close, as a share of their column's spread, are one value stored in two ways.
SAME_VALUE = 1e-7
# Matches are copies if chance would give this many times fewer, and so many this seldom.
BEYOND_CHANCE, SELDOM = 10, 0.01
# A model can learn a near copy by heart only with few rows a column. It takes several continuous
# columns to know one, each of which is within this share of its spread.
FEW_ROWS_PER_COLUMN, CONTINUOUS_COLUMNS, NEAR = 20, 10, 0.01
HARDLY_TIED = 0.9  # the share of a continuous column's values that are different
DIRECTIONS = 8


def find_copies(x: Floats, y: Floats) -> Ints:
    """A number for each row, from 0 in order of appearance, which only its copies share."""
    predictors, response = _signatures(x, 2), _signatures(y[:, None], 1)
    labels = _matches(np.hstack([predictors, response]))
    if labels.max() + 1 < len(y) and not _are_copies(x, y, labels, predictors):
        labels = np.arange(len(y))
    if len(y) <= FEW_ROWS_PER_COLUMN * x.shape[1]:
        return _with_near_copies(x, y, labels)
    return labels


def surely_more_distinct_than(x: Floats, y: Floats, count: int) -> bool:
    """Whether the first rows of tall data show that, without a look at the rest."""
    if len(y) <= FEW_ROWS_PER_COLUMN * x.shape[1]:
        return False
    head = 2 * count + 2
    return int(_matches(_signatures(np.column_stack([x[:head], y[:head]]), 1)).max()) >= count


def _signatures(columns: Floats, count: int) -> Floats:
    """`count` numbers a row. Two rows differ in them by about their mean scaled difference."""
    sample = columns[:: max(1, len(columns) // SAMPLED_ROWS)]
    spreads = np.abs(sample - sample[0]).mean(axis=0)
    mixes = np.random.default_rng(0).normal(size=(columns.shape[1], count))
    mixes /= np.where(spreads > 0, spreads, 1.0)[:, None] * np.sqrt(len(mixes))
    return columns @ mixes


def _matches(signatures: Floats) -> Ints:
    """A number for each row, which the rows with the same signatures share."""
    labels: Ints = np.zeros(len(signatures), dtype=np.intp)
    for signature in signatures.T:
        order = np.argsort(signature)
        runs = np.empty_like(labels)
        runs[order] = np.cumsum(np.diff(signature[order], prepend=-np.inf) > SAME_VALUE)
        labels = units_of(len(labels), labels * (len(labels) + 1) + runs)
        if labels.max() + 1 == len(labels):
            break
    return labels


def _are_copies(x: Floats, y: Floats, labels: Ints, predictors: Floats) -> bool:
    _, originals, sizes = np.unique(labels, return_index=True, return_counts=True)
    if len(originals) < 3:
        return False
    sampled = originals[:: max(1, len(originals) // SAMPLED_ROWS)]
    sample = np.column_stack([x[sampled], y[sampled]])
    ties = _tied_pairs(sample)
    # A row of zeros is no accident of typing: it is what a row looks like where nothing happened.
    repeated = originals[sizes > 1]
    is_quantity = np.ptp(sample, axis=0) != 1
    is_blank = ~np.column_stack([x[repeated], y[repeated]])[:, is_quantity].any(axis=1)
    matches = np.count_nonzero(~is_blank) if is_quantity.any() else len(repeated)

    near_misses = _pairs(np.bincount(_matches(predictors[originals]))).sum()
    response_ties = _pairs(np.unique(y[originals], return_counts=True)[1]).sum()
    by_chance = near_misses * _odds(response_ties, len(originals))
    by_chance += _odds(ties.min() + 1, len(sampled))
    is_unlikely = special.pdtrc(matches - 1, by_chance) < SELDOM
    return bool(matches > BEYOND_CHANCE * by_chance and is_unlikely)


def _with_near_copies(x: Floats, y: Floats, labels: Ints) -> Ints:
    originals = np.unique(labels, return_index=True)[1]
    # Enough columns to tell rows apart, from all over a wide design.
    some = np.column_stack([x[:, :: max(1, x.shape[1] // 200)], y])[originals]
    ordered = np.sort(some[:: max(1, len(some) // SAMPLED_ROWS)], axis=0)
    is_continuous = (np.diff(ordered, axis=0) > 0).sum(axis=0) + 1 >= HARDLY_TIED * len(ordered)
    spreads = ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 4]
    if np.count_nonzero(is_continuous) < CONTINUOUS_COLUMNS or not spreads[is_continuous].all():
        return labels
    scaled = some[:, is_continuous] / spreads[is_continuous]
    mixes = np.random.default_rng(0).normal(size=(scaled.shape[1], DIRECTIONS))
    tree = spatial.KDTree(scaled @ mixes / np.sqrt(mixes.size))
    first, second = tree.query_pairs(2 * NEAR, output_type="ndarray").T
    gaps = np.abs(some[first] - some[second])
    is_near = (gaps <= 3 * NEAR * np.where(spreads > 0, spreads, SAME_VALUE)).all(axis=1)
    if not is_near.any():
        return labels
    links = np.ones(is_near.sum()), (first[is_near], second[is_near])
    graph = sparse.coo_matrix(links, shape=(len(originals), len(originals)))
    components = sparse.csgraph.connected_components(graph, directed=False)[1]
    return units_of(len(y), components[labels])


def _tied_pairs(columns: Floats) -> Ints:
    """For each column, how many pairs of rows have the same value."""
    positions = np.arange(len(columns))[:, None]
    opens_run = np.diff(np.sort(columns, axis=0), axis=0, prepend=-np.inf) > 0
    run_starts = np.maximum.accumulate(positions * opens_run, axis=0)
    return (positions - run_starts).sum(axis=0)


def _pairs(sizes: Ints) -> Floats:
    return sizes * (sizes - 1.0) / 2


def _odds(tied_pairs: float, rows: int) -> float:
    return tied_pairs / max(rows * (rows - 1) / 2 - tied_pairs, 1)
