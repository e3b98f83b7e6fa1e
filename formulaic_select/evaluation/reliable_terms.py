"""The terms that a report can vouch for: stable under resampling, and significant."""

import numpy as np

from ..arrays import Floats
from ..inference.fitted import Fitted
from .lineup import Lineup

LEVEL = 0.05
STABLE_SHARE = 0.8  # of the training sets


def reliable_terms(lineup: Lineup) -> list[int] | None:
    """None where no model has tests.

    Every search keeps such a term, on all the rows and in most training sets. And it passes either
    the tests that allow for each search, or a fixed model's at Bonferroni's level over all terms.
    """
    fits = {name: own for name, own in lineup.fits.items() if not own.is_penalized}
    searches = {name: own for name, own in fits.items() if own.procedure.selects}
    after_search = [_p_values(own) for own in searches.values() if not own.withheld]
    fixed = [own for own in fits.values() if not (own.procedure.selects or own.withheld)]
    p_values = [np.max(after_search, axis=0)] if after_search else []
    if fixed:
        largest = max(fixed, key=lambda own: len(own.terms))
        p_values.append(_p_values(largest) * len(largest.terms))
    if not p_values:
        return None
    is_reliable = np.min(p_values, axis=0) < LEVEL
    frequency = lineup.validation.selection_frequency
    for name, search in searches.items():
        is_reliable &= np.isin(lineup.design.spec.all_terms, search.terms)
        if name in frequency:
            is_reliable &= frequency[name].to_numpy() >= STABLE_SHARE
    return np.flatnonzero(is_reliable).tolist()


def _p_values(fitted: Fitted) -> Floats:
    """For each of the formula's terms: the least of its coefficients', times their number."""
    layout, owners = fitted.design.spec.layout, fitted.coding.owners
    of_slopes = fitted.usual_tests[0][int(layout.intercept) :]
    found = np.full(len(layout.terms), np.inf)
    np.fmin.at(found, owners, of_slopes * np.bincount(owners)[owners])
    return found
