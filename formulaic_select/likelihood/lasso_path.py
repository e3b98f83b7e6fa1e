"""The lasso and the elastic net for logistic and Poisson models.

The objective is deviance / 2W + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²) on scaled
columns, where W is the sum of the weights and 0 < l1_ratio ≤ 1. Any penalty above zero keeps the
slopes finite, even where the columns separate the classes.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.elastic_net import LOOSE, TIGHT, degrees_of_freedom, newcomers, solve
from ..linalg.lasso_path import Fits, penalty_grid
from ..linalg.roots import harmless_cholesky, triangular_factor
from ..linalg.span import NO_COLUMNS
from .newton import Penalty, Point, minimize
from .optimum import Likelihood
from .penalized import ScaledColumns, follow
from .quadratic import TINY, Quadratic, Recent

ROUGHNESS, REACH = 1e-3, 0.15  # good enough to compare penalties by
SOON = 0.4  # a column whose gradient is this share of the penalty will enter soon


class WorkingSet:
    """The few columns in play, after the `free` axes. The others need only be checked."""

    def __init__(self, free: Floats, values: Floats, chosen: Ints) -> None:
        self.free, self.chosen = len(free), chosen
        self.places = np.concatenate([np.arange(len(free)), len(free) + chosen])
        self.axes = np.empty((len(self.places), values.shape[1]))
        self.axes[: len(free)] = free
        values.take(chosen, axis=0, out=self.axes[len(free) :], mode="wrap")  # spares a copy
        self._recent = Recent()

    def least_squares(self, curvatures: Floats, scores: Floats, tight: bool) -> Floats:
        """Columns, and last a target, whose regression is Newton's step.

        The free axes' columns are a triangle in the first rows, with zeros below.
        """
        is_wide = len(self.axes) >= len(scores)
        if not (tight or is_wide):
            lower = self._recent.near(Quadratic(self.axes, curvatures)).root
            return np.column_stack([lower.T, np.linalg.solve(lower, self.axes @ scores)])
        # Damping would share a slope out among aliased columns, of which a lasso should choose one.
        roots = np.sqrt(curvatures + TINY)
        rows = np.vstack([self.axes * roots, scores / roots]).T
        if is_wide:
            basis = np.linalg.qr(rows[:, : self.free])[0]
            return np.vstack([basis.T @ rows, rows - basis @ (basis.T @ rows)])
        root = harmless_cholesky(rows.T @ rows, [rows])
        return triangular_factor(rows) if root is None else root


@dataclass(frozen=True, eq=False)
class Net(Penalty):
    """For a stack of one model."""

    working: WorkingSet
    strength: float  # the penalty times W
    l1_ratio: float
    tight: bool

    def __call__(self, coordinates: Floats) -> Floats:
        slopes = coordinates[:, self.working.free :]
        each = 2 * self.l1_ratio * np.abs(slopes) + (1 - self.l1_ratio) * slopes**2
        return self.strength * each.sum(axis=1)

    def step(self, quadratic: Quadratic, scores: Floats, coordinates: Floats) -> Floats:
        """The quadratic approximation is least squares, so this is an ordinary elastic net."""
        rows = self.working.least_squares(quadratic.curvatures[0], scores[0], self.tight)
        free, precision = self.working.free, TIGHT if self.tight else LOOSE
        columns, old = rows[free:, free:-1], coordinates[0, free:]
        target = columns @ old + rows[free:, -1]
        change = solve(columns, target, self.strength, self.l1_ratio, precision, old) - old
        left = rows[:free, -1] - rows[:free, free:-1] @ change
        return np.concatenate([np.linalg.solve(rows[:free, :free], left), change])[None]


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
        null, start = self.columns.null, self.columns.start(len(self.values))
        self._working = WorkingSet(null.axes, self.values, NO_COLUMNS)
        self._checked = start, self._gradient(null.eta)
        fit = partial(self._fit, tight=tight)
        found, converged = follow(fit, start, penalties, 0.0 if tight else REACH)
        return self.columns.fits(found[: null.rank], found[null.rank :], converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """Of an elastic net's fit, without what is not penalised."""
        roots = np.sqrt(self.loss.derivatives(self.columns.eta(intercept, slopes))[1])
        active = (self.values[slopes[self.columns.used] != 0] * roots).T
        basis = np.linalg.qr((self.columns.null.axes * roots).T)[0]
        active -= basis @ (basis.T @ active)
        return degrees_of_freedom(active, self.weight * penalty * (1 - self.l1_ratio))

    def _fit(self, point: Point, penalty: float, tight: bool) -> tuple[Point, bool]:
        self._admit(point, penalty, np.flatnonzero(point.coordinates[0, self._working.free :]))
        while True:
            point, converged = self._fit_working_set(point, penalty, tight)
            if not self._admit(point, penalty, self._working.chosen):
                return point, converged

    def _fit_working_set(self, point: Point, penalty: float, tight: bool) -> tuple[Point, bool]:
        working, coordinates = self._working, point.coordinates.copy()
        start = point._replace(coordinates=coordinates[:, working.places])
        net, roughness = (
            Net(working, self.weight * penalty, self.l1_ratio, tight),
            0.0 if tight else ROUGHNESS,
        )
        found, converged = minimize(self.loss, working.axes[None], start, net, roughness=roughness)
        coordinates[:, working.places] = found.coordinates
        return found._replace(coordinates=coordinates), bool(converged[0])

    def _admit(self, point: Point, penalty: float, staying: Ints) -> bool:
        """Whether the working set lacks a column that it needs. If so, it is made anew."""
        if len(self._working.chosen) == len(self.values):
            return False
        if point is not self._checked[0]:
            self._checked = point, self._gradient(point.eta[0])
        gradient, threshold, rows = self._checked[1], penalty * self.l1_ratio, len(self.loss.y)
        is_inside = set(staying.tolist()) <= set(self._working.chosen.tolist())
        if is_inside and not len(newcomers(gradient, self._working.chosen, threshold, rows)):
            return False
        chosen = np.union1d(staying, newcomers(gradient, staying, SOON * threshold, rows))
        self._working = WorkingSet(self.columns.null.axes, self.values, chosen)
        return True

    def _gradient(self, eta: Floats) -> Floats:
        """Of the mean log-likelihood, in the scaled slopes."""
        return self.values @ self.loss.derivatives(eta)[0] / self.weight
