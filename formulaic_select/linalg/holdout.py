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

    def errors_after_dropping(self, span: Span, starts: Ints, stops: Ints, plain: Mask) -> Floats:
        """A block is `plain` if no other could stand in for it, nor does `settle` need it."""
        errors = np.empty(len(starts))
        if plain.any():
            slopes = _slopes_without(span, starts[plain], stops[plain])
            errors[plain] = column_squares(self.rows[:, -1:] - self._predicted(span, slopes))
        for block in np.flatnonzero(~plain):
            errors[block] = self.error(span.drop(np.arange(starts[block], stops[block])))
        return errors

    def _residuals(self, span: Span) -> Floats:
        return self.rows[:, -1:] - self._predicted(span, span.slopes[:, None])

    def _predicted(self, span: Span, slopes: Floats) -> Floats:
        columns, slopes = self.settle(span, slopes)
        return self.rows[:, columns] @ slopes


def _slopes_without(span: Span, starts: Ints, stops: Ints) -> Floats:
    """One column a block. The fit loses its part along the block's rows of W."""
    inverse, effects = span.inverse, span.effects[:, 0]
    are_own = (starts[:, None] <= span.basis) & (span.basis < stops[:, None])
    lost, sizes = np.zeros((len(starts), len(effects))), are_own.sum(axis=1)
    singles = are_own[sizes == 1].nonzero()[1]
    lost[sizes == 1] = inverse[singles] * (span.slopes / span.unit_variances)[singles, None]
    for block in np.flatnonzero(sizes > 1):
        axes = np.linalg.qr(inverse[are_own[block]].T)[0]
        lost[block] = axes @ (effects @ axes)
    return np.where(are_own.T, 0.0, inverse @ (effects - lost).T)
