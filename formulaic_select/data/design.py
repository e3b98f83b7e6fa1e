"""The design: a formula's columns on the training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import FormulaicSelectError, check_count
from ..formula.coding import Coding
from ..formula.learning import learn_spec
from ..formula.new_rows import encode_labelled
from ..formula.sample import Sample
from ..formula.spec import Spec
from ..linalg.solution import Solution
from ..linalg.summary import Summary, summarize
from .folds import Folds, Rows
from .plans import resolve_scheme


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec
    rows: Rows  # whose response has the offset taken off
    sample: Sample

    @cached_property
    def full(self) -> Solution:
        return self.solve(self.spec.coding)

    @property
    def has_constant(self) -> bool:
        return self.spec.layout.intercept or self.full.has_constant

    def solve(self, coding: Coding) -> Solution:
        return Solution(coding.summary(self.rows.summary), self.spec.layout.intercept)

    def folds(self, cv: Any, seed: int) -> Folds:
        check_count("seed", seed, 0)
        scheme = resolve_scheme(cv, self.rows.y, self.sample.groups, self.sample.complete)
        return self.rows.folds(scheme, seed)


def build_design(
    formula: str, data: Any, weights: Any = None, groups: Any = None, **options: bool
) -> Design:
    spec, sample, x, y, offset = learn_spec(formula, data, weights, groups, **options)
    if offset is not None and np.ptp(y := y - offset) == 0:
        raise FormulaicSelectError("The response is constant once the offset is taken off.")
    units = np.arange(len(y)) if sample.groups is None else sample.groups
    return Design(spec, Rows(x, y, sample.weights, units, spec.rounding), sample)


def held_out_summary(design: Design, test: Any) -> Summary | None:
    if test is None:
        return None
    x, y, offset, weights = encode_labelled(design.spec, test, design.sample.weights_column)
    return summarize(x, y - offset, weights)
