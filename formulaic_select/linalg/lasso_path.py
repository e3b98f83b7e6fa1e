"""The lasso and the elastic net for a Gaussian response, from a summary.

The objective is RSS / 2W + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²) on scaled columns,
where W is the sum of the weights and 0 < l1_ratio ≤ 1.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .elastic_net import LOOSE, TIGHT, degrees_of_freedom, is_optimal, solve_path
from .ridge_path import scaled, scaled_columns
from .summary import Summary

# As in glmnet: how many penalties, and the least as a share of the first that zeroes every slope.
PENALTIES, TALL_SHARE, WIDE_SHARE = 100, 1e-4, 1e-2
# The grid goes on to this many times that penalty, which a training set may need.
HEADROOM = 2.0


class Fits(NamedTuple):
    """One entry or column a penalty, on the data's scale."""

    intercepts: Floats  # zeros in a model with none
    slopes: Floats
    converged: bool


def penalty_grid(gradient: Floats, l1_ratio: float, rows: int) -> Floats:
    """Ascending penalties, from the scaled columns' mean products with the null residuals."""
    top = np.abs(gradient).max(initial=0.0) / l1_ratio
    if not top:
        return np.ones(1)
    step = -math.log(WIDE_SHARE if rows < len(gradient) else TALL_SHARE) / (PENALTIES - 1)
    return top * np.exp(step * np.arange(1 - PENALTIES, math.ceil(math.log(HEADROOM) / step) + 1))


@dataclass(frozen=True, eq=False)
class LassoPath:
    summary: Summary
    intercept: bool
    l1_ratio: float
    used: Ints
    scales: Floats
    columns: Floats  # scaled, and like the target divided by √W
    target: Floats

    @classmethod
    def of(
        cls, summary: Summary, intercept: bool, standardize: bool, l1_ratio: float
    ) -> "LassoPath":
        rows, root_weight = summary.rows(intercept), np.sqrt(summary.weight)
        used, scales = scaled_columns(summary, intercept, standardize)
        columns, target = scaled(rows, used, scales * root_weight), rows[:, -1] / root_weight
        return cls(summary, intercept, l1_ratio, used, scales, columns, target)

    def grid(self) -> Floats:
        return penalty_grid(self.target @ self.columns, self.l1_ratio, self.summary.count)

    def fits(self, penalties: Floats, tight: bool) -> Fits:
        """Tuning has no need of a `tight` fit."""
        order, precision = np.argsort(-penalties), TIGHT if tight else LOOSE
        path = solve_path(self.columns, self.target, penalties[order], self.l1_ratio, precision)
        converged = not tight or all(
            is_optimal(self.columns, self.target, penalty, self.l1_ratio, own)
            for penalty, own in zip(penalties[order], path.T, strict=True)
        )
        slopes = np.zeros((len(self.summary.mean) - 1, len(penalties)))
        slopes[np.ix_(self.used, order)] = path / self.scales[:, None]
        return Fits(self.summary.intercepts(slopes, self.intercept), slopes, converged)

    def degrees_of_freedom(self, penalty: float, intercept: float, slopes: Floats) -> float:
        """Of an elastic net's fit, without the intercept's."""
        active = self.columns[:, slopes[self.used] != 0]
        return degrees_of_freedom(active, penalty * (1 - self.l1_ratio))
