"""The deviance as a function of the linear predictor η, and its derivatives.

Rows of data run along the last axis, so a stack of η's is handled at once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..families import Family
from .quadratic import dot

# A deviance has settled when it can fall by no more than this, at a mean weight of one, plus
# ROUNDING of its size if the columns are far from collinear.
TOLERANCE, ROUNDING = 1e-10, 1e-14
# A row whose score and curvature are below this many tolerances is as good as perfectly fitted.
NEGLIGIBLE = 10
# While every row's curvature is above this share of the mean weight, no floor could be felt.
AMPLE_CURVATURE = 1e-5
# No step is tried that is longer than this plus the size of η itself.
LONGEST_STEP = 10.0
# A row that is fitted beyond this variance counts as having it, so its working response is modest.
# Past the second, the floor falls as 1/η², or it would give a wild value a say that it has not.
LEAST_WORKING_VARIANCE, FAR_ETA = 1e-10, 40.0
# Past this, η comes from a wild value in a column, and must stay free to follow the fit. Tuned.
WILD_ETA = 1e5


@dataclass(frozen=True, eq=False)
class Loss:
    y: Floats
    weights: Floats  # the models of a stack may each have their own
    offset: Floats
    family: Family
    condition: float = 1.0  # how many times the model's axes magnify rounding error

    @classmethod
    def of(cls, y: Floats, weights: Floats | None, offset: Floats | None, family: Family) -> "Loss":
        weights = np.ones(len(y)) if weights is None else weights
        return cls(y, weights, np.broadcast_to(0.0, len(y)) if offset is None else offset, family)

    def only(self, models: Mask) -> "Loss":
        return self if self.weights.ndim == 1 else replace(self, weights=self.weights[models])

    @cached_property
    def mean_weight(self) -> float:
        return float(self.weights.mean())

    def tolerance(self, deviance: Floats | float) -> Floats:
        return TOLERANCE * self.mean_weight + ROUNDING * self.condition * np.asarray(deviance)

    def deviance(self, eta: Floats) -> Floats:
        return dot(self.family.deviances(self.y, eta), self.weights)

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's score and curvature: its residual and its variance, times its weight."""
        residuals, variances = self.family.derivatives(self.y, eta)
        return self.weights * residuals, self.weights * variances

    def floored_derivatives(self, eta: Floats, deviance: Floats) -> tuple[Floats, Floats]:
        scores, curvatures = self.derivatives(eta)
        if curvatures.min() < AMPLE_CURVATURE * self.mean_weight:
            curvatures += self.least_curvatures(eta, scores, deviance)
        return scores, curvatures

    def counted(self, scores: Floats | float, curvatures: Floats, deviance: Floats | float) -> Mask:
        """The rows that are not perfectly fitted."""
        return np.abs(scores) + curvatures > NEGLIGIBLE * self.tolerance(deviance)[..., None]

    def least_curvatures(self, eta: Floats, scores: Floats, deviance: Floats | float) -> Floats:
        """A floor under which doubling every row's η would seem to cost less than ten tolerances.

        Without it, steps would chase the axes' rounding error through perfectly fitted rows.
        What that error seems to gain grows with the scores and with η, and so must the cost.
        """
        false_slope = (
            ROUNDING * self.condition * np.abs(scores).sum(axis=-1, keepdims=True) / len(self.y)
        )
        false_gain = false_slope * np.minimum(np.abs(eta), WILD_ETA)
        return (10 * self.tolerance(deviance)[..., None] / len(self.y) + false_gain) / (1 + eta**2)

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        """The working response, less the offset, and the working weights, which are positive.

        Least squares on them is a step of Newton's method. It stays at η if that is the optimum.
        """
        residuals, variances = self.family.derivatives(self.y, eta)
        linear = eta - self.offset
        floors = LEAST_WORKING_VARIANCE * (FAR_ETA / np.maximum(np.abs(linear), FAR_ETA)) ** 2
        variances = np.maximum(variances, floors)
        return linear + residuals / variances, self.weights * variances

    def nearly_saturated(self) -> Floats:
        """A finite η whose means are close to the response."""
        return self.family.link(self.y - self.family.open_sides(self.y) / 4)

    def level(self, intercept: bool) -> Floats:
        """A sober η that every model can fit: the offset, moved to about the mean response."""
        if not intercept:
            return self.offset
        # Half a row of each outcome keeps the link finite.
        shares, count = self.weights / self.weights.sum(), len(self.y)
        mean = (count * shares @ self.y + 0.5) / (count + 1)
        return self.offset + (self.family.link(mean) - shares @ self.offset)


def max_norm(shift: Floats) -> Floats:
    """The farthest that any row's η moves. No curvature changes by more than e to this power."""
    return np.maximum(shift.max(axis=-1), -shift.min(axis=-1))


def modest_share(eta: Floats, length: Floats) -> Floats:
    """How much of a step of this length is worth trying."""
    longest = LONGEST_STEP + max_norm(eta)
    return longest / np.maximum(length, longest)
