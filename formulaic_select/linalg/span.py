"""The space that a model's columns span, updated as columns enter and leave. Spans never change.

A column enters by Gram-Schmidt, done twice, and leaves by a projection. Either costs about one pass
over the matrix, and neither squares its condition number.
"""

import copy
import math
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .bases import bordered, extend
from .factors import Factors
from .problem import Partials, Problem
from .roots import column_squares, invert_triangle

NO_COLUMNS = np.empty(0, dtype=np.intp)
# Below this share of its first value, a running difference has too few digits left.
DELICATE = 1e-4
MOST_LOST = 32  # directions that wait to be turned out; tuned for speed


class Span:
    def __init__(
        self,
        problem: Problem,
        basis: Ints,
        aliased: Ints,
        factors: Factors,
        residuals: Floats,
        partials: Partials | None,
    ) -> None:
        self.problem, self.factors, self.partials = problem, factors, partials
        self.basis = basis  # the model's independent columns
        self.aliased = aliased  # its other columns, which those already span
        self.residuals = residuals  # of each target, in columns
        rss = float(residuals[:, 0] @ residuals[:, 0])
        self.rss = rss if rss > problem.perfect_rss else 0.0

    @staticmethod
    def of(problem: Problem, columns: Ints, growing: bool = False) -> "Span":
        """Only a `growing` span can say what other columns would add."""
        if not growing and (span := _triangular_span(problem, columns)):
            return span
        partials = Partials.of(problem) if growing else None
        empty = Factors.of(np.empty((0, len(problem.columns))), np.empty((0, 0)))
        return Span(problem, NO_COLUMNS, NO_COLUMNS, empty, problem.targets, partials).add(columns)

    @property
    def axes(self) -> Floats:
        """Q, with as many rows as the basis has columns."""
        return self._settled.axes

    @property
    def inverse(self) -> Floats:
        """W, which is square."""
        return self._settled.inverse

    @property
    def effects(self) -> Floats:
        """The targets along the axes."""
        return self.axes @ self.problem.targets

    @cached_property
    def coefficients(self) -> Floats:
        """Of each target, in columns, on the basis."""
        return self.regress(self.problem.targets)

    @property
    def slopes(self) -> Floats:
        """The response's coefficients on the basis."""
        return self.coefficients[:, 0]

    @cached_property
    def unit_variances(self) -> Floats:
        """The slopes' variances, were σ one."""
        return column_squares(self.inverse.T)

    def own_directions(self, positions: Ints) -> Floats:
        """Rows of WQ: for these members of the basis, directions that the others do not span."""
        return self.factors.rows(positions) @ self.factors.axes

    def on_axes(self, vectors: Floats) -> Floats:
        """The coordinates of vectors, one a row."""
        return vectors @ self.axes.T

    def from_axes(self, coordinates: Floats) -> Floats:
        """The vectors with these coordinates, one a row."""
        return coordinates @ self.axes

    def regress(self, block: Floats) -> Floats:
        """The coefficients of any vectors on the basis."""
        return self.factors.regress(block)

    def null_space(self) -> Floats:
        """Each aliased column, less the mix of the basis that equals it: slopes, one a column."""
        directions = np.zeros((len(self.problem.tolerances), len(self.aliased)))
        directions[self.aliased] = np.eye(len(self.aliased))
        directions[self.basis] = -self.regress(self.problem.columns[:, self.aliased])
        return directions

    def split(self, columns: Ints) -> tuple[Floats, Floats]:
        """Columns as coordinates on the axes, and the parts that lie outside the space."""
        block = self.problem.columns[:, columns]
        inside = self.axes @ block
        outside = block - self.axes.T @ inside
        missed = self.axes @ outside
        return inside + missed, outside - self.axes.T @ missed

    def add(self, columns: Ints) -> "Span":
        """The space with these columns too. Of columns that alias each other, the first counts."""
        if len(columns) <= 1:
            return self._add_one(columns) if len(columns) else self
        if self.partials:
            self.partials.block_axes.pop((columns[0], columns[-1] + 1), None)
        problem, old = self.problem, len(self.basis)
        axes, new = extend(self.axes, problem.columns, columns, problem.tolerances)
        aliased = np.concatenate([self.aliased, _without(columns, new)])
        if not len(new):
            return self.with_aliased(aliased)
        coordinates = axes @ problem.columns[:, new]
        corner = invert_triangle(coordinates[old:])
        return self._grown(new, aliased, axes, bordered(self.inverse, coordinates[:old], corner))

    def drop(self, columns: Ints) -> "Span":
        """The space without these columns. One that was aliased may take their place."""
        leaving = self.basis[np.isin(self.basis, columns)] if len(columns) > 1 else columns
        aliased = _without(self.aliased, columns)
        if len(leaving) > 1 and 2 * len(leaving) > len(self.basis):  # a new start costs less
            staying = np.concatenate([_without(self.basis, leaving), aliased])
            return Span.of(self.problem, staying, growing=self.partials is not None)
        span = self
        for column in leaving.tolist():
            for position in (span.basis == column).nonzero()[0]:
                span = span._drop_one(position)
        if not len(self.aliased):
            return span
        if len(aliased) and self._needs_stand_in(leaving, aliased):
            return span.with_aliased(NO_COLUMNS).add(aliased)
        return span.with_aliased(aliased)

    def _needs_stand_in(self, leaving: Ints, aliased: Ints) -> bool:
        """Whether an aliased column has a part along a direction that these columns take away."""
        lost = self.own_directions((self.basis[:, None] == leaving).nonzero()[0])
        lost /= np.linalg.norm(lost, axis=1, keepdims=True)
        parts = lost @ self.problem.columns[:, aliased]
        return bool((np.abs(parts) > self.problem.tolerances[aliased]).any())

    def with_aliased(self, aliased: Ints) -> "Span":
        span = copy.copy(self)
        span.aliased = aliased
        return span

    def _add_one(self, column: Ints) -> "Span":
        inside, outside = self.split(column)
        length = math.sqrt(outside[:, 0] @ outside[:, 0])
        if length <= self.problem.tolerances[column[0]]:
            return self.with_aliased(np.concatenate([self.aliased, column]))
        axes = np.concatenate([self.axes, outside.T / length])
        inverse = bordered(self.inverse, inside, np.array([[1 / length]]))
        return self._grown(column, self.aliased, axes, inverse)

    def _grown(self, new: Ints, aliased: Ints, axes: Floats, inverse: Floats) -> "Span":
        gained, basis = axes[len(self.basis) :], np.concatenate([self.basis, new])
        residuals = self.residuals - np.dot(gained.T, gained @ self.residuals)
        partials = self.partials and self.partials.moved(self.problem, gained, 1)
        return Span(self.problem, basis, aliased, Factors.of(axes, inverse), residuals, partials)

    def _drop_one(self, position: int) -> "Span":
        problem, others = self.problem, self.basis != self.basis[position]
        variances, floors = self.unit_variances[others], self._floors[others]
        factors, direction, loadings = self.factors.without(position)
        lost = direction[None] @ problem.targets
        residuals = self.residuals + np.dot(direction[:, None], lost)
        partials = self.partials and self.partials.moved(problem, direction[None], -1)
        variances -= loadings**2
        is_due = len(factors.lost) == MOST_LOST or (variances <= floors).any()
        factors = factors.settled() if is_due else factors
        span = Span(problem, self.basis[others], self.aliased, factors, residuals, partials)
        if not is_due:
            span.unit_variances, span._floors = variances, floors
            span.coefficients = self.coefficients[others] - np.dot(loadings[:, None], lost)
        return span

    @cached_property
    def _settled(self) -> Factors:
        return self.factors.settled()

    @cached_property
    def _floors(self) -> Floats:
        """How far the variances may fall by subtraction."""
        return DELICATE * self.unit_variances


def _triangular_span(problem: Problem, columns: Ints) -> Span | None:
    """The span of columns that are a triangle already, as a summary's are: its axes are rows.

    For the full model of 1,000 columns, that is ten times as quick as Gram-Schmidt.
    """
    height = len(problem.columns)
    if not 1 < len(columns) <= height or np.tril(block := problem.columns[:, columns], -1).any():
        return None
    counts = np.abs(block.diagonal()) > problem.tolerances[columns]
    if block[np.flatnonzero(~counts)].any():  # only a row of zeros proves its column aliased
        return None
    rows, residuals = np.flatnonzero(counts), problem.targets.copy()
    residuals[rows] = 0.0
    axes, inverse = np.eye(len(columns), height)[rows], invert_triangle(block[np.ix_(rows, rows)])
    factors = Factors.of(axes, inverse)
    return Span(problem, columns[rows], columns[~counts], factors, residuals, None)


def _without(columns: Ints, others: Ints) -> Ints:
    if not len(columns):
        return columns
    return columns[~np.isin(columns, others)]
