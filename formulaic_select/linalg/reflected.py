"""The root of a large, wide summary. It would be the size of the design, so it is not held."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .shifted import Shifted, origin_for
from .views import View


@dataclass(frozen=True, eq=False)
class Reflected(View):
    """The rows as `centre` reflects them, with the response last. `stored` is a view of x.

    Row 0 is no part of the root. It is free to carry the means.
    """

    y: Floats
    roots: Floats  # of the weights
    place: Floats  # from which the reflection measures every row
    squares: Floats  # of each column, without row 0
    first_row: Floats

    def under(self, first_row: Floats, scale: float) -> "Reflected":
        """With this row on top, and all of it times the scale."""
        placed = np.zeros(len(self.place))
        placed[self.columns] = scale * first_row
        return replace(
            self,
            rows=np.arange(len(self.y)),
            roots=scale * self.roots,
            squares=scale**2 * self.squares,
            first_row=placed,
        )

    def column_squares(self) -> Floats:
        return (self.squares + self.first_row**2)[self.columns]

    def __rmatmul__(self, block: Floats) -> Floats:
        if block.size != len(self):
            return super().__rmatmul__(block)
        # A search does this at every step, so it goes straight to the stored rows.
        placed = np.bincount(self.rows, block.ravel(), len(self.y))
        weighted = np.append(0.0, (placed * self.roots)[1:])
        sums = self._shifted.transposed_times(weighted)
        of_x = sums[1:] - sums[0] * (self.place[:-1] - self._shifted.origin)
        product = np.append(of_x, weighted @ (self.y - self.place[-1])) + placed[0] * self.first_row
        return product[self.columns].reshape(*block.shape[:-1], -1)

    @cached_property
    def _shifted(self) -> Shifted:
        deviations = np.sqrt(self.squares / (self.roots @ self.roots))
        return Shifted(self.stored, origin_for(self.place[:-1], deviations[:-1]))

    def _read(self, rows: Ints, columns: Ints) -> Floats:
        last = self.stored.shape[1]
        block = self.stored[rows, np.minimum(columns, last - 1)]
        block[:, columns == last] = self.y[rows, None]
        block -= self.place[columns]
        block *= self.roots[rows, None]
        block[rows == 0] = self.first_row[columns]
        return block
