"""What each row and each term does to a fit, as R's stats and car packages define it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from statsmodels.nonparametric.smoothers_lowess import lowess

from ..arrays import Floats
from ..data.rows import Rows
from ..linalg.roots import column_squares
from ..linalg.solution import Solution
from .hat import NO_SLACK, Hat
from .regression import MaximumLikelihood, Regression

DIAGNOSTICS = ["fitted", "residual", "leverage", "studentized", "cooks_distance"]
PLOTTED = ["linear", "centred", "standardized", "nearest_normal", "leverage", "cooks_distance"]
FEWEST_SMOOTHED, MOST_SMOOTHED = 6, 5000


def row_measures(regression: Regression, names: Sequence[str]) -> pd.DataFrame:
    """In closed form: statsmodels refits once a row for these, and ignores weights."""
    working = regression.working.source.in_memory("A table of one value a row")
    hat = Hat.of(regression.solution, regression.coding)
    # Q is as large as the design, so it is made a stretch at a time.
    parts = [(column_squares(q.T), own) for q, own in map(hat.rows, working.stretches())]
    leverage, pearson = np.hstack(parts)
    rows, leverage = regression.design.rows, np.minimum(leverage, 1.0)
    slack = np.where(leverage < 1 - NO_SLACK, 1 - leverage, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        if isinstance(regression, MaximumLikelihood):
            columns = _likelihood_measures(regression, pearson, slack)
        else:
            columns = _least_squares_measures(regression.solution, rows, pearson, slack)
        influence = columns["standardized"] ** 2 * leverage / (slack * regression.solution.rank)
    columns |= {"leverage": leverage, "cooks_distance": influence}
    return pd.DataFrame({name: columns[name] for name in names}, regression.design.sample.index)


def _least_squares_measures(
    solution: Solution, rows: Rows, pearson: Floats, slack: Floats
) -> dict[str, Floats]:
    residual = pearson / np.sqrt(rows.weights_or_ones)
    fitted = rows.y - residual + rows.offset_or_zero
    # A perfect fit's residuals are rounding error, and have no scale.
    variance = solution.variance or np.nan
    rss_without = np.maximum(variance * solution.df_resid - pearson**2 / slack, 0.0)
    variance_without = rss_without / (solution.df_resid - 1)
    standardized = pearson / np.sqrt(slack * variance)
    return {
        "fitted": fitted,
        "linear": fitted,
        "residual": residual,
        "centred": residual,
        "standardized": standardized,
        "nearest_normal": standardized,
        "studentized": pearson / np.sqrt(slack * variance_without),
    }


def _likelihood_measures(
    regression: MaximumLikelihood, pearson: Floats, slack: Floats
) -> dict[str, Floats]:
    """Pearson's residuals have a mean of zero, and the deviance's are nearer to normal."""
    family, rows, eta = regression.design.family, regression.design.rows, regression.maximum.eta
    fitted = family.mean(eta)
    deviances = np.maximum(rows.weights_or_ones * family.deviances(rows.y, eta), 0)
    signs, dispersion, dispersion_without = np.sign(rows.y - fitted), 1.0, np.ones(rows.count)
    if family.is_quasi:
        dispersion, df = regression.solution.variance, regression.solution.df_resid
        dispersion_without = (regression.deviance - deviances / slack) / (df - 1)
    change = deviances + pearson**2 * (1 - slack) / slack  # of the deviance, without the row
    return {
        "fitted": fitted,
        "linear": eta,
        "residual": signs * np.sqrt(deviances),
        "centred": pearson,
        "standardized": pearson / np.sqrt(slack * dispersion),
        "nearest_normal": signs * np.sqrt(deviances / (slack * dispersion)),
        "studentized": signs * np.sqrt(change / dispersion_without),
    }


def variance_inflation(regression: Regression) -> pd.Series:
    """Fox and Monette's generalised VIF. It is infinite for a term with an aliased column."""
    span, owners = regression.solution.span, regression.coding.owners
    lengths = np.sqrt(span.problem.squares[span.basis])
    columns = span.problem.columns[:, span.basis] / lengths
    coefficient_map = span.inverse * lengths[:, None]

    def inflation(term: int) -> float:
        if term in owners[span.aliased]:
            return np.inf
        own = owners[span.basis] == term
        products = (
            columns[:, own].T @ columns[:, own],
            coefficient_map[own] @ coefficient_map[own].T,
        )
        logarithm = sum(np.linalg.slogdet(part)[1] for part in products)
        return float(np.exp(min(logarithm, 700)))  # no more fits in a float

    names = regression.design.spec.layout.names
    return pd.Series({names[t]: inflation(t) for t in regression.terms}, dtype=float, name="vif")


def trend(x: Floats, y: Floats, resists_outliers: bool) -> Floats:
    """The x and y of a smooth line through some points: R's lowess, on some of them."""
    step = max(1, len(x) // MOST_SMOOTHED)
    if len(np.unique(x[::step])) < FEWEST_SMOOTHED:
        return np.empty((2, 0))
    with np.errstate(all="ignore"):
        rounds = 3 if resists_outliers else 0
        return lowess(y[::step], x[::step], it=rounds, delta=0.01 * np.ptp(x)).T
