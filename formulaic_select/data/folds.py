"""The folds of a scheme.

Where the validation sets partition the rows, a training set's summary is as a rule the merge of
the other folds'. Where those would outweigh the rows, it is the summary of all the rows less its
own fold's, or else read from its rows. The other folds also tune a model within it.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Ints
from ..linalg.merging import merge
from ..linalg.summary import Summary
from .schemes import FOLDS, Partitioning, Scheme
from .source import Data, Fold, Folds
from .subsets import Everything, OuterFold, Remainder, Subset, Union, Unkept, others

if TYPE_CHECKING:
    from .rows import Rows

FEWEST_INNER_FOLDS = 4
MANY_COLUMNS = 256  # from here on, the folds' summaries can be worth doing without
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
        yield Fold(Union(others(parts, part), scheme, part, twin_scores), part)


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
            elif self._subtracts(parts[0]):
                yield from self._remainders(parts)
            else:
                yield from folds_of_parts(parts, self.scheme)
                if repeat in self.kept and parts[0].count > 2 * self.rows.x.shape[1]:
                    self.rows.fold_summaries[:] = [part.summary for part in parts]

    def _subtracts(self, part: Subset) -> bool:
        width = self.rows.x.shape[1]
        return isinstance(part, Unkept) or width >= max(MANY_COLUMNS, part.count)

    def _parts(self, repeat: int, partition: Sequence[Ints]) -> list[Subset]:
        rows, width = self.rows, self.rows.x.shape[1]
        cells = self.scheme.count(rows.units) * min(len(partition[0]), width) * width
        are_kept = cells <= max(KEPT_SHARE * rows.count * width, KEPT_CELLS)
        kind = Unkept if width >= MANY_COLUMNS and not are_kept else Subset
        parts = [kind(rows, own, self.scheme, self.seed) for own in partition]
        if are_kept or kind is Unkept:
            self.kept[repeat] = parts
        return parts

    def _remainders(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        twin_scores: dict[Hashable, Any] = {}
        whole = Everything(self.rows)
        for part in parts:
            train = Remainder(others(parts, part), self.scheme, part, twin_scores, whole)
            yield OuterFold(train, part)

    def _folds_to_split_again(self, parts: Sequence[Subset]) -> Iterator[Fold]:
        if self._subtracts(parts[0]):
            summaries: Iterator[Summary] = (fold.train.summary for fold in self._remainders(parts))
        else:
            summaries = _all_but_one([part.summary for part in parts])
        for part, summary in zip(parts, summaries, strict=True):
            rest = np.delete(np.arange(self.rows.count), part.positions)
            yield Fold(Subset(self.rows, rest, self.scheme, self.seed, summary), part)


def _drawn_folds(rows: "Rows", scheme: Scheme, seed: int) -> Iterator[Fold]:
    for train, test in scheme.splits(rows.units, seed, rows.rare_units):
        yield Fold(Subset(rows, train, scheme, seed), Subset(rows, test, scheme, seed))


def _all_but_one(parts: Sequence[Summary], outside: Sequence[Summary] = ()) -> Iterator[Summary]:
    """For each part, the merge of all the others. Halving keeps this near linear in the parts."""
    if len(parts) <= 3:
        for index in range(len(parts)):
            yield merge([*outside, *parts[:index], *parts[index + 1 :]])
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    yield from _all_but_one(left, [merge([*outside, *right])])
    yield from _all_but_one(right, [merge([*outside, *left])])
