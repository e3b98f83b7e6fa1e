"""The training and validation sets of a scheme.

Where the validation sets partition the rows, a training set's summary is the merge of the other
folds', and those folds also tune a model within it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, singledispatch
from itertools import zip_longest
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import FormulaicSelectError
from ..linalg.merging import merge
from ..linalg.summary import Summary
from .rows import Rows
from .schemes import FOLDS, Partitioning, Scheme
from .source import Data, Fold, Folds, Score, Source

FEWEST_INNER_FOLDS = 4
# The summaries of all repeats are kept if they have this share of the data's cells, or this many.
KEPT_SHARE, KEPT_CELLS = 0.25, 2**22


@singledispatch
def split(source: Source, scheme: Scheme, seed: int) -> Folds:
    """Rows that are not in memory register a way of their own."""
    rows = source.in_memory("Cross-validation")
    count = scheme.count(rows.units)
    if isinstance(scheme, Partitioning):
        return Folds(scheme, count, _Partitions(rows, scheme, seed).folds)
    return Folds(scheme, count, partial(_drawn_folds, rows, scheme, seed))


def folds_of_parts(parts: Sequence[Data], scheme: Scheme) -> Iterator[Fold]:
    """Validate on each part in turn."""
    twin_scores: dict[Hashable, Any] = {}
    for part in parts:
        yield Fold(Union(_others(parts, part), scheme, part, twin_scores), part)


@dataclass(frozen=True, eq=False)
class Subset(Data):
    """Some rows of a table in memory. A position may come more than once."""

    source: Rows
    positions: Ints
    scheme: Scheme  # which drew it
    seed: int
    known_summary: Summary | None = None

    @property
    def count(self) -> int:
        return len(self.positions)

    @cached_property
    def distinct(self) -> int:
        return int(np.count_nonzero(np.bincount(self.source.copies[self.positions])))

    @cached_property
    def summary(self) -> Summary:
        return self.known_summary or self.source.summary_of(self.positions)

    @cached_property
    def rows(self) -> Rows:
        return self.source.take(self.positions)

    @cached_property
    def folds(self) -> Folds:
        if self.rows.unit_count < 2:
            raise FormulaicSelectError(
                "A training set holds a single row or group, so it cannot be split again to tune a "
                "model on it. Bring more rows or groups."
            )
        return split(self.rows, self.scheme.within(self.rows, self.positions), self.seed)


@dataclass(frozen=True, eq=False)
class Union(Data):
    """All the parts of a partition but `left_out`."""

    parts: Sequence[Data]
    scheme: Scheme
    left_out: Data
    twin_scores: dict[Hashable, Any]

    @property
    def count(self) -> int:
        return sum(part.count for part in self.parts)

    @property
    def distinct(self) -> int:
        return sum(part.distinct for part in self.parts)

    @cached_property
    def summary(self) -> Summary:
        part = self.left_out
        if isinstance(part, Subset) and self.count <= part.source.x.shape[1]:
            return part.source.summary_of(self.positions)  # a wide summary is its rows, in order
        return merge([part.summary for part in self.parts])

    @cached_property
    def rows(self) -> Rows:
        if not isinstance(self.left_out, Subset):
            return self.left_out.rows  # which refuses
        return self.left_out.source.take(self.positions)

    @cached_property
    def positions(self) -> Ints:
        own = [part.positions for part in self.parts if isinstance(part, Subset)]
        return np.sort(np.concatenate(own))

    @property
    def folds(self) -> Folds:
        return Folds(self.scheme, len(self.parts), self._inner_folds)

    def _inner_folds(self) -> Iterator[Fold]:
        for part in self.parts:
            train = Union(_others(self.parts, part), self.scheme, part, {})
            yield _TwinFold(train, part, self.left_out, self.twin_scores)


@dataclass(frozen=True, eq=False)
class _TwinFold(Fold):
    """Tuning on part j without part i trains on the same rows as tuning on i without j.

    So one fit serves both, and the twin's score waits until its own training set asks for it.
    """

    twin: Data
    twin_scores: dict[Hashable, Any]

    def scored(
        self, model: Hashable, score: Callable[[Data, Sequence[Data]], Sequence[Score]]
    ) -> Score:
        if (model, self.test, self.twin) in self.twin_scores:
            return self.twin_scores.pop((model, self.test, self.twin))
        own, twins = score(self.train, [self.test, self.twin])
        self.twin_scores[model, self.twin, self.test] = twins
        return own


@dataclass(eq=False)
class _Partitions:
    rows: Rows
    scheme: Partitioning
    seed: int
    kept: dict[int, list[Subset]] = field(default_factory=dict)  # by repeat

    def folds(self) -> Iterator[Fold]:
        partitions = self.scheme.partitions(self.rows.units, self.seed, self.rows.rare_units)
        for repeat, partition in enumerate(partitions):
            parts = self.kept.get(repeat) or self._parts(repeat, partition)
            if FEWEST_INNER_FOLDS < len(parts) <= FOLDS:
                yield from folds_of_parts(parts, self.scheme)
            else:
                yield from self._folds_to_split_again(parts)

    def _parts(self, repeat: int, partition: Sequence[Ints]) -> list[Subset]:
        rows, width = self.rows, self.rows.x.shape[1]
        parts = [Subset(rows, own, self.scheme, self.seed) for own in partition]
        cells = self.scheme.count(rows.units) * min(len(partition[0]), width) * width
        if cells <= max(KEPT_SHARE * rows.count * width, KEPT_CELLS):
            self.kept[repeat] = parts
        return parts

    def _folds_to_split_again(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        is_wide = self.rows.count <= self.rows.x.shape[1]  # then merging saves nothing
        merged = () if is_wide else _all_but_one([part.summary for part in parts])
        for part, summary in zip_longest(parts, merged):
            rest = np.delete(np.arange(self.rows.count), part.positions)
            yield Fold(Subset(self.rows, rest, self.scheme, self.seed, summary), part)


def _drawn_folds(rows: Rows, scheme: Scheme, seed: int) -> Iterator[Fold]:
    for train, test in scheme.splits(rows.units, seed, rows.rare_units):
        yield Fold(Subset(rows, train, scheme, seed), Subset(rows, test, scheme, seed))


def _others(parts: Sequence[Data], left_out: Data) -> list[Data]:
    return [part for part in parts if part is not left_out]


def _all_but_one(parts: Sequence[Summary], outside: Sequence[Summary] = ()) -> Iterator[Summary]:
    """For each part, the merge of all the others. Halving keeps this near linear in the parts."""
    if len(parts) <= 3:
        for index in range(len(parts)):
            yield merge([*outside, *parts[:index], *parts[index + 1 :]])
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from _all_but_one(left, [merge([*outside, *right])])
    yield from _all_but_one(right, [merge([*outside, *left])])
