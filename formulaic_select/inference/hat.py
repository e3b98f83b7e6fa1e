"""A least-squares fit, row by row: each row's place on its orthonormal axes, and its residual.

With rows scaled by the roots of their weights, these places are the rows of a Q whose QQᵀ is the
hat matrix H. Any estimate is ηᵀy for η = Qa, so nothing here is larger than rows × rank.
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
from ..linalg.thin import centred_times
from ..linalg.views import Matrix, select

# Where the leverage is this close to one, the fit passes through the row.
NO_SLACK = 1e-7


class Units(NamedTuple):
    """Units of one size, one a row, each turned so that its block of H is diagonal.

    A unit of more rows than the fit has axes keeps only as many directions as there are axes.
    """

    size: int
    are_groups: bool  # or else rows, with any copies
    places: Floats  # units × directions × axes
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
        flat = self.places.reshape(-1, self.places.shape[2]) @ contrasts
        return flat.reshape(*self.residuals.shape, -1)


@dataclass(frozen=True, eq=False)
class Hat:
    """It holds no rows, so it can travel to wherever they are."""

    coding: Coding
    basis: Ints
    origin: Floats  # of the basis, then the response
    inverse: Floats
    effects: Floats
    level: float | None  # every row's place on the intercept's axis

    @classmethod
    def of(cls, solution: Solution, coding: Coding) -> "Hat":
        span, summary = solution.span, solution.summary
        origin = summary.mean[np.append(span.basis, -1)] * solution.intercept
        level = summary.weight**-0.5 if solution.intercept else None
        return cls(coding, span.basis, origin, span.inverse, span.effects[:, 0], level)

    def places(self, columns: Matrix) -> Floats:
        """Of rows of the model's own columns, at a weight of one."""
        if not np.array_equal(self.basis, np.arange(columns.shape[1])):
            columns = select(columns, columns=self.basis)
        first = 0 if self.level is None else 1
        places = np.empty((len(columns), first + len(self.basis)))
        places[:, :first] = self.level
        centred_times(columns, self.origin[:-1], self.inverse, out=places[:, first:])
        return places

    def rows(self, block: Rows) -> tuple[Floats, Floats]:
        """The places and the residuals."""
        places = self.places(self.coding.of_rows(block.x))
        slopes = places if self.level is None else places[:, 1:]
        residuals = block.y - self.origin[-1] - slopes @ self.effects
        if block.weights is not None:
            roots = np.sqrt(block.weights)
            places *= roots[:, None]
            residuals *= roots
        return places, residuals

    def units(self, block: Rows) -> list[Units]:
        return block.shared(tuple(self.coding.names), lambda own: list(self._units(own)))

    def total(self, block: Rows, measure: Callable[[Units], Sums]) -> Sums:
        """The sum of a measure over the block's units, with those of one size held at a time."""
        return reduce(_added, map(measure, self.units(block)))

    def _units(self, block: Rows) -> Iterator[Units]:
        places, residuals = self.rows(block)
        are_groups = block.groups is not None
        if block.unit_count in (1, block.count):  # the units need no gathering
            size = block.count // block.unit_count
            stacked = places.reshape(block.unit_count, size, -1), residuals.reshape(-1, size)
            yield Units(size, are_groups, *_turned(*stacked))
            return
        order, sizes = np.argsort(block.units, kind="stable"), np.bincount(block.units)
        starts = np.cumsum(sizes) - sizes
        for size in np.unique(sizes):
            members = order[starts[sizes == size, None] + np.arange(size)]
            yield Units(int(size), are_groups, *_turned(places[members], residuals[members]))


def _added(left: Sums, right: Sums) -> Sums:
    return tuple(map(operator.add, left, right))


def _turned(places: Floats, residuals: Floats) -> tuple[Floats, Floats, Floats]:
    """The places, residuals and leverages along the eigenvectors of each unit's block of H."""
    _, size, rank = places.shape
    if size == 1:
        return places, residuals, np.einsum("ijk,ijk->ij", places, places)
    transposed = places.swapaxes(1, 2)
    if size <= rank:
        leverages, turns = np.linalg.eigh(places @ transposed)
        turned = turns.swapaxes(1, 2) @ places
        return turned, np.einsum("ijk,ij->ik", turns, residuals), leverages
    leverages, directions = np.linalg.eigh(transposed @ places)
    lengths = np.sqrt(np.maximum(leverages, np.finfo(float).eps))
    scores = np.einsum("ijk,ij->ik", directions, np.einsum("ijk,ij->ik", places, residuals))
    return directions.swapaxes(1, 2) * lengths[..., None], scores / lengths, leverages
