"""The quadratic image of the deviance at an optimum, and the first step of every move from there.

In the image, a move is a least-squares projection. What it promises is the score statistic of an
addition, or the Wald statistic of a drop.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.views import pieces
from .loss import are_uneven, hessian, inverse_root, max_norm
from .newton import Optimum

# A row whose score and curvature are below this many tolerances is as good as perfectly fitted.
NEGLIGIBLE = 10
# If the least curvatures cost a step this many tolerances, they have shaped it. It bounds nothing.
FELT = 1e3


class Steps(NamedTuple):
    """For each move: what it adds to η, the change in deviance that it promises, and its length."""

    shift: Floats
    promise: Floats
    length: Floats


class Image:
    """Perfectly fitted rows are left out, since their long steps would void the bounds.

    That is safe: a model's least deviance on some rows is no more than on all.
    """

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, loss = optimum, optimum.loss
        scores, curvatures = loss.derivatives(optimum.eta)
        self.tolerance = loss.tolerance(optimum.deviance)
        self.counted = np.abs(scores) + curvatures > NEGLIGIBLE * self.tolerance
        self.floors = loss.least_curvatures(optimum.eta, optimum.deviance)
        self.scores = scores * self.counted
        self.curvatures = curvatures * self.counted + self.floors
        self.axes, turn = optimum.axes, None
        if are_uneven(self.curvatures, loss.weights):
            turn = inverse_root(hessian(self.axes, self.curvatures))
        root = inverse_root(hessian(self.axes, self.curvatures, turn))
        self.root = root if turn is None else root @ turn  # root @ axes has the identity as Hessian

    def outside(self, rows: Floats) -> Floats:
        """What the model leaves of each of these rows, at length one under the prior weights."""
        axes = self.axes
        products = sum(
            (rows[:, own] * self.curvatures[own]) @ axes[:, own].T for own in pieces(*rows.T.shape)
        )
        outside = products @ self.root.T @ self.root @ axes
        np.subtract(rows, outside, out=outside)
        squares = np.einsum("ij,ij,j->i", outside, outside, self.optimum.loss.weights)
        outside /= np.sqrt(squares)[:, None]
        return outside

    def adding_each(self, outside: Floats) -> Steps:
        products = outside @ self.scores
        slopes = products / (outside**2 @ self.curvatures)
        return self._steps(slopes[:, None] * outside, slopes * products)

    def adding_all(self, outside: Floats) -> Steps:
        root = inverse_root(hessian(outside, self.curvatures))
        effects = root @ (outside @ self.scores)
        return self._steps(effects[None] @ root @ outside, effects[None] @ effects)

    def dropping_each(self, positions: Ints) -> Steps:
        """`positions` are places in the basis."""
        normals = self.optimum.readings[1 + positions]
        normals = normals / max_norm(normals)[:, None]  # the columns' units could overflow
        directions = normals @ self.root.T
        lengths = np.linalg.norm(directions, axis=1)
        effects = normals @ self.optimum.coordinates / lengths
        return self._retreat(directions * (effects / lengths)[:, None], effects**2)

    def dropping_all(self, positions: Ints) -> Steps:
        normals, _ = np.linalg.qr(self.optimum.readings[1 + positions].T)
        directions, triangle = np.linalg.qr(self.root @ normals)
        effects = np.linalg.solve(triangle.T, self.optimum.coordinates @ normals)
        return self._retreat(effects[None] @ directions.T, effects[None] @ effects)

    def _retreat(self, lost: Floats, promise: Floats) -> Steps:
        return self._steps(-lost @ self.root @ self.axes, promise)

    def _steps(self, shift: Floats, promise: Floats) -> Steps:
        if self.counted.all():
            return Steps(shift, promise, max_norm(shift))
        held_back = shift**2 @ self.floors > FELT * self.tolerance
        return Steps(shift, promise, np.where(held_back, np.inf, max_norm(shift * self.counted)))
