"""Training and validation sets for the splits of a scheme.

Where the validation sets partition the rows, the rows are read once: each training summary is the
merge of the other folds'. Those folds also tune a model within the training set.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Ints
from ..errors import FormulaicSelectError
from ..linalg.summary import Summary, merge
from .schemes import FOLDS, Partitioning, Scheme
from .source import Data, Fold, Folds, Score

if TYPE_CHECKING:
    from .rows import Rows

FEWEST_INNER_FOLDS = 4
# The summaries of all repeats are kept if they have fewer cells than the data, or than this.
KEPT_CELLS = 2**22


def folds_of_rows(rows: "Rows", scheme: Scheme, seed: int) -> Folds:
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

    source: "Rows"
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
    def rows(self) -> "Rows":
        return self.source.take(self.positions)

    @cached_property
    def folds(self) -> Folds:
        if self.rows.unit_count < 2:
            raise FormulaicSelectError(
                "A training set holds a single row or group, so it cannot be split again to tune a "
                "model on it. Bring more rows or groups."
            )
        return self.rows.split(self.scheme.within(self.rows, self.positions), self.seed)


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
        return merge([part.summary for part in self.parts])

    @cached_property
    def rows(self) -> "Rows":
        subsets = [part for part in self.parts if isinstance(part, Subset)]
        if not subsets:
            return self.parts[0].rows  # which refuses
        return subsets[0].source.take(np.sort(np.concatenate([s.positions for s in subsets])))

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


@dataclass(frozen=True, eq=False)
class _Partitions:
    rows: "Rows"
    scheme: Partitioning
    seed: int
    kept: dict[int, list[Subset]] = field(default_factory=dict)

    def folds(self) -> Iterator[Fold]:
        rows, scheme, width = self.rows, self.scheme, self.rows.x.shape[1]
        for repeat, partition in enumerate(
            scheme.partitions(rows.units, self.seed, rows.rare_units)
        ):
            parts = self.kept.get(repeat) or [
                Subset(rows, own, scheme, self.seed) for own in partition
            ]
            cells = scheme.count(rows.units) * min(parts[0].count, width) * width
            if cells <= max(rows.x.size, KEPT_CELLS):
                self.kept[repeat] = parts
            if FEWEST_INNER_FOLDS < len(parts) <= FOLDS:
                yield from folds_of_parts(parts, scheme)
                if repeat in self.kept and parts[0].count > 2 * width:
                    rows.fold_summaries[:] = [part.summary for part in parts]
            else:
                yield from self._folds_to_split_again(parts)

    def _folds_to_split_again(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        summaries = _all_but_one([part.summary for part in parts])
        for part, summary in zip(parts, summaries, strict=True):
            others = np.delete(np.arange(self.rows.count), part.positions)
            yield Fold(Subset(self.rows, others, self.scheme, self.seed, summary), part)


def _drawn_folds(rows: "Rows", scheme: Scheme, seed: int) -> Iterator[Fold]:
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
