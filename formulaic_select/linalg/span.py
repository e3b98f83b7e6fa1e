"""The space that a model's columns span, updated as columns enter and leave.

The state is an orthonormal basis Q of the space, one axis a row, and a square matrix W such that
the coefficients of any vector v are WQv. A column enters by Gram-Schmidt, done twice. Row j of W
points along the one direction that only column j reaches, so that column leaves by a reflection
that turns this direction into the last axis, which is then cut off. Either costs one pass over
the matrix, and neither squares its condition number.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .summary import Summary, column_squares

NO_COLUMNS = np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Problem:
    """Columns to choose from, and `targets` to regress on them. The first is the response."""

    columns: Floats
    targets: Floats
    squares: Floats
    floors: Floats
    perfect_rss: float

    @classmethod
    def of(cls, summary: Summary, intercept: bool) -> "Problem":
        rows = summary.rows(intercept)
        squares = summary.squares if intercept else column_squares(rows)
        floors = summary.floors
        return cls(rows[:, :-1], rows[:, -1:].copy(), squares[:-1], floors[:-1], floors[-1] ** 2)


@dataclass(frozen=True, eq=False)
class Span:
    problem: Problem
    basis: Ints  # the model's independent columns
    aliased: Ints  # its other columns, which these already span
    axes: Floats  # Q
    inverse: Floats  # W
    unexplained: Floats  # each column's squared distance from the space, kept up by subtraction

    @classmethod
    def of(cls, problem: Problem, columns: Ints) -> "Span":
        axes, inverse = np.empty((0, len(problem.columns))), np.empty((0, 0))
        return cls(problem, NO_COLUMNS, NO_COLUMNS, axes, inverse, problem.squares).add(columns)

    @cached_property
    def effects(self) -> Floats:
        """The targets along the axes."""
        return self.axes @ self.problem.targets

    @cached_property
    def residuals(self) -> Floats:
        return self.problem.targets - self.axes.T @ self.effects

    @cached_property
    def rss(self) -> float:
        rss = float(self.residuals[:, 0] @ self.residuals[:, 0])
        return rss if rss > self.problem.perfect_rss else 0.0

    @property
    def slopes(self) -> Floats:
        """The response's coefficients on the basis."""
        return self.inverse @ self.effects[:, 0]

    def split(self, columns: Ints) -> tuple[Floats, Floats]:
        """Columns as coordinates on the axes, and the parts that lie outside the space."""
        block = self.problem.columns[:, columns]
        inside = self.axes @ block
        outside = block - self.axes.T @ inside
        missed = self.axes @ outside
        return inside + missed, outside - self.axes.T @ missed

    def add(self, columns: Ints) -> "Span":
        """The space with these columns too. Of columns that alias each other, the first counts."""
        span = self
        while len(columns):
            span, columns = span._add_leading(columns)
        return span

    def drop(self, columns: Ints) -> "Span":
        """The space without these columns. One that was aliased may take their place."""
        span = self
        for column in columns:
            for position in (span.basis == column).nonzero()[0]:
                span = span._drop_one(position)
        if not len(self.aliased):
            return span
        span = Span(span.problem, span.basis, NO_COLUMNS, span.axes, span.inverse, span.unexplained)
        return span.add(self.aliased[~np.isin(self.aliased, columns)])

    def _add_leading(self, columns: Ints) -> tuple["Span", Ints]:
        """Add columns up to the first that depends on earlier ones. Return the rest too."""
        inside, outside = self.split(columns)
        floors = self.problem.floors[columns]
        fresh = column_squares(outside) > floors**2
        aliased = self.aliased
        if not fresh.all():
            aliased = np.concatenate([aliased, columns[~fresh]])
            columns, floors = columns[fresh], floors[fresh]
            inside, outside = inside[:, fresh], outside[:, fresh]
        if not len(columns):
            same = self.axes, self.inverse, self.unexplained
            return Span(self.problem, self.basis, aliased, *same), columns

        old = len(self.basis)
        room = max(1, min(len(columns), len(outside) - old))
        packed, reflectors, _, _ = lapack.dgeqrf(outside[:, :room], lwork=64 * room)
        dependent = np.abs(packed.diagonal()) <= floors[:room]
        new = max(1, int(dependent.argmax())) if dependent.any() else room
        axes = lapack.dorgqr(packed[:, :new], reflectors[:new], lwork=64 * new)[0].T
        corner = packed[:new, :new]
        corner = 1 / corner if new == 1 else lapack.dtrtri(np.triu(corner))[0]
        inverse = np.zeros((old + new, old + new))
        inverse[:old, :old], inverse[old:, old:] = self.inverse, corner
        inverse[:old, old:] = -self.inverse @ inside[:, :new] @ corner
        span = Span(
            self.problem,
            np.concatenate([self.basis, columns[:new]]),
            aliased,
            np.concatenate([self.axes, axes]),
            inverse,
            self.unexplained - column_squares(axes @ self.problem.columns),
        )
        return span, columns[new:]

    def _drop_one(self, position: int) -> "Span":
        mirror = self.inverse[position] / np.sqrt(self.inverse[position] @ self.inverse[position])
        lost = mirror @ self.axes
        mirror[-1] += 1.0 if mirror[-1] > 0 else -1.0
        scaled = mirror[:-1] / abs(mirror[-1])
        others = np.arange(len(self.basis)) != position
        inverse = self.inverse[others]
        return Span(
            self.problem,
            self.basis[others],
            self.aliased,
            self.axes[:-1] - scaled[:, None] * (mirror @ self.axes),
            inverse[:, :-1] - (inverse @ mirror)[:, None] * scaled,
            self.unexplained + (lost @ self.problem.columns) ** 2,
        )
