"""The coefficients that reports show, through statsmodels.

statsmodels is given well-scaled columns, and for least squares a summary's root in place of the
rows. The coefficients are the same, and badly scaled data keeps its digits.
"""

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS

from ..arrays import Floats
from ..likelihood.optimum import Optimum
from ..linalg.ridge_path import scaled_columns
from ..linalg.solution import Solution
from ..procedures.ridge import Ridge
from ..procedures.tuning import Shrunk

STATSMODELS_FAMILIES = {"binomial": families.Binomial, "poisson": families.Poisson}
# Past these, statsmodels' SVD takes longer, and more memory, than all the rest of a fit.
MOST_COLUMNS, MOST_CELLS = 300, 2**19
# Past this η a mean rounds to 0 or 1, and statsmodels warns.
LARGEST_ETA = 36
# Below this penalty for each row, statsmodels' ridge would fit the rounding of aliased columns.
LEAST_PENALTY = 1e-6


def least_squares_coefficients(solution: Solution) -> Floats:
    """With NaN for the aliased ones."""
    problem, basis = solution.span.problem, solution.span.basis
    if not 0 < len(basis) <= MOST_COLUMNS:
        return solution.coefficients
    lengths, slopes = np.sqrt(problem.squares[basis]), np.full(len(problem.tolerances), np.nan)
    model = OLS(problem.targets, problem.columns[:, basis] / lengths, hasconst=False)
    slopes[basis] = model.fit().params / lengths
    return solution.summary.with_intercept(slopes, solution.intercept)


def penalized_coefficients(fit: Shrunk) -> Floats:
    """Only where all columns share one penalty is statsmodels' ridge exact, and not iterative."""
    ridge, data = fit.path.procedure, fit.path.data
    spec, intercept = ridge.spec, ridge.spec.layout.intercept
    if not (
        isinstance(ridge, Ridge)
        and ridge.family.is_least_squares
        and (intercept and ridge.standardize and not ridge.kept)
        and 0 < np.count_nonzero(fit.own_slopes) <= MOST_COLUMNS
        and fit.penalty >= LEAST_PENALTY * data.summary.weight
    ):
        return np.append([fit.intercept] * intercept, fit.own_slopes)
    summary, slopes = spec.coding.summary(data.summary), np.zeros(spec.width)
    used, scales = scaled_columns(summary, intercept, standardize=True)
    model = OLS(summary.root[:, -1], summary.root[:, used] / scales, hasconst=False)
    slopes[used] = model.fit_regularized(L1_wt=0, alpha=fit.penalty / model.nobs).params / scales
    return summary.with_intercept(slopes, intercept)


def likelihood_coefficients(optimum: Optimum, is_regular: bool) -> Floats:
    """statsmodels starts from our optimum. Where there is no true one, it would only warn."""
    likelihood, coordinates = optimum.likelihood, optimum.coordinates
    is_small = 0 < optimum.rank * len(optimum.eta) <= MOST_CELLS
    loss = likelihood.loss
    is_perfect = np.allclose(loss.family.mean(optimum.eta), loss.y)
    if is_regular and is_small and not is_perfect and np.abs(optimum.eta).max() < LARGEST_ETA:
        family = STATSMODELS_FAMILIES[loss.family.name]()
        axes = optimum.design
        model = GLM(loss.y, axes, family, loss.offset, var_weights=loss.weights, hasconst=False)
        coordinates = model.fit(start_params=coordinates).params
    intercept, *slopes = optimum.coefficient_map @ coordinates
    coefficients = np.full(len(likelihood.centre), np.nan)
    coefficients[optimum.basis] = slopes
    return np.append(intercept, coefficients) if likelihood.intercept else coefficients
