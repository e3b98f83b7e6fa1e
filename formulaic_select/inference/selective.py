"""p-values and intervals that allow for the search. docs/inference.md derives them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from ..arrays import Floats, Mask
from ..linalg.roots import column_squares
from ..linalg.solution import Solution
from ..procedures.procedure import no_full_model
from ..procedures.rss_scoring import RssScorer
from ..procedures.rules import term_mask
from ..procedures.search import Search
from ..procedures.stepwise import Searched
from ..progress import progress
from .covariance import Errors
from .intervals import Inference, t_tests
from .pivot import TruncatedEstimate
from .quadratic_search import approximate_search, around_estimate
from .truncation import same_path, same_terms

USUAL_LEVEL = 0.95
SCHEFFE_SHARE = 0.1  # of the error rate
# The scale allows for few degrees of freedom at the usual level only. So a p-value goes below this
# only as far as the one that ignores the search does.
LEAST_SCALED_P = 0.01
# Each end of an interval is at least this share as far from the estimate as without a search.
LEAST_MARGIN = 0.5
# Following every path visits about coefficients³ models. This much takes a few seconds.
MOST_WALK_WORK = 3e6
STEP_OVERHEAD_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Simultaneous(Inference):
    """Scheffé's, which hold for all models at once, and so however the terms were chosen."""

    @property
    def method(self) -> str:
        return "simultaneous"

    def obstacle(self) -> str:
        design = self.regression.design
        if no_full_model(design.spec, design):
            return "there is no full model to estimate the noise"
        if reason := super().obstacle():
            return reason
        return "" if self.regression.working.full.span.rss else "the full model fits perfectly"

    def ask(self) -> None:
        _ = self._asked_errors

    def tests(self, level: float) -> tuple[Floats, Floats, Floats]:
        return self._bounded(*self._scheffe(level, share=1.0))

    @cached_property
    def _asked_errors(self) -> Callable[[], Errors]:
        own, covariance = self.regression.solution, self.regression.full_covariance
        return covariance.ask(covariance.solution.on_axes(own.from_axes(own.coefficient_map)))

    @cached_property
    def _errors(self) -> Errors:
        """From the full model's residuals, which no search has made small."""
        regression = self.regression
        errors = Errors(*map(regression.solution.padded, self._asked_errors()))
        is_lost = np.isnan(errors.se) & ~np.isnan(regression.coefficients)
        if is_lost.any():  # the full model passes through some group, as this one may not
            errors = Errors(*np.where(is_lost, regression.errors, errors))
        return errors._replace(se=np.where(regression.is_infinite, np.nan, errors.se))

    def _scales(self, level: float) -> Floats:
        """Standard errors that give this level with the full model's degrees of freedom."""
        own = special.stdtrit(self._errors.df, (1 + level) / 2)
        return self._errors.se * own / special.stdtrit(self._df, (1 + level) / 2)

    @property
    def _df(self) -> float:
        return self.regression.full_covariance.df

    def _scheffe(self, level: float, share: float) -> tuple[Floats, Floats, Floats]:
        """At this share of the error rate."""
        estimates, rank = self.regression.coefficients, self.regression.working.full.rank
        scores = estimates / self._scales(USUAL_LEVEL)
        p_values = special.fdtrc(rank, self._df, scores**2 / rank) / share
        radius = np.sqrt(rank * special.fdtri(rank, self._df, 1 - share * (1 - level)))
        margins = radius * self._scales(level)
        return p_values, estimates - margins, estimates + margins

    def _bounded(
        self, p_values: Floats, lower: Floats, upper: Floats
    ) -> tuple[Floats, Floats, Floats]:
        naive, _, _ = t_tests(self.regression.coefficients, self._errors, USUAL_LEVEL)
        return np.clip(p_values, np.minimum(naive, LEAST_SCALED_P), 1.0), lower, upper


