"""Training and validation sets: rows at some positions, or all a partition's parts but one."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError
from ..linalg.merging import merge, without
from ..linalg.summarizing import reflected
from ..linalg.summary import Summary
from ..linalg.thin import is_thin
from .schemes import Scheme
from .source import Data, Fold, Folds, Score

if TYPE_CHECKING:
    from .rows import Rows

Part = TypeVar("Part", bound=Data)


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
    def scores(self) -> dict[Hashable, Any]:
        """Of models that were fitted to all the other rows, until tuning asks for them."""
        return {}

    @cached_property
    def folds(self) -> Folds:
        if self.rows.unit_count < 2:
            raise FormulaicSelectError(
                "A training set holds a single row or group, so it cannot be split again to tune a "
                "model on it. Bring more rows or groups."
            )
        return self.rows.split(self.scheme.within(self.rows, self.positions), self.seed)


class Unkept(Subset):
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
        return Union(others(self.parts, part), self.scheme, part, {})


@dataclass(frozen=True, eq=False)
class Everything:
    """All the rows, for one pass through the folds."""

    source: "Rows"

    @cached_property
    def summary(self) -> Summary:
        """A copy, so that the cross-products which it keeps go when the pass ends."""
        return replace(self.source.summary)


@dataclass(frozen=True, eq=False)
class Remainder(Union):
    """A union in memory, whose summary comes from that of the `whole` that it is cut from."""

    parts: Sequence[Subset]
    left_out: Subset
    whole: "Remainder | Everything"

    @property
    def source(self) -> "Rows":
        return self.left_out.source

    @cached_property
    def summary(self) -> Summary:
        source, width = self.source, self.source.x.shape[1]
        if self.count <= 2 * width or is_thin(source.x):  # the rows cost no more
            return source.summary_of(self.positions)
        found = without(self.whole.summary, self.left_out.summary, self._columns)
        return found or source.summary_of(self.positions)

    def _columns(self, columns: Ints) -> Floats:
        return self.source.x[np.ix_(self.positions, columns)]

    def _without(self, part: Data) -> "Remainder":
        assert isinstance(part, Subset)
        return Remainder(others(self.parts, part), self.scheme, part, {}, whole=self)


@dataclass(frozen=True, eq=False)
class OuterFold(Fold):
    """Cross-validating a tuned model and tuning it on all the rows both fit its training set."""

    test: Subset

    def scored(
        self, model: Hashable, score: Callable[[Data, Sequence[Data]], Sequence[Score]]
    ) -> Score:
        return self.test.scores.pop(model, None) or super().scored(model, score)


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


def others(parts: Sequence[Part], left_out: Data) -> list[Part]:
    return [part for part in parts if part is not left_out]
