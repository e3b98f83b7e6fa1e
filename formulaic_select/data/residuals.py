"""Residuals of the full model, with an intercept, on which the rows' order is examined."""

import numpy as np

from ..arrays import Floats
from ..families import Family
from ..likelihood.optimum import Likelihood
from ..linalg.solution import Solution
from ..linalg.summary import Summary

FITTED = 1e-8  # a row with less deviance is fitted exactly, or separated


def least_squares_residuals(x: Floats, y: Floats, summary: Summary) -> Floats:
    solution = Solution(summary, intercept=True)
    if not solution.span.rss:  # rounding errors can be alike too
        return np.zeros_like(y)
    coefficients = np.nan_to_num(solution.coefficients)
    return y - coefficients[0] - x @ coefficients[1:]


def deviance_residuals(likelihood: Likelihood, y: Floats, family: Family) -> Floats:
    eta = likelihood.fit(np.arange(likelihood.x.shape[1])).eta
    deviances = family.deviances(y, eta)
    return np.sign(y - family.mean(eta)) * np.sqrt(np.where(deviances > FITTED, deviances, 0.0))
