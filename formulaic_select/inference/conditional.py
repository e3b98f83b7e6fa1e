"""p-values and intervals given the selected terms. docs/methods/intervals.md derives them."""

from collections.abc import Sequence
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
from .intervals import Tests, t_tests
from .pivot import TruncatedEstimate
from .quadratic_search import approximate_search, around_estimate
from .regression import Regression
from .selective import USUAL_LEVEL, AfterSelection
from .truncation import same_path, same_terms

SCHEFFE_SHARE = 0.1  # of the error rate
# Each end of an interval is at least this share as far from the estimate as without a search.
LEAST_MARGIN = 0.5
# Following every path visits about coefficients³ models. This much takes a few seconds.
MOST_WALK_WORK = 3e6
STEP_OVERHEAD_COLUMNS = 100


def can_condition(regression: Regression, model: Searched) -> bool:
    """Whether the responses that lead to the same selection can be found, and soon."""
    design, rules = regression.design, model.search.rules
    widest_term = int(np.diff(rules.layout.bounds).max(initial=1))
    if no_full_model(design.spec, design) or rules.criterion.obstacle_to_inference(widest_term):
        return False
    rank = regression.solution.rank
    dropped = len(rules.start) - rank + 1  # by a stepwise search that starts from them all
    work = max(rank, dropped) ** 3 * (STEP_OVERHEAD_COLUMNS + int(rules.layout.bounds[-1]))
    return rules.direction == "backward" or work <= MOST_WALK_WORK


@dataclass(frozen=True, eq=False)
class Conditional(AfterSelection):
    """Given what the search selected, or Scheffé's where those are tighter."""

    model: Searched
    method = "set"

    def _tests(self, level: float) -> Tests:
        estimates, share = self.regression.coefficients, 1 - SCHEFFE_SHARE
        usual, scales = self._scales(USUAL_LEVEL), self._scales(level)
        rank = self.regression.working.full.rank
        p_values = special.fdtrc(rank, self._df, (estimates / usual) ** 2 / rank) / SCHEFFE_SHARE
        radius = np.sqrt(rank * special.fdtri(rank, self._df, 1 - SCHEFFE_SHARE * (1 - level)))
        lower, upper = estimates - radius * scales, estimates + radius * scales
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
        return self._bounded(p_values), lower, upper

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
        return same_path(moving, choices, extents, selected)
    return same_terms(moving, selected, extents)


def _extents(scores: Floats, df: float) -> Floats:
    """Lines are followed past zero, and on until no probability is left."""
    return 2 * np.abs(scores) + 20 + min(-special.stdtrit(df, 1e-9), 1e4)
