"""Whether rows that match are copies, or alike by chance.

If rows match by chance, then their values are often tied, and many more rows nearly match: in all
but one column. Those ties and near misses say how many whole matches chance would give.
"""

import numpy as np
from scipy import special

from ..arrays import Floats, Ints, Mask
from ..linalg.views import Matrix, View, by_columns, pieces
from .signatures import first_rows, matching, sampled, signatures

# Matches are copies if chance would give this many times fewer, and so many this seldom. Tuned.
BEYOND_CHANCE, SELDOM = 10, 0.01
NEARLY_EVERY = 0.1  # the share of rows that may have fewer copies
FEWEST_DISTINCT, PROBES, MOST_DECIMALS = 3, 10, 6


def is_copied(x: Matrix, y: Floats, labels: Ints, predictors: Floats) -> Mask:
    """For each label, whether its rows are copies of the first."""
    sizes = np.bincount(labels)
    none = np.zeros(len(sizes), dtype=bool)
    if len(sizes) < FEWEST_DISTINCT or sizes.max() == 1:
        return none

    def whole(rows: Ints) -> Floats:
        both, view = np.empty((len(rows), x.shape[1] + 1), order="F"), View.of(x)
        for own in pieces(x.shape[1], len(rows)):
            both[:, :-1][:, own] = view[rows, own]
        both[:, -1] = y[rows]
        return both

    originals = first_rows(labels)
    sample, repeated = whole(sampled(originals)), originals[sizes > 1]
    telling = repeated[~_is_at_the_limits(x, y, repeated, sample)]
    if not len(telling):
        return none
    tie_rates = by_columns(_tie_rates, sample)
    # Were the columns independent, and were they so dependent that few of them decide.
    if_independent = _pairs(sizes) * np.exp(max(np.log(tie_rates).sum(), -100))
    differences = _differences_from_nearest(whole(sampled(telling, PROBES)), sample)
    if_dependent = min(tie_rates.min(), 0.5 ** min(differences, 100))
    by_chance = if_independent + if_dependent
    by_chance += _like_near_misses(matching(predictors[originals]), y[originals], tie_rates[-1])
    finest = int(tie_rates.argmin())
    if finest < x.shape[1] and _is_beyond_chance(len(telling), by_chance):
        others = signatures(x, 2, without=finest), signatures(y[:, None], 1)
        cells = matching(np.hstack(others)[originals])
        by_chance += _like_near_misses(cells, x[originals, finest], tie_rates[finest])
    if not _is_beyond_chance(len(telling), by_chance):
        return none
    return sizes <= sizes[labels[telling]].max()  # a larger pile at the limits is still no copy


def _pairs(sizes: Ints) -> float:
    """Of rows that could match. Copying nearly every row many more times must not hide copies."""
    if_twice, times = np.minimum(sizes, 2).sum(), np.quantile(sizes, NEARLY_EVERY, method="lower")
    return float(special.comb(max(sizes.sum() / times, if_twice), 2))


def _is_beyond_chance(matches: int, expected: float) -> bool:
    return matches > BEYOND_CHANCE * expected and special.pdtrc(matches - 1, expected) < SELDOM


def _is_at_the_limits(x: Matrix, y: Floats, rows: Ints, sample: Floats) -> Mask:
    """Rows pile up where nothing happened, or a scale ends. The finest columns show that."""
    value_counts = by_columns(_value_counts, sample)
    at_limits = np.full(len(rows), value_counts.max() > 2)
    for j in np.flatnonzero(value_counts > max(value_counts.max() / 2, 2)):
        values = (x[:, j] if j < x.shape[1] else y)[rows[at_limits]]
        is_inside = (values > sample[:, j].min()) & (values < sample[:, j].max()) & (values != 0)
        at_limits[at_limits] = ~is_inside
        if not at_limits.any():
            break
    return at_limits


def _value_counts(columns: Floats) -> Ints:
    return np.count_nonzero(np.diff(np.sort(columns, axis=0), axis=0), axis=0) + 1


def _tie_rates(columns: Floats) -> Floats:
    """For each column, the share of pairs of rows that have the same value. It is never zero."""
    positions = np.arange(len(columns))[:, None]
    opens_run = np.diff(np.sort(columns, axis=0), axis=0, prepend=-np.inf) > 0
    run_starts = np.maximum.accumulate(positions * opens_run, axis=0)
    seen = ((positions - run_starts).sum(axis=0) + 0.001) / (special.comb(len(columns), 2) + 1)
    # Few rows may show no tie, although their rounding makes ties likely.
    units = _last_digits(columns)
    return np.maximum(seen, units / (np.ptp(columns, axis=0) + 2 * units + 1e-300))


def _differences_from_nearest(rows: Floats, sample: Floats) -> float:
    """In how many columns one of these rows typically differs from the most similar other."""
    counts = (np.count_nonzero(sample != row, axis=1) for row in rows)
    return float(np.median([own[own > 0].min() for own in counts]))


def _like_near_misses(cells: Ints, values: Floats, tie_rate: float) -> float:
    """The matches to expect beside the rows that share a cell, and differ only in these values."""
    order = np.lexsort([values, cells])
    gaps = np.diff(values[order])[np.diff(cells[order]) == 0]
    sizes, (unit,) = np.bincount(cells), _last_digits(sampled(values)[:, None])
    pairs = special.comb(sizes[sizes > 1], 2).sum()
    return max(pairs * tie_rate / (1 - tie_rate), np.sum(unit / gaps[gaps > 0]))


def _last_digits(columns: Floats) -> Floats:
    """The unit to which each column was rounded, or 0 if it was not."""
    units = np.zeros(columns.shape[1])
    for decimals in range(MOST_DECIMALS, -1, -1):
        units[(columns == columns.round(decimals)).all(axis=0)] = 10.0**-decimals
    return units
