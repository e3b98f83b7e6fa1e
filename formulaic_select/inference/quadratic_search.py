"""A logistic or Poisson search, as a least-squares search of its selected model's working rows.

Near that model, a change in the working RSS is the change in deviance. So this quadratic
approximation makes nearly the same choices, and its costs are quadratic in the response, as
inference after selection needs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..procedures.criteria import Criterion, FullModel, Step
from ..procedures.rss_scoring import RssScorer
from ..procedures.rules import term_mask
from ..procedures.search import Search
from .regression import Regression

# In standard errors. Tuned on logistic fits to 100 rows, where a quarter to one do alike.
ROOM = 0.25


@dataclass(frozen=True)
class _OnWorkingRows(Criterion):
    original: Criterion

    def value(self, step: Step, full: FullModel) -> float:
        return self.original.value(step, full)

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, Floats]:
        return np.ones(len(rank)), self.original.deviance_shift(rank, current, full)


def approximate_search(
    regression: Regression, search: Search, choices: Sequence[int]
) -> tuple[Search, list[int]]:
    rules, spec = search.rules, regression.design.spec
    # The rows that a term separates have no working weight, so its worth would not be seen.
    is_infinite = regression.is_infinite[int(spec.layout.intercept) :]
    separating = spec.layout.with_margins(regression.coding.owners[is_infinite].tolist())
    rules = replace(
        rules,
        keep=rules.keep | term_mask(spec.layout, separating),
        start=tuple(sorted({*rules.start, *separating})),
    )
    scorer = RssScorer.of(spec, _OnWorkingRows(rules.criterion), regression.working.summary)
    return Search(rules, scorer), [term for term in choices if term not in separating]


def around_estimate(intervals: Floats) -> Floats:
    """A truncation set that has the estimate inside it, as the real search's set has.

    Where the approximation would have chosen otherwise, its set misses the estimate or ends there.
    An estimate at the very edge would get an interval that lies all on one side of it.
    """
    lows, highs = intervals.T
    if ((lows < 0) & (highs > 0)).any():
        return intervals
    gaps = np.maximum(lows, -highs)
    is_joined = gaps <= max(ROOM, gaps.min(initial=np.inf))  # the nearest, however far
    joined = lows[is_joined].min(initial=-ROOM), highs[is_joined].max(initial=ROOM)
    return np.vstack([intervals[~is_joined], joined])
