"""A logistic or Poisson search, as a least-squares search of its selected model's working rows.

Near that model, a change in the working RSS is the change in deviance. So the image makes nearly
the same choices, and its costs are quadratic in the response, as inference after selection needs.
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


@dataclass(frozen=True)
class _OnWorkingRows(Criterion):
    original: Criterion

    def value(self, step: Step, full: FullModel) -> float:
        return self.original.value(step, full)

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, Floats]:
        return np.ones(len(rank)), self.original.deviance_shift(rank, current, full)


def image_of_search(
    regression: Regression, search: Search, choices: Sequence[int]
) -> tuple[Search, tuple[int, ...]]:
    rules, spec = search.rules, regression.design.spec
    # The rows that a term separates have no weight in the image, which could not see its worth.
    is_infinite = regression.is_infinite[int(spec.layout.intercept) :]
    separating = spec.layout.with_margins(regression.coding.owners[is_infinite].tolist())
    rules = replace(
        rules,
        keep=rules.keep | term_mask(spec.layout, separating),
        start=tuple(sorted({*rules.start, *separating})),
    )
    scorer = RssScorer.of(spec, _OnWorkingRows(rules.criterion), regression.working.summary)
    return Search(rules, scorer), tuple(term for term in choices if term not in separating)
