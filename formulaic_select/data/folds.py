"""Training and validation summaries for the splits of a scheme.

Where the validation sets partition the rows, the rows are read once: each training summary is the
merge of the other folds'.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError
from ..linalg.summary import ROUNDING, Summary, merge, summarize
from .plans import FOLDS, ten_fold
from .schemes import Partitioning, Scheme, units_of

FEWEST_INNER_FOLDS = 4

Sums = tuple[Any, ...]  # numbers or arrays, whose shapes do not depend on the rows


@dataclass(frozen=True, eq=False)
class Rows:
    """Observations. Rows of one unit are never split between training and validation."""

    x: Floats
    y: Floats
    weights: Floats | None
    units: Ints
    rounding: Floats | float = ROUNDING

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.x, self.y, self.weights, None, self.rounding)

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def summary_of(self, rows: Ints) -> Summary:
        return summarize(self.x, self.y, self.weights, rows, self.rounding)

    def take(self, rows: Ints) -> "Rows":
        """Some of the rows. Copies of a row share its unit."""
        weights = None if self.weights is None else self.weights[rows]
        units = units_of(len(rows), self.units[rows])
        return Rows(self.x.T.take(rows, axis=1).T, self.y[rows], weights, units, self.rounding)

    def total(self, measure: Callable[["Rows"], Sums]) -> Callable[[], Sums]:
        """Ask for the sums of a measure over blocks of the rows. Calling the result reads them."""
        return _Total(self, measure)

    def folds(self, scheme: Scheme, seed: int) -> "Folds":
        return Folds(self, scheme, seed)


@dataclass(frozen=True, eq=False)
class _Total:
    rows: Rows
    measure: Callable[[Rows], Sums]

    def __call__(self) -> Sums:
        return self.sums

    @cached_property
    def sums(self) -> Sums:
        count, width = self.rows.x.shape
        step = max(2**18 // max(width, 1), width)
        blocks = map(self.rows.take, np.split(np.arange(count), range(step, count, step)))
        return tuple(map(sum, zip(*map(self.measure, blocks), strict=True)))


@dataclass(frozen=True, eq=False)
class Folds:
    """A scheme's folds on some rows. Several models can go through them for one reading."""

    rows: Rows
    scheme: Scheme
    seed: int
    _parts: dict[int, list[Summary]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.scheme.count(self.rows.units)

    def __iter__(self) -> Iterator["OuterFold"]:
        rows = self.rows
        if not isinstance(self.scheme, Partitioning):
            for train, test in self.scheme.splits(rows.units, self.seed):
                yield _Drawn(rows.summary_of(train), rows.summary_of(test), rows, train)
            return
        for repeat, partition in enumerate(self.scheme.partitions(rows.units, self.seed)):
            parts = self._parts.get(repeat) or [rows.summary_of(fold) for fold in partition]
            if len(self) * rows.x.shape[1] <= len(rows.y):  # all of them are smaller than the data
                self._parts[repeat] = parts
            for index, others in enumerate(_all_but_one(parts)):
                yield _Part(others, parts[index], rows, partition[index], parts)


@dataclass(frozen=True, eq=False)
class Fold:
    train: Summary
    test: Summary


@dataclass(frozen=True, eq=False)
class OuterFold(Fold, ABC):
    """A fold that knows its rows, so that its training set can be split again."""

    source: Rows

    @abstractmethod
    def training_rows(self) -> Ints: ...

    @property
    def distinct(self) -> int:
        """How many rows it trains on, without the bootstrap's copies."""
        return self.train.count

    def inner(self, seed: int) -> Iterator[Fold]:
        """Folds within the training set, for tuning on it alone."""
        rows = self.source.take(self.training_rows())
        if not rows.units.any():
            raise FormulaicSelectError(
                "A training set holds a single row or group, so it cannot be split again to tune a "
                "model on it. Bring more rows or groups."
            )
        yield from rows.folds(ten_fold(rows.units), seed)


@dataclass(frozen=True, eq=False)
class _Drawn(OuterFold):
    drawn: Ints

    def training_rows(self) -> Ints:
        return self.drawn

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(np.bincount(self.drawn)))


@dataclass(frozen=True, eq=False)
class _Part(OuterFold):
    left_out: Ints
    parts: Sequence[Summary]

    def training_rows(self) -> Ints:
        return np.delete(np.arange(len(self.source.y)), self.left_out)

    def inner(self, seed: int) -> Iterator[Fold]:
        if not FEWEST_INNER_FOLDS < len(self.parts) <= FOLDS:
            return super().inner(seed)
        parts = [part for part in self.parts if part is not self.test]
        return map(Fold, _all_but_one(parts), parts)


def _all_but_one(parts: Sequence[Summary], outside: Sequence[Summary] = ()) -> Iterator[Summary]:
    """For each part, the merge of all the others. Halving keeps this near linear in the parts."""
    if len(parts) <= 3:
        for index in range(len(parts)):
            yield merge([*outside, *parts[:index], *parts[index + 1 :]])
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from _all_but_one(left, [merge([*outside, *right])])
    yield from _all_but_one(right, [merge([*outside, *left])])
