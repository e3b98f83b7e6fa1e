"""What selection does to coefficients, by simulation from a known truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..design.matrix import Design, build_design
from ..design.tokens import quote
from ..errors import FormulaicSelectError, check_count
from ..models.least_squares import Fit, t_table
from ..progress import progress
from ..schemes import generator
from ..selection.bias import Shift
from ..selection.criteria import Criterion
from ..selection.scope import make_rules
from ..selection.searches import select
from ..selection.selected import Selection
from .coefficients_report import SelectionStudy
from .truth import Truth, generated_frame

GENERATED_ROWS = 100


def selection_study(
    formula: str | None = None,
    data: Any = None,
    *,
    coefficients: Any = None,
    sigma: float | None = None,
    rows: int | None = None,
    correlation: Any = None,
    short: Any = None,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    runs: int = 500,
    weights: Any = None,
    seed: int = 0,
) -> SelectionStudy:
    """Draw many responses from a known model, and see what each way of fitting makes of it.

    Parameters
    ----------
    formula, data : optional
        The design, which stays fixed. Leave both out to generate the predictors.
    coefficients : dict or list, optional
        The truth, by name or as the slopes in order. Names left out are zero. With data, the
        default is the full fit.
    sigma : float, optional
        The noise's standard deviation. The default is the full fit's, or 1 without data.
    rows, correlation : optional
        For generated predictors: how many rows (100), and their correlation matrix, or a number ρ
        for ρ^|i − j| (0).
    short : str or list of str, optional
        The terms of a fixed short model, whose bias a formula predicts. The default is the true
        model without its weakest term.
    criterion, keep, weights : optional
        As for `forward`.
    runs, seed : int
    """
    check_count("runs", runs, 2)
    random = generator(seed)
    if formula is None and data is None:
        count = GENERATED_ROWS if rows is None else rows
        data = generated_frame(
            coefficients, count, 0.0 if correlation is None else correlation, random
        )
        formula, sigma = f"{quote(data.columns[0])} ~ .", 1.0 if sigma is None else sigma
    elif formula is None or rows is not None or correlation is not None:
        raise FormulaicSelectError(
            "Give either a formula and data, or rows and correlation, not a mix."
        )
    design = build_design(formula, data, weights)
    truth = Truth.on(design, coefficients, sigma)
    searches = {name: make_rules(design, name, criterion, keep) for name in ("forward", "backward")}
    short_terms = (
        _without_weakest(truth)
        if short is None
        else design.layout.with_margins(design.find("short", short))
    )
    outcomes: dict[str, list[_Outcome]] = {}
    for _ in progress(range(runs), "selection study"):
        drawn = truth.draw(random)
        fits = {
            "full": Fit(drawn, design.all_terms),
            **{name: select(drawn, rules) for name, rules in searches.items()},
            "true": Fit(drawn, truth.terms),
            "short": Fit(drawn, short_terms),
        }
        for name, fit in fits.items():
            outcomes.setdefault(name, []).append(_Outcome.of(fit, truth))
    tables = {name: _coefficient_table(own, truth) for name, own in outcomes.items()}
    tables["short"]["predicted_bias"] = (
        _in_full_terms(design, Shift(truth.noiseless, short_terms)) - truth.coefficients
    )
    return SelectionStudy(
        design, pd.concat(tables, names=["model", "coefficient"]), _model_table(outcomes, truth),
        runs, truth.sigma, searches["forward"].criterion.describe(), short_terms,
    )  # fmt: skip


@dataclass(frozen=True)
class _Outcome:
    """One fit in one run. The arrays have an entry for each coefficient of the full model."""

    terms: tuple[int, ...]
    estimates: Floats  # zero where left out
    rates: Mapping[str, Floats]  # 1 or 0, and NaN where the question does not arise
    error: float

    @classmethod
    def of(cls, fit: Fit, truth: Truth) -> "_Outcome":
        design, solution = fit._design, fit._solution
        model = Shift(design, fit._chosen)
        places = pd.Index(design.coding.names).get_indexer(fit._coding.names)

        def placed(values: Any) -> Floats:
            found = np.full(
                len(truth.coefficients) + 1, np.nan
            )  # a name that the full model lacks goes last
            found[places] = values
            return found[:-1]

        own = placed(truth.noiseless.solve(fit._coding).coefficients)
        errors = np.sqrt(solution.variance) * solution.unit_errors
        ordinary = adjusted = t_table(solution.coefficients, errors, solution.df_resid, 0.95)
        if isinstance(fit, Selection):
            adjusted = fit._uncertainty()
        selected = [True] * solution.intercept + np.isin(design.coding.owners, fit._chosen).tolist()
        rates: dict[str, Floats] = {"selected": np.array(selected, dtype=float)}
        for suffix, table in ("", adjusted), ("_naive", ordinary):
            lower, upper = placed(table["lower"]), placed(table["upper"])
            for name, target in ("covers_true", truth.coefficients), ("covers_own", own):
                rates[name + suffix] = np.where(
                    np.isnan(lower), np.nan, (lower <= target) & (target <= upper)
                )
        estimates = _in_full_terms(design, model)
        miss = (
            design.full.summary.about(0.0)[:, :-1]
            @ (estimates - truth.coefficients)[solution.intercept :]
        )
        miss[0] += (
            solution.intercept
            * np.sqrt(solution.summary.weight)
            * (estimates - truth.coefficients)[0]
        )
        error = (miss @ miss + len(design.rows.y) * truth.sigma**2) / solution.summary.weight
        return cls(fit._chosen, estimates, rates, float(error))


def _in_full_terms(design: Design, model: Shift) -> Floats:
    """A sub-model's fit as coefficients of the full model: zero for what it leaves out."""
    short, full = model.short, design.full
    if model.coding.mix is None and design.coding.mix is None:
        return (
            pd.Series(short.coefficients, model.coding.names)
            .reindex(design.coding.names, fill_value=0.0)
            .to_numpy()
        )
    fitted = short.summary.about(0.0)[:, :-1] @ short.coefficients[short.intercept :]
    fitted[0] += short.intercept * np.sqrt(short.summary.weight) * short.coefficients[:1].sum()
    return full.estimator @ fitted


def _without_weakest(truth: Truth) -> tuple[int, ...]:
    design, terms = truth.design, truth.terms
    inner, outer = design.layout.margins
    removable = set(terms) - set(inner[np.isin(outer, terms)].tolist())
    options = [tuple(t for t in terms if t != weakest) for weakest in sorted(removable)]
    return min(options, key=lambda own: Shift(truth.noiseless, own).short.span.rss, default=())


def _coefficient_table(outcomes: list[_Outcome], truth: Truth) -> pd.DataFrame:
    names = truth.design.coding.names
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


def _model_table(outcomes: Mapping[str, list[_Outcome]], truth: Truth) -> pd.DataFrame:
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
