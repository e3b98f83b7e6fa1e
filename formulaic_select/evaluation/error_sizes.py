"""How large a row's error of prediction is likely to be, from the errors of other rows.

It is a ridge regression of the errors' sizes on two blocks: a few traits of the row, such as its
prediction, and the model's columns. Each block has the same say, however many columns there are.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from ..linalg.spectrum import Spectrum

# Wild errors, predictions and columns count as these quantiles.
TAMED = 0.02, 0.98
TRAITS = 6  # four hinges of the prediction, the leverage and the weight
# These are tuned, on four simulations and seven real data sets that the benchmark leaves out.
PENALTY = 10.0
LEAST_SIZE = 0.3  # of the mean size
# Predictions and leverages differ a little between folds even where all rows are alike. Their
# spreads count as at least this: a share of the mean error, and a difference of logarithms.
LEAST_PREDICTION_SPREAD, LEAST_LEVERAGE_SPREAD = 0.25, 0.5


class Cases(NamedTuple):
    """What is known of some rows before their responses are."""

    columns: Floats
    predictions: Floats
    leverages: Floats  # at a weight of one
    weights: Floats
    gap_variances: Floats  # what imputed values add to the error, in units of σ²

    @property
    def textbook_sizes(self) -> Floats:
        """In units of σ, were the model right and its noise as the weights say."""
        return np.sqrt(1 / self.weights + self.leverages + self.gap_variances)

    def take(self, rows: Ints) -> "Cases":
        return Cases(*(values[rows] for values in self))


@dataclass(frozen=True, eq=False)
class ErrorSizes:
    features: "_Features"
    mean: float
    slopes: Floats

    @classmethod
    def of(cls, cases: Cases, errors: Floats, repeats: float) -> "ErrorSizes":
        """`repeats` is how many of the errors each row has."""
        sizes = errors / cases.textbook_sizes
        sizes = np.minimum(sizes, np.quantile(sizes, TAMED[1]))
        features, penalty = _Features.of(cases, float(errors.mean())), PENALTY * repeats
        spectrum = Spectrum.of(features.scaled(cases), penalty)
        kept = spectrum.values / (spectrum.values + penalty)
        slopes = spectrum.combine(kept * spectrum.left(sizes - sizes.mean()))
        return cls(features, float(sizes.mean()) or 1.0, slopes)

    def at(self, cases: Cases) -> Floats:
        sizes = self.mean + self.features.scaled(cases) @ self.slopes
        return cases.textbook_sizes * np.maximum(sizes, LEAST_SIZE * self.mean)


@dataclass(frozen=True, eq=False)
class _Features:
    knots: Floats  # low, middle and high predictions
    limits: Floats  # of the columns
    centres: Floats
    scales: Floats

    @classmethod
    def of(cls, cases: Cases, mean_error: float) -> "_Features":
        knots = np.quantile(cases.predictions, [TAMED[0], 0.5, TAMED[1]])
        limits = np.quantile(cases.columns, TAMED, axis=0)
        centres, deviations = _moments(_unscaled(cases, knots, limits))
        least = [*[LEAST_PREDICTION_SPREAD * mean_error] * 4, LEAST_LEVERAGE_SPREAD, 0.0]
        scales = _scales(deviations[:TRAITS], least), _scales(deviations[TRAITS:], 0.0)
        return cls(knots, limits, centres, np.concatenate(scales))

    def scaled(self, cases: Cases) -> Floats:
        return (_unscaled(cases, self.knots, self.limits) - self.centres) / self.scales


def _unscaled(cases: Cases, knots: Floats, limits: Floats) -> Floats:
    """The traits, and then the columns."""
    low, middle, high = knots
    # The trend is trusted for one more range of the predictions on either side.
    predictions = np.clip(cases.predictions, 2 * low - high, 2 * high - low)
    rising = [np.maximum(predictions - knot, 0) for knot in (low, middle)]
    falling = [np.maximum(knot - predictions, 0) for knot in (middle, high)]
    traits = [*rising, *falling, np.log(cases.leverages), np.sqrt(cases.weights)]
    return np.column_stack([*traits, np.clip(cases.columns, *limits)])


def _moments(block: Floats) -> tuple[Floats, Floats]:
    """The means and the standard deviations. A constant's is exactly zero."""
    deviations = block.std(axis=0)
    varies = deviations > 1e-10 * np.abs(block).max(axis=0)
    return block.mean(axis=0), deviations * varies


def _scales(deviations: Floats, least: ArrayLike) -> Floats:
    """Divisors that give a block a total variance of at most one, and silence its constants."""
    varies = deviations > 0
    return np.where(varies, np.maximum(deviations, least) * np.sqrt(varies.sum()), np.inf)
