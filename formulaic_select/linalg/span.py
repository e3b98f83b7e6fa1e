"""The space that a model's columns span, updated as columns enter and leave. Spans never change.

The state is an orthonormal basis Q of the space, one axis a row, and a square matrix W such that
the coefficients of any vector v are WQv. A column enters by Gram-Schmidt, done twice, and leaves by
a reflection. Either costs one pass over the matrix, and neither squares its condition number.

A span that will not grow needs less: once a column has left, it keeps only the product WQ.
"""

import copy
import math
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .bases import bordered, extend, plus_outer, reflected_out
from .problem import Partials, Problem
from .pseudoinverse import Pseudoinverse
from .triangles import as_staircase, invert_triangle, near_triangle
from .views import View

NO_COLUMNS = np.empty(0, dtype=np.intp)
MANY_COLUMNS = 100  # from here on, a triangle is worth looking for; tuned for speed


class Span:
    def __init__(
        self,
        problem: Problem,
        basis: Ints,
        aliased: Ints,
        axes: Floats,
        inverse: Floats,
        partials: Partials | None,
        before: "Span | None" = None,
    ) -> None:
        """`before` is a span whose axes are the first of these, which spares most of the work."""
        self.problem, self.partials = problem, partials
        self.basis = basis  # the model's independent columns
        self.aliased = aliased  # its other columns, which those already span
        self.axes, self.inverse = axes, inverse  # Q and W
        known = before.effects if before else problem.targets[:0]
        left, new = before.residuals if before else problem.targets, axes[len(known) :]
        along = new @ left
        self.effects: Floats = np.concatenate([known, along])
        self.residuals: Floats = left - np.dot(new.T, along)
        self.rss = _rss(problem, self.residuals)

    @staticmethod
    def of(problem: Problem, columns: Ints, growing: bool = False) -> "Span":
        """Only a `growing` span can say what other columns would add."""
        if not growing and (span := _triangular_span(problem, columns)):
            return span
        partials = Partials.of(problem) if growing else None
        axes, inverse = np.empty((0, len(problem.columns))), np.empty((0, 0))
        return Span(problem, NO_COLUMNS, NO_COLUMNS, axes, inverse, partials).add(columns)

    @property
    def coefficients(self) -> Floats:
        """Of each target, in columns, on the basis."""
        return self.inverse @ self.effects

    @property
    def slopes(self) -> Floats:
        """The response's coefficients on the basis."""
        return self.inverse @ self.effects[:, 0]

    @property
    def unit_variances(self) -> Floats:
        """The slopes' variances, were σ one."""
        return np.einsum("ij,ij->i", self.inverse, self.inverse)

    @cached_property
    def pseudoinverse(self) -> Pseudoinverse:
        return Pseudoinverse.of(self.from_axes(self.inverse))

    def own_directions(self, positions: Ints) -> Floats:
        """Rows of WQ: for these members of the basis, directions that the others do not span."""
        return self.from_axes(self.inverse[positions])

    def on_axes(self, vectors: Floats) -> Floats:
        """The coordinates of vectors, one a row."""
        return vectors @ self.axes.T

    def from_axes(self, coordinates: Floats) -> Floats:
        """The vectors with these coordinates, one a row."""
        return coordinates @ self.axes

    def regress(self, block: Floats) -> Floats:
        """The coefficients of any vectors on the basis."""
        return self.inverse @ self.on_axes(block.T).T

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
        if len(columns) >= MANY_COLUMNS and (span := self._from_triangle(columns)):
            return span
        return self.extended(columns)

    def extended(self, columns: Ints) -> "Span":
        """As `add`, with this span's axes first."""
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
                span = span._drop_one(position) if self.partials else _ShrunkSpan(span, position)
        if not len(self.aliased):
            return span
        if len(aliased) and self._needs_stand_in(leaving, aliased):
            return span.with_aliased(NO_COLUMNS).add(aliased)
        return span.with_aliased(aliased)

    def _from_triangle(self, columns: Ints) -> "Span | None":
        """As `add`, by a new start, if most of the columns make a triangle."""
        problem, ordered = self.problem, np.concatenate([self.basis, columns])
        if not (found := near_triangle(problem, ordered)):
            return None
        partials = self.partials and self.partials.given(problem, found.columns, found.axes)
        span = Span(problem, found.columns, NO_COLUMNS, found.axes, found.inverse, partials)
        del found
        span = span.extended(_without(ordered, span.basis))
        places = np.zeros(len(problem.tolerances), dtype=np.intp)
        places[ordered] = np.arange(len(ordered))
        if span._leans_on_later(places):
            return None
        order = np.argsort(places[span.basis])
        aliased = np.concatenate([self.aliased, span.aliased])
        return Span(
            problem, span.basis[order], aliased, span.axes, span.inverse[order], span.partials, span
        )

    def _leans_on_later(self, places: Ints) -> bool:
        """Whether an aliased column needs one with a later place, which should have given way."""
        problem, aliased = self.problem, self.aliased
        parts = np.abs(self.regress(problem.columns[:, aliased]))
        is_needed = parts * np.sqrt(problem.squares[self.basis, None]) > problem.tolerances[aliased]
        return bool((is_needed & (places[self.basis, None] > places[aliased])).any())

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
        partials = self.partials and self.partials.moved(self.problem, axes[len(self.basis) :], 1)
        basis = np.concatenate([self.basis, new])
        return Span(self.problem, basis, aliased, axes, inverse, partials, before=self)

    def _drop_one(self, position: int) -> "Span":
        assert self.partials
        axes, inverse, lost = reflected_out(self.axes, self.inverse, position)
        partials = self.partials.moved(self.problem, lost[None], -1)
        basis = self.basis[self.basis != self.basis[position]]
        return Span(self.problem, basis, self.aliased, axes, inverse, partials)


