"""The standard errors of any estimates that a least-squares fit can make.

Estimates are given as `Solution.coefficient_map` gives them.
Asking costs nothing, and calling the answer reads the rows, so one pass can serve a whole report.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.design import Design
from ..data.source import Sums
from ..formula.design.coding import Coding
from ..linalg.roots import column_squares
from ..linalg.solution import Solution
from .hat import Hat
from .sandwich import Sandwich, SandwichSums

VCOVS = ("robust", "ordinary")
# Exact degrees of freedom take rank³ cells, and that much work for each unit. Past these, a lower
# bound stands in. It is loose only where the rows are few for the rank, and there work is no bar.
MOST_EXACT_RANK, MOST_EXACT_WORK, FEW_ROWS_PER_AXIS = 200, 5e8, 2
# An estimate that rests by more than this share on a group without residuals has no error.
MOST_UNSEEN = 1e-6
# A variance this far below the ordinary one comes from residuals that are exactly zero.
LEAST_VARIANCE = 1e-14
NORMAL_DF = 1e9


class Errors(NamedTuple):
    """NaN where the data cannot give an error."""

    se: Floats
    df: Floats
    lone_share: Floats | float = 0.0  # of the variance, from rows that the fit passes through


@dataclass(frozen=True, eq=False)
class Covariance(ABC):
    design: Design
    coding: Coding
    solution: Solution

    @property
    @abstractmethod
    def kind(self) -> str:
        """One of "ordinary", "robust" and "clustered"."""

    @property
    def df(self) -> float:
        """Of the estimate of the noise, were it equal and independent."""
        return self.solution.df_resid

    @abstractmethod
    def ask(self, contrasts: Floats, with_df: bool = True) -> Callable[[], Errors]: ...


@dataclass(frozen=True, eq=False)
class Ordinary(Covariance):
    unit_dispersion: bool = False  # as a binomial or Poisson likelihood has it
    kind = "ordinary"

    @property
    def df(self) -> float:
        return NORMAL_DF if self.unit_dispersion else self.solution.df_resid

    @property
    def variance(self) -> float:
        return 1.0 if self.unit_dispersion else self.solution.variance

    def ask(self, contrasts: Floats, with_df: bool = True) -> Callable[[], Errors]:
        errors = np.sqrt(self.variance) * np.sqrt(column_squares(contrasts.T))
        return partial(Errors, errors, np.full(len(errors), self.df))


class Robust(Covariance):
    @property
    def kind(self) -> str:
        source = self.design.source
        return "clustered" if source.unit_count < source.count else "robust"

    @property
    def is_possible(self) -> bool:
        """Near a random walk, no blocks of rows are independent."""
        return not (self.design.original or self.design).is_near_random_walk

    @cached_property
    def hat(self) -> Hat:
        return Hat.of(self.solution, self.coding)

    def ask(self, contrasts: Floats, with_df: bool = True) -> Callable[[], Errors]:
        solution, source = self.solution, self.design.source
        if not self.is_possible:
            return partial(Errors, *np.full((2, len(contrasts)), np.nan))
        if not (contrasts.size and solution.variance > 0):
            return Ordinary(self.design, self.coding, solution).ask(contrasts)
        lengths = np.sqrt(column_squares(contrasts.T))
        # At a length of one, no fourth power overflows in any units.
        contrasts = contrasts / np.where(lengths > 0, lengths, 1.0)[:, None]
        exact_df = with_df and self._affords_exact_df
        total = source.total(Sandwich(self.hat, contrasts.T, exact_df))
        return partial(self._errors, total, lengths, exact_df)

    @property
    def _affords_exact_df(self) -> bool:
        source, rank = self.design.source, self.solution.rank
        is_cheap = source.unit_count * rank**3 <= MOST_EXACT_WORK
        return rank <= MOST_EXACT_RANK and (is_cheap or source.count <= FEW_ROWS_PER_AXIS * rank)

    def _errors(self, total: Callable[[], Sums], lengths: Floats, exact_df: bool) -> Errors:
        sums, noise = SandwichSums(*total()), self.solution.variance
        variance = sums.variance + noise * sums.pooled
        squares = sums.bound
        if exact_df:  # leverages near one can take its digits, so it is held within its bounds
            exact = sums.diagonal + np.sum(sums.products**2, axis=(1, 2))
            squares = np.clip(exact, sums.seen**2 / self.df, sums.bound)
        # The pooled part is a multiple of the residual variance, and shares its degrees of freedom.
        squares = squares + sums.pooled * (sums.pooled + 2 * sums.seen) / self.df
        is_known = (sums.unseen <= MOST_UNSEEN) & (variance > LEAST_VARIANCE * noise)
        df = (sums.seen + sums.pooled) ** 2 / np.where(is_known, squares, np.nan)
        errors = np.where(is_known, lengths * np.sqrt(variance), np.nan)
        return Errors(errors, np.clip(df, 1, self.df), sums.pooled)
