"""The design: a formula's columns on the training rows, and the way those rows are to be split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError, check_choice, check_count, listed
from ..families import BINOMIAL, FAMILIES, GAUSSIAN, POISSON, Family
from ..formula.coding import Coding
from ..formula.columns import as_frame, is_dask_frame
from ..formula.learning import learn_spec
from ..formula.limits import LIKELIHOOD, OF_A_DESIGN, PARTITIONS, Footprint, Words, check_size
from ..formula.new_rows import encode_labelled
from ..formula.response import Response
from ..formula.sample import Sample
from ..formula.spec import Spec
from ..linalg.solution import Solution
from ..linalg.summarizing import summarize
from ..linalg.summary import Summary, rounding_of
from ..linalg.views import cells_held, select
from .dask_frames import held_out_source, learn_source
from .other_columns import MOST_ROWS, other_measurements
from .partitioned_rows import refuse
from .plans import Resampling, default_scheme, resolve_scheme
from .rows import Rows
from .schemes import Scheme
from .signatures import first_rows, matching, signatures
from .source import Data, Folds, Source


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
        return self.source.split(scheme, self.seed)

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self.source, Rows)

    @property
    def is_grouped(self) -> bool:
        return self.sample.groups is not None

    def factors_within_groups(self, terms: Sequence[int]) -> list[int]:
        """Those of the terms that have each level in one group: a new group brings new levels."""
        layout, groups = self.spec.layout, self.sample.groups
        if groups is None or not self.is_in_memory:
            return []

        def lies_within(term: int) -> bool:
            columns, is_main = layout.columns([term]), len(layout.terms[term]) == 1
            if len(columns) < groups.max() or not (is_main and layout.has_factor(term)):
                return False
            own = select(self.rows.x, columns=columns)
            levels = matching(signatures(own, 2))  # whatever the contrasts
            return np.array_equal(groups, groups[first_rows(levels)][levels])

        return [term for term in terms if lies_within(term)]

    def without_groups(self) -> "Design":
        rows, sample = replace(self.rows, groups=None), replace(self.sample, groups=None)
        return replace(self, source=rows, sample=sample)

    @cached_property
    def full(self) -> Solution:
        """Least squares on every column."""
        return self._solved(self.spec.coding)

    @property
    def has_constant(self) -> bool:
        return self.spec.layout.intercept or self.full.has_constant

    def has_more_rows_than(self, count: int) -> bool:
        return self.source.has_more_rows_than(count)

    def summary_of_few(self, columns: Ints) -> Summary:
        """From the rows, so that a wide summary need not be held beside each fold's."""
        if not self.is_in_memory:
            return super().summary_of_few(columns)
        rows, rounding = self.rows, rounding_of(self.rows.rounding, columns)
        return summarize(select(rows.x, columns=columns), rows.y, rows.weights, None, rounding)

    def solve(self, coding: Coding) -> Solution:
        return self.full if coding is self.spec.coding else self._solved(coding)

    def _solved(self, coding: Coding) -> Solution:
        aliased = None if self.original is None else self.original.solve(coding).span.aliased
        return Solution(coding.summary(self.summary), self.spec.layout.intercept, aliased)

    def minus_twice_log_likelihood(self, deviance: float) -> float:
        """Of a model with this deviance, with the constants that statsmodels keeps."""
        if not self.family.is_gaussian:
            return deviance + self._saturated_misfit
        if not deviance:
            return -np.inf
        return self.count * (np.log(2 * np.pi * deviance / self.count) + 1) - self.source.log_weight

    @cached_property
    def _saturated_misfit(self) -> float:
        rows = self.rows
        return -2 * float(rows.weights_or_ones @ self.family.saturated_log_likelihoods(rows.y))

    def resampled(self, cv: Resampling, seed: int) -> "Design":
        check_count("seed", seed, 0)
        scheme = None if cv is None else resolve_scheme(cv, self.source, self.sample.complete)
        return replace(self, scheme=scheme, seed=seed)

    def check_room(self, work: Footprint, words: Words = OF_A_DESIGN) -> None:
        """Refuse work that could run out of memory."""
        layout = self.spec.layout
        columns, words = int(layout.bounds[-1]), layout.blamed(words)
        if not self.is_in_memory:  # the rows stay where they are
            check_size(
                self.count, columns, replace(work, designs=0, vectors=0) + PARTITIONS, 0, words
            )
            return
        work = work if self.family.is_gaussian else work + LIKELIHOOD
        check_size(self.count, columns, work, cells_held(self.rows.x), words)

    def expect_folds(self) -> None:
        """Rows in partitions then give their summary from the same pass as the folds'."""
        if not self.is_in_memory:
            _ = self.folds

    def on_held_out(self, frame: Any) -> "Design":
        """The same columns on the complete rows of another frame."""
        if is_dask_frame(frame):
            _check_is_gaussian(self.family)
            weights_column = self.sample.weights_column
            return replace(self, source=held_out_source(self.spec, frame, weights_column))
        x, y, offset, weights = encode_labelled(self.spec, frame, self.sample.weights_column)
        _check_response(self.spec.response, y, self.family)
        rows = Rows(x, y, weights, known_copies=np.arange(len(y)))
        return replace(self, source=with_offset(rows, offset, self.family))


