"""The error on held-out rows of a model and of its neighbours.

`rows` come from `Summary.held_out_from`, so their squared residuals sum to the mean error.
"""

import numpy as np

from ..arrays import Floats, Ints
from .changes import remainders
from .roots import column_squares
from .span import Span
from .views import Matrix, pieces


def held_out_error(span: Span, rows: Matrix) -> float:
    return float(np.sum(_residuals(span, rows) ** 2))


def errors_after_adding(span: Span, rows: Matrix, starts: Ints, stops: Ints) -> Floats:
    plain = stops - starts == 1
    unexplained, products = remainders(span, starts, plain)
    plain &= unexplained > span.problem.floors[starts] ** 2
    # A new column brings its slope times the part of it that the model cannot predict.
    slopes = products[:, 0] / np.where(plain, unexplained, np.inf)
    residuals, on_axes = _residuals(span, rows)[:, None], rows[:, span.basis] @ span.inverse
    errors, singles = np.empty(len(starts)), np.flatnonzero(plain)
    for piece in pieces(len(singles), len(span.problem.columns)):
        own, columns = singles[piece], starts[singles[piece]]
        predicted = np.linalg.multi_dot([on_axes, span.axes, span.problem.columns[:, columns]])
        errors[own] = column_squares(residuals - (rows[:, columns] - predicted) * slopes[own])
    for block in np.flatnonzero(~plain):
        errors[block] = held_out_error(span.add(np.arange(starts[block], stops[block])), rows)
    return errors


def errors_after_dropping(span: Span, rows: Matrix, starts: Ints, stops: Ints) -> Floats:
    # Holding one slope at zero moves the others along its column of the inverse cross-products.
    directions = span.own_directions(np.arange(len(span.basis)))
    shifts = rows[:, span.basis] @ (directions @ directions.T)
    del directions  # as large as the span that a block's exit makes
    shifts *= span.slopes / span.unit_variances
    by_column = np.zeros(len(span.problem.floors))
    by_column[span.basis] = column_squares(_residuals(span, rows)[:, None] + shifts)
    errors = by_column[starts]
    for block in np.flatnonzero((stops - starts > 1) | (len(span.aliased) > 0)):
        errors[block] = held_out_error(span.drop(np.arange(starts[block], stops[block])), rows)
    return errors


def _residuals(span: Span, rows: Matrix) -> Floats:
    return rows[:, -1] - rows[:, span.basis] @ span.slopes
