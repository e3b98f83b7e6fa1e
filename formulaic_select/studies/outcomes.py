"""How a fit compares with the truth, in one run of a simulation and over all runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.least_squares import Fit, t_table
from ..selection.selected import Selection
from .truth import Truth


@dataclass(frozen=True)
class Outcome:
    """One fit in one run. The arrays have an entry for each coefficient of the full model."""

    terms: tuple[int, ...]
    estimates: Floats  # zero where left out
    rates: Mapping[str, Floats]  # 1 or 0, and NaN where the question does not arise
    error: float

    @classmethod
    def of(cls, fit: Fit, truth: Truth) -> "Outcome":
        design, estimates = fit._design, in_full_terms(fit)
        miss = design.full.fitted(estimates - truth.coefficients)
        error = (miss @ miss + fit.nobs * truth.sigma**2) / design.rows.summary.weight
        selected = [True] * design.spec.layout.intercept + [
            t in fit._chosen for t in design.spec.coding.owners
        ]
        rates = {"selected": np.array(selected, dtype=float), **_coverage(fit, truth)}
        return cls(fit._chosen, estimates, rates, float(error))


def in_full_terms(fit: Fit) -> Floats:
    """A sub-model's fit as coefficients of the full model: zero for what it leaves out."""
    design, model = fit._design, fit._solution
    if fit._coding.mix is None and design.spec.coding.mix is None:
        return np.nan_to_num(_placed(fit, model.coefficients))
    return design.full.estimator @ model.fitted(model.coefficients)


def _placed(fit: Fit, values: Any) -> Floats:
    """Values for a sub-model's coefficients, at their places in the full model."""
    by_name = dict(zip(fit._coding.names, values, strict=True))
    return np.array([by_name.get(name, np.nan) for name in fit._design.spec.coding.names])


def _coverage(fit: Fit, truth: Truth) -> dict[str, Floats]:
    model = fit._solution
    errors = np.sqrt(model.variance) * model.unit_errors
    ordinary = t_table(model.coefficients, errors, model.df_resid, 0.95)
    adjusted = fit._uncertainty() if isinstance(fit, Selection) else ordinary
    own = _placed(fit, truth.noiseless.solve(fit._coding).coefficients)
    rates = {}
    for suffix, table in ("", adjusted), ("_naive", ordinary):
        lower, upper = _placed(fit, table["lower"]), _placed(fit, table["upper"])
        for name, target in ("covers_true", truth.coefficients), ("covers_own", own):
            covered = (lower <= target) & (target <= upper)
            rates[name + suffix] = np.where(np.isnan(lower), np.nan, covered)
    return rates


def coefficient_table(outcomes: list[Outcome], truth: Truth) -> pd.DataFrame:
    names = truth.design.spec.coding.names
    misses = pd.DataFrame([o.estimates for o in outcomes], columns=names) - truth.coefficients
    rmse = np.sqrt((misses**2).mean())
    columns = {
        "true": pd.Series(truth.coefficients, names),
        "mean": misses.mean() + truth.coefficients,
        "bias": misses.mean(),
        "bias_se": misses.sem(),
        "variance": misses.var(),
        "variance_se": ((misses - misses.mean()) ** 2).sem(),
        "rmse": rmse,
        "rmse_se": ((misses**2).sem() / (2 * rmse)).fillna(0.0),
    }
    for rate in outcomes[0].rates:
        hits = pd.DataFrame([o.rates[rate] for o in outcomes], columns=names)
        columns |= {rate: hits.mean(), f"{rate}_se": hits.sem()}
    return pd.DataFrame(columns)


def model_table(outcomes: Mapping[str, list[Outcome]], truth: Truth) -> pd.DataFrame:
    measures = {
        "mse": lambda outcome: outcome.error,
        "terms": lambda outcome: len(outcome.terms),
        "is_true": lambda outcome: set(outcome.terms) == set(truth.terms),
    }
    columns: dict[str, pd.Series] = {}
    for name, measure in measures.items():
        table = pd.DataFrame({model: list(map(measure, own)) for model, own in outcomes.items()})
        columns |= {name: table.mean(), f"{name}_se": table.sem()}
    return pd.DataFrame(columns)
