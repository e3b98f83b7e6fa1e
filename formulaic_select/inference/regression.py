"""The unpenalised fit of some terms, with all that is computed from it.

At its optimum, a logistic or Poisson fit is least squares on a working response and weights. So
every fit has a `working` design, and covariances are written for least squares only.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..data.design import Design
from ..data.rows import likelihood_of
from ..errors import check_choice
from ..families import GAUSSIAN
from ..formula.design.coding import Coding
from ..likelihood.loss import Loss
from ..likelihood.optimum import Optimum
from ..likelihood.separation import find_separation
from ..linalg.solution import Solution
from ..linalg.span import NO_COLUMNS
from .covariance import VCOVS, Covariance, Errors, Ordinary, Robust
from .shown_fits import least_squares_coefficients, likelihood_coefficients


@dataclass(frozen=True, eq=False)
class Regression(ABC):
    design: Design
    terms: tuple[int, ...]
    vcov: str

    @staticmethod
    def of(design: Design, terms: tuple[int, ...], vcov: str) -> "Regression":
        check_choice("vcov", vcov, VCOVS)
        kind = LeastSquares if design.family.is_least_squares else MaximumLikelihood
        return kind(design, terms, vcov)

    @property
    @abstractmethod
    def working(self) -> Design: ...

    @property
    @abstractmethod
    def coefficients(self) -> Floats:
        """With the intercept first, and NaN for the aliased ones."""

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @property
    @abstractmethod
    def r2(self) -> float:
        """The share of the deviance that is explained."""

    @property
    def is_infinite(self) -> Mask:
        """For each coefficient, whether the likelihood grows with it for ever."""
        return np.zeros(len(self.coding.names), dtype=bool)

    @property
    def converged(self) -> bool:
        return True

    @cached_property
    def coding(self) -> Coding:
        return self.design.spec.coding_of(self.terms)

    @cached_property
    def solution(self) -> Solution:
        return self.working.solve(self.coding)

    @cached_property
    def covariance(self) -> Covariance:
        return self._covariance(self.coding, self.solution)

    @cached_property
    def full_covariance(self) -> Covariance:
        """From what all the columns leave of the working response."""
        return self._covariance(self.design.spec.coding, self.working.full)

    @cached_property
    def asked_errors(self) -> Callable[[], Errors]:
        return self.covariance.ask(self.solution.coefficient_map)

    @cached_property
    def errors(self) -> Errors:
        """Of every coefficient, for this model as if it had been fixed beforehand."""
        errors = self.asked_errors()
        se, df = self.solution.padded(errors.se), self.solution.padded(errors.df)
        return Errors(np.where(self.is_infinite | (not self.converged), np.nan, se), df)

    @property
    def adjusted_r2(self) -> float:
        solution = self.solution
        free = self.design.count - solution.has_constant
        return 1 - (1 - self.r2) * free / solution.df_resid if solution.df_resid else np.nan

    @property
    def aic(self) -> float:
        if self.design.family.is_quasi:
            return np.nan
        return self.design.minus_twice_log_likelihood(self.deviance) + 2 * self.solution.rank

    @property
    def bic(self) -> float:
        return self.aic + (np.log(self.design.count) - 2) * self.solution.rank

    def _covariance(self, coding: Coding, solution: Solution) -> Covariance:
        if self.vcov == "robust":
            return Robust(self.working, coding, solution)
        return Ordinary(self.working, coding, solution, not self.design.family.estimates_dispersion)


class LeastSquares(Regression):
    @property
    def working(self) -> Design:
        return self.design

    @cached_property
    def coefficients(self) -> Floats:
        return least_squares_coefficients(self.solution)

    @property
    def deviance(self) -> float:
        return self.solution.span.rss

    @property
    def r2(self) -> float:
        return self.solution.r2


class Maximum(NamedTuple):
    """What is kept of an `Optimum`, whose axes are the size of the rows."""

    eta: Floats
    deviance: float
    converged: bool
    coefficients: Floats
    is_infinite: Mask
    is_separated: Mask  # for each row

    @classmethod
    def of(cls, optimum: Optimum) -> "Maximum":
        likelihood, separation = optimum.likelihood, find_separation(optimum)
        is_infinite = np.zeros(len(likelihood.centre), dtype=bool)
        is_infinite[optimum.basis] = separation.slopes
        if likelihood.intercept:
            is_infinite = np.append(separation.intercept, is_infinite)
        is_regular = optimum.converged and not is_infinite.any()
        coefficients = likelihood_coefficients(optimum, is_regular)
        fit = optimum.eta, optimum.deviance, optimum.converged
        return cls(*fit, coefficients, is_infinite, separation.rows)


class MaximumLikelihood(Regression):
    @cached_property
    def maximum(self) -> Maximum:
        rows, intercept = self.design.rows.coded(self.coding), self.design.spec.layout.intercept
        likelihood = likelihood_of(rows, self.design.family, intercept)
        return Maximum.of(likelihood.fit(np.arange(len(self.coding.owners))))

    @cached_property
    def working(self) -> Design:
        rows = self.design.rows
        loss = Loss.of(rows.y, rows.weights, rows.offset, self.design.family)
        response, weights = loss.working(self.maximum.eta)
        source = replace(
            rows, y=response, weights=weights, family=GAUSSIAN, known_dependence=rows.dependence
        )
        return replace(self.design, family=GAUSSIAN, source=source, original=self.design)

    @property
    def coefficients(self) -> Floats:
        return self.maximum.coefficients

    @property
    def deviance(self) -> float:
        return self.maximum.deviance

    @cached_property
    def r2(self) -> float:
        return 1 - self.deviance / null_deviance(self.design)

    @property
    def is_infinite(self) -> Mask:
        return self.maximum.is_infinite

    @property
    def converged(self) -> bool:
        return self.maximum.converged


def null_deviance(design: Design) -> float:
    """Of the mean alone or, without a constant, of no coefficient at all, as in R."""
    if design.family.is_least_squares:
        return design.summary.total(design.has_constant)
    return likelihood_of(design.rows, design.family, design.has_constant).fit(NO_COLUMNS).deviance
