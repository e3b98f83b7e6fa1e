"""How little RSS and rank can be left when some of a model's terms are dropped.

Terms that leave together lose at least what any of them loses alone. They also lose at least the
sum of what they lose alone, over the largest eigenvalue of their estimates' correlations. The
second bound is nearly exact for columns that are nearly uncorrelated.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .roots import column_squares
from .span import Span

# Taken off a diagonal of ones, so that rounding error can only weaken the bound.
CAUTION = 1e-9


def least_rss(span: Span, lost: Floats, columns: Ints, widths: Ints, whole: Ints) -> Floats:
    """In row j and column k, the least RSS without term j and any k others.

    Each term alone loses `lost`. Those numbered in `whole` share no direction with the rest of
    the model, and have these `columns`.
    """
    shares = np.zeros(len(lost))
    if len(whole) > 1:
        shares[whole] = lost[whole] / _overlap(span, columns, widths[whole])
    alone = np.maximum(lost[:, None], np.sort(lost))
    rss = span.rss + np.maximum(alone, shares[:, None] + sums_before(np.sort(shares)))
    rss[rss <= span.problem.perfect_rss] = 0.0
    return rss


def least_rank(own: Ints) -> Ints:
    """In row j and column k, the least rank of all terms before j and all but k of those after.

    Each term has a rank of its `own`, which no other can supply.
    """
    order = np.arange(len(own))
    after = np.maximum(order[::-1, None] - order, 0)
    return sums_before(own)[:, None] + sums_before(np.sort(own))[after]


def sums_before(values: np.ndarray) -> np.ndarray:
    return values.cumsum() - values


def _overlap(span: Span, columns: Ints, widths: Ints) -> float:
    """The largest eigenvalue of the estimates' correlations, were there none within a term."""
    positions = np.empty(len(span.problem.tolerances), dtype=np.intp)
    positions[span.basis] = np.arange(len(span.basis))
    directions = span.own_directions(positions[columns]).T
    directions /= np.sqrt(column_squares(directions))
    correlations = directions.T @ directions
    owners = np.arange(len(widths)).repeat(widths)
    within = correlations * (owners[:, None] == owners) - CAUTION * np.eye(len(owners))
    values, _, failed = lapack.dsygv(correlations, within, jobz="N")
    return np.inf if failed else float(values[-1])
