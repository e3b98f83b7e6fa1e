"""A least-squares fit, row by row: each row of Q, and its residual.

With rows scaled by the roots of their weights, Q is the orthonormal basis whose QQᵀ is the hat
matrix H. Any estimate is ηᵀy for η = Qa, so nothing here is larger than rows × rank.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.rows import Rows
from ..data.source import Sums
from ..formula.design.coding import Coding
from ..linalg.solution import Solution

# Where the leverage is this close to one, the fit passes through the row.
NO_SLACK = 1e-7


class Units(NamedTuple):
    """Units of one size, one a row, each rotated so that its block of H is diagonal.

    A unit of more rows than the fit has axes keeps only as many directions as there are axes.
    """

    size: int
    are_groups: bool  # or else rows, with any copies
    q: Floats  # units × directions × axes
    residuals: Floats
    leverages: Floats

    @property
    def has_residual(self) -> Mask:
        return self.leverages < 1 - NO_SLACK

    @property
    def inflation(self) -> Floats:
        """What makes each residual's variance that of the noise: (I − H)^(−1/2), or else 0."""
        return self.has_residual / np.sqrt(np.maximum(1 - self.leverages, NO_SLACK))

    @property
    def pooled_share(self) -> int:
        """How many times the pooled variance stands in for a direction without a residual.

        A lone row's noise is like the others', and its copies repeat it. Of what the rows of a
        group share, the other groups' residuals say nothing.
        """
        return 0 if self.are_groups and self.size > 1 else self.size

    def along(self, contrasts: Floats) -> Floats:
        """η for each column of `contrasts`: units × directions × contrasts."""
        flat = self.q.reshape(-1, self.q.shape[2]) @ contrasts
        return flat.reshape(*self.residuals.shape, -1)


@dataclass(frozen=True, eq=False)
class Hat:
    """It holds no rows, so it can travel to wherever they are."""

    coding: Coding
    basis: Ints
    origin: Floats  # of the basis, then the response
    inverse: Floats
    effects: Floats
    constant: float | None  # the intercept's column of Q

    @classmethod
    def of(cls, solution: Solution, coding: Coding) -> "Hat":
        span, summary = solution.span, solution.summary
        origin = summary.mean[np.append(span.basis, -1)] * solution.intercept
        constant = summary.weight**-0.5 if solution.intercept else None
        return cls(coding, span.basis, origin, span.inverse, span.effects[:, 0], constant)

    def q(self, columns: Floats) -> Floats:
        """The rows of Q for rows of the model's own columns, at a weight of one."""
        q = (columns[:, self.basis] - self.origin[:-1]) @ self.inverse
        return q if self.constant is None else np.insert(q, 0, self.constant, axis=1)

    def rows(self, block: Rows) -> tuple[Floats, Floats]:
        """The rows of Q, and the residuals."""
        q = self.q(self.coding.apply(block.x))
        of_slopes = q if self.constant is None else q[:, 1:]
        residuals = block.y - self.origin[-1] - of_slopes @ self.effects
        if block.weights is None:
            return q, residuals
        roots = np.sqrt(block.weights)
        return q * roots[:, None], residuals * roots

    def units(self, block: Rows) -> list[Units]:
        return block.shared(tuple(self.coding.names), lambda own: list(self._units(own)))

    def total(self, block: Rows, measure: Callable[[Units], Sums]) -> Sums:
        """The sum of a measure over the block's units, with those of one size held at a time."""
        return reduce(_added, map(measure, self.units(block)))

    def _units(self, block: Rows) -> Iterator[Units]:
        q, residuals = self.rows(block)
        are_groups = block.unit_kind in ("groups", "blocks")
        if block.unit_count in (1, block.count):  # the units need no gathering
            size = block.count // block.unit_count
            stacked = q.reshape(block.unit_count, size, -1), residuals.reshape(-1, size)
            yield Units(size, are_groups, *_rotated(*stacked))
            return
        order, sizes = np.argsort(block.units, kind="stable"), np.bincount(block.units)
        starts = np.cumsum(sizes) - sizes
        for size in np.unique(sizes):
            members = order[starts[sizes == size, None] + np.arange(size)]
            yield Units(int(size), are_groups, *_rotated(q[members], residuals[members]))


def _added(left: Sums, right: Sums) -> Sums:
    return tuple(map(operator.add, left, right))


def _rotated(q: Floats, residuals: Floats) -> tuple[Floats, Floats, Floats]:
    """The rows of Q, residuals and leverages along the eigenvectors of each unit's block of H."""
    _, size, rank = q.shape
    if size == 1:
        return q, residuals, np.einsum("ijk,ijk->ij", q, q)
    transposed = q.swapaxes(1, 2)
    if size <= rank:
        leverages, rotations = np.linalg.eigh(q @ transposed)
        rotated = rotations.swapaxes(1, 2) @ q
        return rotated, np.einsum("ijk,ij->ik", rotations, residuals), leverages
    leverages, directions = np.linalg.eigh(transposed @ q)
    lengths = np.sqrt(np.maximum(leverages, np.finfo(float).eps))
    scores = np.einsum("ijk,ij->ik", directions, np.einsum("ijk,ij->ik", q, residuals))
    return directions.swapaxes(1, 2) * lengths[..., None], scores / lengths, leverages
