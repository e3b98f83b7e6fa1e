"""Training and validation sets for the splits of a scheme.

Where the validation sets partition the rows, no training set's rows are read. With few columns, its
summary is the merge of the other folds'. With many, those would outweigh the rows, so it is the
summary of all the rows less its own fold's. The other folds also tune a model within it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError
from ..linalg.summary import WIDEST_CHEAP_SQUARE, Summary, merge, reflected, without
from .schemes import FOLDS, Partitioning, Scheme
from .source import Data, Fold, Folds, Score

if TYPE_CHECKING:
    from .rows import Rows

Part = TypeVar("Part", bound=Data)

FEWEST_INNER_FOLDS = 4
# The summaries of all repeats are kept if they have this share of the data's cells, or this many.
KEPT_SHARE, KEPT_CELLS = 0.25, 2**22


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


class _Unkept(Subset):
    """A fold whose summary is not worth its room. Its centred rows stand in, made for each use."""

    @property
    def summary(self) -> Summary:
        rows = self.source
        return reflected(rows.x, rows.y, rows.weights, self.positions, rows.rounding)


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
            yield _TwinFold(self._without(part), part, self.left_out, self.twin_scores)

    def _without(self, part: Data) -> "Union":
        return Union(_others(self.parts, part), self.scheme, part, {})


@dataclass(frozen=True, eq=False)
class Remainder(Union):
    """A union in memory, whose summary comes from that of the `whole` that it is cut from."""

    parts: Sequence[Subset]
    source: "Rows"
    whole: "Rows | Remainder"

    @cached_property
    def summary(self) -> Summary:
        return _remaining_summary(self.source, self.positions, self.whole, self.left_out)

    def _without(self, part: Data) -> "Remainder":
        return Remainder(_others(self.parts, part), self.scheme, part, {}, self.source, self)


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
        partitions = self.scheme.partitions(self.rows.units, self.seed, self.rows.rare_units)
        for repeat, partition in enumerate(partitions):
            parts = self.kept.get(repeat) or self._parts(repeat, partition)
            if not FEWEST_INNER_FOLDS < len(parts) <= FOLDS:
                yield from self._folds_to_split_again(parts)
            elif self._has_many_columns:
                yield from self._remainders(parts)
            else:
                yield from folds_of_parts(parts, self.scheme)
                if repeat in self.kept and parts[0].count > 2 * self.rows.x.shape[1]:
                    self.rows.fold_summaries[:] = [part.summary for part in parts]

    @property
    def _has_many_columns(self) -> bool:
        return self.rows.x.shape[1] >= WIDEST_CHEAP_SQUARE

    def _parts(self, repeat: int, partition: Sequence[Ints]) -> list[Subset]:
        rows, width = self.rows, self.rows.x.shape[1]
        cells = self.scheme.count(rows.units) * min(len(partition[0]), width) * width
        are_kept = cells <= max(KEPT_SHARE * rows.count * width, KEPT_CELLS)
        kind = _Unkept if self._has_many_columns and not are_kept else Subset
        parts = [kind(rows, own, self.scheme, self.seed) for own in partition]
        if are_kept:
            self.kept[repeat] = parts
        return parts

    def _remainders(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        rows, scheme, twin_scores = self.rows, self.scheme, dict[Hashable, Any]()
        for part in parts:
            yield Fold(Remainder(_others(parts, part), scheme, part, twin_scores, rows, rows), part)

    def _folds_to_split_again(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        rows = self.rows
        merges = None if self._has_many_columns else _all_but_one([part.summary for part in parts])
        for part in parts:
            others = np.delete(np.arange(rows.count), part.positions)
            summarise = partial(_remaining_summary, rows, others, rows, part)
            known = next(merges) if merges else summarise()
            yield Fold(Subset(rows, others, self.scheme, self.seed, known), part)


def _drawn_folds(rows: "Rows", scheme: Scheme, seed: int) -> Iterator[Fold]:
    for train, test in scheme.splits(rows.units, seed, rows.rare_units):
        yield Fold(Subset(rows, train, scheme, seed), Subset(rows, test, scheme, seed))


def _remaining_summary(
    source: "Rows", positions: Ints, whole: "Rows | Remainder", left_out: Data
) -> Summary:
    def read(columns: Ints) -> Floats:
        return source.x[np.ix_(positions, columns)]

    is_tall = len(positions) > 2 * source.x.shape[1]
    found = without(whole.summary, left_out.summary, read) if is_tall else None
    return found or source.summary_of(positions)


def _others(parts: Sequence[Part], left_out: Data) -> list[Part]:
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
