"""Coefficients that the data cannot tell from those of another term.

An aliased column is a mix of earlier ones. Leaving it out gives those their estimates, as in R, but
any other choice fits as well: the estimates depend on the order of the terms and of their levels.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..linalg.solution import Solution
from .regression import Regression


class Aliasing(NamedTuple):
    is_unidentified: Mask  # for each coefficient
    terms: list[tuple[str, ...]]  # each set of terms that are aliased with each other


def aliasing_between_terms(regression: Regression) -> Aliasing:
    # A GLM's working weights are too uneven to tell what is aliased.
    solution, owners = regression.design.solve(regression.coding), regression.coding.owners
    if not len(aliased := solution.span.aliased):
        return Aliasing(np.zeros(len(regression.coding.names), dtype=bool), [])
    is_in_mix = needed_for(solution, aliased)
    involved = [
        frozenset([owners[column], *owners[own]])
        for column, own in zip(aliased, is_in_mix[int(solution.intercept) :].T, strict=True)
    ]
    is_between = np.array([len(terms) > 1 for terms in involved])
    names = regression.design.spec.layout.names
    sets = sorted(sorted(terms) for terms in set(involved) if len(terms) > 1)
    return Aliasing(is_in_mix @ is_between, [tuple(names[t] for t in terms) for terms in sets])


def needed_for(solution: Solution, aliased: Ints) -> Mask:
    """Whether each coefficient's column, one a row, is in the mix that makes each of these."""
    summary, problem = solution.summary, solution.span.problem
    mixes = solution.regress(summary.of_columns(aliased).about(0.0)[:, :-1])
    lengths = np.sqrt(np.append([summary.weight] * solution.intercept, problem.squares))
    return np.abs(mixes) * lengths[:, None] > problem.tolerances[aliased]
