"""Adjusted R² from all the rows of groups, where the fit leaves the groups' means room to err.

A residual falls short of the noise by its leverage. For a group with residuals r and rows Q of an
orthonormal basis, that leverage is ‖Qᵀr‖² / ‖r‖², so r·r / (1 − leverage) estimates its noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...arrays import Floats
from ...data.design import Design
from .bounds import Z95, Z_FLOOR, Estimate, student
from .classical import gaussian_log_error
from .components import Components
from .unexplained import EXACT_FIT, few_rows_allowance

MOST_BETWEEN = 0.5  # the share of the groups' means that the columns may be able to fit


@dataclass(frozen=True, eq=False)
class Clustered:
    data: Components  # of all the rows
    noise: Floats  # of each group
    total: Floats  # likewise, about the mean alone
    free_groups: float

    @classmethod
    def of(cls, design: Design) -> "Clustered | None":
        """None without groups or blocks, or with too few for the columns."""
        if design.source.unit_kind not in ("groups", "blocks"):
            return None
        rows = design.source.in_memory("Learnability with groups")
        data = Components.of_design(design)
        if data.is_certain or data.path.spectrum.wide:
            return None
        by_group = sparse.csr_matrix((np.ones(rows.count), (rows.units, np.arange(rows.count))))
        scores, y = data.projection()(rows)
        constant = np.sqrt(rows.weights_or_ones / rows.summary.weight)[:, None]
        fitted_means = np.sum((by_group @ (scores * constant)) ** 2 / (by_group @ constant**2))
        if fitted_means > MOST_BETWEEN * (rows.unit_count - 1):
            return None

        def noise(residuals: Floats, basis: Floats) -> Floats:
            squares = by_group @ residuals**2
            absorbed = np.sum((by_group @ (basis * residuals[:, None])) ** 2, axis=1)
            leverages = absorbed / np.maximum(squares, np.finfo(float).tiny)
            return squares / np.maximum(1 - leverages, EXACT_FIT)

        of_full = noise(y - scores @ data.effects, np.hstack([constant, scores]))
        return cls(data, of_full, noise(y, constant), rows.unit_count - 1 - fitted_means)

    @property
    def effective_rows(self) -> float:
        """The number of independent rows that would be overfitted as much."""
        leverage = max(1 - self.data.rss / self.noise.sum(), np.finfo(float).eps)
        fewest = max(len(self.noise), self.data.rank + 2)
        return min(max((self.data.rank + 1) / leverage, fewest), self.data.m + 1)

    def estimate(self) -> Estimate:
        """As for independent rows, the interval is symmetric in the logarithm of 1 − R²."""
        unexplained, m = self.noise.sum() / self.total.sum(), self.effective_rows - 1
        influences = self.noise / self.noise.sum() - self.total / self.total.sum()
        observed = np.sqrt(influences @ influences * len(influences) / self.free_groups)
        error = max(observed, gaussian_log_error(1 - unexplained, m, m - self.data.rank))
        margin, widest = (student(self.free_groups, z) * error for z in (Z95, Z_FLOOR))
        low, floor = 1 - unexplained * np.exp([margin, widest]) * few_rows_allowance(m)
        return Estimate("classical", 1 - unexplained, low, 1 - unexplained / np.exp(margin), floor)
