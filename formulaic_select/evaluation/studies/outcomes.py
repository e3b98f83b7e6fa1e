"""How a fit compares with the truth, in one run of a simulation and over all runs."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...inference.fitted import Fitted
from ...inference.intervals import Wald
from ...inference.regression import Regression
from .truth import Truth


@dataclass(frozen=True)
class Outcome:
    """One fit in one run. The arrays have an entry for each coefficient of the full model."""

    terms: tuple[int, ...]
    estimates: Floats  # zero where left out
    rates: Mapping[str, Floats]  # 1 or 0, and NaN where the question does not arise
    error: float

    @classmethod
    def of(cls, fitted: Fitted, truth: Truth) -> "Outcome":
        design, estimates = fitted.design, in_full_terms(fitted.regression)
        miss = design.full.fitted(estimates - truth.coefficients)
        error = (miss @ miss + design.count * truth.sigma**2) / design.summary.weight
        selected = np.isin(design.spec.coding.owners, fitted.terms).astype(float)
        if design.spec.layout.intercept:
            selected = np.append(1.0, selected)
        rates = {"selected": selected, **_coverage(fitted, truth)}
        return cls(fitted.terms, estimates, rates, float(error))


def in_full_terms(regression: Regression) -> Floats:
    """A sub-model's fit as coefficients of the full model: zero for what it leaves out."""
    design, model = regression.design, regression.solution
    if regression.coding.recoding is None and design.spec.coding.recoding is None:
        return np.nan_to_num(_placed(regression, model.coefficients))
    return design.full.regress(model.fitted(model.coefficients)[:, None])[:, 0]


def _placed(regression: Regression, values: Floats) -> Floats:
    """Values for a sub-model's coefficients, at their places in the full model."""
    by_name = dict(zip(regression.coding.names, values, strict=True))
    return np.array([by_name.get(name, np.nan) for name in regression.design.spec.coding.names])


def _coverage(fitted: Fitted, truth: Truth) -> dict[str, Floats]:
    regression = fitted.regression
    naive = Wald(regression).tests(0.95)
    adjusted = np.full_like(naive, np.nan) if fitted.withheld else fitted.usual_tests
    own = _placed(regression, truth.noiseless.solve(regression.coding).coefficients)
    rates = {}
    for suffix, (_, *ends) in ("", adjusted), ("_naive", naive):
        lower, upper = (_placed(regression, end) for end in ends)
        for name, target in ("covers_true", truth.coefficients), ("covers_own", own):
            is_covered = (lower <= target) & (target <= upper)
            rates[name + suffix] = np.where(np.isnan(lower), np.nan, is_covered)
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
