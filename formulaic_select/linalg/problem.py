"""A least-squares problem with columns to choose from, and what a model leaves of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .roots import column_squares
from .summary import Summary

# Without an intercept, columns keep their means, and projections err by a share of their length.
# Both are tuned: a column's is generous, so that such error never enters a model, and the
# response's is tight, so that no real residual passes for zero.
COLUMN_ERROR, RESPONSE_ERROR = 1e-13, 2e-15


@dataclass(frozen=True, eq=False)
class Problem:
    """Columns to choose from, and `targets` to regress on them. The first is the response."""

    columns: Floats
    targets: Floats
    squares: Floats
    tolerances: Floats
    perfect_rss: float

    @classmethod
    def of(cls, summary: Summary, intercept: bool) -> "Problem":
        rows, squares, tolerances = summary.rows(intercept), summary.squares, summary.tolerances
        if not intercept:
            squares = column_squares(rows)
            shares = np.append(np.full(len(tolerances) - 1, COLUMN_ERROR), RESPONSE_ERROR)
            tolerances = tolerances + shares * np.sqrt(squares)
        columns, targets = rows[:, :-1], rows[:, -1:].copy()
        return cls(columns, targets, squares[:-1], tolerances[:-1], tolerances[-1] ** 2)


class Partials(NamedTuple):
    """Every column's sums of squares and products, given the model. One pass a step keeps them."""

    squares: Floats
    products: Floats  # with each target
    block_axes: dict[tuple[int, int], Floats | None]  # of large blocks, by their start and stop

    @classmethod
    def of(cls, problem: Problem) -> "Partials":
        return cls(problem.squares, (problem.targets.T @ problem.columns).T, {})

    def moved(self, problem: Problem, axes: Floats, sign: int) -> "Partials":
        """After these axes join the space, or with sign −1 leave it."""
        loadings = axes @ problem.columns
        # For a single axis this is an outer product, at which np.dot is faster than @.
        return Partials(
            self.squares - sign * column_squares(loadings),
            self.products - np.dot(loadings.T, sign * axes @ problem.targets),
            self.block_axes,
        )
