"""Ridge for logistic and Poisson models: the least deviance + penalty × Σβ², at many penalties.

The work is done on the principal directions of the scaled columns, as orthonormal axes. There are
no more of them than rows, and the penalty on one is the penalty over its eigenvalue.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..linalg.lasso_path import Fits
from ..linalg.span import NO_COLUMNS
from ..linalg.spectrum import Spectrum
from .newton import Penalty, Point, minimize
from .optimum import Likelihood
from .penalized import ScaledColumns, follow
from .quadratic import TINY, Quadratic, Recent, along, dot

# A penalty this many times the greatest curvature leaves next to nothing of the slopes.
MARGIN = 300
ROUGHNESS, REACH = 1e-5, 0.05  # good enough to compare penalties by


@dataclass(frozen=True, eq=False)
class Squares(Penalty):
    stiffness: Floats  # a matrix for each model
    recent: Recent | None = None  # for a rough fit

    def __call__(self, coordinates: Floats) -> Floats:
        return dot(along(self.stiffness, coordinates), coordinates)

    def step(self, quadratic: Quadratic, scores: Floats, coordinates: Floats) -> Floats:
        gradient = along(quadratic.axes, scores) - along(self.stiffness, coordinates)
        hessian = (self.recent.near(quadratic) if self.recent else quadratic).hessian
        return np.linalg.solve(hessian + self.stiffness, gradient[..., None])[..., 0]

    def only(self, models: Mask) -> "Squares":
        return Squares(self.stiffness[models])


class GlmRidgePath:
    @np.errstate(under="ignore")
    def __init__(self, likelihood: Likelihood, standardize: bool, kept: Ints = NO_COLUMNS) -> None:
        self.loss, self.columns = likelihood.loss, ScaledColumns.of(likelihood, standardize, kept)
        columns, rows = self.columns, likelihood.summary.rows(likelihood.intercept)
        self.spectrum = Spectrum.of(rows[:, columns.used] / columns.scales)
        self.axes = np.vstack([columns.null.axes, self.spectrum.scores(columns.values().T).T])
        self._latest, self._recent = columns.start(len(self.spectrum.values)), Recent()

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
    def first_guess(self, penalties: Floats) -> int:
        """Which of them is best by Mallows' Cp, in the quadratic approximation at the null fit."""
        null = self.columns.null
        (scores, curvatures), axes = self.loss.derivatives(null.eta), self.axes[null.rank :]
        variances = axes**2 @ curvatures + TINY
        dispersion = scores @ scores / (curvatures.sum() + TINY)
        lost = 1 / (1 + variances * self.spectrum.values / penalties[:, None])
        risks = lost**2 @ ((axes @ scores) ** 2 / variances) - 2 * dispersion * lost.sum(axis=1)
        return int(risks.argmin())

    def optimum(self, penalty: float) -> Point:
        """A rough fit. It starts from the latest, so that should be near."""
        self._latest = self._fit(self._latest, penalty, ROUGHNESS)[0]
        return self._latest

    @np.errstate(under="ignore")
    def fits(self, penalties: Floats, tight: bool) -> Fits:
        """Tuning has no need of a `tight` fit."""
        fit = partial(self._fit, roughness=0.0 if tight else ROUGHNESS)
        coordinates, converged = follow(fit, self._latest, penalties, 0.0 if tight else REACH)
        free, shrunk = np.split(coordinates, [self.columns.null.rank])
        return self.columns.fits(free, self.spectrum.combine(shrunk), converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """The trace of a fit's hat matrix, without what is not penalised."""
        curvatures = self.loss.derivatives(self.columns.eta(intercept, slopes))[1]
        hessian = Quadratic(self.axes, curvatures).hessian
        kept = np.linalg.solve(hessian + self._stiffness(penalty), hessian)
        return float(kept.diagonal()[self.columns.null.rank :].sum())

    def _fit(self, point: Point, penalty: float, roughness: float) -> tuple[Point, bool]:
        squares = Squares(self._stiffness(penalty)[None], self._recent if roughness else None)
        found, converged = minimize(self.loss, self.axes[None], point, squares, roughness=roughness)
        return found, bool(converged[0])

    def _stiffness(self, penalty: float) -> Floats:
        free = np.zeros(self.columns.null.rank)
        return np.diag(np.concatenate([free, penalty / self.spectrum.values]))
