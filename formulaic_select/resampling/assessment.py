"""Each model's whole procedure, repeated on one training set and scored on its validation set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.design import Design
from ..data.folds import Fold
from ..formula.coding import Coding
from ..linalg.holdout import held_out_error
from ..linalg.solution import Solution
from ..linalg.summary import Summary
from ..selection.search import Rules
from .tuning import Tuner


class Assessment(NamedTuple):
    errors: dict[str, float]  # NaN where the training set is too small for the model
    terms: dict[str, tuple[int, ...]]  # that each search selected
    rows: int  # in the validation set
    held_out_ratio: float  # of those to the distinct training rows
    mean_weight: float


@dataclass(frozen=True, eq=False)
class Trial:
    design: Design
    train: Summary
    test: Summary
    distinct: int  # training rows
    inner: Callable[[], Iterable[Fold]]  # folds within the training set

    def assess(self, models: Sequence[str], searches: Mapping[str, Rules]) -> Assessment:
        fixed = {"null": self._null_error, "full": self._full_error, "ridge": self._ridge_error}
        errors, terms = {}, {}
        for name in models:
            if name in searches:
                errors[name], terms[name] = self._search(searches[name])
            else:
                errors[name] = fixed[name]()
        rows = self.test.count
        return Assessment(errors, terms, rows, rows / self.distinct, self.test.weight / rows)

    def _null_error(self) -> float:
        return float(np.sum(self.test.held_out_from(self.train, intercept=True)[:, -1] ** 2))

    def _full_error(self) -> float:
        return np.nan if self._saturated else self._refitted_error(self.design.spec.coding)

    def _ridge_error(self) -> float:
        tuner = Tuner(self.design)
        path = tuner.path(self.train)
        penalties = path.grid()
        if len(penalties) > 1:
            curve = tuner.fold_errors(self.inner(), penalties).mean(axis=0)
            penalties = penalties[[curve.argmin()]]
        return float(tuner.errors(path, self.test, penalties)[0])

    def _search(self, rules: Rules) -> tuple[float, tuple[int, ...]]:
        if rules.needs_full_model and self._saturated:
            return np.nan, ()
        _, last = rules.on(self.train, self.inner()).run()
        if len(last.span.aliased):  # which column gives way must not depend on the path
            return self._refitted_error(self.design.spec.layout.coding(last.terms)), last.terms
        rows = self.test.held_out_from(self.train, self.design.spec.layout.intercept)
        return held_out_error(last.span, rows), last.terms

    def _refitted_error(self, coding: Coding) -> float:
        model = Solution(coding.summary(self.train), self.design.spec.layout.intercept)
        rows = coding.summary(self.test).held_out_from(model.summary, model.intercept)
        return held_out_error(model.span, rows)

    @cached_property
    def _saturated(self) -> bool:
        """Whether the full model passes through every training row."""
        if self.design.spec.width + 1 < self.distinct:
            return False
        return Solution(self.train, self.design.spec.layout.intercept).rank >= self.distinct
