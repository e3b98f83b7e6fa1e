"""Each model's whole procedure, repeated on one training set and scored on its validation set."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..design.matrix import Design
from ..linalg.folds import Fold
from ..linalg.holdout import held_out_error
from ..linalg.solution import Solution
from ..linalg.summary import Summary
from ..selection.search import Rules
from .tuning import Tuner


class Score(NamedTuple):
    error: float  # NaN where the training set is too small for the model
    terms: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Trial:
    design: Design
    searches: Mapping[str, Rules]
    train: Summary
    test: Summary
    distinct: int  # training rows
    inner: Callable[[], Iterable[Fold]]  # folds within the training set

    def score(self, model: str) -> Score:
        if model == "null":
            return Score(float(np.sum(self.test.held_out_from(self.train, True)[:, -1] ** 2)))
        if model == "ridge":
            return self._ridge()
        rules = self.searches.get(model)
        needs_full = not rules or rules.direction == "backward" or rules.criterion.needs_full_model
        if (
            needs_full
            and self.design.width >= self.distinct - 1
            and self._full.rank >= self.distinct
        ):
            return Score(np.nan)
        if rules is None:
            rows = self.design.coding.summary(self.test).held_out_from(
                self._full.summary, self._intercept
            )
            return Score(held_out_error(self._full.span, rows))
        _, last = rules.on(self.train, self.inner()).run()
        span, test, train = last.span, self.test, self.train
        if len(span.aliased):  # which column gives way must not depend on the path: refit in order
            coding = self.design.layout.coding(last.terms)
            test, train = coding.summary(test), coding.summary(train)
            span = Solution(train, self._intercept).span
        return Score(held_out_error(span, test.held_out_from(train, self._intercept)), last.terms)

    @property
    def _intercept(self) -> bool:
        return self.design.layout.intercept

    @cached_property
    def _full(self) -> Solution:
        return Solution(self.design.coding.summary(self.train), self._intercept)

    def _ridge(self) -> Score:
        tuner = Tuner(self.design)
        path = tuner.path(self.train)
        penalties = path.grid()
        best = (
            tuner.fold_errors(self.inner(), penalties).mean(axis=0).argmin()
            if len(penalties) > 1
            else 0
        )
        return Score(float(tuner.errors(path, self.test, penalties[[best]])[0]))
