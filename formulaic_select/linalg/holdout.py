"""The error on held-out rows of a model and of its neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .moves import remainders
from .roots import column_squares
from .span import Span


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    rows: Floats  # from `Summary.held_out_from`, so their squared residuals sum to the mean error
    # From a span and slopes on its basis, one model a column, to the columns and slopes to use.
    settle: Callable[[Span, Floats], tuple[Ints, Floats]]

    def error(self, span: Span) -> float:
        return float(np.sum(self._residuals(span) ** 2))

    def errors_after_adding(self, span: Span, starts: Ints, stops: Ints, plain: Mask) -> Floats:
        """A block is `plain` if its entry would not change what `settle` does."""
        plain = plain & (stops - starts == 1)
        unexplained, products = remainders(span, starts, plain)
        plain &= unexplained > span.problem.tolerances[starts] ** 2
        # A new column brings its slope times the part of it that the model cannot predict.
        slopes = products[:, 0] / np.where(plain, unexplained, np.inf)
        errors, columns = np.empty(len(starts)), starts[plain]
        predicted = self._predicted(span, span.regress(span.problem.columns[:, columns]))
        unpredicted = self.rows[:, columns] - predicted
        errors[plain] = column_squares(self._residuals(span) - unpredicted * slopes[plain])
        for block in np.flatnonzero(~plain):
            errors[block] = self.error(span.add(np.arange(starts[block], stops[block])))
        return errors

    def errors_after_dropping(self, span: Span, starts: Ints, stops: Ints) -> Floats:
        plain, errors = (stops - starts == 1) & (len(span.aliased) == 0), np.empty(len(starts))
        if plain.any():
            errors[plain] = self._errors_without_each(span)[starts[plain]]
        for block in np.flatnonzero(~plain):
            errors[block] = self.error(span.drop(np.arange(starts[block], stops[block])))
        return errors

    def _errors_without_each(self, span: Span) -> Floats:
        # Holding one slope at zero moves the others along its column of the inverse cross-products.
        directions = span.own_directions(np.arange(len(span.basis)))
        shifts = self.rows[:, span.basis] @ (directions @ directions.T)
        shifts *= span.slopes / span.unit_variances
        by_column = np.zeros(len(span.problem.tolerances))
        by_column[span.basis] = column_squares(self._residuals(span) + shifts)
        return by_column

    def _residuals(self, span: Span) -> Floats:
        return self.rows[:, -1:] - self._predicted(span, span.slopes[:, None])

    def _predicted(self, span: Span, slopes: Floats) -> Floats:
        columns, slopes = self.settle(span, slopes)
        return self.rows[:, columns] @ slopes
