"""The matrix that gives a model's coefficients, kept up as columns leave the model.

Its row j points along the one direction that only column j spans. When that column leaves, the
direction is projected out of the other rows. Writing that down would cost more than all the rest
of a backward step, so the projections are listed, and applied in batches.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .roots import column_squares
from .views import pieces

# Below this share of its first value, a running difference has too few digits left.
DELICATE = 1e-4
BATCH = 32  # tuned for speed


class Pseudoinverse(NamedTuple):
    """The `live` rows of stored − loadingsᵀ directions."""

    stored: Floats
    live: Ints
    directions: Floats  # orthonormal, one a row
    loadings: Floats  # of the stored rows on each direction
    squares: Floats  # of the stored rows, less those of their loadings
    trusted: Floats  # how far each of those may fall

    @classmethod
    def of(cls, matrix: Floats) -> "Pseudoinverse":
        count, dimension = matrix.shape
        directions, loadings = np.empty((0, dimension)), np.empty((0, count))
        squares = column_squares(matrix.T)
        return cls(matrix, np.arange(count), directions, loadings, squares, DELICATE * squares)

    def rows(self, positions: Ints | slice) -> Floats:
        own = self.live[positions]
        rows = self.stored.take(own, axis=0)
        for piece in pieces(*rows.shape):
            rows[piece] -= self.loadings.take(own[piece], axis=1).T @ self.directions
        return rows

    def times(self, block: Floats) -> Floats:
        return (self.stored @ block - self.loadings.T @ (self.directions @ block))[self.live]

    def without(self, position: int) -> tuple["Pseudoinverse", Floats, Floats]:
        """After a column leaves. Also the direction lost, and the other rows' loadings on it."""
        own = self.live[position]
        direction = self.stored[own] - self.loadings[:, own] @ self.directions
        direction /= math.sqrt(direction @ direction)
        loadings = self.stored @ direction
        live = self.live[self.live != own]
        after = Pseudoinverse(
            self.stored,
            live,
            np.concatenate([self.directions, direction[None]]),
            np.concatenate([self.loadings, loadings[None]]),
            self.squares - loadings**2,
            self.trusted,
        )
        if len(after.directions) == BATCH or (after.squares < self.trusted)[live].any():
            after = Pseudoinverse.of(after.rows(slice(None)))
        return after, direction, loadings[live]