class _ShrunkSpan(Span):
    """A span less one column. It makes Q and W anew if asked, which a backward step never does."""

    def __init__(self, before: Span, position: int) -> None:
        self.problem, self.partials, self.aliased = before.problem, None, before.aliased
        others = before.basis != before.basis[position]
        self.basis = before.basis[others]
        self.pseudoinverse, direction, loadings = before.pseudoinverse.without(position)
        lost = direction @ self.problem.targets
        self._coefficients = plus_outer(before.coefficients[others], loadings, -lost)
        self.residuals = plus_outer(before.residuals, direction, lost)
        self.rss = _rss(self.problem, self.residuals)

    @property
    def coefficients(self) -> Floats:
        return self._coefficients

    @property
    def slopes(self) -> Floats:
        return self._coefficients[:, 0]

    @property
    def unit_variances(self) -> Floats:
        return self.pseudoinverse.squares[self.pseudoinverse.live]

    def own_directions(self, positions: Ints) -> Floats:
        return self.pseudoinverse.rows(positions)

    def regress(self, block: Floats) -> Floats:
        return self.pseudoinverse.times(block)

    @cached_property
    def axes(self) -> Floats:  # type: ignore[override]
        return np.asarray(np.linalg.qr(self.problem.columns[:, self.basis])[0].T)

    @cached_property
    def inverse(self) -> Floats:  # type: ignore[override]
        return invert_triangle(self.axes @ self.problem.columns[:, self.basis])

    @cached_property
    def effects(self) -> Floats:  # type: ignore[override]
        return self.axes @ self.problem.targets


class _TriangularSpan(Span):
    """The span of columns that are a triangle already, as a summary's are: its axes are rows."""

    def __init__(self, problem: Problem, basis: Ints, aliased: Ints, rows: Ints) -> None:
        self.problem, self.partials, self.rows = problem, None, rows
        self.basis, self.aliased = basis, aliased
        self.inverse = invert_triangle(View.of(problem.columns)[rows, basis])
        self.effects, self.residuals = problem.targets[rows], problem.targets.copy()
        self.residuals[rows] = 0.0
        self.rss = _rss(problem, self.residuals)

    @cached_property
    def axes(self) -> Floats:  # type: ignore[override]
        return self.from_axes(np.eye(len(self.rows)))

    def on_axes(self, vectors: Floats) -> Floats:
        return vectors[:, self.rows]

    def from_axes(self, coordinates: Floats) -> Floats:
        vectors = np.zeros((len(coordinates), len(self.problem.columns)))
        vectors[:, self.rows] = coordinates
        return vectors


def _triangular_span(problem: Problem, columns: Ints) -> Span | None:
    if not 1 < np.count_nonzero(problem.squares[columns]) <= len(problem.columns):
        return None
    found = as_staircase(problem.columns[:, columns], problem.tolerances[columns])
    if found is None:
        return None
    rows, counts = found
    return _TriangularSpan(problem, columns[counts], columns[~counts], rows)


def _rss(problem: Problem, residuals: Floats) -> float:
    rss = float(residuals[:, 0] @ residuals[:, 0])
    return rss if rss > problem.perfect_rss else 0.0


def _without(columns: Ints, others: Ints) -> Ints:
    if not len(columns):
        return columns
    return columns[~np.isin(columns, others)]
