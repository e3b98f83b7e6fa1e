"""What each row and each term does to a fit, as R's stats and car packages define it."""

import numpy as np
import pandas as pd
from statsmodels.nonparametric.smoothers_lowess import lowess

from ..arrays import Floats
from .hat import NO_SLACK, Hat
from .regression import MaximumLikelihood, Regression

FEWEST_SMOOTHED, MOST_SMOOTHED = 6, 5000


def row_diagnostics(regression: Regression) -> pd.DataFrame:
    """In closed form: statsmodels refits once a row for these, and ignores weights."""
    design, solution = regression.design, regression.solution
    rows = regression.working.source.in_memory("A table of one value a row")
    pearson, leverage = _residuals_and_leverages(regression)
    slack = np.where(leverage < 1 - NO_SLACK, 1 - leverage, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        if isinstance(regression, MaximumLikelihood):
            eta, observed, dispersion = regression.optimum.eta, design.rows, 1.0
            fitted = design.family.mean(eta)
            deviances = observed.weights_or_ones * design.family.deviances(observed.y, eta)
            residual = np.sign(observed.y - fitted) * np.sqrt(np.maximum(deviances, 0))
            studentized = np.sign(residual) * np.sqrt(residual**2 + leverage * pearson**2 / slack)
        else:
            residual, dispersion = pearson / np.sqrt(rows.weights_or_ones), solution.variance
            fitted = rows.y - residual + (0.0 if rows.offset is None else rows.offset)
            left = np.maximum(regression.deviance - pearson**2 / slack, 0.0)
            studentized = pearson / np.sqrt(slack * left / (solution.df_resid - 1))
        cooks_distance = (pearson / slack) ** 2 * leverage / (solution.rank * dispersion)
    columns = {
        "fitted": fitted,
        "residual": residual,
        "leverage": leverage,
        "studentized": studentized,
        "cooks_distance": cooks_distance,
    }
    return pd.DataFrame(columns, design.sample.index)


def standardized_residuals(regression: Regression, diagnostics: pd.DataFrame) -> pd.Series:
    """R's rstandard()."""
    residuals, leverage = diagnostics["residual"], diagnostics["leverage"]
    if regression.design.family.is_gaussian:
        weights = regression.design.rows.weights_or_ones
        residuals = residuals * np.sqrt(weights / (regression.solution.variance or np.nan))
    return residuals / np.sqrt(1 - leverage.where(leverage < 1 - NO_SLACK))


def variance_inflation(regression: Regression) -> pd.Series:
    """Fox and Monette's generalised VIF. It is infinite for a term with an aliased column."""
    span, owners = regression.solution.span, regression.coding.owners
    lengths = np.sqrt(span.problem.squares[span.basis])
    columns = span.problem.columns[:, span.basis] / lengths
    readings = span.inverse * lengths[:, None]

    def inflation(term: int) -> float:
        if term in owners[span.aliased]:
            return np.inf
        own = owners[span.basis] == term
        products = columns[:, own].T @ columns[:, own], readings[own] @ readings[own].T
        return float(np.exp(min(sum(np.linalg.slogdet(part)[1] for part in products), 700)))

    names = regression.design.spec.layout.names
    return pd.Series({names[t]: inflation(t) for t in regression.terms}, dtype=float, name="vif")


def trend(x: Floats, y: Floats) -> Floats:
    """The x and y of a smooth line through some points: R's lowess, on some of them."""
    step = max(1, len(x) // MOST_SMOOTHED)
    if len(np.unique(x[::step])) < FEWEST_SMOOTHED:
        return np.empty((2, 0))
    with np.errstate(all="ignore"):
        return lowess(y[::step], x[::step], delta=0.01 * np.ptp(x)).T


def _residuals_and_leverages(regression: Regression) -> tuple[Floats, Floats]:
    rows, hat = regression.working.rows, Hat.of(regression.solution, regression.coding)
    residuals, leverages = [], []
    for block in rows.stretches():
        places, own = hat.rows(block)
        residuals.append(own)
        leverages.append(np.einsum("ij,ij->i", places, places))
    return np.concatenate(residuals), np.minimum(np.concatenate(leverages), 1.0)
