"""The fits that reports show, through statsmodels.

statsmodels is given a summary's root, centred and scaled, in place of the rows. The coefficients
are the same, the cost does not grow with the rows, and badly scaled data keeps its digits.
"""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression import linear_model

from ..arrays import Floats
from ..linalg.ridge_path import scaled_columns
from ..linalg.solution import Solution
from ..linalg.summary import Summary


def least_squares_coefficients(solution: Solution) -> Floats:
    """With NaN for the aliased ones."""
    problem, basis = solution.span.problem, solution.span.basis
    slopes = np.full(len(problem.floors), np.nan)
    if len(basis):
        lengths = np.sqrt(problem.squares[basis])
        model = linear_model.OLS(
            problem.targets, problem.columns[:, basis] / lengths, hasconst=False
        )
        slopes[basis] = model.fit().params / lengths
    return solution.summary.with_intercept(slopes, solution.intercept)


def ridge_coefficients(
    summary: Summary, intercept: bool, standardize: bool, penalty: float
) -> Floats:
    rows, slopes = summary.rows(intercept), np.zeros(len(summary.mean) - 1)
    used, scales = scaled_columns(summary, intercept, standardize)
    if len(used):
        # Centring frees the intercept, which statsmodels would penalise. Its alpha is per row.
        model = linear_model.OLS(rows[:, -1], rows[:, used] / scales, hasconst=False)
        slopes[used] = model.fit_regularized(alpha=penalty / len(rows), L1_wt=0).params / scales
    return summary.with_intercept(slopes, intercept)


def statsmodels_results(
    y: pd.Series,
    x: pd.DataFrame,
    weights: Floats | None,
    params: Floats,
    covariance: Floats,
    constant: bool,
) -> Any:
    """A results object in the data's units, around a fit that is already made."""
    if weights is None:
        model = linear_model.OLS(y, x, hasconst=constant)
    else:
        model = linear_model.WLS(y, x, weights, hasconst=constant)
    results = linear_model.OLSResults if weights is None else linear_model.RegressionResults
    model.rank, model.normalized_cov_params = len(params), covariance
    model.pinv_wexog = covariance @ model.wexog.T  # for robust covariances and influence
    return linear_model.RegressionResultsWrapper(results(model, params, covariance))
