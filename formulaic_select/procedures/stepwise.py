"""Forward, backward and stepwise selection."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..data.design import Design
from ..data.plans import DefaultScheme
from ..data.source import Data, Folds
from ..families import Family
from ..formula.design.spec import Spec
from .criteria import Criterion
from .deviance_scoring import DevianceScorer
from .fixed import fit_terms
from .full_model import has_full_model
from .procedure import Model, Procedure, passes_through_rows
from .ridge_start import ridge_start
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
        return search_obstacle(self.spec, self.family, self.rules, data)

    def fit(self, data: Data) -> Searched:
        search = self._search(data)
        run, last = search.run()
        model = self._model(data, search, last)
        return Searched(**vars(model), search=search, run=run)

    def by_size(self, data: Data) -> dict[int, Model]:
        if self.rules.direction == "stepwise":
            return super().by_size(data)
        search = self._search(data)
        states: Iterator[State] = (state for state, _ in search.run_on(search.start()))
        if self.rules.direction == "forward":
            states = islice(states, min(MOST_SIZES_FORWARD, data.distinct // 2) + 1)
        return {len(state.terms): self._model(data, search, state) for state in states}

    def _search(self, data: Data) -> Search:
        spec, rules, criterion = self.spec, self.rules, self.rules.criterion
        is_backward = rules.direction == "backward"
        if from_ridge := is_backward and not has_full_model(spec, self.family, data):
            rules = replace(rules, start=ridge_start(spec, self.family, data, rules.keep))
        scorer: Scorer[Any]
        if self.family.is_least_squares:
            scorer = RssScorer.of(spec, criterion, data.summary)
        else:
            scorer = DevianceScorer.of(spec, self.family, criterion, data.rows)
        return Search(rules, scorer, _folds(data) if criterion.needs_folds else None, from_ridge)

    def _model(self, data: Data, search: Search, state: State) -> Model:
        fit = state.fit
        if len(fit.aliased):  # which column gives way must not depend on the path
            return fit_terms(self.spec, self.family, data, state.terms)
        slopes = np.zeros(self.spec.layout.bounds[-1])
        intercept, slopes[fit.basis] = search.scorer.coefficients(fit)
        return Model(state.terms, intercept, slopes)


def search_obstacle(spec: Spec, family: Family, rules: Rules, data: Data) -> str:
    if rules.criterion.needs_full_model and not has_full_model(spec, family, data):
        return f"it needs the full model, which {data.distinct:,} rows cannot support"
    is_in_doubt = rules.kept_terms or data.count == 1  # asking may cost a search for copies
    if is_in_doubt and passes_through_rows(spec, data, rules.kept_terms):
        return "even its smallest model passes through every row"
    return ""


def _folds(data: Data) -> Folds:
    """Every step goes through them all, so by default a search takes a single repeat."""
    folds = data.folds
    if not isinstance(scheme := folds.scheme, DefaultScheme):
        return folds
    return Folds(scheme, scheme.k, partial(islice, folds, scheme.k))
