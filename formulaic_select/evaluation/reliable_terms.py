"""The terms that a report can vouch for: stable under resampling, and significant."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..inference.fitted import Fitted
from ..inference.signal import SIGNAL_LEVEL
from .lineup import Lineup

LEVEL = 0.05
STABLE_SHARE = 0.8  # of the training sets


class Reliable(NamedTuple):
    """Terms, the most significant first."""

    in_fixed: list[int]  # these are significant in the largest fixed model
    after_search: list[int]  # and these only in the selected ones
    fixed: str | None  # the name of that model


def reliable_terms(lineup: Lineup) -> Reliable | None:
    """None where no model has tests.

    Every search keeps such a term, on all the rows and in most training sets. And it passes either
    the tests that allow for each search, or a fixed model's at Bonferroni's level over all terms.
    """
    tested = {name: own for name, own in lineup.fits.items() if not own.withheld}
    if not tested:
        return None
    fixed = [name for name, own in tested.items() if not own.procedure.selects]
    largest = max(fixed, key=lambda name: len(tested[name].terms), default=None)
    searched = [_p_values(own) for own in tested.values() if own.procedure.selects]
    untested = np.full(len(lineup.design.spec.all_terms), np.inf)
    in_fixed = untested if largest is None else _as_shown(tested[largest], tested.values())
    p_values = np.max(searched, axis=0) if searched else untested
    if largest is not None and tested[largest].terms:
        p_values = np.minimum(p_values, in_fixed * len(tested[largest].terms))
    is_reliable = (p_values < LEVEL) & _is_stable(lineup)
    terms = [t for t in np.argsort(p_values, kind="stable").tolist() if is_reliable[t]]
    if lineup.signal >= SIGNAL_LEVEL:
        terms = [t for t in terms if t in lineup.rules.kept_terms]
    sure = [t for t in terms if in_fixed[t] < LEVEL]
    return Reliable(sure, [t for t in terms if t not in sure], largest)


def _is_stable(lineup: Lineup) -> Mask:
    terms, frequency = lineup.design.spec.all_terms, lineup.validation.selection_frequency
    is_stable = np.ones(len(terms), dtype=bool)
    for name, fitted in lineup.fits.items():
        if fitted.procedure.selects and not fitted.is_penalized:
            is_stable &= np.isin(terms, fitted.terms)
            if name in frequency:
                is_stable &= frequency[name].to_numpy() >= STABLE_SHARE
    return is_stable


def _as_shown(fixed: Fitted, fits: Iterable[Fitted]) -> Floats:
    """Models with the same terms share a column of the table, which has the more cautious test."""
    return np.max([_p_values(own) for own in fits if set(own.terms) == set(fixed.terms)], axis=0)


def _p_values(fitted: Fitted) -> Floats:
    """For each of the formula's terms: the least of its coefficients', times their number."""
    layout, owners = fitted.design.spec.layout, fitted.coding.owners
    of_slopes = fitted.usual_tests[0][int(layout.intercept) :]
    found = np.full(len(layout.terms), np.inf)
    np.fmin.at(found, owners, of_slopes * np.bincount(owners)[owners])
    return found
