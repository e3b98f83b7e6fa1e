"""The response along the principal directions of the columns: all that most estimators need.

X and y are centred and scaled, so that each column's squares sum to m = n − 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.folds import Rows
from ...linalg.centring import reflect_back
from ...linalg.ridge_path import RidgePath
from ...linalg.solution import Solution
from ...linalg.summary import column_squares

BLOCK_CELLS = 2**18


class Unexplained(NamedTuple):
    """At each ridge penalty, T = y·r / tr(I − H).

    T estimates the share of variance that no linear model explains, from above: it also holds the
    signal that the penalty has shrunk away. But it hardly counts the rows that the fit passes
    close to. `imbalance` is how far T could be too low if those unusual rows are the noisier ones.
    """

    shares: Floats
    without: Floats  # T without each row in turn: one row a row
    imbalance: Floats


@dataclass(frozen=True, eq=False)
class Spectral:
    rows: Rows
    path: RidgePath
    rank: int
    rss: float

    @classmethod
    def of(cls, rows: Rows, standardize: bool = True) -> "Spectral":
        summary = rows.summary
        path = RidgePath.of(summary, True, standardize)
        rank, m = len(path.effects), summary.count - 1
        if len(path.used) < m:
            solution = Solution(summary, True)
            rank, rss = min(rank, solution.rank - 1), solution.span.rss
        else:
            rss = summary.weight * path.errors(summary, np.zeros(1))[0] if rank < m else 0.0
        perfect = rss <= summary.floors[-1] ** 2
        return cls(rows, path, rank, 0.0 if perfect else m * rss / summary.squares[-1])

    @property
    def m(self) -> int:
        return len(self.rows.y) - 1

    @property
    def d(self) -> int:
        return len(self.path.used)

    @property
    def free(self) -> int:
        """The residual degrees of freedom, ν."""
        return self.m - self.rank

    @cached_property
    def values(self) -> Floats:
        """The nonzero eigenvalues λ of XXᵀ/d, largest first. All m of them average 1."""
        values = self.path.spectrum.values[: self.rank]
        return values * self.m / values.sum() if self.rank else values

    @cached_property
    def z(self) -> Floats:
        return self.path.effects[: self.rank] * np.sqrt(self.m / self.rows.summary.squares[-1])

    def unexplained(self, penalties: Floats) -> Unexplained:
        summary, m = self.rows.summary, self.m
        lost = penalties / (self.values[:, None] + penalties)
        top, bottom = self.rss + self.z**2 @ lost, self.free + lost.sum(axis=0)
        weights = self.rows.weights_or_ones
        y = (self.rows.y - summary.mean[-1]) * np.sqrt(weights * m / summary.squares[-1])
        without, sums = np.empty((m + 1, len(penalties))), np.zeros((4, len(penalties)))
        for part, u in self._left_vectors(weights):
            spare = 1 - weights[part] / summary.weight
            # What least squares leaves of each row, and then what the penalty gives back.
            slack = (spare - column_squares(u.T))[:, None]
            inexact = (slack > 1e-7) & bool(self.free)
            residuals = inexact * (y[part] - u @ self.z)[:, None] + u @ (self.z[:, None] * lost)
            u *= u
            diagonal, spread = (inexact * slack + u @ lost**power for power in (1, 2))
            variance = np.maximum(m - y[part] ** 2 / spare, 1e-12)[:, None] / (m - 1)
            left = np.maximum(bottom - spread / diagonal, 1e-100)
            squares = residuals**2
            without[part] = (top - squares / diagonal) / left / variance
            sums += [
                s.sum(axis=0)
                for s in (squares, spread, squares / diagonal**2, spread / diagonal**2)
            ]
        pooled, left_out = sums[0] / sums[1], sums[2] / sums[3]
        imbalance = np.maximum(left_out / np.maximum(pooled, 1e-300), 1) ** 2
        return Unexplained(top / bottom, without, imbalance)

    def _left_vectors(self, weights: Floats) -> Iterator[tuple[slice, Floats]]:
        """The rows of U, in blocks."""
        path, spectrum, roots = self.path, self.path.spectrum, np.sqrt(weights)[:, None]
        if spectrum.wide:  # it holds U already, but for the reflection that centred the rows
            yield slice(None), reflect_back(spectrum.vectors[:, : self.rank], weights)
            return
        step = max(BLOCK_CELLS // max(self.d, 1), self.rank)
        for start in range(0, len(weights), step):
            part = slice(start, start + step)
            scaled = (self.rows.x[part] - path.summary.mean[:-1])[:, path.used] / path.scales
            yield part, spectrum.scores(scaled)[:, : self.rank] * roots[part]


def jackknife_error(without: Floats) -> Floats:
    """The standard error of an estimate, from its values without each row."""
    return np.sqrt((len(without) - 1) * without.var(axis=0))