def build_design(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    family: str | None = None,
    *,
    hierarchical: bool = True,
) -> Design:
    """Without a `family`, labels of two classes are binomial, and all else is Gaussian."""
    if family is not None:
        check_choice("family", family, FAMILIES)
    allow_classes = family in (None, BINOMIAL.name)
    if is_dask_frame(data):
        _check_is_gaussian(FAMILIES[family or GAUSSIAN.name])
        spec, sample, source = learn_source(
            formula, data, weights, groups, allow_classes, hierarchical
        )
        _check_is_gaussian(_family_of(spec.response, family))
        return Design(spec, GAUSSIAN, source, sample, is_from_pandas=False)
    spec, sample, x, y, offset = learn_spec(
        formula, data, weights, groups, allow_classes=allow_classes, hierarchical=hierarchical
    )
    chosen = _family_of(spec.response, family)
    _check_response(spec.response, y, chosen)
    has_classes = chosen is BINOMIAL
    rows = Rows(x, y, sample.weights, sample.groups, spec.rounding, has_classes=has_classes)
    rows = with_offset(rows, offset, chosen)
    if len(sample.complete) <= MOST_ROWS:
        others = other_measurements(as_frame(data), spec.numeric_columns, sample.complete)
        rows = replace(rows, others=others)
    if offset is not None and np.ptp(rows.y) == 0:
        raise FormulaicSelectError("The response is constant once the offset is taken off.")
    return Design(spec, chosen, rows, sample, is_from_pandas=isinstance(data, pd.DataFrame))


def with_offset(rows: Rows, offset: Floats | None, family: Family) -> Rows:
    """Least squares takes the offset off the response. Other families add it to η."""
    if offset is None:
        return rows
    y = rows.y - offset if family.is_gaussian else rows.y
    return replace(rows, y=y, offset=offset)


def _family_of(response: Response, name: str | None) -> Family:
    if name:
        return FAMILIES[name]
    has_labels = bool(response.classes) and not response.is_boolean
    return BINOMIAL if has_labels else GAUSSIAN


def _check_is_gaussian(family: Family) -> None:
    if not family.is_gaussian:
        refuse(f"A {family.name} model")


def _check_response(response: Response, y: Floats, family: Family) -> None:
    name = response.variable.name
    if family.name == BINOMIAL.name and not np.isin(y, [0, 1]).all():
        values = [f"{value:g}" for value in np.unique(y)]
        way_out = f"Name the class to model, as in I({response.variable.source} == {values[-1]})."
        if y.min() >= 0 and y.max() <= 1:
            way_out = (
                "For shares of trials, write the response as cbind(successes, failures), and you "
                "will be shown the code that makes one row a trial."
            )
        raise FormulaicSelectError(
            f"A binomial response is 0 or 1, boolean or two classes, but {name!r} holds "
            f"{listed(values, 4)}. {way_out}"
        )
    if family.name == POISSON.name and y.min() < 0:
        raise FormulaicSelectError(
            f"A Poisson response cannot be negative, but {name!r} holds {y.min():g}. Correct the "
            "value, or use family='gaussian'."
        )
