"""The deviance's quadratic approximation along some axes.

Axes are directions in which η can move, one a row, with an entry for each of the data's rows. They
may be a stack, of several models at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats

# This share of a Hessian's diagonal outweighs its rounding error, and keeps it positive definite.
DAMPING = 1e-12
TINY = 1e-150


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
        weighted = self.axes * np.sqrt(self.curvatures)[..., None, :]
        products = weighted @ weighted.swapaxes(-1, -2)
        diagonal = np.einsum("...ii->...i", products)  # a view
        diagonal += DAMPING * diagonal + TINY
        return products

    @cached_property
    def whitening(self) -> Floats:
        """The turn of the axes that makes the Hessian the identity."""
        return np.linalg.inv(np.linalg.cholesky(self.hessian))

    def step(self, scores: Floats) -> Floats:
        """Newton's step, in coordinates."""
        return np.linalg.solve(self.hessian, along(self.axes, scores)[..., None])[..., 0]

    def damping(self, step: Floats) -> Floats:
        """What it adds to the cost of a step."""
        return DAMPING * dot(self.hessian.diagonal(axis1=-2, axis2=-1), step**2)

    def shift(self, scores: Floats) -> Floats:
        """What that step adds to η."""
        return mixed(self.axes, self.step(scores))
