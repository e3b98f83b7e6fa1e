"""Some columns of a matrix, each divided by its scale, without a copy of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .roots import column_squares, cross_products

PANEL_CELLS = 2**18  # tuned for speed


@dataclass(frozen=True, eq=False)
class Scaled:
    source: Floats
    used: Ints
    scales: Floats

    @classmethod
    def unscaled(cls, matrix: Floats) -> "Scaled":
        return cls(matrix, np.arange(matrix.shape[1]), np.ones(matrix.shape[1]))

    @property
    def wide(self) -> bool:
        return len(self.source) <= len(self.used)

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(column_squares(self.source)[self.used]) / self.scales

    def times(self, block: Floats) -> Floats:
        """A block, for a vector or a matrix."""
        placed = np.zeros((self.source.shape[1], *block.shape[1:]))
        placed[self.used] = (block.T / self.scales).T
        return self.source @ placed

    def transposed_times(self, block: Floats) -> Floats:
        """Aᵀ block, for a vector or a matrix."""
        return ((block.T @ self.source)[..., self.used] / self.scales).T

    def products(self) -> Floats:
        """AAᵀ or AᵀA, whichever is smaller."""
        if self.wide:
            step = max(PANEL_CELLS // len(self.source), len(self.source) // 2)
            starts = range(0, len(self.used), step)
            return cross_products(self.dense(slice(start, start + step)).T for start in starts)
        columns = self.dense()
        return columns.T @ columns

    def dense(self, part: slice = slice(None)) -> Floats:
        columns = self.source[:, self.used[part]]
        columns /= self.scales[part]
        return columns
