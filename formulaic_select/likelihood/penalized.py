"""What ridge and the lasso share: scaled columns, and a fit with no slopes to start from."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.lasso_path import Fits
from ..linalg.ridge_path import scaled_columns
from ..linalg.span import NO_COLUMNS
from .optimum import Likelihood, Optimum


@dataclass(frozen=True, eq=False)
class ScaledColumns:
    likelihood: Likelihood
    used: Ints
    scales: Floats
    null: Optimum  # of what is not penalised

    @classmethod
    def of(cls, likelihood: Likelihood, standardize: bool) -> "ScaledColumns":
        used, scales = scaled_columns(likelihood.summary, likelihood.intercept, standardize)
        return cls(likelihood, used, scales, likelihood.fit(NO_COLUMNS))

    def values(self) -> Floats:
        """One column a row, centred if there is an intercept."""
        values = self.likelihood.centred(self.used)
        values /= self.scales[:, None]
        return values

    def fits(self, free: Floats, scaled: Floats, converged: bool) -> Fits:
        """From coordinates on the null fit's axes and the scaled slopes, one column a penalty."""
        centre, unpenalized = self.likelihood.centre, self.null.coefficient_map @ free
        slopes = np.zeros((len(centre), scaled.shape[1]))
        slopes[self.used] = scaled / self.scales[:, None]
        return Fits(unpenalized[0] - centre @ slopes, slopes, converged)

    def eta(self, intercept: float, slopes: Floats) -> Floats:
        return self.likelihood.loss.offset + intercept + self.likelihood.x @ slopes
