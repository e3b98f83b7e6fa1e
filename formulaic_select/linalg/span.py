"""The space that a model's columns span, updated as columns enter and leave.

The state is an orthonormal basis Q of the space, one axis a row, and a square matrix W such that
the coefficients of any vector v are WQv. A column enters by Gram-Schmidt, done twice. Row j of W
points along the one direction that only column j reaches, so that column leaves by a reflection
that turns this direction into the last axis, which is then cut off. Either costs one pass over
the matrix, and neither squares its condition number.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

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


class Outlook(NamedTuple):
    """What the model leaves of every column. It is kept up by subtraction, one pass a step."""

    squares: Floats
    products: Floats  # with each target

    def moved(self, problem: Problem, axes: Floats, sign: int) -> "Outlook":
        """After these axes join the space, or with sign −1 leave it."""
        loadings = axes @ problem.columns
        # For a single axis this is an outer product, at which np.dot is faster than @.
        return Outlook(
            self.squares - sign * column_squares(loadings),
            self.products - np.dot(loadings.T, sign * axes @ problem.targets),
        )


class Span:
    def __init__(
        self,
        problem: Problem,
        basis: Ints,
        aliased: Ints,
        axes: Floats,
        inverse: Floats,
        outlook: Outlook | None,
    ) -> None:
        self.problem, self.outlook = problem, outlook
        self.basis = basis  # the model's independent columns
        self.aliased = aliased  # its other columns, which those already span
        self.axes, self.inverse = axes, inverse  # Q and W
        self.effects = axes @ problem.targets
        self.residuals = problem.targets - axes.T @ self.effects
        rss = float(self.residuals[:, 0] @ self.residuals[:, 0])
        self.rss = rss if rss > problem.perfect_rss else 0.0

    @classmethod
    def of(cls, problem: Problem, columns: Ints, growing: bool = False) -> "Span":
        """Only a `growing` span can say what other columns would add."""
        outlook = Outlook(problem.squares, problem.columns.T @ problem.targets) if growing else None
        axes, inverse = np.empty((0, len(problem.columns))), np.empty((0, 0))
        return cls(problem, NO_COLUMNS, NO_COLUMNS, axes, inverse, outlook).add(columns)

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
        for column in columns.tolist():
            for position in (span.basis == column).nonzero()[0]:
                span = span._drop_one(position)
        if not len(self.aliased):
            return span
        return span._with_aliased(NO_COLUMNS).add(self.aliased[~np.isin(self.aliased, columns)])

    def _with_aliased(self, aliased: Ints) -> "Span":
        return Span(self.problem, self.basis, aliased, self.axes, self.inverse, self.outlook)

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
            return self._with_aliased(aliased), columns

        old = len(self.basis)
        room = max(1, min(len(columns), len(outside) - old))
        axes, corner = _leading_axes(outside[:, :room], floors[:room])
        new = len(axes)
        inverse = np.zeros((old + new, old + new))
        inverse[:old, :old], inverse[old:, old:] = self.inverse, corner
        inverse[:old, old:] = -self.inverse @ inside[:, :new] @ corner
        span = Span(
            self.problem,
            np.concatenate([self.basis, columns[:new]]),
            aliased,
            np.concatenate([self.axes, axes]),
            inverse,
            self.outlook and self.outlook.moved(self.problem, axes, 1),
        )
        return span, columns[new:]

    def _drop_one(self, position: int) -> "Span":
        row = self.inverse[position]
        mirror = row / math.sqrt(row @ row)
        outlook = self.outlook and self.outlook.moved(self.problem, mirror[None] @ self.axes, -1)
        mirror[-1] += math.copysign(1.0, mirror[-1])
        scaled = mirror[:-1] / -abs(mirror[-1])
        others = self.basis != self.basis[position]
        inverse = self.inverse[others]
        return Span(
            self.problem,
            self.basis[others],
            self.aliased,
            _plus_outer(self.axes[:-1], scaled, mirror @ self.axes),
            _plus_outer(inverse[:, :-1], inverse @ mirror, scaled),
            outlook,
        )


def _leading_axes(block: Floats, floors: Floats) -> tuple[Floats, Floats]:
    """Q and W of a block's columns, up to the first that depends on earlier ones."""
    if len(floors) == 1:
        inverse = 1 / np.sqrt(block.T @ block)
        return inverse * block.T, inverse
    axes, triangle = np.linalg.qr(block)
    dependent = np.abs(triangle.diagonal()) <= floors
    count = max(1, int(dependent.argmax())) if dependent.any() else len(floors)
    return axes.T[:count], np.linalg.inv(triangle[:count, :count])


def _plus_outer(matrix: Floats, left: Floats, right: Floats) -> Floats:
    # The inner loop of backward selection: np.dot beats broadcasting, and += spares an array.
    total = np.dot(left[:, None], right[None])
    total += matrix
    return total
