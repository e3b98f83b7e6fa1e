"""Which rows are copies.

Rows that are identical in the formula's columns are copies if there are many of them, and far more
than chance explains. Chance shows itself in near misses: rows that share their predictors but not
their response. Where the columns are many for the rows, a model can learn a single copy by heart,
so one pair is enough, and it need only be nearly identical.
"""

import numpy as np
from scipy import sparse, spatial, special

from ..arrays import Floats, Ints
from .labels import first_rows, numbered, row_hashes

# Many: this share of the rows repeat another. Fewer shrink a standard error by about 5% at most.
# And so many different rows are repeated, since one or two may be piles, as of rows of zeros.
LEAST_SHARE, FEWEST_REPEATED = 0.05, 6
BEYOND_CHANCE = 10  # times the matches that the near misses explain
FEWEST_FOR_DIVISOR = 24  # different rows, whose counts then hardly ever share a divisor by chance
FEW_ROWS_PER_COLUMN = 20
# Nearly identical: in every column within this share of its spread, and within this share of
# the distance to the next row in at least so many columns.
NEAR, MANY_COLUMNS = 0.05, 10
DIRECTIONS, NEIGHBOURS = 12, 8  # of the search for close rows


def find_copies(x: Floats, y: Floats) -> Ints:
    """A label for each row, which only its copies share."""
    predictors, responses = row_hashes(x), row_hashes(y[:, None])
    rows = numbered(predictors ^ np.invert(responses) * np.uint64(3))
    firsts, counts = first_rows(rows), np.bincount(rows)
    if len(counts) >= FEWEST_FOR_DIVISOR and (times := int(np.gcd.reduce(counts))) > 1:
        entries = _entries(rows, times)
        return find_copies(x[first_rows(entries)], y[first_rows(entries)])[entries]
    repeated = np.count_nonzero(counts > 1)
    are_many = repeated >= FEWEST_REPEATED and len(counts) <= (1 - LEAST_SHARE) * len(y)
    labels = np.arange(len(y))
    if not (are_many or is_wide(x)):
        return labels
    least = BEYOND_CHANCE * _chance_matches(predictors[firsts], responses[firsts])
    if are_many and repeated > least:
        labels = rows
    if is_wide(x):
        kin, is_copied = _near_copies(np.column_stack([x, y])[firsts], counts)
        if len(np.unique(kin[is_copied])) > least:
            labels = numbered(np.where(is_copied[rows], -1 - kin[rows], labels))
    return labels


def is_wide(x: Floats) -> bool:
    return x.shape[1] >= MANY_COLUMNS and len(x) <= FEW_ROWS_PER_COLUMN * x.shape[1]


def _entries(rows: Ints, times: int) -> Ints:
    """Where the whole table was entered several times, each row's place in the one table."""
    return numbered(np.argsort(np.argsort(rows, kind="stable")) // times)


def _chance_matches(predictors: Ints, responses: Ints) -> float:
    """How many matches to expect beside the near misses among some different rows."""
    near_misses, ties = _pairs(predictors), _pairs(responses)
    return near_misses * ties / max(special.comb(len(responses), 2) - ties, 1)


def _pairs(values: Ints) -> float:
    counts = np.bincount(numbered(values))
    return float(counts @ (counts - 1)) / 2


def _near_copies(table: Floats, counts: Ints) -> tuple[Ints, Ints]:
    """For different rows, each seen `counts` times: labels, and which rows have a copy."""
    table -= table.mean(axis=0)
    spreads = np.sqrt(np.einsum("ij,ij->j", table, table) / len(table))
    table /= np.where(spreads > 0, spreads, 1.0)
    # Random directions keep distances roughly, and are few enough for a tree to search.
    directions = np.random.default_rng(0).normal(size=(table.shape[1], DIRECTIONS))
    tree = spatial.KDTree(table @ directions / np.sqrt(directions.size))
    has_close = tree.query(tree.data, [2], distance_upper_bound=NEAR)[0][:, 0] < NEAR
    links = []
    for row in np.flatnonzero(has_close | (counts > 1)):
        around = tree.query(tree.data[row], range(1, min(NEIGHBOURS, len(table)) + 1))[1]
        gaps = np.abs(table[around] - table[row])
        is_near = gaps.max(axis=1) <= NEAR
        far = max(gaps[is_near].max() / NEAR, NEAR)
        differences = np.count_nonzero(gaps[~is_near] > far, axis=1)
        if len(differences) and differences.min() >= MANY_COLUMNS:
            links += [(row, other) for other in around[is_near]]
    ends = np.array(links, dtype=np.intp).reshape(-1, 2).T
    graph = sparse.coo_matrix((np.ones(len(links)), tuple(ends)), shape=(len(table), len(table)))
    kin = sparse.csgraph.connected_components(graph, directed=False)[1]
    return kin, np.isin(np.arange(len(table)), ends)
