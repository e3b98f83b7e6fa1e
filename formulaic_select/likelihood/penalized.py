"""What ridge and the lasso share: scaled columns, and a fit without them to start from."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.lasso_path import Fits
from ..linalg.ridge_path import scaled_columns
from .newton import Point
from .optimum import Likelihood, Optimum
from .separation import find_separation


@dataclass(frozen=True, eq=False)
class ScaledColumns:
    likelihood: Likelihood
    used: Ints
    scales: Floats
    null: Optimum  # of what is not penalised

    @classmethod
    def of(cls, likelihood: Likelihood, standardize: bool, kept: Ints) -> "ScaledColumns":
        used, scales = scaled_columns(likelihood.summary, likelihood.intercept, standardize)
        is_penalized = ~np.isin(used, kept)
        return cls(likelihood, used[is_penalized], scales[is_penalized], likelihood.fit(kept))

    def start(self, width: int) -> Point:
        """The null fit, on its own axes and this many more."""
        null = self.null
        coordinates = np.append(null.coordinates, np.zeros(width))
        return Point(coordinates[None], null.eta[None], np.array([null.deviance]))

    def values(self) -> Floats:
        """One column a row, centred if there is an intercept."""
        values = self.likelihood.directions[self.used]
        values *= (self.likelihood.lengths[self.used] / self.scales)[:, None]
        return values

    def fits(self, free: Floats, scaled: Floats, converged: bool) -> Fits:
        """From coordinates on the null fit's axes and the scaled slopes, one column a penalty."""
        centre, unpenalized = self.likelihood.centre, self.null.coefficient_map @ free
        slopes = np.zeros((len(centre), scaled.shape[1]))
        slopes[self.used] = scaled / self.scales[:, None]
        intercepts = unpenalized[0] - centre @ slopes
        slopes[self.null.basis] = unpenalized[1:]
        if len(self.null.basis):  # no penalty holds back a kept column that separates
            converged &= not find_separation(self.null).rows.any()
        return Fits(intercepts, slopes, converged)

    def eta(self, intercept: float, slopes: Floats) -> Floats:
        return self.likelihood.loss.offset + intercept + self.likelihood.x @ slopes
