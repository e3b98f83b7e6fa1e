"""Which rows are copies.

Rows that are identical in the formula's columns are copies if there are many of them, and more than
chance explains. Chance shows itself in near misses: rows that match another in all but one column,
and in that column have a value which recurs too.
Where the columns are many for the rows, a model can learn a single copy by heart, so one pair is
enough, and it need only be nearly identical.
"""

import numpy as np
from scipy import sparse, spatial

from ..arrays import Floats, Ints, Mask
from .labels import first_rows, numbered, row_hashes

# Many: this share of the rows repeat another. Fewer shrink a standard error by about 5% at most.
# And so many different rows are repeated, since a few may be piles: zeros, or censored times.
LEAST_SHARE, FEWEST_REPEATED = 0.05, 10
BEYOND_CHANCE = 3  # times the near misses
TRIED_COLUMNS = 10  # for near misses
FEWEST_FOR_DIVISOR = 24  # different rows, whose counts then hardly ever share a divisor by chance
FEW_ROWS_PER_COLUMN = 20
# Nearly identical: in every column within this share of its spread, and within this share of
# the distance to the next row in at least so many columns.
NEAR, MANY_COLUMNS = 0.05, 10
DIRECTIONS, NEIGHBOURS = 12, 8  # of the search for close rows


def find_copies(x: Floats, y: Floats, identical: Ints) -> Ints:
    """A label for each row, which only its copies share, from those of `identical_rows`."""
    firsts, counts = first_rows(identical), np.bincount(identical)
    if (times := common_divisor(counts)) > 1:
        entries = _entries(identical, times)
        once = first_rows(entries)
        return find_copies(x[once], y[once], identical[once])[entries]
    labels: Ints = np.arange(len(y))
    are_many = len(counts) <= (1 - LEAST_SHARE) * len(y)
    if not (are_many or is_wide(x)):
        return labels
    table = np.column_stack([x, y])[firsts if len(firsts) < len(y) else slice(None)]
    if are_many and repeat_beyond_chance(table, counts):
        labels = identical
    if is_wide(x):
        kin, is_copied = _near_copies(table, counts)
        if is_copied.any() and len(set(kin[is_copied])) > BEYOND_CHANCE * _near_misses(table, -1):
            labels = numbered(np.where(is_copied[identical], -1 - kin[identical], labels))
    return labels


def common_divisor(counts: Ints) -> int:
    """How many times the whole table was entered, by how often each different row occurs."""
    return int(np.gcd.reduce(counts)) if len(counts) >= FEWEST_FOR_DIVISOR else 1


def repeat_beyond_chance(table: Floats, counts: Ints, sampled: float = 1.0) -> bool:
    """Of different rows, each seen `counts` times. They may be a `sampled` share of them all."""
    repeated, width = int(np.count_nonzero(counts > 1)), table.shape[1]
    tried = range(width - 1, -1, -1 - max(width - 2, 0) // TRIED_COLUMNS)
    return repeated >= FEWEST_REPEATED and all(
        repeated * sampled > BEYOND_CHANCE * _near_misses(table, column) for column in tried
    )


def is_wide(x: Floats) -> bool:
    return x.shape[1] >= MANY_COLUMNS and len(x) <= FEW_ROWS_PER_COLUMN * x.shape[1]


def _entries(identical: Ints, times: int) -> Ints:
    """Where the whole table was entered several times, each row's place in the one table."""
    return numbered(np.argsort(np.argsort(identical, kind="stable")) // times)


def _near_misses(table: Floats, column: int) -> int:
    others = row_hashes(np.delete(table, column, axis=1))
    return int(np.count_nonzero(_recurs(others) & _recurs(table[:, column])))


def _recurs(values: np.ndarray) -> Mask:
    labels = numbered(values)
    return np.bincount(labels)[labels] > 1


def _near_copies(table: Floats, counts: Ints) -> tuple[Ints, Mask]:
    """For different rows, each seen `counts` times: labels, and which rows have a copy."""
    spreads = table.std(axis=0)
    spreads[np.ptp(table, axis=0) == 0] = np.inf
    # Random directions keep distances roughly, and are few enough for a tree to search. One of
    # them is the response, which sets apart the rows that share a large factor's zeros.
    directions = np.random.default_rng(0).normal(size=(table.shape[1], DIRECTIONS))
    directions /= np.sqrt(directions.size)
    directions[-1, 0] = 0.5
    tree = spatial.KDTree(table @ (directions / spreads[:, None]))
    has_close = tree.query(tree.data, [2], distance_upper_bound=NEAR)[0][:, 0] < NEAR
    suspects, links = np.flatnonzero(has_close | (counts > 1)), []
    neighbours = tree.query(tree.data[suspects], range(1, min(NEIGHBOURS, len(table)) + 1))[1]
    for row, around in zip(suspects, neighbours, strict=True):
        gaps = np.abs(table[around] - table[row]) / spreads
        is_near = gaps.max(axis=1) <= NEAR
        far = max(gaps[is_near].max() / NEAR, NEAR)
        differences = np.count_nonzero(gaps[~is_near] > far, axis=1)
        if len(differences) and differences.min() >= MANY_COLUMNS:
            links += [(row, other) for other in around[is_near]]
    ends = np.array(links, dtype=np.intp).reshape(-1, 2).T
    graph = sparse.coo_matrix((np.ones(len(links)), tuple(ends)), shape=(len(table), len(table)))
    kin = sparse.csgraph.connected_components(graph, directed=False)[1]
    return kin, np.isin(np.arange(len(table)), ends)
