"""A few numbers that stand for a whole row: fixed random mixes of its scaled columns."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.views import ALL, Matrix, View, by_columns, pieces, select
from .schemes import units_of

SAMPLED_ROWS = 1000
# Values this close, as a share of their column's spread, are one value stored in two ways.
SAME_VALUE = 1e-7
# A column this many spreads from zero, as timestamps are, would drown the digits of the others.
FAR_FROM_ZERO = 1e4


def signatures(columns: Matrix, count: int, without: int | None = None) -> Floats:
    """`count` numbers a row. Two rows differ in each by about their typical scaled difference."""
    centres, spreads = centres_and_spreads(columns)
    mixes = np.random.default_rng(0).normal(size=(len(spreads), count))
    mixes /= spreads[:, None] * np.sqrt(len(spreads))
    if without is not None:
        mixes[without] = 0.0
    is_far = np.abs(centres) > FAR_FROM_ZERO * spreads
    mixed = columns @ np.where(is_far[:, None], 0.0, mixes)
    for rows in pieces(*columns.shape) if is_far.any() else []:
        mixed[rows] += (columns[rows][:, is_far] - centres[is_far]) @ mixes[is_far]
    return mixed


def centres_and_spreads(columns: Matrix) -> Floats:
    return by_columns(_centres_and_spreads, sampled(columns))


def matching(*parts: Floats) -> Ints:
    """A number for each row, from 0 in order of appearance. Rows that match in all share it."""
    count = len(parts[0])
    rows: Ints | slice = ALL  # those that still match another
    labels: Ints = np.zeros(1, dtype=np.intp)  # at first, one for them all
    for signature in (column for part in parts for column in part.T):
        runs = _runs(signature[rows])
        is_shared = (np.bincount(runs) > 1)[runs]
        runs += labels * (count + 1)
        if not is_shared.any():
            return np.arange(count)
        rows = np.arange(count)[rows][is_shared]
        labels = units_of(len(rows), runs[is_shared])
    sources = np.arange(count)
    sources[rows] = sources[rows][first_rows(labels)][labels]
    return numbered(sources)


def numbered(sources: Ints) -> Ints:
    """Labels in order of appearance, from the position of each row's first match."""
    return (np.cumsum(sources == np.arange(len(sources))) - 1)[sources]


def first_rows(labels: Ints) -> Ints:
    """Where each label first appears, if they are numbered in that order."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def sampled(rows: Any, about: int = SAMPLED_ROWS) -> Any:
    """Evenly spaced rows, of an array or a view."""
    every = slice(None, None, max(1, len(rows) // about))
    return select(rows, every) if isinstance(rows, View) else rows[every]


def _centres_and_spreads(sample: Floats) -> Floats:
    """A spread is the mean deviation without the largest, which may be a wild value."""
    centres = np.median(sample[:3], axis=0)
    deviations = sample - centres
    np.abs(deviations, out=deviations)
    largest = deviations.argmax(axis=0), np.arange(deviations.shape[1])
    fallback = np.where(deviations[largest] > 0, deviations[largest], 1.0)
    deviations[largest] = 0.0
    means = deviations.mean(axis=0)
    return np.array([centres, np.where(means > 0, means, fallback)])


def _runs(values: Floats) -> Ints:
    order = np.argsort(values)
    begins = np.append(True, np.diff(values[order]) > SAME_VALUE)
    runs = np.empty_like(order)
    runs[order] = np.cumsum(begins)
    return runs
