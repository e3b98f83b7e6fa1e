"""The first step of every move from an optimum.

In the quadratic approximation, a move is a least-squares projection. What it promises is the score
statistic of an addition, or the Wald statistic of a drop.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .loss import are_uneven, max_norm
from .optimum import Optimum
from .quadratic import Quadratic

# A row whose score and curvature are below this many tolerances is as good as perfectly fitted.
NEGLIGIBLE = 10
# If the least curvatures cost a step this many tolerances, they have shaped it. It bounds nothing.
FELT = 1e3


class Steps(NamedTuple):
    """For each move: what it adds to η, and the change in deviance that it promises."""

    shift: Floats
    promise: Floats


class FirstSteps:
    """Perfectly fitted rows are left out, since their long steps would void the bounds.

    That is safe: a model's least deviance on some rows is no more than on all.
    """

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, loss = optimum, optimum.loss
        scores, curvatures = loss.derivatives(optimum.eta)
        self.tolerance = loss.tolerance(optimum.deviance)
        self.counted = np.abs(scores) + curvatures > NEGLIGIBLE * self.tolerance
        self.floors = loss.least_curvatures(optimum.eta, scores, optimum.deviance)
        self.scores = scores * self.counted
        self.curvatures = curvatures * self.counted + self.floors
        self.axes = optimum.axes
        self.root = self._whitening(self.axes)

    def outside(self, directions: Floats) -> Floats:
        """What the model leaves of each of these."""
        products = (directions * self.curvatures) @ self.axes.T
        return directions - products @ self.root.T @ self.root @ self.axes

    def adding_each(self, outside: Floats) -> Steps:
        gradient = outside @ self.scores
        slopes = gradient / (outside**2 @ self.curvatures)
        return Steps(slopes[:, None] * outside, slopes * gradient)

    def growing_to(self, larger: Floats) -> Steps:
        root = self._whitening(larger)
        effects = root @ (larger @ self._scores_outside)
        return Steps(effects[None] @ root @ larger, effects[None] @ effects)

    def dropping_each(self, positions: Ints) -> Steps:
        """`positions` are places in the basis."""
        normals = self.optimum.coefficient_map[1 + positions]
        normals = normals / max_norm(normals)[:, None]  # the columns' units could overflow
        directions = normals @ self.root.T
        lengths = np.linalg.norm(directions, axis=1)
        effects = normals @ self.optimum.coordinates / lengths
        return self._retreat(directions * (effects / lengths)[:, None], effects**2)

    def dropping_all(self, positions: Ints) -> Steps:
        normals, _ = np.linalg.qr(self.optimum.coefficient_map[1 + positions].T)
        directions, triangle = np.linalg.qr(self.root @ normals)
        effects = np.linalg.solve(triangle.T, self.optimum.coordinates @ normals)
        return self._retreat(effects[None] @ directions.T, effects[None] @ effects)

    def lengths(self, steps: Steps) -> Floats:
        """The farthest that each step moves any row that counts."""
        if self.counted.all():
            return max_norm(steps.shift)
        is_held_back = steps.shift**2 @ self.floors > FELT * self.tolerance
        return np.where(is_held_back, np.inf, max_norm(steps.shift * self.counted))

    @cached_property
    def _scores_outside(self) -> Floats:
        """Without what is left of them along the model's axes, where a separated fit stopped."""
        step = self.root @ (self.axes @ self.scores) @ self.root
        return self.scores - self.curvatures * (step @ self.axes)

    def _whitening(self, axes: Floats) -> Floats:
        root = Quadratic(axes, self.curvatures).whitening
        if are_uneven(self.curvatures, self.optimum.loss):
            return Quadratic(root @ axes, self.curvatures).whitening @ root
        return root

    def _retreat(self, lost: Floats, promise: Floats) -> Steps:
        return Steps(-lost @ self.root @ self.axes, promise)
