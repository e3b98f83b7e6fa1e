"""Forward, backward and stepwise selection."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..data.design import Design
from ..data.plans import DefaultScheme
from ..data.source import Data, Folds
from .criteria import Criterion
from .deviance_scoring import DevianceScorer
from .fixed import fit_terms
from .procedure import Model, Procedure, no_full_model
from .rss_scoring import RssScorer
from .rules import Rules, TermNames, make_rules
from .scoring import Scorer
from .search import Run, Search, State

MOST_SIZES_FORWARD = 100


@dataclass(frozen=True, eq=False)
class Searched(Model):
    search: Search
    run: Run


@dataclass(frozen=True, eq=False)
class Stepwise(Procedure):
    rules: Rules
    selects = True

    @classmethod
    def of(
        cls,
        direction: str,
        design: Design,
        criterion: str | Criterion | None = None,
        keep: TermNames = None,
        max_terms: int | None = None,
        start: TermNames = None,
    ) -> "Stepwise":
        rules = make_rules(design, direction, criterion, keep, max_terms, start)
        return cls(design.spec, design.family, rules)

    @property
    def title(self) -> str:
        return f"{self.rules.direction.capitalize()} selection"

    def obstacle(self, data: Data) -> str:
        if self.rules.needs_full_model and (reason := no_full_model(self.spec, data)):
            return f"it needs the full model, but {reason}"
        return ""

    def fit(self, data: Data) -> Searched:
        search = self._search(data)
        run, last = search.run()
        model = self._model(data, search, last)
        return Searched(
            model.terms,
            model.intercept,
            model.slopes,
            search,
            run,
            null_space=model.null_space,
        )

    def by_size(self, data: Data) -> dict[int, Model]:
        if self.rules.direction == "stepwise":
            return super().by_size(data)
        search = self._search(data)
        states = search.run_on()
        if self.rules.direction == "forward":
            states = islice(states, min(MOST_SIZES_FORWARD, data.distinct // 2) + 1)
        return {len(state.terms): self._model(data, search, state) for state in states}

    def _search(self, data: Data) -> Search:
        criterion = self.rules.criterion
        scorer: Scorer[Any]
        if self.family.is_least_squares:
            scorer = RssScorer.of(self.spec, criterion, data.summary)
        else:
            scorer = DevianceScorer.of(self.spec, self.family, criterion, data.rows)
        return Search(self.rules, scorer, _folds(data) if criterion.needs_folds else None)

    def _model(self, data: Data, search: Search, state: State) -> Model:
        fit = state.fit
        if len(fit.aliased):  # which column gives way must not depend on the path
            return fit_terms(self.spec, self.family, data, state.terms)
        slopes = np.zeros(self.spec.layout.bounds[-1])
        intercept, slopes[fit.basis] = search.scorer.coefficients(fit)
        return Model(state.terms, intercept, slopes)


def _folds(data: Data) -> Folds:
    """Every step goes through them all, so by default a search takes a single repeat."""
    folds = data.folds
    if not isinstance(scheme := folds.scheme, DefaultScheme):
        return folds
    return Folds(scheme, scheme.k, partial(islice, folds, scheme.k))
