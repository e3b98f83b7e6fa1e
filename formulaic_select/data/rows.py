"""Rows in memory."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask
from ..families import GAUSSIAN, Family
from ..formula.design.coding import Coding
from ..likelihood.optimum import Likelihood
from ..linalg.summarizing import summarize
from ..linalg.summary import ROUNDING, Summary, rounding_of
from .copies import is_wide
from .labels import row_hashes
from .passes import Passes, Sums, added
from .residuals import deviance_residuals, least_squares_residuals
from .units import Dependence, UnitKind

Measure = Callable[["Rows"], Sums]
Value = TypeVar("Value")

CHUNK_CELLS, FEWEST_CHUNK_ROWS = 2**19, 128  # tuned for speed
# With this many units of each class, chance alone puts both in every training set.
COMMON_CLASS = 30


@dataclass(frozen=True, eq=False)
class Rows:
    """A `Source` whose rows can be read one by one."""

    x: Floats
    y: Floats  # for least squares, with the offset taken off
    weights: Floats | None
    groups: NDArray[Any] | None = None  # the user's labels
    rounding: Floats | float = ROUNDING
    offset: Floats | None = None
    known_dependence: Dependence | None = None  # spares the search for it
    family: Family = GAUSSIAN

    @property
    def count(self) -> int:
        return len(self.y)

    @cached_property
    def dependence(self) -> Dependence:
        if self.known_dependence:
            return self.known_dependence
        if self.groups is not None:
            return Dependence.declared(self.count, self.groups)
        return Dependence.found(self.x, self.y, self._residuals)

    @property
    def copies(self) -> Ints:
        return self.dependence.copies

    @property
    def units(self) -> Ints:
        return self.dependence.units

    @property
    def unit_kind(self) -> UnitKind:
        return self.dependence.kind

    @cached_property
    def distinct(self) -> int:
        return int(self.copies.max()) + 1

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def summary(self) -> Summary:
        return summarize(self.x, self.y, self.weights, None, self.rounding)

    @cached_property
    def log_weight(self) -> float:
        return 0.0 if self.weights is None else float(np.log(self.weights).sum())

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(self.count) if self.weights is None else self.weights

    @property
    def offset_or_zero(self) -> Floats | float:
        return 0.0 if self.offset is None else self.offset

    @cached_property
    def rare_units(self) -> Mask | None:
        """The units that hold the rarer class, where splits must take care to share them out."""
        if not self.family.has_classes:
            return None
        holders = (np.bincount(self.units, self.y == label) > 0 for label in (0, 1))
        rarer = min(holders, key=np.count_nonzero)
        return rarer if np.count_nonzero(rarer) < COMMON_CLASS else None

    def ignoring_order(self) -> "Rows":
        if self.unit_kind != "blocks":
            return self
        return replace(self, known_dependence=Dependence.of_copies(self.copies))

    def has_more_rows_than(self, count: int) -> bool:
        if self.count <= count:
            return False
        # The first rows of tall data nearly always show it, without a search for copies.
        head = row_hashes(self.x[: 2 * count + 2])
        return (not is_wide(self.x) and len(np.unique(head)) > count) or self.distinct > count

    def in_memory(self, purpose: str) -> "Rows":
        return self

    def summary_of(self, rows: Ints) -> Summary:
        return summarize(self.x, self.y, self.weights, rows, self.rounding)

    def take(self, rows: Ints | slice) -> "Rows":
        """Some of the rows. A row that is taken twice is a copy."""
        return Rows(
            self.x[rows],
            self.y[rows],
            None if self.weights is None else self.weights[rows],
            None if self.groups is None else self.groups[rows],
            self.rounding,
            None if self.offset is None else self.offset[rows],
            self.dependence.take(rows),
            self.family,
        )

    def total(self, measure: Measure) -> Callable[[], Sums]:
        return self._passes.ask(measure, self._measured)

    def chunks(self) -> Iterator["Rows"]:
        """The rows, a few megabytes at a time, with every unit whole."""
        if self.unit_count == self.count:
            yield from self.stretches()
            return
        step = _chunk_rows(self.x.shape[1])
        order = np.argsort(self.units, kind="stable")
        ordered_units = self.units[order]
        starts = np.unique(np.searchsorted(ordered_units, ordered_units[::step]))
        for start, stop in pairwise([*starts, self.count]):
            yield self.take(order[start:stop])

    def stretches(self, extra_columns: int = 0) -> Iterator["Rows"]:
        """The rows in their order, a few megabytes at a time."""
        step = _chunk_rows(self.x.shape[1] + extra_columns)
        for start in range(0, self.count, step):
            yield self.take(slice(start, start + step))

    def coded(self, coding: Coding) -> "Rows":
        """With one model's own columns."""
        if coding.changes_nothing(self.x.shape[1]):
            return self  # with all that it has cached
        rounding = rounding_of(self.rounding, coding.firsts)
        x = coding.apply(self.x)
        return replace(self, x=x, rounding=rounding, known_dependence=self.dependence)

    def shared(self, key: Hashable, compute: Callable[["Rows"], Value]) -> Value:
        """What several measures need of one chunk, computed for the first of them."""
        if key not in self._shared:
            self._shared[key] = compute(self)
        return self._shared[key]

    @cached_property
    def _shared(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def _passes(self) -> Passes:
        return Passes()

    def _residuals(self) -> Floats:
        x, y, family = self.x, self.y, self.family
        if family.is_least_squares:
            residuals = least_squares_residuals(x, y, self.summary)
        else:
            likelihood = likelihood_of(self, family, intercept=True)
            residuals = deviance_residuals(likelihood, y, family)
        return np.sqrt(self.weights_or_ones) * residuals

    def _measured(self, measures: Sequence[Measure]) -> Sequence[Sums]:
        by_chunk = ([measure(chunk) for measure in measures] for chunk in self.chunks())
        return reduce(added, by_chunk)


def likelihood_of(rows: Rows, family: Family, intercept: bool) -> Likelihood:
    """Every procedure on these rows shares it, and so the fits that it remembers."""

    def make(own: Rows) -> Likelihood:
        return Likelihood(own.x, own.y, own.weights, own.offset, intercept, family, own.rounding)

    return rows.shared((Likelihood, family, intercept), make)


def _chunk_rows(columns: int) -> int:
    return max(CHUNK_CELLS // max(columns, 1), FEWEST_CHUNK_ROWS)
