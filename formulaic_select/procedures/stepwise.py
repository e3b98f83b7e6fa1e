"""Forward, backward and stepwise selection."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..data.design import Design
from ..data.plans import DefaultScheme
from ..data.source import Data
from ..formula.limits import LEAST_SQUARES_FOLD, LIKELIHOOD_FOLD, SEARCH, Footprint, Words
from ..linalg.views import MOST_COPIED_CELLS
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

    def footprint(self, data: Data) -> Footprint:
        if not self.rules.criterion.needs_folds:
            return SEARCH
        # A fold has its own copies of a design, or of a part of it, that is too small for views.
        copied = min(1, 2 * MOST_COPIED_CELLS / (data.count * max(self.spec.width, 1)))
        if self.family.is_gaussian:
            a_fold = LEAST_SQUARES_FOLD + Footprint(roots=copied)
        else:
            a_fold = LIKELIHOOD_FOLD + Footprint(designs=2 * copied)
        return SEARCH + a_fold * _fold_count(data)

    def refusal(self, data: Data) -> Words:
        words = super().refusal(data)
        if not self.rules.criterion.needs_folds:
            return words
        return words._replace(
            work=f"with a fit for each of {_fold_count(data):,} folds",
            way_out=f"{words.way_out} Or use fewer folds, or another criterion than 'cv'.",
        )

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
        folds = list(islice(data.folds, _fold_count(data))) if criterion.needs_folds else []
        scorer: Scorer[Any]
        if self.family.is_gaussian:
            scorer = RssScorer.of(self.spec, criterion, data.summary, folds)
        else:
            scorer = DevianceScorer.of(self.spec, self.family, criterion, data.rows, folds)
        return Search(self.rules, scorer)

    def _model(self, data: Data, search: Search, state: State) -> Model:
        fit = state.fits[0]
        if len(fit.aliased):  # which column gives way must not depend on the path
            return fit_terms(self.spec, self.family, data, state.terms)
        slopes = np.zeros(self.spec.layout.bounds[-1])
        intercept, slopes[fit.basis] = search.scorer.coefficients(fit)
        return Model(state.terms, intercept, slopes)


def _fold_count(data: Data) -> int:
    """A search keeps a fit for every fold, so by default it takes a single repeat."""
    scheme = data.folds.scheme
    return scheme.k if isinstance(scheme, DefaultScheme) else len(data.folds)
