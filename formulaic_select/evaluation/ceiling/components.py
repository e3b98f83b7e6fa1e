"""The response along the principal components of the columns: all that most estimators need.

X and y are centred and scaled, so that each column's squares sum to m = n − 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...arrays import Floats
from ...data.design import Design
from ...data.rows import Rows
from ...data.source import Source
from ...formula.design.coding import Coding
from ...linalg.centring import reflect_back
from ...linalg.ridge_path import RidgePath
from ...linalg.solution import Solution
from .unexplained import Jackknife, JackknifeMeasure, Projection, Unexplained


@dataclass(frozen=True, eq=False)
class Components:
    source: Source
    coding: Coding | None  # None if the rows have the model's columns already
    path: RidgePath
    rank: int
    rss: float

    @classmethod
    def of(cls, rows: Rows, standardize: bool = True) -> "Components":
        return cls._solved(rows, None, Solution(rows.summary, True), standardize)

    @classmethod
    def of_design(cls, design: Design) -> "Components":
        """For all of a design's rows. The full model is shared with whatever else fits it."""
        solution = design.full if design.full.intercept else Solution(design.full.summary, True)
        return cls._solved(design.source, design.spec.coding, solution, standardize=True)

    @classmethod
    def _solved(
        cls, source: Source, coding: Coding | None, solution: Solution, standardize: bool
    ) -> "Components":
        summary = solution.summary
        path = RidgePath.of(summary, True, standardize)
        rank, m = len(path.effects), summary.count - 1
        if len(path.used) < m:  # so that adjusted R² is the one that `ols` gives
            rank, rss = min(rank, solution.rank - 1), solution.span.rss
        elif rank < m:
            rss = summary.weight * path.errors(summary, np.zeros(1))[0]
        else:
            rss = 0.0
        perfect = rss <= summary.tolerances[-1] ** 2
        return cls(source, coding, path, rank, 0.0 if perfect else m * rss / summary.squares[-1])

    @property
    def m(self) -> int:
        return self.path.summary.count - 1

    @property
    def d(self) -> int:
        return len(self.path.used)

    @property
    def free(self) -> int:
        """The residual degrees of freedom, ν."""
        return self.m - self.rank

    @property
    def is_certain(self) -> bool:
        """Whether R² is exactly 0 for want of columns, or exactly 1 with rows to spare."""
        return self.free > 0 and (self.rank == 0 or self.rss == 0)

    @cached_property
    def values(self) -> Floats:
        """The nonzero eigenvalues λ of XXᵀ/d, largest first. All m of them average 1."""
        values = self.path.spectrum.values[: self.rank]
        return values * self.m / values.sum() if self.rank else values

    @cached_property
    def effects(self) -> Floats:
        """z, the response along each component."""
        return self.path.effects[: self.rank] * self._y_scale

    def unexplained(self, penalties: Floats) -> Unexplained:
        return self.ask_unexplained(penalties)()

    def ask_unexplained(self, penalties: Floats) -> Callable[[], Unexplained]:
        """Tall rows are read, once, only when the result is called."""
        summary, spectrum = self.path.summary, self.path.spectrum
        lost = penalties / (self.values[:, None] + penalties)
        jackknife = Jackknife(self.m, self.free, self.rss, summary.weight, self.effects, lost)
        if spectrum.wide:  # it holds U already, but for the reflection that centred the rows
            rows = self.source.in_memory("Learnability with so few rows")
            weights = rows.weights_or_ones
            scores = reflect_back(spectrum.vectors[:, : self.rank], weights)
            y = (rows.y - summary.mean[-1]) * np.sqrt(weights) * self._y_scale
            return partial(jackknife.finish, partial(jackknife.sums, scores, y, weights))
        measure = JackknifeMeasure(jackknife, self.projection())
        return partial(jackknife.finish, self.source.total(measure))

    @property
    def _y_scale(self) -> float:
        return float(np.sqrt(self.m / self.path.summary.squares[-1]))

    def projection(self) -> Projection:
        path, spectrum = self.path, self.path.spectrum
        scaled = spectrum.vectors[:, : self.rank] / np.sqrt(spectrum.values[: self.rank])
        loadings = np.zeros((len(path.summary.mean) - 1, self.rank))
        loadings[path.used] = scaled / path.scales[:, None]
        return Projection(self.coding, path.summary.mean, loadings, self._y_scale)
