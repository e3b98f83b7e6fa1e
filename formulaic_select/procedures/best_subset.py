"""The exact optimum of a criterion, over every model that a search could visit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.design import Design
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..linalg.solution import Solution
from ..linalg.subset_tree import TooMuchWork
from ..linalg.subsets import CHEAP_BUDGET, GENEROUS_BUDGET, Subsets
from .criteria import Criterion, FullModel
from .fixed import fit_terms
from .procedure import Model, Procedure
from .rules import Rules, TermNames, make_rules
from .stepwise import search_obstacle

WAY_OUT = "Set max_terms, use a stricter criterion or fewer terms, or use forward selection."


@dataclass(frozen=True, eq=False)
class BestSubset(Procedure):
    rules: Rules
    title = "Best subset"
    selects = True

    @classmethod
    def of(
        cls,
        design: Design,
        criterion: str | Criterion | None = None,
        keep: TermNames = None,
        max_terms: int | None = None,
    ) -> "BestSubset":
        if not design.family.is_least_squares:
            raise FormulaicSelectError(
                "Best subset is for least squares only. Use stepwise or lasso for this response."
            )
        rules = make_rules(design, "forward", criterion, keep, max_terms)
        if not rules.criterion.orders_by_rss:
            raise FormulaicSelectError(
                f"Best subset cannot go by {rules.criterion.name}. Use 'aic', 'aicc', 'bic', "
                "'ebic', 'cp' or 'adj_r2'; error_by_size() then cross-validates the size."
            )
        return cls(design.spec, design.family, rules)

    def obstacle(self, data: Data) -> str:
        return search_obstacle(self.spec, self.family, self.rules, data)

    def fit(self, data: Data) -> Model:
        try:
            terms = self._best(data, GENEROUS_BUDGET)
        except TooMuchWork:
            raise self._refusal("the best subset") from None
        return fit_terms(self.spec, self.family, data, terms)

    def if_cheap(self, data: Data, seeds: Sequence[tuple[int, ...]]) -> tuple[int, ...] | None:
        try:
            return self._best(data, CHEAP_BUDGET, seeds)
        except TooMuchWork:
            return None

    def by_size(self, data: Data) -> dict[int, Model]:
        try:
            found = self._subsets(data).best_by_size()
        except TooMuchWork:
            raise self._refusal("the best subset of every size") from None
        return {len(own.terms): fit_terms(self.spec, self.family, data, own.terms) for own in found}

    def full_model(self, data: Data) -> FullModel:
        variance = np.nan
        if self.rules.criterion.needs_full_model:
            variance = Solution(data.summary, self.spec.layout.intercept).variance
        return FullModel(data.count, self.spec.width, variance)

    def _best(
        self, data: Data, budget: int, seeds: Sequence[tuple[int, ...]] = ()
    ) -> tuple[int, ...]:
        ranks = np.arange(min(self.spec.layout.bounds[-1] + 2, data.count))
        scale, shift = self.rules.criterion.weights(ranks, 0, self.full_model(data))
        return self._subsets(data).best(scale, shift + np.zeros(len(ranks)), budget, seeds)

    def _subsets(self, data: Data) -> Subsets:
        layout, rules = self.spec.layout, self.rules
        return Subsets(
            data.summary,
            layout.intercept,
            layout.bounds,
            layout.margins,
            rules.keep,
            rules.max_terms,
        )

    def _refusal(self, goal: str) -> FormulaicSelectError:
        return FormulaicSelectError(
            f"Finding {goal} among {len(self.spec.all_terms):,} terms would take more than the "
            f"limit of {GENEROUS_BUDGET / 1e9:g} billion operations. {WAY_OUT}"
        )
