"""The deviance's quadratic approximation along some axes.

Axes are directions in which η can move, one a row, with an entry for each of the data's rows. They
may be a stack, of several models at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats

# This share of a Hessian's diagonal outweighs its rounding error, and keeps it positive definite.
DAMPING = 1e-12
TINY = 1e-150
# A rough fit keeps a Hessian until some row's curvature has changed by this factor.
STALE = 1.5
BLOCK_CELLS = 2**21  # of a temporary array; from 2¹⁶ up, the size does not change the time


def row_blocks(width: int, rows: int) -> list[slice]:
    """Stretches of the data's rows, for work on this many axes."""
    step = max(BLOCK_CELLS // max(width, 1), width)
    return [slice(start, start + step) for start in range(0, rows, step)]


def along(axes: Floats, values: Floats) -> Floats:
    """The axes' products with a value for each row."""
    return (axes @ values[..., None])[..., 0]


def dot(first: Floats, second: Floats) -> Floats:
    """Along the last axis."""
    return (first[..., None, :] @ second[..., None])[..., 0, 0]


def mixed(axes: Floats, coordinates: Floats) -> Floats:
    """The mix of the axes that has these coordinates."""
    return (coordinates[..., None, :] @ axes)[..., 0, :]


@dataclass(frozen=True, eq=False)
class Quadratic:
    axes: Floats
    curvatures: Floats  # of each row

    @cached_property
    def hessian(self) -> Floats:
        """Half the deviance's second derivatives. It is damped."""
        products: Any = 0.0
        for rows in row_blocks(*self.axes.shape[-2:]):
            weighted = self.axes[..., rows] * np.sqrt(self.curvatures[..., None, rows])
            products += weighted @ weighted.swapaxes(-1, -2)
        diagonal = np.einsum("...ii->...i", products)  # a view
        diagonal += DAMPING * diagonal + TINY
        return products

    @cached_property
    def root(self) -> Floats:
        """The Hessian's lower Cholesky factor."""
        return np.linalg.cholesky(self.hessian)

    @cached_property
    def whitening(self) -> Floats:
        """The turn of the axes that makes the Hessian the identity."""
        return np.linalg.inv(self.root)

    def step(self, scores: Floats) -> Floats:
        """Newton's step, in coordinates."""
        return np.linalg.solve(self.hessian, along(self.axes, scores)[..., None])[..., 0]

    def damping(self, step: Floats) -> Floats:
        """What it adds to the cost of a step."""
        return DAMPING * dot(self.hessian.diagonal(axis1=-2, axis2=-1), step**2)

    def shift(self, scores: Floats) -> Floats:
        """What that step adds to η."""
        return mixed(self.axes, self.step(scores))


class Recent:
    """For rough fits on one set of axes: the latest approximation, for as long as it is near."""

    kept: Quadratic | None = None

    def near(self, quadratic: Quadratic) -> Quadratic:
        if self.kept:
            old, new = self.kept.curvatures, quadratic.curvatures
            if ((old < STALE * new) & (new < STALE * old)).all():
                return self.kept
        self.kept = quadratic
        return quadratic
