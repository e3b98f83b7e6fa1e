"""From the R² of a 0/1 label to the accuracy of the best linear classifier."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from ...arrays import Floats, Mask
from ...data.design import Design
from ...data.rows import Rows
from .bounds import Z95, Estimate

MEASURABLE_ROWS_PER_COLUMN = 20  # a rule of thumb, for little overfitting
# Grids: of a standard normal score, and of the slopes that a logistic model gives it.
SCORES = np.linspace(-6, 6, 601)
DENSITY = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()
STEEPNESS = np.concatenate([[0.0], np.geomspace(0.05, 50, 40)])[:, None]


class Measured(NamedTuple):
    """The accuracy of the best cut through the fitted values."""

    accuracy: float
    margin: float  # of its 95% interval


@dataclass(frozen=True)
class Classes:
    """What is known of a response of two classes, apart from its R²."""

    share: float  # of the second class
    rows: float  # as many independent ones as would tell that share as well
    measured: Measured | None  # where rows are plenty

    @classmethod
    def of(cls, design: Design) -> "Classes":
        rows = design.rows
        labels = rows.y == rows.y.max()
        weights = rows.weights_or_ones
        shares = weights / weights.sum()
        count = _effective_rows(rows, labels, shares)
        plenty = count >= MEASURABLE_ROWS_PER_COLUMN * (design.spec.width + 1)
        measured = _measure(design, labels, shares, count) if plenty else None
        # Uneven weights can round a class away.
        share = np.clip(np.average(labels, weights=weights), 1e-12, 1 - 1e-12)
        return cls(float(share), count, measured)

    @property
    def majority(self) -> float:
        return max(self.share, 1 - self.share)

    def gaussian_accuracy(self, r2: float) -> float:
        return discriminant_accuracy(r2, self.share)

    def accuracy(self, r2: Estimate) -> Estimate:
        value = self.gaussian_accuracy(r2.value)
        low, high = min(self._plausible(r2.low)), max(self._plausible(r2.high))
        low = min(low, 0.025 ** (1 / self.rows))  # the exact bound, were no row misclassified
        if self.measured is not None:
            # The maps take the best score for Gaussian. With this many rows, that can be checked.
            seen, margin = self.measured
            value = min(max(value, seen - margin), seen + margin)
            low = min(low, seen - margin)
            high = min(max(high, seen + margin), 1.0)
        return Estimate(r2.method, value, low, high, floor=min(low, *self._plausible(r2.floor)))

    def _plausible(self, r2: float) -> list[float]:
        """The accuracies under either model, at both ends of the class share's interval."""
        margin = Z95 * np.sqrt(self.share * (1 - self.share) / self.rows)
        ends = np.clip([self.majority - margin, self.majority + margin], 0.5, 1 - 0.1 / self.rows)
        models = discriminant_accuracy, logistic_accuracy
        return [self.gaussian_accuracy(r2), *(model(r2, end) for model in models for end in ends)]


def discriminant_accuracy(r2: float, share: float) -> float:
    """If the two classes are Gaussian with one covariance."""
    if r2 <= 0:
        return max(share, 1 - share)
    if r2 >= 1:
        return 1.0
    distance = np.sqrt(r2 / ((1 - r2) * share * (1 - share)))
    lean = special.logit(share) / distance
    ones, zeros = special.ndtr([distance / 2 + lean, distance / 2 - lean])
    return float(share * ones + (1 - share) * zeros)


def logistic_accuracy(r2: float, share: float) -> float:
    """If the label follows a logistic model of Gaussian columns."""
    offsets = special.ndtri(share) * np.sqrt(np.pi**2 / 3 + STEEPNESS**2)
    for _ in range(8):  # Newton's steps to the offsets that give this share
        chances = special.expit(offsets + STEEPNESS * SCORES)
        excess = chances @ DENSITY - share
        slopes = (chances * (1 - chances)) @ DENSITY
        offsets -= (excess / slopes)[:, None]
    r2s = (chances @ (DENSITY * SCORES)) ** 2 / (share * (1 - share))
    accuracies = np.maximum(chances, 1 - chances) @ DENSITY
    return float(np.interp(r2, r2s, accuracies, right=1.0))


def _effective_rows(rows: Rows, labels: Mask, shares: Floats) -> float:
    """Between the number of units and that of rows, by how alike a unit's labels are."""
    if rows.unit_kind not in ("groups", "blocks"):
        return rows.unit_count
    share = shares @ labels
    variance = np.sum(np.bincount(rows.units, shares * (labels - share)) ** 2)
    count = share * (1 - share) / max(variance, np.finfo(float).eps)
    return float(np.clip(count, rows.unit_count, rows.count))


def _measure(design: Design, labels: Mask, shares: Floats, count: float) -> Measured:
    coefficients = np.nan_to_num(design.full.coefficients)
    slopes = coefficients[1:] if design.spec.layout.intercept else coefficients
    scores = design.spec.coding.apply(design.rows.x) @ slopes
    # No cut may pass between scores that differ by rounding alone.
    rounded = np.round(scores / (np.ptp(scores) or 1), 9)
    ranks = np.unique(rounded, return_inverse=True)[1]
    # Start with every row in the second class, and raise the cut past one score at a time.
    gains = np.cumsum(np.bincount(ranks, np.where(labels, -shares, shares)))
    accuracy = min(float(shares @ labels + gains.max(initial=0.0)), 1.0)
    effective_rows = min(1 / float(shares @ shares), count)
    variance = (accuracy * (1 - accuracy) + 1 / effective_rows) / effective_rows
    return Measured(accuracy, float(Z95 * np.sqrt(variance)))
