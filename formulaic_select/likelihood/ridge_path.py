"""Ridge for logistic and Poisson models: the least deviance + penalty × Σβ², at many penalties.

The work is done on the principal directions of the scaled columns, as orthonormal axes. There are
no more of them than rows, and the penalty on one is the penalty over its eigenvalue.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..linalg.lasso_path import Fits
from ..linalg.spectrum import Spectrum
from .newton import Penalty, Point, minimize
from .optimum import Likelihood
from .penalized import ScaledColumns
from .quadratic import Quadratic, along

# A penalty this many times the greatest curvature leaves next to nothing of the slopes.
MARGIN = 300
ROUGHNESS = 1e-6  # good enough to compare penalties by


@dataclass(frozen=True, eq=False)
class Squares(Penalty):
    stiffness: Floats  # of each axis

    def __call__(self, coordinates: Floats) -> Floats:
        return coordinates**2 @ self.stiffness

    def step(self, quadratic: Quadratic, scores: Floats, coordinates: Floats) -> Floats:
        gradient = along(quadratic.axes, scores) - self.stiffness * coordinates
        hessian = quadratic.hessian + np.diag(self.stiffness)
        return np.linalg.solve(hessian, gradient[..., None])[..., 0]


class GlmRidgePath:
    @np.errstate(under="ignore")
    def __init__(self, likelihood: Likelihood, standardize: bool) -> None:
        self.loss, self.columns = likelihood.loss, ScaledColumns.of(likelihood, standardize)
        columns, rows = self.columns, likelihood.summary.rows(likelihood.intercept)
        self.spectrum = Spectrum.of(rows[:, columns.used] / columns.scales)
        self.axes = np.vstack([columns.null.axes, self.spectrum.scores(columns.values().T).T])

    def limits(self) -> Floats:
        """Penalties that are as good as none, and as good as infinite."""
        values, loss = self.spectrum.values, self.loss
        if not len(values):
            return np.ones(2)
        means = loss.family.mean(loss.nearly_saturated())
        mean = np.average(means, weights=loss.weights, keepdims=True)
        curvatures = values * loss.family.variance(mean).item()
        # A direction is best served by its curvature over its z², and z² seldom exceeds the rows.
        low = curvatures.min() / (10 * max(len(loss.y), 100))
        return np.array([low, MARGIN * curvatures.max()])

    @np.errstate(under="ignore")
    def fits(self, penalties: Floats, tight: bool) -> Fits:
        """Tuning has no need of a `tight` fit."""
        null, roughness = self.columns.null, 0.0 if tight else ROUGHNESS
        start = np.append(null.coordinates, np.zeros(len(self.spectrum.values)))
        point, converged = Point(start[None], null.eta[None], np.array([null.deviance])), True
        coordinates = np.empty((len(self.axes), len(penalties)))
        for place in np.argsort(-penalties):
            penalty = self._penalty(penalties[place])
            point, arrived = minimize(self.loss, self.axes[None], point, penalty, None, roughness)
            coordinates[:, place] = point.coordinates[0]
            converged &= bool(arrived[0])
        free, shrunk = np.split(coordinates, [null.rank])
        return self.columns.fits(free, self.spectrum.combine(shrunk), converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """The trace of a fit's hat matrix, without the intercept's."""
        curvatures = self.loss.derivatives(self.columns.eta(intercept, slopes))[1]
        hessian = Quadratic(self.axes, curvatures).hessian
        kept = np.linalg.solve(hessian + np.diag(self._penalty(penalty).stiffness), hessian)
        return float(kept.diagonal()[self.columns.null.rank :].sum())

    def _penalty(self, penalty: float) -> Squares:
        return Squares(np.append(np.zeros(self.columns.null.rank), penalty / self.spectrum.values))
