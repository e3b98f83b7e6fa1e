"""The maximum-likelihood fit of any set of columns.

Which columns count is settled as for least squares, by a `Span` under the prior weights, so no fit
can change a rank. The span also gives orthonormal axes, on which Newton's method is untroubled by
the columns' units and correlations.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..families import Family
from ..linalg.problem import Problem
from ..linalg.span import Span
from ..linalg.summarizing import summarize
from ..linalg.summary import ROUNDING
from .loss import Loss
from .newton import maximize_likelihood
from .quadratic import Quadratic


class Likelihood:
    """Rows to fit. `x` has no column of ones, and `rounding` is as for `summarize`."""

    def __init__(
        self,
        x: Floats,
        y: Floats,
        weights: Floats | None,
        offset: Floats | None,
        intercept: bool,
        family: Family,
        rounding: Floats | float = ROUNDING,
    ) -> None:
        self.summary = summary = summarize(x, y, weights, rounding=rounding)
        self.x, self.loss, self.intercept = x, Loss.of(y, weights, offset, family), intercept
        self.problem = Problem.of(summary, intercept)
        self.centre = summary.mean[:-1] if intercept else np.zeros(x.shape[1])
        self.constant = 1 / np.sqrt(summary.weight)  # every entry of the intercept's axis

    @property
    def level(self) -> Floats:
        return self.loss.level(self.intercept)

    def fit(self, columns: Ints) -> "Optimum":
        span = Span.of(self.problem, columns, growing=True)
        return self.fit_from(span, self.loss.nearly_saturated(), self.level)

    @np.errstate(under="ignore")
    def fit_from(self, span: Span, eta: Floats, fallback: Floats) -> "Optimum":
        """Start one step from any η, or at the model's own `fallback` if that is better."""
        axes = self.axes(span)
        response, weights = self.loss.working(eta)
        guess = self.loss.offset + Quadratic(axes, weights).shift(weights * response)
        found, converged = maximize_likelihood(
            self.loss_on(span), axes[None], guess[None], fallback
        )
        return Optimum(self, span, axes, found.eta[0], float(found.deviance[0]), bool(converged[0]))

    def axes(self, span: Span) -> Floats:
        """They span the model, and are orthonormal under the weights. The intercept's is first."""
        first = int(self.intercept)
        axes = np.empty((first + len(span.basis), len(self.x)))
        axes[:first] = self.constant
        np.matmul(span.inverse.T, self.centred(span.basis), out=axes[first:])
        return axes

    def directions(self, columns: Ints) -> Floats:
        """Some columns, one a row, centred and at a length of one."""
        return self.centred(columns) / np.sqrt(self.problem.squares[columns, None])

    def loss_on(self, span: Span) -> Loss:
        """The loss, with a tolerance that allows for the rounding error in this model's axes."""
        lengths = np.sqrt(self.problem.squares[span.basis])
        condition = (lengths * np.abs(span.inverse).max(axis=1, initial=0)).max(initial=1)
        return replace(self.loss, condition=float(condition))

    def coordinates(self, axes: Floats, eta: Floats) -> Floats:
        """The place on a model's axes that is nearest to η."""
        return (self.loss.weights * (eta - self.loss.offset)) @ axes.T

    def centred(self, columns: Ints) -> Floats:
        centred = self.x.T[columns]
        centred -= self.centre[columns, None]
        return centred


@dataclass(frozen=True, eq=False)
class Optimum:
    """Under separation there is none, and this is a finite fit with all but the least deviance."""

    likelihood: Likelihood
    span: Span
    axes: Floats
    eta: Floats  # with the offset
    deviance: float
    converged: bool  # whether the deviance settled

    @property
    def basis(self) -> Ints:
        return self.span.basis

    @property
    def aliased(self) -> Ints:
        return self.span.aliased

    @property
    def rank(self) -> int:
        """The intercept counts."""
        return len(self.axes)

    @property
    def design(self) -> Floats:
        """The axes as columns, whose coefficients are the `coordinates`."""
        return self.axes.T

    @cached_property
    def loss(self) -> Loss:
        return self.likelihood.loss_on(self.span)

    @cached_property
    def coordinates(self) -> Floats:
        """η, less the offset, on the axes."""
        rough = self.likelihood.coordinates(self.axes, self.eta)
        # The axes are orthonormal to some eight digits. A second pass gives the rest.
        return rough + self.likelihood.coordinates(self.axes, self.eta - rough @ self.axes)

    @cached_property
    def coefficient_map(self) -> Floats:
        """The rows that turn coordinates into the intercept, zero if there is none, and slopes."""
        likelihood, first = self.likelihood, int(self.likelihood.intercept)
        coefficient_map = np.zeros((1 + len(self.basis), self.rank))
        coefficient_map[0, :first] = likelihood.constant
        coefficient_map[0, first:] = -likelihood.centre[self.basis] @ self.span.inverse
        coefficient_map[1:, first:] = self.span.inverse
        return coefficient_map

    @property
    def intercept(self) -> float:
        return float(self.coefficient_map[0] @ self.coordinates)

    @property
    def slopes(self) -> Floats:
        """On the basis, in the data's units."""
        return self.coefficient_map[1:] @ self.coordinates

    def add(self, columns: Ints) -> "Optimum":
        return self.likelihood.fit_from(self.span.add(columns), self.eta, self.eta)

    def drop(self, columns: Ints) -> "Optimum":
        return self.likelihood.fit_from(self.span.drop(columns), self.eta, self.likelihood.level)
