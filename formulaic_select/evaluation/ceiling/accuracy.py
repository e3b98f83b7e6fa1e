"""From the R² of a 0/1 label to the accuracy of the best linear classifier."""

import numpy as np
from scipy import special

from ...data.design import Design
from .estimators import Z95

SCORES = np.linspace(-6, 6, 601)
DENSITY = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()
STEEPNESS = np.concatenate([[0.0], np.geomspace(0.05, 50, 40)])[:, None]


def discriminant_accuracy(r2: float, share: float) -> float:
    """If the two classes are Gaussian with one covariance."""
    if not 0 < r2 < 1:
        return 1.0 if r2 >= 1 else max(share, 1 - share)
    distance = np.sqrt(r2 / ((1 - r2) * share * (1 - share)))
    lean = special.logit(share) / distance
    ones, zeros = special.ndtr([distance / 2 + lean, distance / 2 - lean])
    return float(share * ones + (1 - share) * zeros)


def logistic_accuracy(r2: float, share: float) -> float:
    """If the label follows a logistic model of Gaussian columns."""
    offsets = special.ndtri(share) * np.sqrt(np.pi**2 / 3 + STEEPNESS**2)
    for _ in range(8):  # Newton's steps to the offsets that give this share
        chances = special.expit(offsets + STEEPNESS * SCORES)
        offsets -= ((chances @ DENSITY - share) / (chances * (1 - chances) @ DENSITY))[:, None]
    r2s = (chances @ (DENSITY * SCORES)) ** 2 / (share * (1 - share))
    return float(np.interp(r2, r2s, np.maximum(chances, 1 - chances) @ DENSITY, right=1.0))


def measured_accuracy(design: Design) -> tuple[float, float]:
    """The accuracy of the best cut through the fitted values, and the reach of its 95% interval."""
    slopes = np.nan_to_num(design.full.coefficients[design.spec.layout.intercept :])
    scores = design.spec.coding.apply(design.rows.x) @ slopes
    labels = design.rows.y == design.rows.y.max()
    weights = design.rows.weights_or_ones
    places = np.unique(np.round(scores / (np.ptp(scores) or 1), 9), return_inverse=True)[1]
    shares = weights / weights.sum()
    gains = np.cumsum(np.bincount(places, np.where(labels, -shares, shares)))
    accuracy = min(shares @ labels + max(gains.max(), 0.0), 1.0)
    rows = 1 / (shares @ shares)
    return float(accuracy), float(Z95 * np.sqrt((accuracy * (1 - accuracy) + 1 / rows) / rows))


def accuracy_range(r2: float, share: float, rows: int) -> tuple[float, float]:
    """The least and greatest accuracy under either model, and any plausible class share."""
    reach = Z95 * np.sqrt(share * (1 - share) / rows)
    majority = max(share, 1 - share)
    shares = np.clip([majority - reach, majority + reach], 0.5, 1 - 0.1 / rows)
    values = [model(r2, p) for model in (discriminant_accuracy, logistic_accuracy) for p in shares]
    values.append(discriminant_accuracy(r2, share))
    return min(values), max(values)
