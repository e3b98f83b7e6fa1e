"""p-values and intervals given the selected terms. docs/methods/intervals.md derives them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from ..arrays import Floats, Mask
from ..linalg.roots import column_squares
from ..linalg.solution import Solution
from ..procedures.full_model import has_full_model
from ..procedures.rss_scoring import RssScorer
from ..procedures.rules import term_mask
from ..procedures.search import Search
from ..procedures.stepwise import Searched
from .intervals import Tests
from .pivot import TruncatedEstimates
from .quadratic_search import approximate_search, around_estimate
from .regression import Regression
from .selective import USUAL_LEVEL, AfterSelection
from .truncation import same_path, same_terms

SCHEFFE_SHARE = 0.1  # of the error rate
# An estimate at the edge of its set could lie at the end of its interval, or outside it. So each
# end is at least this share as far from the estimate as without a search.
LEAST_MARGIN = 0.5
# Following every path visits about coefficients³ models. This much takes a few seconds.
MOST_WALK_WORK = 3e6
STEP_OVERHEAD_COLUMNS = 100


def can_condition(regression: Regression, model: Searched) -> bool:
    """Whether the responses that lead to the same selection can be found, and soon."""
    design, rules = regression.design, model.search.rules
    widest_term = int(np.diff(rules.layout.bounds).max(initial=1))
    is_quadratic = rules.criterion.is_quadratic(widest_term)
    if not (is_quadratic and has_full_model(design.spec, design.family, design)):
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
        usual = self._scales(USUAL_LEVEL)
        p_values, lower, upper = np.full((3, len(usual)), np.nan)
        if (tested := self._tested).any():
            scales = self._scales(level)[tested]
            p_values[tested] = self._p_values(self._truncated(usual[tested]))
            lower[tested], upper[tested] = scales * self._intervals(self._truncated(scales), level)
        return self._bounded(p_values), lower, upper

    def _p_values(self, truncated: TruncatedEstimates) -> Floats:
        scores, rank = np.abs(truncated.estimates), self.regression.working.full.rank
        scheffe = special.fdtrc(rank, self._df, scores**2 / rank) / SCHEFFE_SHARE
        least = 2 * special.stdtr(self._df, -scores / LEAST_MARGIN)  # to agree with the interval
        return np.maximum(np.minimum(truncated.p_values() / (1 - SCHEFFE_SHARE), scheffe), least)

    def _intervals(self, truncated: TruncatedEstimates, level: float) -> Floats:
        rate, rank = 1 - level, self.regression.working.full.rank
        scheffe = np.sqrt(rank * special.fdtri(rank, self._df, 1 - SCHEFFE_SHARE * rate))
        least = LEAST_MARGIN * special.stdtrit(self._df, 1 - rate / 2)
        return truncated.intervals(1 - (1 - SCHEFFE_SHARE) * rate, least, scheffe)

    def _truncated(self, scales: Floats) -> TruncatedEstimates:
        sets = [own / scale for own, scale in zip(self._sets, scales, strict=True)]
        estimates = self.regression.coefficients[self._tested]
        return TruncatedEstimates(estimates / scales, sets, self._df)

    @cached_property
    def _tested(self) -> Mask:
        return ~np.isnan(self._scales(USUAL_LEVEL))

    @cached_property
    def _sets(self) -> list[Floats]:
        """How far each tested estimate could move, and leave the selection as it is."""
        regression, tested = self.regression, self._tested
        solution, scales = regression.solution, self._scales(USUAL_LEVEL)[tested]
        search, choices = self.model.search, self.model.run.choices
        if not regression.design.family.is_least_squares:
            search, choices = approximate_search(regression, search, choices)
        selected = term_mask(search.rules.layout, regression.terms)
        directions = solution.from_axes(solution.padded(solution.coefficient_map)[tested]).T
        # Along each of these, its estimate grows by one standard error.
        directions *= scales / column_squares(directions)
        extents = _extents(regression.coefficients[tested] / scales, self._df)
        sets = truncation_sets(search, choices, selected, solution, directions, extents)
        if not regression.design.family.is_least_squares:
            sets = [around_estimate(own) for own in sets]
        return [scale * own for scale, own in zip(scales, sets, strict=True)]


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
