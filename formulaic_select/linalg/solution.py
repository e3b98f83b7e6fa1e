"""Least-squares coefficients as linear functions of the response."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .problem import Problem
from .span import Span
from .summary import Summary


@dataclass(frozen=True, eq=False)
class Solution:
    """The regression of a summary's response on all of its columns.

    Coefficients are numbered with the intercept, if there is one, first.
    """

    summary: Summary
    intercept: bool
    known_aliased: Ints | None = None

    @cached_property
    def span(self) -> Span:
        problem = Problem.of(self.summary, self.intercept)
        columns = np.arange(len(problem.tolerances))
        if self.known_aliased is None:
            return Span.of(problem, columns)
        span = Span.of(problem, np.delete(columns, self.known_aliased))
        return span.with_aliased(np.union1d(span.aliased, self.known_aliased))

    @property
    def rank(self) -> int:
        return len(self.span.basis) + self.intercept

    @property
    def df_resid(self) -> int:
        return self.summary.count - self.rank

    @property
    def variance(self) -> float:
        """The estimate of σ²."""
        return self.span.rss / self.df_resid if self.df_resid else np.nan

    @cached_property
    def has_constant(self) -> bool:
        """Whether the columns span a constant, as a factor's dummies do without an intercept."""
        # Without an intercept, the first row carries the means and the constant is its axis.
        constant = np.eye(1, len(self.span.problem.columns))
        return self.intercept or bool(np.sum(self.span.on_axes(constant) ** 2) > 1 - 1e-14)

    @property
    def r2(self) -> float:
        """About the mean if the model has a constant, and about zero if not."""
        return 1 - self.span.rss / self.summary.total(self.has_constant)

    @property
    def adjusted_r2(self) -> float:
        free = self.summary.count - self.has_constant
        return 1 - (1 - self.r2) * free / self.df_resid if self.df_resid else np.nan

    @property
    def estimable(self) -> Ints:
        """The coefficients that are not aliased."""
        return np.concatenate([[0], self.span.basis + 1]) if self.intercept else self.span.basis

    @property
    def coefficient_map(self) -> Floats:
        """The estimable coefficients, one a row, as mixes of the response along the fit's axes.

        The intercept's axis comes first. The response has variance σ²I along the axes, so σ² times
        the products of these rows is the estimates' covariance. It is a fresh array each time.
        """
        if not self.intercept:
            return self.span.inverse.copy()
        coefficient_map = np.zeros((self.rank, self.rank))
        coefficient_map[0, 0] = 1 / np.sqrt(self.summary.weight)
        coefficient_map[0, 1:] = -self.summary.mean[self.span.basis] @ self.span.inverse
        coefficient_map[1:, 1:] = self.span.inverse
        return coefficient_map

    def from_axes(self, coordinates: Floats) -> Floats:
        """Rows on the fit's axes, as rows in the coordinates of `summary.about(0)`."""
        first = int(self.intercept)
        return np.hstack([coordinates[:, :first], self.span.from_axes(coordinates[:, first:])])

    def on_axes(self, vectors: Floats) -> Floats:
        """The reverse of `from_axes`."""
        first = int(self.intercept)
        return np.hstack([vectors[:, :first], self.span.on_axes(vectors[:, first:])])

    def regress(self, block: Floats) -> Floats:
        """The coefficients of any columns that are in the coordinates of `summary.about(0)`."""
        return self.padded(self.coefficient_map @ self.on_axes(block.T).T)

    @property
    def coefficients(self) -> Floats:
        slopes = np.full(len(self.summary.mean) - 1, np.nan)
        slopes[self.span.basis] = self.span.slopes
        return self.summary.with_intercept(slopes, self.intercept)

    def fitted(self, coefficients: Floats) -> Floats:
        """What any coefficients would fit, in the coordinates of `summary.about(0)`."""
        fitted = self.summary.about(0.0) @ np.append(coefficients[self.intercept :], 0.0)
        fitted[0] += np.sqrt(self.summary.weight) * coefficients[: self.intercept].sum()
        return fitted

    def padded(self, values: Floats) -> Floats:
        """Values of the estimable coefficients, with NaN for the aliased ones."""
        padded = np.full((len(self.summary.mean) - 1 + self.intercept, *values.shape[1:]), np.nan)
        padded[self.estimable] = values
        return padded
