"""The first step of every move from an optimum.

In the quadratic approximation, a move is a least-squares projection. What it promises is the score
statistic of an addition, or the Wald statistic of a drop.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .bounds import FELT, strains
from .loss import max_norm
from .optimum import Optimum
from .quadratic import DAMPING, Quadratic, dot


class Steps(NamedTuple):
    """For each move: what it adds to η, and the change in deviance that it promises."""

    shift: Floats
    promise: Floats


class FirstSteps:
    """They are taken on the rows that are not perfectly fitted."""

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, self.axes, loss = optimum, optimum.axes, optimum.loss
        scores, curvatures = loss.derivatives(optimum.eta)
        self.counted = loss.counted(scores, curvatures, optimum.deviance)
        floors = loss.least_curvatures(optimum.eta, scores, optimum.deviance)
        self.scores = scores * self.counted
        self.curvatures = curvatures * self.counted + floors
        quadratic = Quadratic(self.axes, self.curvatures)
        self.whitening = quadratic.whitening
        # The axes are orthonormal, so damping amounts to no more than this curvature in each row.
        damping = DAMPING * quadratic.hessian.diagonal().max(initial=0) * loss.weights
        self.false_curvatures = floors + damping

    def adding(self, directions: Floats) -> Steps:
        """`directions` is a stack, with the new axes of each move."""
        new = directions.reshape(-1, len(self.scores))
        inside = (new * self.curvatures) @ self.axes.T @ self.whitening.T @ self.whitening
        outside = (new - inside @ self.axes).reshape(directions.shape)
        shift = Quadratic(outside, self.curvatures).shift(self.scores)
        return Steps(shift, shift @ self.scores)

    def dropping_each(self, positions: Ints, coordinates: Floats) -> Steps:
        """From any coordinates on the optimum's axes. `positions` are places in the basis."""
        normals = self.optimum.coefficient_map[1 + positions]
        normals = normals / max_norm(normals)[:, None]  # the columns' units could overflow
        directions = normals @ self.whitening.T
        lengths = np.sqrt(dot(directions, directions))
        effects = normals @ coordinates / lengths
        return self._retreat(directions * (effects / lengths)[:, None], effects**2)

    def dropping_all(self, positions: Ints, coordinates: Floats) -> Steps:
        normals, _ = np.linalg.qr(self.optimum.coefficient_map[1 + positions].T)
        directions, triangle = np.linalg.qr(self.whitening @ normals)
        effects = np.linalg.solve(triangle.T, coordinates @ normals)
        return self._retreat(effects[None] @ directions.T, effects[None] @ effects)

    def strains(self, steps: Steps) -> Floats:
        """Infinite for a step that bounds nothing."""
        optimum, loss = self.optimum, self.optimum.loss
        felt = steps.shift**2 @ self.false_curvatures > FELT * loss.tolerance(optimum.deviance)
        return np.where(felt, np.inf, strains(loss.family, optimum.eta, steps.shift, self.counted))

    def _retreat(self, lost: Floats, promise: Floats) -> Steps:
        return Steps(-lost @ self.whitening @ self.axes, promise)