@dataclass(frozen=True, eq=False)
class Conditional(Simultaneous):
    """Given what the search selected, or Scheffé's where those are tighter."""

    model: Searched

    @property
    def method(self) -> str:
        """Either "set", or "order" where the order of the steps is given too."""
        return method_for(self.model.search, self.regression.solution.rank)

    def obstacle(self) -> str:
        rules = self.model.search.rules
        widest_term = int(np.diff(rules.layout.bounds).max(initial=1))
        return rules.criterion.obstacle_to_inference(widest_term) or super().obstacle()

    def tests(self, level: float) -> tuple[Floats, Floats, Floats]:
        estimates, share = self.regression.coefficients, 1 - SCHEFFE_SHARE
        usual, scales = self._scales(USUAL_LEVEL), self._scales(level)
        p_values, lower, upper = self._scheffe(level, SCHEFFE_SHARE)
        for j, offsets in progress(self._offsets.items(), "intervals"):
            tested = TruncatedEstimate(estimates[j] / usual[j], offsets / usual[j], self._df)
            p_values[j] = min(p_values[j], tested.p_value() / share)
            bounded = TruncatedEstimate(estimates[j] / scales[j], offsets / scales[j], self._df)
            low, high = bounded.interval(1 - share * (1 - level))
            # An estimate at the edge of its set can lie at the end of its interval, or outside it.
            least = LEAST_MARGIN * special.stdtrit(self._df, (1 + level) / 2) * scales[j]
            lower[j] = np.clip(low * scales[j], lower[j], estimates[j] - least)
            upper[j] = np.clip(high * scales[j], estimates[j] + least, upper[j])
        # So that the p-value agrees with the interval.
        widened = Errors(LEAST_MARGIN * usual, np.full(len(usual), self._df))
        p_values = np.maximum(p_values, t_tests(estimates, widened, level)[0])
        return self._bounded(p_values, lower, upper)

    @cached_property
    def _offsets(self) -> dict[int, Floats]:
        """How far each estimate that has an error could move, and leave the selection as it is."""
        regression, scales = self.regression, self._scales(USUAL_LEVEL)
        solution, testable = regression.solution, np.flatnonzero(~np.isnan(scales))
        if not len(testable):
            return {}
        search, choices = self.model.search, self.model.run.choices
        if not regression.design.family.is_least_squares:
            search, choices = approximate_search(regression, search, choices)
        selected = term_mask(search.rules.layout, regression.terms)
        directions = solution.from_axes(solution.padded(solution.coefficient_map)[testable]).T
        # Along each of these, its estimate grows by one standard error.
        directions *= scales[testable] / column_squares(directions)
        extents = _extents(regression.coefficients[testable] / scales[testable], self._df)
        sets = truncation_sets(search, choices, selected, solution, directions, extents)
        if not regression.design.family.is_least_squares:
            sets = [around_estimate(own) for own in sets]
        return {int(j): scales[j] * own for j, own in zip(testable, sets, strict=True)}


def method_for(search: Search, rank: int) -> str:
    if search.rules.direction == "backward":
        return "set"
    dropped = len(search.rules.start) - rank + 1  # by a stepwise search that starts from them all
    size = max(rank, dropped)
    work = size**3 * (STEP_OVERHEAD_COLUMNS + int(search.rules.layout.bounds[-1]))
    return "set" if work <= MOST_WALK_WORK else "order"


def truncation_sets(
    search: Search,
    choices: Sequence[int],
    selected: Mask,
    solution: Solution,
    directions: Floats,
    extents: Floats,
) -> list[Floats]:
    """The multiples of each direction that can be added to the response with the same selection."""
    assert isinstance(search.scorer, RssScorer)
    problem = search.scorer.problem
    # With an intercept, the search never sees the coordinate that holds the mean.
    targets = np.column_stack([problem.targets, directions[int(solution.intercept) :]])
    scorer = replace(search.scorer, problem=replace(problem, targets=targets))
    moving = Search(search.rules, scorer)
    # Along these lines no larger model's RSS changes, so going backward no other path ends alike.
    if search.rules.direction == "backward":
        return same_path(moving, choices, extents, rivals=selected)
    if method_for(search, solution.rank) == "order":
        return same_path(moving, choices, extents, rivals=np.ones_like(selected))
    return same_terms(moving, selected, extents)


def _extents(scores: Floats, df: float) -> Floats:
    """Lines are followed past zero, and on until no probability is left."""
    return 2 * np.abs(scores) + 20 + min(-special.stdtrit(df, 1e-9), 1e4)
