"""The result of an unpenalised fit."""

from functools import cached_property
from typing import Any

import pandas as pd

from ..arrays import Floats
from ..entry import entry_point
from ..errors import FormulaicSelectError, check_share
from ..inference.anova import anova_table
from ..inference.diagnostics import DIAGNOSTICS, PLOTTED, row_measures, variance_inflation
from ..inference.fitted import Fitted
from ..inference.statsmodels_results import regression_results
from ..render import plots
from .coefficient_plot import draw_coefficients, plot_height
from .diagnostic_plots import draw_diagnostics
from .fit import Fit
from .result import derived


class RegressionFit(Fit):
    """A least-squares, logistic or Poisson fit. Its statistics are statsmodels'.

    Examples
    --------
    >>> fit = fs.ols("mpg ~ wt", cars)
    >>> fit.inference().round(2)
               estimate  p_value  lower  upper
    Intercept     37.29      0.0  32.28  42.29
    wt            -5.34      0.0  -6.89  -3.80
    """

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self._regression = fitted.regression

    @derived
    def bse(self) -> pd.Series:
        """The standard errors under `vcov`, ignoring any search. NaN where the data give none."""
        return pd.Series(self._regression.errors.se, self._regression.coding.names, dtype=float)

    @derived
    def deviance(self) -> float:
        """The residual deviance. For least squares it is the residual sum of squares."""
        return self._regression.deviance

    @property
    def df_resid(self) -> int:
        """The rows, less the coefficients that are not aliased."""
        return self._regression.solution.df_resid

    @derived
    def rsquared(self) -> float:
        """R², about zero if there is no constant. For a GLM, the share of deviance explained."""
        return self._regression.r2

    @derived
    def rsquared_adj(self) -> float:
        """R², adjusted for the degrees of freedom."""
        return self._regression.adjusted_r2

    @derived
    def aic(self) -> float:
        """−2 log-likelihood + 2 × rank. A quasi family has no likelihood, and gives NaN."""
        return self._regression.aic

    @derived
    def bic(self) -> float:
        """−2 log-likelihood + log(rows) × rank."""
        return self._regression.bic

    @cached_property
    @entry_point
    def results(self) -> Any:
        """statsmodels' results, without aliased columns. Its errors are ordinary, and naive."""
        return regression_results(self._regression)

    @derived
    def diagnostics(self) -> pd.DataFrame:
        """Each used row's `fitted`, `residual`, `leverage`, `studentized` and `cooks_distance`.

        A GLM's `residual` is its deviance residual, as in R.
        """
        return self._design.sample.by_row(row_measures(self._regression, DIAGNOSTICS))

    @derived
    def vif(self) -> pd.Series:
        """Each term's generalised variance inflation factor, as R's car gives it."""
        return variance_inflation(self._regression)

    @entry_point
    def inference(self, level: float = 0.95) -> pd.DataFrame:
        """p-values and intervals under the fit's `vcov`.

        Parameters
        ----------
        level : float
            The intervals' coverage.

        Returns
        -------
        DataFrame
            `estimate`, `p_value`, `lower` and `upper` of each coefficient. The last three are NaN
            where the data cannot give an error.
        """
        check_share("level", level)
        if reason := self._fitted.inference.obstacle():
            raise FormulaicSelectError(f"There are no p-values, because {reason}.")
        return self._fitted.inference.table(level)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """The intervals of `inference`, in the columns 0 and 1, as statsmodels gives them."""
        check_share("alpha", alpha)
        return self.inference(1 - alpha)[["lower", "upper"]].set_axis([0, 1], axis=1)

    @entry_point
    def anova(self) -> pd.DataFrame:
        """A Wald test of each whole term, given the terms that do not contain it, under `vcov`.

        Returns
        -------
        DataFrame
            One row a term: `df`, `df_denominator`, `f_value` and `p_value`.

        Examples
        --------
        >>> fs.ols("mpg ~ factor(cyl) + wt", cars, vcov="ordinary").anova().round(4)
                     df  df_denominator  f_value  p_value
        factor(cyl)   2              28   7.2856   0.0028
        wt            1              28  18.0801   0.0002
        """
        if self._fitted.procedure.selects:
            raise FormulaicSelectError(
                "anova's tests would ignore the search. Use inference(), or anova() of the full "
                "model, from ols or glm."
            )
        if reason := self._fitted.inference.obstacle():
            raise FormulaicSelectError(f"There are no tests, because {reason}.")
        return anova_table(self._regression)

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients in standard units, with their intervals."""
        figure, axes = plots.one_panel(ax, plot_height({"": self}))
        draw_coefficients(axes, {"": self})
        return figure

    @entry_point
    def plot_diagnostics(self) -> plots.Figure:
        """The four plots of R's plot(lm()), with the worst rows labelled by the data's index."""
        table, rank = row_measures(self._regression, PLOTTED), self._regression.solution.rank
        return draw_diagnostics(
            self._design.sample.by_row(table), rank, self._design.family.is_least_squares
        )

    def _coefficients(self) -> Floats:
        return self._regression.coefficients

    def _statistics(self) -> dict[str, float]:
        if self._design.family.is_least_squares:
            fit = {"r2": self.rsquared, "adj_r2": self.rsquared_adj}
        else:
            fit = {"deviance": self.deviance, "explained": self.rsquared}
        if self._design.family.is_quasi:
            return fit | {"dispersion": self._regression.solution.variance}
        return fit | {"aic": self.aic, "bic": self.bic}

    def _converged(self) -> bool:
        return self._regression.converged

    def _is_uncentred(self) -> bool:
        return self._design.family.is_least_squares and not self._regression.solution.has_constant
