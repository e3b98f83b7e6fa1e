"""Ordinary and weighted least squares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..data.design import Design, build_design
from ..errors import FormulaicSelectError
from ..linalg.solution import Solution
from ..render import plots
from ..render.document import Section
from ..render.result import Sections, derived
from ..render.style import Style
from .coefficient_table import coefficient_section, draw_coefficients, plot_height
from .estimation import least_squares_coefficients, statsmodels_results
from .linear import LinearModel

NO_STARS_IN_GROUPS = "rows of one group are not independent"


def ols(formula: str, data: Any, *, weights: Any = None) -> "Fit":
    """Fit every term of a formula by least squares.

    Parameters
    ----------
    formula : str
        As in R: ``"y ~ . - id + log(x) + a*b"``.
    data : DataFrame
        Rows that lack a value in any of the formula's columns are dropped.
    weights : str or array, optional
        Precision weights: a column's name, or one number a row.
    """
    design = build_design(formula, data, weights)
    return Fit(design, design.spec.all_terms)


def deviance(design: Design, rss: float) -> float:
    """Minus twice the Gaussian log-likelihood, with the constants that statsmodels keeps."""
    rows, weights = len(design.rows.y), design.rows.weights
    fit = rows * (np.log(2 * np.pi * rss / rows) + 1) if rss else -np.inf
    return fit - (0.0 if weights is None else np.log(weights).sum())


def t_table(estimates: Floats, errors: Floats, df: int, level: float) -> dict[str, Floats]:
    """Ordinary p-values and intervals."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * special.stdtr(df, -np.abs(estimates / errors))
    reach = special.stdtrit(df, (1 + level) / 2) * errors
    return {"p_value": p_values, "lower": estimates - reach, "upper": estimates + reach}


@dataclass(frozen=True, eq=False, repr=False)
class Fit(LinearModel):
    """A least-squares fit. Its statistics are defined as statsmodels defines them."""

    @derived
    def bse(self) -> pd.Series:
        """The ordinary standard errors."""
        errors = np.sqrt(self._solution.variance) * self._solution.unit_errors
        return pd.Series(errors, self._coding.names)

    @property
    def rss(self) -> float:
        return self._solution.span.rss

    @property
    def df_resid(self) -> int:
        return self._solution.df_resid

    @property
    def rsquared(self) -> float:
        return self._solution.r2

    @property
    def rsquared_adj(self) -> float:
        return self._solution.adjusted_r2

    @property
    def aic(self) -> float:
        return deviance(self._design, self.rss) + 2 * self._solution.rank

    @property
    def bic(self) -> float:
        return deviance(self._design, self.rss) + np.log(self.nobs) * self._solution.rank

    @cached_property
    def results(self) -> Any:
        """statsmodels' results, less aliased columns and offset. Its p-values ignore a search."""
        design, solution, params = self._design, self._solution, self.params.dropna()
        if params.empty:
            raise FormulaicSelectError("statsmodels cannot hold a model without any coefficient.")
        x = pd.DataFrame(
            self._coding.apply(design.rows.x)[:, solution.span.basis], design.sample.index
        )
        if design.spec.layout.intercept:
            x.insert(0, "Intercept", 1.0)
        x.columns = params.index
        y = pd.Series(design.rows.y, x.index, name=design.spec.response.variable.name, copy=True)
        covariance = solution.estimator @ solution.estimator.T
        weights = None if design.rows.weights is None else design.rows.weights.copy()
        return statsmodels_results(
            y, x, weights, np.array(params), covariance, solution.has_constant
        )

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients in standard units, with their intervals."""
        figure, axes = plots.one_panel(ax, plot_height({"": self}))
        draw_coefficients(axes, {"": self})
        return figure

    @cached_property
    def _solution(self) -> Solution:
        design = self._design
        return design.full if self._coding is design.spec.coding else design.solve(self._coding)

    def _estimate(self) -> Floats:
        return least_squares_coefficients(self._solution)

    def _no_stars(self) -> str:
        """Why the model's p-values would be false, if they would."""
        if self._design.sample.groups is not None:
            return NO_STARS_IN_GROUPS
        if not self.df_resid:
            return "no residual degree of freedom is left"
        return "" if self.rss else "the fit is perfect"

    def _tests(self) -> pd.DataFrame:
        table = t_table(self.params.to_numpy(), self.bse.to_numpy(), self.df_resid, 0.95)
        return pd.DataFrame(table, self._coding.names)

    def _uncertainty(self) -> pd.DataFrame:
        tests = pd.DataFrame(index=self._coding.names) if self._no_stars() else self._tests()
        return tests.reindex(columns=["p_value", "lower", "upper"]).assign(se=self.bse)

    def _uncertainty_note(self) -> str:
        return (
            f"no stars, because {self._no_stars()}." if self._no_stars() else "ordinary p-values."
        )

    def _statistics(self) -> dict[str, float]:
        return {"r2": self.rsquared, "adj_r2": self.rsquared_adj, "aic": self.aic, "bic": self.bic}

    def _title(self) -> str:
        return "Least squares"

    def _coefficient_section(self, style: Style) -> Section:
        return coefficient_section({"Estimate": self}, style)

    def _sections(self) -> Sections:
        return {"coefficients": self._coefficient_section}
