"""Penalised least squares with some columns that are not penalised.

What those columns leave of the others, and of the response, is an ordinary penalised problem
(Frisch, Waugh and Lovell). They then fit whatever its slopes leave.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.lasso_path import Fits
from ..linalg.problem import Problem
from ..linalg.ridge_path import scaled_columns
from ..linalg.roots import column_squares
from ..linalg.span import Span
from ..linalg.summary import Summary


@dataclass(frozen=True, eq=False)
class Partialled:
    whole: Summary
    intercept: bool
    kept: Span
    scales: Floats
    summary: Summary  # of what is left, which is centred and scaled already

    @classmethod
    def of(cls, whole: Summary, intercept: bool, standardize: bool, kept: Ints) -> "Partialled":
        problem, rows = Problem.of(whole, intercept), whole.rows(intercept)
        span, scales = Span.of(problem, kept, growing=True), np.ones(len(whole.mean))
        used, scales[used] = scaled_columns(whole, intercept, standardize)
        left = rows - span.axes.T @ (span.axes @ rows)
        floors = np.append(problem.tolerances**2, problem.perfect_rss)
        left *= (column_squares(left) > floors) / scales
        summary = Summary(whole.count, whole.weight, np.zeros(len(scales)), left, 0.0)
        return cls(whole, intercept, span, scales[:-1], summary)

    def restored(self, fits: Fits) -> Fits:
        """From fits to `summary`, those to all the columns."""
        slopes, rows = fits.slopes / self.scales[:, None], self.whole.rows(self.intercept)
        slopes[self.kept.basis] = self.kept.regress(rows[:, -1:] - rows[:, :-1] @ slopes)
        return Fits(self.whole.intercepts(slopes, self.intercept), slopes, fits.converged)
