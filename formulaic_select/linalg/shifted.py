"""A column of ones, and then some columns less an origin, without a copy of them.

Only a column whose mean is far beyond its spread needs an origin to keep its digits. The others are
multiplied as they are stored, which is far quicker, above all if they are sparse.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .roots import cross_products
from .thin import is_thin, sparse_products
from .views import View, pieces

FAR = 100  # standard deviations, so a column that is not far loses two digits at most


def origin_for(centre: Floats, deviations: Floats) -> Floats:
    """The centre of each column that needs one, and zero for the others."""
    return np.where(np.abs(centre) > FAR * deviations, centre, 0.0)


@dataclass(frozen=True, eq=False)
class Shifted:
    view: View
    origin: Floats

    def rows(self, part: slice) -> "Shifted":
        return Shifted(self.view.part(part), self.origin)

    def times(self, block: Floats) -> Floats:
        """A block, for a vector or a matrix."""
        if not len(self._far):
            product = self.view @ block[1:]
        else:
            product = self._near_view @ block[1 + self._near]
            for part, far in self._far_pieces():
                product[part] += far @ block[1 + self._far]
        product += block[0]
        return product

    def transposed_times(self, vector: Floats) -> Floats:
        product = np.zeros(len(self.origin))
        product[self._near] = vector @ self._near_view
        for part, far in self._far_pieces():
            product[self._far] += vector[part] @ far
        return np.append(vector.sum(), product)

    def products(self, weights: Floats) -> Floats:
        if is_thin(self.view):
            return sparse_products(self.view.sparse(), self.origin, weights)
        return cross_products(self.blocks(weights))

    def blocks(self, weights: Floats) -> Iterator[Floats]:
        """The rows, each times the root of its weight."""
        width = 1 + len(self.origin)
        for part in pieces(len(weights), width, width // 2 + 1):
            roots = np.sqrt(weights[part])
            block = np.empty((width, len(roots)))
            block[0] = 1.0
            np.subtract(self.view[part].T, self.origin[:, None], out=block[1:])
            block *= roots
            yield block.T

    @cached_property
    def _far(self) -> Ints:
        return np.flatnonzero(self.origin)

    @cached_property
    def _near(self) -> Ints:
        return np.flatnonzero(self.origin == 0)

    @cached_property
    def _near_view(self) -> View:
        return self.view.part(columns=self._near)

    def _far_pieces(self) -> Iterator[tuple[slice, Floats]]:
        if len(self._far):
            for part in pieces(len(self.view), len(self._far)):
                yield part, self.view[part, self._far] - self.origin[self._far]
