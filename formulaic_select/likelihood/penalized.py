"""What ridge and the lasso share: scaled columns, a start, and the walk down the penalties."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.lasso_path import Fits
from ..linalg.ridge_path import scaled_columns
from .loss import max_norm
from .newton import Point
from .optimum import Likelihood, Optimum
from .separation import find_separation

TAIL = 0.2  # the share of a path's length that may be taken as straight


def follow(
    fit: Callable[[Point, float], tuple[Point, bool]], point: Point, penalties: Floats, reach: float
) -> tuple[Floats, bool]:
    """The coordinates at each penalty, in columns, and whether every fit converged.

    Each fit starts from the one before. Near a penalty of zero the path is a straight line. So once
    the rest of it is short beside what went before, and within `reach` of every row's η, only its
    end is fitted.
    """
    order, found = np.argsort(-penalties), np.empty((point.coordinates.size, len(penalties)))
    falling, converged = penalties[order], True
    for done, penalty in enumerate(falling):
        before, (point, arrived) = point, fit(point, penalty)
        found[:, order[done]], converged = point.coordinates[0], converged and arrived
        if not done:
            first = point
        elif reach and done < len(falling) - 2:
            short = min(reach, TAIL * _distance(first, point))
            if _distance(before, point) * penalty >= short * (falling[done - 1] - penalty):
                continue
            end, arrived = fit(point, falling[-1])
            if _distance(point, end) < 2 * short:
                shares = (penalty - falling[done:]) / (penalty - falling[-1])
                change = (end.coordinates - point.coordinates).T
                found[:, order[done:]] = point.coordinates.T + change * shares
                return found, converged and arrived
            reach /= 2
    return found, converged


def _distance(one: Point, other: Point) -> float:
    return float(max_norm(one.eta - other.eta)[0])


@dataclass(frozen=True, eq=False)
class ScaledColumns:
    likelihood: Likelihood
    used: Ints
    scales: Floats
    null: Optimum  # of what is not penalised

    @classmethod
    def of(cls, likelihood: Likelihood, standardize: bool, kept: Ints) -> "ScaledColumns":
        used, scales = scaled_columns(likelihood.summary, likelihood.intercept, standardize)
        is_penalized = ~np.isin(used, kept)
        return cls(likelihood, used[is_penalized], scales[is_penalized], likelihood.fit(kept))

    def start(self, width: int) -> Point:
        """The null fit, on its own axes and this many more."""
        null = self.null
        coordinates = np.append(null.coordinates, np.zeros(width))
        return Point(coordinates[None], null.eta[None], np.array([null.deviance]))

    def values(self) -> Floats:
        """One column a row, centred if there is an intercept."""
        values = self.likelihood.directions[self.used]
        values *= (self.likelihood.lengths[self.used] / self.scales)[:, None]
        return values

    def fits(self, free: Floats, scaled: Floats, converged: bool) -> Fits:
        """From coordinates on the null fit's axes and the scaled slopes, one column a penalty."""
        centre, unpenalized = self.likelihood.centre, self.null.coefficient_map @ free
        slopes = np.zeros((len(centre), scaled.shape[1]))
        slopes[self.used] = scaled / self.scales[:, None]
        intercepts = unpenalized[0] - centre @ slopes
        slopes[self.null.basis] = unpenalized[1:]
        if len(self.null.basis):  # no penalty holds back a kept column that separates
            converged &= not find_separation(self.null).rows.any()
        return Fits(intercepts, slopes, converged)

    def eta(self, intercept: float, slopes: Floats) -> Floats:
        return self.likelihood.loss.offset + intercept + self.likelihood.x @ slopes
