"""What selection does to coefficients, by simulation from a known truth."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.design import build_design
from ..data.schemes import generator
from ..errors import FormulaicSelectError, check_count
from ..formula.tokens import quote
from ..models.least_squares import Fit
from ..progress import progress
from ..selection.criteria import Criterion
from ..selection.scope import make_rules
from ..selection.searches import select
from .coefficients_report import SelectionStudy
from .outcomes import Outcome, coefficient_table, in_full_terms, model_table
from .truth import Truth, generated_frame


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
        data = generated_frame(coefficients, rows, correlation, random)
        formula, sigma = f"{quote(data.columns[0])} ~ .", 1.0 if sigma is None else sigma
    elif formula is None or rows is not None or correlation is not None:
        raise FormulaicSelectError(
            "Give either a formula and data, or rows and correlation, not a mix."
        )
    design = build_design(formula, data, weights)
    truth = Truth.on(design, coefficients, sigma)
    searches = {name: make_rules(design, name, criterion, keep) for name in ("forward", "backward")}
    short_terms = design.spec.layout.with_margins(design.spec.find("short", short))
    if short is None:
        short_terms = _without_weakest(truth)
    outcomes: dict[str, list[Outcome]] = {}
    for _ in progress(range(runs), "selection study"):
        drawn = truth.draw(random)
        fits = {
            "full": Fit(drawn, design.spec.all_terms),
            **{name: select(drawn, rules) for name, rules in searches.items()},
            "true": Fit(drawn, truth.terms),
            "short": Fit(drawn, short_terms),
        }
        for name, fit in fits.items():
            outcomes.setdefault(name, []).append(Outcome.of(fit, truth))
    tables = {name: coefficient_table(own, truth) for name, own in outcomes.items()}
    # The short model's fit to a response without noise is the formula's β₁ + (X₁ᵀX₁)⁻¹X₁ᵀX₂β₂.
    expected = in_full_terms(Fit(truth.noiseless, short_terms))
    tables["short"]["predicted_bias"] = expected - truth.coefficients
    by_coefficient = pd.concat(tables, names=["model", "coefficient"])
    by_model, described = model_table(outcomes, truth), searches["forward"].criterion.describe()
    return SelectionStudy(truth, by_coefficient, by_model, runs, described, short_terms)


def _without_weakest(truth: Truth) -> tuple[int, ...]:
    design, terms = truth.design, truth.terms
    inner, outer = design.spec.layout.margins
    removable = set(terms) - set(inner[np.isin(outer, terms)].tolist())
    options = [tuple(t for t in terms if t != weakest) for weakest in sorted(removable)]
    return min(options, key=lambda own: Fit(truth.noiseless, own).rss, default=())
