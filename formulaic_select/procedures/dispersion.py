"""The dispersion of counts, rates or trials: their variance over what their family implies."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.rows import Rows, likelihood_of
from ..families import Family
from ..formula.design.spec import Spec
from ..linalg.summary import PERFECT_FIT, ROUNDING

CLEAR = 0.005  # in each tail
# A row at 0, or at all its trials, is separated if its variance is this share of the average.
SEPARATED = 1e-6
# With this share of such rows, separated or not, Pearson's estimate is often far too low.
SPARSE = 1 / 3


class Dispersion(NamedTuple):
    value: float  # NaN where there is no full model to estimate it
    df: int

    def differs_from(self, assumed: float) -> bool:
        tail = special.chdtrc(self.df, self.df * self.value / assumed)
        return bool(min(tail, 1 - tail) < CLEAR)

    @property
    def is_clear(self) -> bool:
        """Whether it is clearly not one."""
        return self.differs_from(1.0)


UNKNOWN = Dispersion(np.nan, 0)


def full_dispersion(spec: Spec, family: Family, rows: Rows) -> Dispersion:
    """Pearson's estimate, from the full model."""
    if not family.has_dispersion or rows.count <= spec.width:
        return UNKNOWN
    fit = likelihood_of(rows, family, spec.layout.intercept).fit(np.arange(rows.x.shape[1]))
    residuals, variances = family.derivatives(rows.y, fit.eta)
    is_separated = (family.open_sides(rows.y) != 0) & (variances < SEPARATED * variances.mean())
    df = int(np.sum(~is_separated)) - fit.rank
    if df < 1 or not fit.converged:
        return UNKNOWN
    value = float(rows.weights_or_ones @ (residuals**2 / variances)) / df
    if value < PERFECT_FIT * np.mean(rows.weights_or_ones * variances):
        return UNKNOWN
    return Dispersion(max(value, _least_step(rows)) if _is_sparse(rows, family) else value, df)


def default_dispersion(spec: Spec, family: Family, rows: Rows) -> float:
    """What a search uses where no criterion is named. NaN stands for each model's own."""
    # Scaling a Poisson model's weights scales its dispersion, and so changes no selection.
    assumed = 1.0 if family.has_trials else float(rows.weights_or_ones.mean())
    if rows.count <= spec.width and not _is_sparse(rows, family):
        return np.nan
    found = full_dispersion(spec, family, rows)
    return found.value if found.differs_from(assumed) else assumed


def _is_sparse(rows: Rows, family: Family) -> bool:
    return bool(np.mean(family.open_sides(rows.y) != 0) >= SPARSE)


def _least_step(rows: Rows) -> float:
    """What one event adds to a weighted response. Rare events have no less a dispersion."""
    events = np.unique(rows.y * rows.weights_or_ones)
    steps = np.diff(events, prepend=0.0)
    return float(steps[steps > ROUNDING * events].min(initial=events[-1]))
