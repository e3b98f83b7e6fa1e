"""The maximum-likelihood fit of any set of columns.

Which columns count is settled as for least squares, by a `Span` under the prior weights, so no fit
can change a rank. The span also gives orthonormal axes, from which the coefficients are read.
"""

from dataclasses import dataclass, field, replace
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
from .quadratic import Quadratic, row_blocks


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
        self.lengths = np.sqrt(np.where(self.problem.squares > 0, self.problem.squares, 1.0))
        self.constant = 1 / np.sqrt(summary.weight)  # every entry of the intercept's axis
        self._known: dict[tuple[int, ...], tuple[Span, Floats, float, bool]] = {}

    @cached_property
    def level(self) -> tuple[Floats, float]:
        """An η of every model, and its deviance."""
        eta = self.loss.level(self.intercept)
        return eta, float(self.loss.deviance(eta))

    def fit(self, columns: Ints) -> "Optimum":
        """The empty and the full model are fitted only once, as several procedures need them."""
        if (known := self._known.get(key := tuple(columns.tolist()))) is not None:
            return Optimum(self, *known)
        span = Span.of(self.problem, columns, growing=True)
        found = self.fit_from(
            span, self.loss.nearly_saturated() if key else self.level[0], self.level
        )
        if len(columns) in (0, len(self.centre)):
            self._known[key] = span, found.eta, found.deviance, found.converged
        return found

    @np.errstate(under="ignore")
    def fit_from(self, span: Span, eta: Floats, fallback: tuple[Floats, float]) -> "Optimum":
        """Start one step from any η, or at the model's own `fallback` if that is better."""
        axes = self.axes(span)
        response, weights = self.loss.working(eta)
        guess = self.loss.offset + Quadratic(axes, weights).shift(weights * response)
        loss = self.loss_on(span)
        found, converged = maximize_likelihood(loss, axes[None], guess[None], fallback)
        return Optimum(self, span, found.eta[0], float(found.deviance[0]), bool(converged[0]))

    def columns(self, chosen: Ints, rows: slice = slice(None)) -> Floats:
        """One a row: the intercept's, then these, centred and at length one. It may be a stack."""
        first = np.full((*chosen.shape[:-1], int(self.intercept)), -1)
        if not chosen.size:  # spares the copy of them all
            return np.full((*first.shape, len(self.x[rows])), self.constant)
        return self.directions[np.concatenate([first, chosen], axis=-1), rows]

    @cached_property
    def directions(self) -> Floats:
        """Every column as `columns` gives it, with the intercept's last."""
        directions = np.empty((len(self.centre) + 1, len(self.x)))
        np.subtract(self.x.T, self.centre[:, None], out=directions[:-1])
        directions[:-1] /= self.lengths[:, None]
        directions[-1] = self.constant
        return directions

    def loadings(self, span: Span) -> Floats:
        """The mixes of a model's `columns` that are orthonormal under the weights, one a row."""
        first = int(self.intercept)
        loadings = np.eye(first + len(span.basis))
        loadings[first:, first:] = span.inverse.T * self.lengths[span.basis]
        return loadings

    def axes(self, span: Span) -> Floats:
        """They span the model, and are orthonormal under the weights. The intercept's is first."""
        loadings = self.loadings(span)
        axes = np.empty((len(loadings), len(self.x)))
        for rows in row_blocks(*axes.shape):
            np.matmul(loadings, self.columns(span.basis, rows), out=axes[:, rows])
        return axes

    def loss_on(self, span: Span) -> Loss:
        """The loss, with a tolerance that allows for the rounding error in this model's axes."""
        condition = np.abs(self.loadings(span)).max(initial=1)
        return replace(self.loss, condition=float(condition))

    def products(self, axes: Floats, eta: Floats) -> Floats:
        """With η less the offset. On orthonormal axes they are the nearest coordinates."""
        return (self.loss.weights * (eta - self.loss.offset)) @ axes.T


@dataclass(frozen=True, eq=False)
class Optimum:
    """Under separation there is none, and this is a finite fit with all but the least deviance."""

    likelihood: Likelihood
    span: Span
    eta: Floats  # with the offset
    deviance: float
    converged: bool  # whether the deviance settled
    # What a search has learnt of the blocks of columns that it passed over, by their first column:
    # about what moving one would add to η, and the least that the deviance can be without one.
    shifts: dict[int, Floats] = field(default_factory=dict)
    least_without: dict[int, float] = field(default_factory=dict)

    @property
    def basis(self) -> Ints:
        return self.span.basis

    @property
    def aliased(self) -> Ints:
        return self.span.aliased

    @property
    def rank(self) -> int:
        """The intercept counts."""
        return len(self.basis) + self.likelihood.intercept

    @cached_property
    def axes(self) -> Floats:
        return self.likelihood.axes(self.span)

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
        rough = self.likelihood.products(self.axes, self.eta)
        # The axes are orthonormal to some eight digits. A second pass gives the rest.
        return rough + self.likelihood.products(self.axes, self.eta - rough @ self.axes)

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
        return self.likelihood.fit_from(self.span.add(columns), self.eta, (self.eta, self.deviance))

    def drop(self, columns: Ints) -> "Optimum":
        return self.likelihood.fit_from(self.span.drop(columns), self.eta, self.likelihood.level)
