"""Ridge at every penalty, from one decomposition.

With scaled columns U diag(√λ) Vᵀ, least squares fits U z for z = Uᵀy, and ridge shrinks each
entry of z by λ / (λ + penalty).
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .centring import reflect_back
from .roots import column_squares
from .spectrum import Spectrum
from .summary import Summary

PENALTIES_PER_DECADE = 10
# A penalty this many times the largest eigenvalue, or this far below the least, changes nothing.
MARGIN = 1e4


def scaled_columns(summary: Summary, intercept: bool, standardize: bool) -> tuple[Ints, Floats]:
    """The columns that ridge can use, and what it divides them by."""
    varies = summary.varies[:-1]
    used = np.flatnonzero(varies if intercept else varies | (summary.mean[:-1] != 0))
    deviations = np.sqrt(summary.squares[used] / summary.weight)
    return used, np.where(varies[used] & standardize, deviations, 1.0)


def scaled(rows: Floats, used: Ints, scales: Floats) -> Floats:
    columns = rows[:, used]
    columns /= scales
    return columns


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Other rows along a path's directions. Calling it gives their error at any penalties."""

    response: Floats
    parts: Floats  # what each direction adds to their predictions, before it is shrunk
    values: Floats

    def __call__(self, penalties: Floats) -> Floats:
        kept = self.values[:, None] / (self.values[:, None] + penalties)
        return column_squares(self.response - self.parts @ kept)


@dataclass(frozen=True, eq=False)
class RidgePath:
    summary: Summary
    intercept: bool
    used: Ints
    scales: Floats
    spectrum: Spectrum
    effects: Floats  # z

    @classmethod
    def of(
        cls, summary: Summary, intercept: bool, standardize: bool, least: float = 0.0
    ) -> "RidgePath":
        """The path for penalties from `least` up."""
        rows = summary.rows(intercept)
        used, scales = scaled_columns(summary, intercept, standardize)
        spectrum = Spectrum.of(scaled(rows, used, scales), least)
        return cls(summary, intercept, used, scales, spectrum, spectrum.left(rows[:, -1]))

    def grid(self) -> Floats:
        """Penalties from as good as none to as good as infinite."""
        values = self.spectrum.values
        if not len(values):
            return np.ones(1)
        total = self.summary.total(self.intercept)
        share = 1 / MARGIN
        if len(values) + self.intercept < self.summary.count and total:
            # No direction is best served by less than σ²/β² (Hoerl and Kennard), and β² ≤ total/λ.
            noise = (total - self.effects @ self.effects) / self.summary.count
            share = min(max(float(noise / total / 10), MARGIN**-2), share)
        low, high = share * values.min(), MARGIN * values.max()
        return np.geomspace(low, high, round(PENALTIES_PER_DECADE * np.log10(high / low)) + 1)

    def kept(self, penalties: Floats) -> Floats:
        """The share of each direction, in rows, that survives each penalty."""
        values = self.spectrum.values[:, None]
        return values / (values + penalties)

    def slopes(self, penalties: Floats) -> Floats:
        """One column a penalty, on the data's scale."""
        slopes = np.zeros((len(self.summary.mean) - 1, len(penalties)))
        shrunk = self.spectrum.combine(self.effects[:, None] * self.kept(penalties))
        slopes[self.used] = shrunk / self.scales[:, None]
        return slopes

    def errors(self, test: Summary, penalties: Floats) -> Floats:
        """The mean squared error on other rows, at each penalty."""
        return self.held_out(test)(penalties)

    def held_out(self, test: Summary) -> HeldOut:
        rows = test.held_out_from(self.summary, self.intercept)
        response, rows = rows[:, -1:].copy(), scaled(rows, self.used, self.scales)
        return HeldOut(response, self.spectrum.scores(rows) * self.effects, self.spectrum.values)

    def on_directions(self, weights: Floats) -> Floats:
        """The rows of a wide summary, which have these weights, on its principal directions.

        Ridge is the same on those as on the scaled columns, and they are no more than the rows.
        """
        turned = self.spectrum.vectors * np.sqrt(self.spectrum.values)
        deviations = reflect_back(turned[1 - len(weights) :], weights) / np.sqrt(weights)[:, None]
        return deviations if self.intercept else deviations + turned[0] / np.sqrt(weights.sum())

    def own_errors(
        self, x: Floats, y: Floats, weights: Floats | None, penalties: Floats, generalized: bool
    ) -> Floats:
        """The squared error of each of the path's own rows, had it been left out.

        That is its residual over one minus its leverage. GCV, or `generalized`, gives every row
        the mean leverage.
        """
        centre = self.summary.mean * self.intercept
        weights = np.ones(len(y)) if weights is None else weights
        scores = self.spectrum.scores((x[:, self.used] - centre[self.used]) / self.scales)
        leverages = weights[:, None] * scores**2
        residuals = y - centre[-1] - scores @ self.effects
        slack = 1 - self.intercept * weights / self.summary.weight - leverages.sum(axis=1)
        # Where least squares passes through a row, these two hold only rounding error.
        exact = slack < 1e-7
        residuals[exact] = slack[exact] = 0.0
        values = self.spectrum.values[:, None]
        lost = np.maximum(penalties, 1e-12 * values.min(initial=1.0))
        lost = lost / (values + lost)
        residuals = residuals[:, None] + scores * self.effects @ lost
        if not generalized:
            return (residuals / (slack[:, None] + leverages @ lost)) ** 2
        free = max(self.summary.count - self.intercept - len(values), 0) + lost.sum(axis=0)
        shares = weights[:, None] * self.summary.count / self.summary.weight
        return shares * (residuals * self.summary.count / free) ** 2
