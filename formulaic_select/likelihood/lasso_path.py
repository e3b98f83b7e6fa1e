"""The lasso and the elastic net for logistic and Poisson models.

The objective is deviance / 2W + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²) on scaled
columns, where W is the sum of the weights and 0 < l1_ratio ≤ 1. Any penalty above zero keeps the
slopes finite, even where the columns separate the classes.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.elastic_net import LOOSE, TIGHT, degrees_of_freedom, newcomers, solve
from ..linalg.lasso_path import Fits, penalty_grid
from ..linalg.roots import harmless_cholesky, triangular_factor
from ..linalg.span import NO_COLUMNS
from .newton import Penalty, Point, minimize
from .optimum import Likelihood
from .penalized import ScaledColumns
from .quadratic import TINY, Quadratic

ROUGHNESS = 1e-3  # good enough to compare penalties by


@dataclass(frozen=True, eq=False)
class Net(Penalty):
    """For a stack of one model, whose first `free` axes are not penalised."""

    strength: float  # the penalty times W
    l1_ratio: float
    free: int
    precision: float

    def __call__(self, coordinates: Floats) -> Floats:
        slopes = coordinates[:, self.free :]
        each = 2 * self.l1_ratio * np.abs(slopes) + (1 - self.l1_ratio) * slopes**2
        return self.strength * each.sum(axis=1)

    def step(self, quadratic: Quadratic, scores: Floats, coordinates: Floats) -> Floats:
        """The quadratic approximation is least squares, so this is an ordinary elastic net."""
        root, effects = _as_least_squares(quadratic, scores[0])
        basis, triangle = np.linalg.qr(root[:, : self.free])
        explained = basis.T @ root[:, self.free :]
        left, old = root[:, self.free :] - basis @ explained, coordinates[0, self.free :]
        target = left @ old + effects - basis @ (effects @ basis)
        change = solve(left, target, self.strength, self.l1_ratio, self.precision, old) - old
        free = np.linalg.solve(triangle, effects @ basis - explained @ change)
        return np.append(free, change)[None]


def _as_least_squares(quadratic: Quadratic, scores: Floats) -> tuple[Floats, Floats]:
    """Columns and a target, in as few rows as can be, whose regression is Newton's step."""
    roots = np.sqrt(quadratic.curvatures[0] + TINY)
    rows = np.vstack([quadratic.axes[0] * roots, scores / roots]).T
    if len(rows) > rows.shape[1]:
        root = harmless_cholesky(rows.T @ rows, [rows])
        rows = triangular_factor(rows) if root is None else root
    return rows[:, :-1], rows[:, -1]


class GlmLassoPath:
    @np.errstate(under="ignore")
    def __init__(
        self, likelihood: Likelihood, standardize: bool, l1_ratio: float, kept: Ints = NO_COLUMNS
    ) -> None:
        self.loss, self.columns = likelihood.loss, ScaledColumns.of(likelihood, standardize, kept)
        self.values, self.l1_ratio = self.columns.values(), l1_ratio
        self.weight = likelihood.summary.weight

    @np.errstate(under="ignore")
    def grid(self) -> Floats:
        return penalty_grid(self._gradient(self.columns.null.eta), self.l1_ratio, len(self.loss.y))

    @np.errstate(under="ignore")
    def fits(self, penalties: Floats, tight: bool) -> Fits:
        """Tuning has no need of a `tight` fit."""
        null = self.columns.null
        point, converged = self.columns.start(len(self.values)), True
        coordinates = np.empty((point.coordinates.size, len(penalties)))
        for place in np.argsort(-penalties):
            point, arrived = self._fit(point, penalties[place], tight)
            coordinates[:, place] = point.coordinates[0]
            converged &= arrived
        return self.columns.fits(coordinates[: null.rank], coordinates[null.rank :], converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """Of an elastic net's fit, without what is not penalised."""
        roots = np.sqrt(self.loss.derivatives(self.columns.eta(intercept, slopes))[1])
        active = (self.values[slopes[self.columns.used] != 0] * roots).T
        basis = np.linalg.qr((self.columns.null.axes * roots).T)[0]
        active -= basis @ (basis.T @ active)
        return degrees_of_freedom(active, self.weight * penalty * (1 - self.l1_ratio))

    def _fit(self, point: Point, penalty: float, tight: bool) -> tuple[Point, bool]:
        """Few columns are in play at any penalty. The others need only be checked."""
        null, rows, threshold = self.columns.null, len(self.loss.y), penalty * self.l1_ratio
        net = Net(self.weight * penalty, self.l1_ratio, null.rank, TIGHT if tight else LOOSE)
        coordinates = point.coordinates.copy()
        chosen = np.flatnonzero(coordinates[0, null.rank :])
        entering = newcomers(self._gradient(point.eta[0]), chosen, threshold, rows)
        while True:
            chosen = np.union1d(chosen, entering)
            own = np.append(np.arange(null.rank), null.rank + chosen)
            axes = np.vstack([null.axes, self.values[chosen]])
            start = point._replace(coordinates=coordinates[:, own])
            roughness = 0.0 if tight else ROUGHNESS
            point, converged = minimize(self.loss, axes[None], start, net, None, roughness)
            coordinates[:, own] = point.coordinates
            entering = newcomers(self._gradient(point.eta[0]), chosen, threshold, rows)
            if not len(entering):
                return point._replace(coordinates=coordinates), bool(converged[0])

    def _gradient(self, eta: Floats) -> Floats:
        """Of the mean log-likelihood, in the scaled slopes."""
        return self.values @ self.loss.derivatives(eta)[0] / self.weight
