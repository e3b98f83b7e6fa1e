"""A few numbers that stand for a whole row: fixed random mixes of its scaled columns."""

import numpy as np

from ..arrays import Floats, Ints
from .schemes import units_of

SAMPLED_ROWS = 1000
# Values this close, as a share of their column's spread, are one value stored in two ways.
SAME_VALUE = 1e-7
# A column this many spreads from zero, as timestamps are, would drown the digits of the others.
FAR_FROM_ZERO = 1e4


def signatures(columns: Floats, count: int) -> Floats:
    """`count` numbers a row. Two rows differ in each by about their typical scaled difference."""
    sample = sampled(columns)
    centres, spreads = sample[0], np.abs(sample - sample[0]).mean(axis=0)
    spreads[spreads == 0] = 1.0
    mixes = np.random.default_rng(0).normal(size=(len(spreads), count))
    mixes /= spreads[:, None] * np.sqrt(len(spreads))
    is_far = np.abs(centres) > FAR_FROM_ZERO * spreads
    mixed = columns @ np.where(is_far[:, None], 0.0, mixes)
    if is_far.any():
        mixed += (columns[:, is_far] - centres[is_far]) @ mixes[is_far]
    return mixed


def matching(*parts: Floats) -> Ints:
    """A number for each row, from 0 in order of appearance. Rows that match in all share it."""
    count = len(parts[0])
    rows: Ints = np.arange(count)  # those that still match another
    labels: Ints = np.zeros(count, dtype=np.intp)
    for signature in (column for part in parts for column in part.T):
        runs = _runs(signature[rows])
        is_shared = np.bincount(runs)[runs] > 1
        rows, labels = rows[is_shared], (labels * (count + 1) + runs)[is_shared]
        labels = units_of(len(rows), labels)
    sources = np.arange(count)
    sources[rows] = rows[first_rows(labels)][labels]
    return numbered(sources)


def numbered(sources: Ints) -> Ints:
    """Labels in order of appearance, from the position of each row's first match."""
    return (np.cumsum(sources == np.arange(len(sources))) - 1)[sources]


def first_rows(labels: Ints) -> Ints:
    """Where each label first appears, if they are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def sampled(rows: np.ndarray, about: int = SAMPLED_ROWS) -> np.ndarray:
    return rows[:: max(1, len(rows) // about)]


def _runs(values: Floats) -> Ints:
    order = np.argsort(values)
    runs = np.empty_like(order)
    runs[order] = np.cumsum(np.diff(values[order], prepend=-np.inf) > SAME_VALUE)
    return runs
