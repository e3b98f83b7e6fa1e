"""The lasso and the elastic net for any family, by reweighted least squares.

The objective is deviance / 2W + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²) on scaled
columns, where W is the sum of the weights and 0 < l1_ratio ≤ 1. A step that raises it is halved.
Any penalty above zero keeps the slopes finite, even where the columns separate the classes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..families import Family
from ..linalg.elastic_net import LOOSE, TIGHT, degrees_of_freedom, newcomers, solve
from ..linalg.lasso_path import penalty_grid
from ..linalg.ridge_path import scaled_columns
from ..linalg.summarizing import summarize
from ..linalg.views import Matrix, pieces, select

MOST_STEPS, MOST_HALVINGS = 200, 40
# A fit ends with a step that promises less than this share of the objective. Tuned.
TIGHT_GAIN, LOOSE_GAIN = 1e-13, 1e-3
NEGLIGIBLE = 1e-12
# No row asks for a longer move in η. Its weight grows to match, so the optimum is the same.
LONGEST_MOVE = 100.0


class Fits(NamedTuple):
    """One entry or column a penalty, on the data's scale."""

    intercepts: Floats  # zeros in a model with none
    slopes: Floats
    converged: bool


class _Point(NamedTuple):
    intercept: float
    slopes: Floats
    eta: Floats
    loss: float  # deviance / 2W


@dataclass(frozen=True, eq=False)
class GlmLassoPath:
    columns: Floats  # scaled, and centred if there is an intercept
    y: Floats
    shares: Floats  # the weights over their sum
    offset: Floats
    intercept: bool
    family: Family
    l1_ratio: float
    centre: Floats  # of all the columns, used or not
    used: Ints
    scales: Floats

    @classmethod
    def of(
        cls,
        x: Matrix,
        y: Floats,
        weights: Floats | None,
        offset: Floats | None,
        intercept: bool,
        family: Family,
        standardize: bool,
        l1_ratio: float,
    ) -> "GlmLassoPath":
        summary = summarize(x, y, weights)
        used, scales = scaled_columns(summary, intercept, standardize)
        centre = summary.mean[:-1] * intercept
        columns = np.empty((len(y), len(used)), order="F")
        for rows in pieces(*x.shape):
            columns[rows] = (x[rows, used] - centre[used]) / scales
        shares = (np.ones(len(y)) if weights is None else weights) / summary.weight
        offset = np.zeros(len(y)) if offset is None else offset
        return cls(columns, y, shares, offset, intercept, family, l1_ratio, centre, used, scales)

    def grid(self) -> Floats:
        with np.errstate(under="ignore"):
            return penalty_grid(self._pulls(self._null), self.l1_ratio, len(self.y))

    def fits(self, penalties: Floats, tight: bool) -> Fits:
        """Tuning has no need of a `tight` fit."""
        intercepts, slopes = np.zeros(len(penalties)), np.zeros((len(self.centre), len(penalties)))
        with np.errstate(under="ignore"):
            point, converged = self._null, True
            for place in np.argsort(-penalties):
                point, arrived = self._fit(point, penalties[place], tight)
                intercepts[place] = point.intercept
                slopes[self.used, place] = point.slopes / self.scales
                converged &= arrived
        return Fits(intercepts - self.centre @ slopes, slopes, converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """Of an elastic net's fit, without the intercept's."""
        scaled = slopes[self.used] * self.scales
        eta = self._point(intercept + float(self.centre @ slopes), scaled).eta
        variances = np.maximum(self.family.derivatives(self.y, eta)[1], NEGLIGIBLE**2)
        active = select(self.columns, columns=np.flatnonzero(scaled))
        rows = summarize(active, self.y, self.shares * variances).rows(self.intercept)
        return degrees_of_freedom(rows[:, :-1], penalty * (1 - self.l1_ratio))

    @cached_property
    def _null(self) -> _Point:
        """The fit with no slopes."""
        start = 0.0
        if self.intercept:
            # Half a row of each kind keeps the link finite where the response never varies.
            mean = (self.shares @ self.y * len(self.y) + 0.5) / (len(self.y) + 1)
            start = float(self.family.link(mean) - self.shares @ self.offset)
        point = self._point(start, np.zeros(len(self.used)))
        for _ in range(MOST_STEPS):
            point, gain = self._step(point, np.arange(0), 0.0, tight=True)
            if gain <= TIGHT_GAIN:
                break
        return point

    def _fit(self, point: _Point, penalty: float, tight: bool) -> tuple[_Point, bool]:
        chosen, gain = point.slopes.nonzero()[0], np.inf
        for _ in range(MOST_STEPS):
            entering = newcomers(self._pulls(point), chosen, penalty * self.l1_ratio, len(self.y))
            if not len(entering) and gain <= (TIGHT_GAIN if tight else LOOSE_GAIN):
                return point, True
            chosen = np.union1d(chosen, entering)
            point, gain = self._step(point, chosen, penalty, tight)
        return point, False

    def _step(
        self, point: _Point, chosen: Ints, penalty: float, tight: bool
    ) -> tuple[_Point, float]:
        """Newton's step in the chosen columns, and the share of the objective that it promised."""
        mean = self.family.mean(point.eta)
        residuals = self.y - mean
        variances = np.maximum(self.family.variance(mean), np.abs(residuals) / LONGEST_MOVE)
        variances = np.maximum(variances, NEGLIGIBLE**2)
        response, weights = point.eta - self.offset + residuals / variances, self.shares * variances
        summary = summarize(select(self.columns, columns=chosen), response, weights)
        rows, slopes = summary.rows(self.intercept), np.zeros(len(self.used))
        precision, guess = TIGHT if tight else LOOSE, point.slopes[chosen]
        slopes[chosen] = solve(rows[:, :-1], rows[:, -1], penalty, self.l1_ratio, precision, guess)
        intercept = self.intercept * (summary.mean[-1] - summary.mean[:-1] @ slopes[chosen])

        trial, before = self._point(intercept, slopes), self._objective(point, penalty)
        gain = float(weights @ (trial.eta - point.eta) ** 2 / max(before, NEGLIGIBLE**0.5))
        for _ in range(MOST_HALVINGS):
            if self._objective(trial, penalty) <= before + NEGLIGIBLE * (1 + before):
                return trial, gain
            halfway = (trial.intercept + point.intercept) / 2, (trial.slopes + point.slopes) / 2
            trial = self._point(*halfway)
        return point, gain

    def _point(self, intercept: float, slopes: Floats) -> _Point:
        active = slopes.nonzero()[0]
        eta = self.offset + intercept + select(self.columns, columns=active) @ slopes[active]
        loss = float(self.shares @ self.family.deviances(self.y, eta)) / 2
        return _Point(intercept, slopes, eta, loss)

    def _pulls(self, point: _Point) -> Floats:
        return self.shares * (self.y - self.family.mean(point.eta)) @ self.columns

    def _objective(self, point: _Point, penalty: float) -> float:
        lasso, ridge = np.abs(point.slopes).sum(), point.slopes @ point.slopes / 2
        return point.loss + penalty * float(self.l1_ratio * lasso + (1 - self.l1_ratio) * ridge)
