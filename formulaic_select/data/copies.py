"""Which rows are copies: a table entered again, rows that match beyond chance, near copies."""

from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.views import Matrix, by_columns, pieces, select
from .chance_matches import is_copied
from .near_copies import near_copies
from .schemes import units_of
from .signatures import first_rows, matching, numbered, sampled, signatures

# A model can learn a near copy by heart only with few rows a column.
FEW_ROWS_PER_COLUMN = 20
# So many different rows hardly ever have counts with a common divisor by chance.
FEWEST_FOR_DIVISOR = 24
# Equal values differ by less than this share of their size, and this one of their column's range.
SINGLE_PRECISION, DUST = 1e-6, 1e-10


def find_copies(x: Matrix, y: Floats) -> Ints:
    """A number for each row, from 0 in order of appearance, which only its copies share."""
    predictors = signatures(x, 2)
    labels = matching(predictors, signatures(y[:, None], 1))
    sizes = np.bincount(labels)
    if len(sizes) >= FEWEST_FOR_DIVISOR and (times := int(np.gcd.reduce(sizes))) > 1:
        entries = _entries(labels, times)
        once = first_rows(entries)
        return find_copies(select(x, once), y[once])[entries]
    is_copy = is_copied(x, y, labels, predictors)[labels]
    is_wide = len(y) <= FEW_ROWS_PER_COLUMN * x.shape[1]
    if not (is_wide or is_copy.any()):
        return np.arange(len(y))
    labels = _confirmed(x, labels)
    originals = first_rows(labels)
    sources = np.where(is_copy, originals[labels], np.arange(len(y)))
    if is_wide:
        distinct = x if len(originals) == len(y) else select(x, originals)
        kin = units_of(len(originals), near_copies(distinct, y[originals]))
        has_kin = np.bincount(kin)[kin] > 1
        sources = np.where(has_kin[labels], originals[first_rows(kin)[kin]][labels], sources)
    return numbered(sources)


def surely_more_distinct_than(x: Matrix, y: Floats, count: int) -> bool:
    """Whether the first rows of tall data show that, without a look at the rest."""
    if len(y) <= FEW_ROWS_PER_COLUMN * x.shape[1]:
        return False
    head = 2 * count + 2
    return int(matching(signatures(np.column_stack([x[:head], y[:head]]), 1)).max()) >= count


def _entries(labels: Ints, times: int) -> Ints:
    """Where the whole table was entered several times, each row's number in the one table."""
    order = np.argsort(labels, kind="stable")
    sources = np.empty_like(order)
    sources[order] = np.repeat(order[::times], times)
    return numbered(sources)


def _confirmed(x: Matrix, labels: Ints) -> Ints:
    """Signatures cannot tell small values apart in a column that also holds huge ones."""
    sources = first_rows(labels)[labels]
    rows = np.flatnonzero(sources != np.arange(len(x)))
    dust = DUST * by_columns(partial(np.ptp, axis=0), sampled(x)) if len(rows) else 0.0
    for piece in pieces(len(rows), x.shape[1]):
        own = rows[piece]
        slack = SINGLE_PRECISION * np.abs(x[own]) + dust
        different = own[(np.abs(x[own] - x[sources[own]]) > slack).any(axis=1)]
        sources[different] = different
    return numbered(sources)
