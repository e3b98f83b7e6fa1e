"""How many times the variance that their family implies do counts, rates or trials have?"""

from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.rows import Rows
from ..families import Family
from ..formula.design.spec import Spec
from ..linalg.summary import ROUNDING
from .procedure import likelihood_of

CLEAR = 0.005  # in each tail
# A row whose fitted variance is below this share of the mean's is fitted by separation.
SEPARATED = 1e-6
# With this share of rows at 0, or at all trials, Pearson's estimate is often far too low.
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
    return rows.shared("dispersion", lambda own: _pearson(own, family, spec.layout.intercept))


def default_dispersion(spec: Spec, family: Family, rows: Rows) -> float:
    """What a search uses where no criterion is named. NaN stands for each model's own."""
    # Scaling a Poisson model's weights scales its dispersion, and so changes no selection.
    assumed = 1.0 if family.has_trials else float(rows.weights_or_ones.mean())
    if rows.count <= spec.width and not _is_sparse(rows, family):
        return np.nan
    found = full_dispersion(spec, family, rows)
    return found.value if found.differs_from(assumed) else assumed


def _pearson(rows: Rows, family: Family, intercept: bool) -> Dispersion:
    fit = likelihood_of(rows, family, intercept).fit(np.arange(rows.x.shape[1]))
    residuals, variances = family.derivatives(rows.y, fit.eta)
    is_separated = (family.open_sides(rows.y) != 0) & (variances < SEPARATED * variances.mean())
    df = int(np.sum(~is_separated)) - fit.rank
    if df < 1 or not fit.converged:
        return UNKNOWN
    value = float(rows.weights_or_ones @ (residuals**2 / variances)) / df
    if _is_sparse(rows, family):
        value = max(value, _least_step(rows))
    return Dispersion(value, df) if value else UNKNOWN


def _is_sparse(rows: Rows, family: Family) -> bool:
    return bool(np.mean(family.open_sides(rows.y) != 0) >= SPARSE)


def _least_step(rows: Rows) -> float:
    """What one event adds to a weighted response. Rare events have no less a dispersion."""
    events = np.unique(rows.y * rows.weights_or_ones)
    steps = np.diff(events, prepend=0.0)
    return float(steps[steps > ROUNDING * events].min(initial=events[-1]))
