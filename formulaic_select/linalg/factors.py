"""Orthonormal axes Q of a model's columns, one a row, and the W for which WQv regresses any v.

Row j of W points along the one direction that only column j spans, so that direction is lost when
the column leaves. To turn it out of Q and W at once would cost eight times all the rest of a
backward step, at 1,000 columns. So lost directions are listed, and turned out together.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints


class Factors(NamedTuple):
    axes: Floats
    inverse: Floats
    live: Ints  # the rows of W whose columns have not left
    lost: Floats  # orthonormal directions on the axes, one a row

    @classmethod
    def of(cls, axes: Floats, inverse: Floats) -> "Factors":
        return cls(axes, inverse, np.arange(len(axes)), np.empty((0, len(axes))))

    def rows(self, positions: Ints) -> Floats:
        """Of W, for some of the live columns."""
        own = self.inverse[self.live[positions]]
        return own - own @ self.lost.T @ self.lost

    def regress(self, block: Floats) -> Floats:
        along = self.axes @ block
        return (self.inverse @ (along - self.lost.T @ (self.lost @ along)))[self.live]

    def without(self, position: int) -> tuple["Factors", Floats, Floats]:
        """After a column leaves. Also the direction lost, and the other rows' parts along it."""
        own = self.live[position]
        direction = self.inverse[own] - self.lost @ self.inverse[own] @ self.lost
        direction /= math.sqrt(direction @ direction)
        live, lost = self.live[self.live != own], np.concatenate([self.lost, direction[None]])
        after = Factors(self.axes, self.inverse, live, lost)
        return after, direction @ self.axes, (self.inverse @ direction)[live]

    def settled(self) -> "Factors":
        """With nothing lost: a reflection makes those directions the last axes, which are cut."""
        if not (count := len(self.lost)):
            return self
        left, cosines, right = np.linalg.svd(self.lost[:, -count:])
        mirrors = left.T @ self.lost[:, :-count]

        def reflected(rows: Floats) -> Floats:
            first, last = rows[:-count], rows[-count:]
            return first - mirrors.T @ (mirrors @ first / (1 + cosines[:, None]) + right @ last)

        return Factors.of(reflected(self.axes), reflected(self.inverse[self.live].T).T)
