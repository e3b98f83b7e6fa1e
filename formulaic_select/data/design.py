"""The design: a formula's columns on the training rows, and the way those rows are to be split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import check_count
from ..families import Family
from ..formula.design.coding import Coding
from ..formula.design.sample import Sample
from ..formula.design.spec import Spec
from ..linalg.solution import Solution
from ..linalg.summary import Summary
from .folds import split
from .labels import first_rows, numbered, row_hashes
from .plans import BlockFolds, Resampling, default_scheme, resolve_scheme
from .rows import Rows
from .schemes import Scheme
from .source import Data, Folds, Source
from .units import Dependence


@dataclass(frozen=True, eq=False)
class Design(Data):
    spec: Spec
    family: Family
    source: Source
    sample: Sample
    scheme: Scheme | None = None  # None for the default
    seed: int = 0
    is_from_pandas: bool = True
    # The design whose working rows these are. Their weights are too uneven to tell what is aliased.
    original: "Design | None" = None

    @property
    def count(self) -> int:
        return self.source.count

    @property
    def distinct(self) -> int:
        return self.source.distinct

    @property
    def summary(self) -> Summary:
        return self.source.summary

    @property
    def rows(self) -> Rows:
        return self.source.in_memory("A calculation on each row")

    @cached_property
    def folds(self) -> Folds:
        scheme = self.scheme or default_scheme(self.source, self.spec.width)
        if self.source.unit_kind == "blocks" and not isinstance(scheme, BlockFolds):
            return split(self.rows.ignoring_order(), scheme, self.seed)  # the user's scheme stands
        return split(self.source, scheme, self.seed)

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self.source, Rows)

    @property
    def is_grouped(self) -> bool:
        return self.sample.groups is not None

    @property
    def response(self) -> Floats:
        """As it was observed. Least squares holds it with any offset taken off."""
        rows = self.rows
        return rows.y + rows.offset_or_zero if self.family.is_least_squares else rows.y

    @property
    def is_near_random_walk(self) -> bool:
        """If so, no blocks are independent, and no test holds."""
        order = self.rows.dependence.order if self.is_in_memory else None
        return bool(order and order.is_near_random_walk)

    def factors_within_groups(self, terms: Sequence[int]) -> list[int]:
        """Those of the terms that have each level in one group: a new group brings new levels."""
        if not (self.is_grouped and self.is_in_memory):
            return []
        layout, groups = self.spec.layout, self.rows.units

        def lies_within(term: int) -> bool:
            columns, is_main = layout.columns([term]), len(layout.terms[term]) == 1
            if len(columns) < groups.max() or not (is_main and layout.has_factor(term)):
                return False
            levels = numbered(row_hashes(self.rows.x[:, columns]))  # whatever the contrasts
            return np.array_equal(groups, groups[first_rows(levels)][levels])

        return [term for term in terms if lies_within(term)]

    def without_groups(self) -> "Design":
        known = None if self.sample.counts is None else Dependence.declared(self.count)
        rows = replace(self.rows, groups=None, known_dependence=known).ignoring_order()
        return replace(self, source=rows, sample=replace(self.sample, groups=None))

    @cached_property
    def full(self) -> Solution:
        """Least squares on every column."""
        return self._solved(self.spec.coding)

    @property
    def has_constant(self) -> bool:
        return self.spec.layout.intercept or self.full.has_constant

    def has_more_rows_than(self, count: int) -> bool:
        return self.source.has_more_rows_than(count)

    def solve(self, coding: Coding) -> Solution:
        return self.full if coding is self.spec.coding else self._solved(coding)

    def _solved(self, coding: Coding) -> Solution:
        aliased = None if self.original is None else self.original.solve(coding).span.aliased
        return Solution(coding.summary(self.summary), self.spec.layout.intercept, aliased)

    def minus_twice_log_likelihood(self, deviance: float) -> float:
        """Of a model with this deviance, with the constants that statsmodels keeps."""
        if not self.family.is_least_squares:
            return deviance + self._saturated_misfit
        if not deviance:
            return -np.inf
        return self.count * (np.log(2 * np.pi * deviance / self.count) + 1) - self.source.log_weight

    @cached_property
    def _saturated_misfit(self) -> float:
        rows = self.rows
        return -2 * self.family.saturated_log_likelihood(rows.y, rows.weights_or_ones)

    def resampled(self, cv: Resampling, seed: int) -> "Design":
        check_count("seed", seed, 0)
        scheme = None if cv is None else resolve_scheme(cv, self.source, self.sample)
        return replace(self, scheme=scheme, seed=seed)

    def expect_folds(self) -> None:
        """Rows in partitions then give their summary from the same pass as the folds'."""
        if not self.is_in_memory:
            _ = self.folds
