"""Some columns of a matrix, each divided by its scale, without a copy of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..arrays import Floats, Ints
from .roots import cross_products
from .summary import squares_of
from .views import ALL, Matrix, View, pieces


@dataclass(frozen=True, eq=False)
class Scaled:
    source: Matrix
    used: Ints
    scales: Floats

    @classmethod
    def unscaled(cls, matrix: Floats) -> "Scaled":
        return cls(matrix, np.arange(matrix.shape[1]), np.ones(matrix.shape[1]))

    @property
    def wide(self) -> bool:
        return len(self.source) <= len(self.used)

    @property
    def shorter_side(self) -> int:
        return min(len(self.source), len(self.used))

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(squares_of(self.source)[self.used]) / self.scales

    def times(self, block: Floats) -> Floats:
        """A block, for a vector or a matrix."""
        if isinstance(self.source, View):
            return reduce(np.add, (self.dense(own) @ block[own] for own in self._panels()))
        placed = np.zeros((self.source.shape[1], *block.shape[1:]))
        placed[self.used] = (block.T / self.scales).T
        return self.source @ placed

    def transposed_times(self, block: Floats) -> Floats:
        """Aᵀ block, for a vector or a matrix."""
        return ((block.T @ self.source)[..., self.used] / self.scales).T

    def blocks(self) -> Iterator[Floats]:
        """A or Aᵀ, whichever is taller, in blocks of rows."""
        return (self.dense(own).T for own in self._panels()) if self.wide else iter([self.dense()])

    def products(self) -> Floats:
        """AAᵀ or AᵀA, whichever is smaller."""
        return cross_products(self.blocks())

    def products_times(self, vector: Floats) -> Floats:
        if self.wide:
            return self.times(self.transposed_times(vector))
        return self.transposed_times(self.times(vector))

    def dense(self, part: Ints | slice = ALL) -> Floats:
        columns = self.source[:, self.used[part]]
        columns /= self.scales[part]
        return columns

    def _panels(self) -> Iterator[slice]:
        return pieces(len(self.used), len(self.source), len(self.source) // 2 + 1)
