"""The first step of every move from an optimum.

In the quadratic approximation, a move is a least-squares projection. What it promises is the score
statistic of an addition, or the Wald statistic of a drop.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .bounds import FELT, Strain, greatest_fall, least_rise
from .loss import max_norm
from .optimum import Optimum
from .quadratic import DAMPING, Quadratic, dot, mixed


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
        self.felt = FELT * loss.tolerance(optimum.deviance)

    def adding(self, directions: Floats) -> Steps:
        """`directions` is a stack, with the new axes of each move."""
        new = directions.reshape(-1, len(self.scores))
        inside = (new * self.curvatures) @ self.axes.T @ self.whitening.T @ self.whitening
        outside = (new - inside @ self.axes).reshape(directions.shape)
        quadratic = Quadratic(outside, self.curvatures)
        step = quadratic.step(self.scores)
        shift = mixed(outside, step)
        # Damping can hide what a block's all but collinear columns would add.
        is_hidden = quadratic.damping(step) > self.felt
        return Steps(shift, np.where(is_hidden, np.inf, shift @ self.scores))

    def dropping(self, blocks: Sequence[Ints]) -> Steps:
        """Each block holds places in the basis."""
        lost = self._lost(blocks, self.optimum.coordinates)
        return Steps(-lost @ self.whitening @ self.axes, dot(lost, lost))

    def without(self, block: Ints, eta: Floats) -> Floats:
        """The η that is nearest to this one in the approximation, and has no slope on the block."""
        optimum = self.optimum
        coordinates = optimum.likelihood.products(self.axes, eta)
        coordinates -= self._lost([block], coordinates)[0] @ self.whitening
        normals = self._normals([block[0]]).T if len(block) == 1 else self._block_normals(block)
        coordinates -= normals @ (coordinates @ normals)  # what rounding error left
        return optimum.loss.offset + coordinates @ self.axes

    def greatest_falls(self, steps: Steps) -> Floats:
        strain, is_felt = self._strain(steps.shift)
        return np.where(is_felt, np.inf, greatest_fall(steps.promise, strain))

    def least_rises(self, steps: Steps) -> Floats:
        strain, is_felt = self._strain(steps.shift)
        return np.where(is_felt, 0.0, least_rise(steps.promise, strain))

    def _lost(self, blocks: Sequence[Ints], coordinates: Floats) -> Floats:
        """What each drop takes off these coordinates, on axes whose Hessian is the identity."""
        normals = self._normals([block[0] for block in blocks])
        directions = normals @ self.whitening.T
        lost = directions * (normals @ coordinates / dot(directions, directions))[:, None]
        for place, block in enumerate(blocks):
            if len(block) > 1:
                normals = self._block_normals(block)
                directions, triangle = np.linalg.qr(self.whitening @ normals)
                lost[place] = directions @ np.linalg.solve(triangle.T, coordinates @ normals)
        return lost

    def _normals(self, places: list[int]) -> Floats:
        """For each place in the basis, the unit vector that is its slope's direction."""
        normals = self.optimum.coefficient_map[1:][places]
        normals /= max_norm(normals)[:, None]  # the columns' units could overflow
        return normals / np.sqrt(dot(normals, normals))[:, None]

    def _block_normals(self, block: Ints) -> Floats:
        return np.linalg.qr(self._normals(block.tolist()).T)[0]

    def _strain(self, shift: Floats) -> tuple[Strain, Mask]:
        """And whether each step was shaped by the false curvatures."""
        optimum, parts = self.optimum, shift**2
        is_felt = parts @ self.false_curvatures > self.felt
        parts *= self.curvatures
        return Strain.of(optimum.loss.family, optimum.eta, shift, parts, self.counted), is_felt
