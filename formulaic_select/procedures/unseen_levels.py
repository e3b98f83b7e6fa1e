"""Predictions for levels that a training set lacks, whatever the order of the levels.

Such a level leaves a direction in which the slopes can move without changing the fit. We move them
so that each term's own part of the predictions varies least about its training average. A term's
own part is what its margins do not span, which no choice of reference level changes.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..formula.design.layout import Layout
from ..linalg.roots import column_squares, triangular_factor
from ..linalg.span import Span
from ..linalg.summary import Summary
from .procedure import Model

NEGLIGIBLE = 1e-8
MOST_REDUCED = 100  # up to here, a term's rows are worth reducing to a triangle; tuned for speed


@dataclass(frozen=True, eq=False)
class Averaging:
    """For any model of one training set, on one validation set."""

    layout: Layout
    train: Summary
    test: Summary
    _known_rows: dict[tuple[int, ...], Floats] = field(default_factory=dict)

    def of_model(self, model: Model) -> Model:
        assert model.null_space is not None
        columns, change = self.layout.columns(sorted(model.terms)), np.zeros(len(model.slopes))
        own = self._change(columns, model.null_space[columns], model.slopes[columns, None])
        change[columns] = own[:, 0]
        intercept = model.intercept - float(self.train.mean[:-1] @ change)
        return replace(model, intercept=intercept, slopes=model.slopes + change, null_space=None)

    def of_span(self, span: Span, slopes: Floats) -> tuple[Ints, Floats]:
        """From slopes on the basis, one model a column, to some design columns and their slopes."""
        if not len(span.aliased):
            return span.basis, slopes
        columns = np.union1d(span.basis, span.aliased)
        if not self._is_of_factor[columns].any():
            return span.basis, slopes
        placed = np.zeros((len(columns), slopes.shape[1]))
        placed[np.searchsorted(columns, span.basis)] = slopes
        return columns, placed + self._change(columns, span.null_space()[columns], placed)

    def is_bystander(self, span: Span, columns: Ints) -> Mask:
        """Whether the span's slopes would move in the same way, were each of these to enter it."""
        if not len(span.aliased):
            return np.ones(len(columns), dtype=bool)
        interacts = np.isin(self.layout.owners[columns], self.layout.margins)
        return ~(self._is_of_factor[columns] | interacts)

    def leaves_alone(self, span: Span, columns: Ints) -> Mask:
        """Whether each of these columns' terms shares no aliasing with another term."""
        owners, problem = self.layout.owners, span.problem
        if not len(span.aliased):
            return np.ones(len(columns), dtype=bool)
        parts = np.abs(span.null_space()) * np.sqrt(problem.squares)[:, None]
        partners, places = (parts > problem.tolerances[span.aliased]).nonzero()
        aliased_terms, is_tied = owners[span.aliased], np.zeros(len(self.layout.terms), dtype=bool)
        pairs = np.array([owners[partners], aliased_terms[places]])
        is_tied[pairs[:, pairs[0] != pairs[1]]] = True
        is_tied[np.intersect1d(aliased_terms, self.layout.margins[1])] = True  # with its margins
        return ~is_tied[owners[columns]]

    @cached_property
    def _is_of_factor(self) -> Mask:
        layout = self.layout
        return np.isin(layout.owners, list(filter(layout.has_factor, layout.compound)))

    @cached_property
    def _held_out(self) -> Floats:
        return self.test.about(self.train.mean)

    @cached_property
    def _lengths(self) -> Floats:
        return np.sqrt(self.train.squares + column_squares(self._held_out))

    def _change(self, columns: Ints, null_space: Floats, slopes: Floats) -> Floats:
        """Each array has a row for each of the model's columns, which are in the design's order."""
        # Rounding leaves dust in directions that are aliased in the validation rows too.
        scaled = np.abs(null_space) * self._lengths[columns, None]
        sizes = scaled.max(axis=0)
        on_held_out = np.linalg.norm(self._held_out[:, columns] @ null_space, axis=0)
        if not (on_held_out > NEGLIGIBLE * sizes).any():
            return np.zeros_like(slopes)
        owners, is_involved = self.layout.owners[columns], (scaled > NEGLIGIBLE * sizes).any(axis=1)
        directions = null_space[:, sizes > 0] / sizes[sizes > 0]
        parts = self._own_parts(np.hstack([directions, slopes]), owners, owners[is_involved])
        of_directions, of_slopes = np.hsplit(parts, [directions.shape[1]])
        return directions @ np.linalg.lstsq(of_directions, -of_slopes, rcond=NEGLIGIBLE)[0]

    def _own_parts(self, slopes: Floats, owners: Ints, involved: Ints) -> Floats:
        """From the highest order down, each term hands its margins whatever they can span."""
        layout, terms, parts = self.layout, np.unique(owners).tolist(), []
        inner, outer = layout.margins[:, np.isin(layout.margins, terms).all(axis=0)]
        wanted = set(layout.with_margins(np.unique(involved).tolist())).intersection(terms)
        handing = outer[np.isin(inner, list(wanted))].tolist()
        for term in sorted(wanted.union(handing), key=lambda t: (-len(layout.terms[t]), t)):
            margins, own = sorted(inner[outer == term].tolist()), slopes[owners == term]
            rows = self._rows((term, *margins))
            part, of_margins = rows[:, : len(own)] @ own, rows[:, len(own) :]
            if margins:
                handed = _regression(of_margins, part)
                slopes[np.isin(owners, margins)] += handed
                part -= of_margins @ handed
            if term in wanted:
                parts.append(part)
        return np.vstack(parts)

    def _rows(self, terms: tuple[int, ...]) -> Floats:
        """A root of these terms' columns in both sets, about the training average."""
        if terms not in self._known_rows:
            columns = self.layout.columns(terms)
            rows = np.vstack([self.train.root[:, columns], self._held_out[:, columns]])
            self._known_rows[terms] = (
                triangular_factor(rows) if len(columns) <= MOST_REDUCED else rows
            )
        return self._known_rows[terms]


def _regression(columns: Floats, targets: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    return np.linalg.lstsq(columns / lengths, targets, rcond=NEGLIGIBLE)[0] / lengths[:, None]
