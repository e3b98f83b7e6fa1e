"""Models of given terms, and tables of any fits."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from ..data.design import Design
from ..errors import FormulaicSelectError
from ..formula.design.nested import nested_terms
from ..inference.bias import Omission
from ..inference.fitted import Fitted
from ..inference.regression import Regression
from ..loading import build_design
from ..procedures.full_model import no_full_model
from ..reports.fit import Fit
from ..reports.regression import RegressionFit
from ..reports.side_by_side import SideBySide
from .common import Frame, PerRow, public


@public
def ols(
    formula: str,
    data: Frame,
    *,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
) -> RegressionFit:
    """Fit every term of a formula by least squares.

    Parameters
    ----------
    {formula}
    {weights}
    {groups}
    {vcov}

    Returns
    -------
    RegressionFit
        Print it for the table. It has `params`, `inference()`, `predict()` and `diagnostics`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.ols("mpg ~ wt + hp", fs.load_dataset("mtcars")).params.round(2).to_dict()
    {'Intercept': 37.23, 'wt': -3.88, 'hp': -0.03}
    """
    return _full(build_design(formula, data, weights, groups, "gaussian", counts, missing), vcov)


@public
def glm(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
) -> RegressionFit:
    """Fit every term of a formula by logistic regression, Poisson regression or least squares.

    Parameters
    ----------
    {formula}
    {family}
    {weights}
    {groups}
    {vcov}

    Returns
    -------
    RegressionFit
        As from `ols`. Coefficients are log-odds or log-rates, and `predict()` gives the mean.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fit = fs.glm("am ~ wt", fs.load_dataset("mtcars"), family="binomial")
    >>> fit.params.round(2).to_dict()
    {'Intercept': 12.04, 'wt': -4.02}
    """
    return _full(build_design(formula, data, weights, groups, family, counts, missing), vcov)


def _full(design: Design, vcov: str) -> RegressionFit:
    fitted = Fitted.with_terms(design, design.spec.all_terms, vcov)
    if not design.is_in_memory:
        _ = design.summary  # so that what its pass refuses is refused now
    return RegressionFit(fitted)


@public
def omitted_variable_bias(
    short: str,
    long: str,
    data: Frame,
    *,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
) -> pd.DataFrame:
    """Split the shift in each coefficient of a short model by the term whose omission causes it.

    Parameters
    ----------
    short, long : str
        Two formulas for least squares. The long one has all the terms of the short one.
    data : DataFrame
        Both are fitted to the rows that are complete in the long one.
    {weights}

    Returns
    -------
    DataFrame
        One row a coefficient of the short model, and one column an omitted term. Each row sums to
        the short model's estimate minus the long model's. Where the two code a term differently,
        the long model's estimate is first expressed in the short one's coding.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> cars = fs.load_dataset("mtcars")
    >>> shifts = fs.omitted_variable_bias("mpg ~ am", "mpg ~ am + wt + hp", cars)
    >>> shifts.loc["am"].round(2).to_dict()
    {'wt': 3.91, 'hp': 1.25}
    """
    design = build_design(
        long, data, weights, None, "gaussian", counts, missing, hierarchical=False
    )
    if reason := no_full_model(design):
        raise FormulaicSelectError(
            f"The long model cannot be estimated: {reason}. Use fewer terms."
        )
    return Omission(Regression.of(design, nested_terms(design.spec, short), "ordinary")).parts


@public
def table(fits: Mapping[str, Fit]) -> SideBySide:
    """Set fits side by side.

    Parameters
    ----------
    fits : dict
        From column headings to the results of `ols`, `glm`, a search, `ridge` or `lasso`.

    Returns
    -------
    SideBySide
        Print it, or use `to_latex()` or `plot()`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> cars = fs.load_dataset("mtcars")
    >>> both = fs.table({"Small": fs.ols("mpg ~ wt", cars), "Ridge": fs.ridge("mpg ~ wt", cars)})
    >>> list(both.coefficients.columns)
    ['Small', 'Ridge']
    """
    if not isinstance(fits, Mapping) or not fits:
        raise FormulaicSelectError("table needs a dict from column headings to fits.")
    for name, fit in fits.items():
        if not isinstance(fit, Fit):
            raise FormulaicSelectError(
                f"table takes results of ols, glm, a search, ridge and lasso, but {name!r} is of "
                f"type {type(fit).__name__}. From compare, pass a part such as report.forward."
            )
    return SideBySide({str(name): fit for name, fit in fits.items()})
