"""p-values and intervals after any selection. docs/methods/intervals.md says what they rest on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from ..arrays import Floats
from ..procedures.full_model import has_full_model
from .covariance import Errors
from .intervals import Inference, Tests, t_tests

USUAL_LEVEL = 0.95
# A search looks at a column's estimate in many models. This is no theorem: the coverage that it
# gives is measured in tests/benchmarks/large_searches.py.
LOOKS_PER_COLUMN = 5
# A scale allows for few degrees of freedom at the usual level only. So a p-value goes below this
# only as far as the one with its own degrees of freedom does.
LEAST_SCALED_P = 0.01


@dataclass(frozen=True, eq=False)
class AfterSelection(Inference):
    """Its scale is the larger of the selected model's and the full model's.

    A search makes the first too small. The second lacks the signal that was left out, which is
    noise to the selected model once the rows are a random sample.
    """

    def obstacle(self) -> str:
        if reason := super().obstacle():
            return reason
        is_perfect = self._has_full_model and not self.regression.working.full.span.rss
        return "the full model fits perfectly" if is_perfect else ""

    def ask(self) -> None:
        _ = self.regression.asked_errors, self._has_full_model and self._asked_full_errors

    @cached_property
    def _has_full_model(self) -> bool:
        design = self.regression.design
        return has_full_model(design.spec, design.family, design)

    @property
    def _own_errors(self) -> Errors:
        return self.regression.errors

    @cached_property
    def _asked_full_errors(self) -> Callable[[], Errors]:
        own, covariance = self.regression.solution, self.regression.full_covariance
        return covariance.ask(covariance.solution.on_axes(own.from_axes(own.coefficient_map)))

    @property
    def _df(self) -> float:
        regression = self.regression
        return (regression.full_covariance if self._has_full_model else regression.covariance).df

    def _scales(self, level: float) -> Floats:
        """Standard errors that give this level with `_df` degrees of freedom."""
        quantile = (1 + level) / 2
        margins = self._errors.se * special.stdtrit(self._errors.df, quantile)
        return margins.max(axis=0) / special.stdtrit(self._df, quantile)

    @cached_property
    def _errors(self) -> Errors:
        """The selected model's, and below them the full model's."""
        self.ask()
        own = full = self._own_errors
        if self._has_full_model:
            found, padded = self._asked_full_errors(), self.regression.solution.padded
            se, df = padded(found.se), padded(found.df)
            # The full model may pass through some group, and so give no error.
            full = Errors(np.where(np.isnan(se), own.se, se), np.where(np.isnan(se), own.df, df))
        # Beside a leak, the search has fitted rounding error.
        se = np.where(self.holds_leak, np.nan, [own.se, full.se])
        return Errors(se, np.array([own.df, full.df]))

    def _bounded(self, p_values: Floats, looks: int = 1) -> Floats:
        naive, _, _ = t_tests(self.regression.coefficients, self.regression.errors, USUAL_LEVEL)
        return np.clip(looks * p_values, np.minimum(looks * naive, LEAST_SCALED_P), 1.0)


@dataclass(frozen=True, eq=False)
class Bonferroni(AfterSelection):
    """The error rate is shared among all the candidate columns, and some more."""

    is_strict: bool  # whether the criterion keeps noise out, among any number of columns
    method = "bonferroni"

    @property
    def _df(self) -> float:
        if self.regression.vcov == "ordinary":
            return super()._df
        return min(super()._df, self.regression.design.source.unit_count - 1)

    def _tests(self, level: float) -> Tests:
        estimates = self.regression.coefficients
        looks = LOOKS_PER_COLUMN * self.regression.design.spec.width
        p_values = 2 * special.stdtr(self._df, -np.abs(estimates) / self._scales(USUAL_LEVEL))
        margins = -special.stdtrit(self._df, (1 - level) / (2 * looks)) * self._scales(level)
        return self._bounded(p_values, looks), estimates - margins, estimates + margins

    @cached_property
    def _own_errors(self) -> Errors:
        """At least the ordinary ones, since among many robust errors some are small by chance."""
        regression, solution = self.regression, self.regression.solution
        variance = solution.variance if regression.vcov == "robust" else 0.0
        if not (self._has_full_model or self.is_strict):
            # The search has fitted away much of the noise. Only the response's variance bounds it.
            variance = solution.summary.total(solution.has_constant) / (solution.summary.count - 1)
        least = np.sqrt(variance) * np.linalg.norm(solution.coefficient_map, axis=1)
        # A search picks out a lone row for its noise, so the other rows' noise says little of it.
        lone_shares = solution.padded(np.full(solution.rank, regression.asked_errors().lone_share))
        df = 1 / np.maximum(1 / regression.errors.df, lone_shares**2)
        return Errors(np.maximum(regression.errors.se, solution.padded(least)), df)
