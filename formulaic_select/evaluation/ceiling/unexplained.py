"""The share of variance that no linear model explains, and its jackknife, from sums over rows.

At a ridge penalty with hat matrix H and residuals r, T = y·r / tr(I − H) estimates that share from
above: it also holds the signal that the penalty has shrunk away. Leaving out row i takes
rᵢ² / (I − H)ᵢᵢ from the numerator, and (I − H)²ᵢᵢ / (I − H)ᵢᵢ from the denominator.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.rows import Rows
from ...data.source import Sums
from ...formula.design.coding import Coding

# Least squares passes through a row whose leverage is this close to one.
EXACT_FIT = 1e-7
# Both were tuned on real data, and checked on other real data: see docs/methods/learnability.md.
IMBALANCE_POWER = 2
FEW_ROWS = 10


class Unexplained(NamedTuple):
    """One entry a penalty."""

    shares: Floats  # T
    covariance: Floats  # of the shares, by the jackknife
    allowance: Floats  # the factor by which T could be too low, beyond what its error shows

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.maximum(self.covariance.diagonal(), 0))


def few_rows_allowance(m: float) -> float:
    """A small sample seldom holds the large errors, and its jackknife cannot see that."""
    return 1 + (FEW_ROWS / m) ** 2


@dataclass(frozen=True, eq=False)
class Jackknife:
    """Ridge at several penalties, on a response whose squares sum to m. It holds no rows."""

    m: int
    free: int
    rss: float
    weight: float  # of all the rows
    effects: Floats  # the response along each component
    lost: Floats  # the share of each component, in rows, that each penalty shrinks away

    @cached_property
    def trace(self) -> Floats:
        """tr(I − H)."""
        return self.free + self.lost.sum(axis=0)

    @cached_property
    def shares(self) -> Floats:
        return (self.rss + self.effects**2 @ self.lost) / self.trace

    def sums(self, scores: Floats, y: Floats, weights: Floats) -> Sums:
        """What some rows add to the sums that `finish` reads. `scores` are their rows of U."""
        # From here the data's rows run along the second axis, and the penalties along the first.
        lost, ones = self.lost.T, np.ones(len(self.effects))
        fits = np.vstack([self.effects, self.effects * lost]) @ scores.T
        leverages = np.vstack([ones, lost, lost**2]) @ scores.T**2
        spare = 1 - weights / self.weight  # one minus the leverage that the mean gives a row
        # What least squares leaves of each row, and then what the penalty gives back.
        slack = spare - leverages[0]
        inexact = (slack > EXACT_FIT) & (self.free > 0)
        squares = (np.where(inexact, y - fits[0], 0.0) + fits[1:]) ** 2
        # The diagonal of I − H, and the variances of the residuals, were σ one.
        diagonal, variances = np.split(np.where(inexact, slack, 0.0) + leverages[1:], 2)

        from_numerator, from_trace = squares / diagonal, variances / diagonal
        changes = self._changes(from_numerator, from_trace, y**2 / spare)
        noise = [squares, variances, from_numerator / diagonal, from_trace / diagonal]
        return (
            changes.sum(axis=1),
            changes @ changes.T,
            np.array([own.sum(axis=1) for own in noise]),
        )

    def finish(self, read_sums: Callable[[], Sums]) -> Unexplained:
        changes, products, noise = read_sums()
        count = self.m + 1
        covariance = (products - np.outer(changes, changes) / count) * self.m / count
        squares, variances, left_out_squares, left_out_variances = noise
        # T hardly counts the rows that the fit passes close to, which may be the noisier ones.
        ordinary_noise = np.maximum(squares / variances, 1e-300)
        left_out_noise = left_out_squares / left_out_variances
        imbalance = np.maximum(left_out_noise / ordinary_noise, 1) ** IMBALANCE_POWER
        return Unexplained(self.shares, covariance, imbalance * few_rows_allowance(self.m))

    def _changes(self, from_numerator: Floats, from_trace: Floats, from_total: Floats) -> Floats:
        """How T moves without each row, given what that takes from each of its parts.

        Each change is of order 1/m, so it is built from small terms, never as T₋ᵢ − T.
        """
        m, shares = self.m, self.shares[:, None]
        trace_left = np.maximum(self.trace[:, None] - from_trace, 1e-100)
        ratio_change = (shares * from_trace - from_numerator) / trace_left
        variance_change = (1 - from_total) / (m - 1)
        variance_left = np.maximum(m - from_total, 1e-12) / (m - 1)
        return (ratio_change - shares * variance_change) / variance_left


@dataclass(frozen=True, eq=False)
class Projection:
    """From a block of tall data to its rows of U and its scaled response, both weighted."""

    coding: Coding | None  # None if the rows have the model's columns already
    mean: Floats
    loadings: Floats  # from centred columns to the rows of U
    y_scale: float

    def __call__(self, block: Rows) -> tuple[Floats, Floats]:
        x = block.x if self.coding is None else self.coding.apply(block.x)
        roots = np.sqrt(block.weights_or_ones)
        scores = (x - self.mean[:-1]) @ self.loadings * roots[:, None]
        return scores, (block.y - self.mean[-1]) * roots * self.y_scale


@dataclass(frozen=True, eq=False)
class JackknifeMeasure:
    """The jackknife's sums for a block of rows: a measure for `Rows.total`."""

    jackknife: Jackknife
    projection: Projection

    def __call__(self, block: Rows) -> Sums:
        return self.jackknife.sums(*self.projection(block), block.weights_or_ones)
