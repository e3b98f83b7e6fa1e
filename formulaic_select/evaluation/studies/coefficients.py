"""What selection does to coefficients, by simulation from a known truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.design import Design
from ...inference.double_selection import select_controls
from ...inference.exposure import DOUBLE_SELECTION
from ...inference.fitted import Fitted
from ...inference.regression import Regression
from ...procedures.criteria import Criterion
from ...procedures.rules import TermNames
from ...procedures.stepwise import Stepwise
from ...progress import progress
from .outcomes import Outcome, coefficient_table, in_full_terms, model_table
from .truth import Truth


class Simulation(NamedTuple):
    truth: Truth
    coefficients: pd.DataFrame
    models: pd.DataFrame
    runs: int
    criterion: Criterion
    short: tuple[int, ...]
    vcov: str


def simulate_selection(
    truth: Truth,
    short: TermNames,
    criterion: str | Criterion | None,
    keep: TermNames,
    vcov: str,
    runs: int,
    random: np.random.Generator,
) -> Simulation:
    spec = truth.design.spec
    searches = {
        name: Stepwise.of(name, truth.design, criterion, keep) for name in ("forward", "backward")
    }
    rules = searches["forward"].rules
    short_terms = spec.layout.with_margins(spec.find("short", short))
    if short is None:
        short_terms = _without_weakest(truth)
    outcomes: dict[str, list[Outcome]] = {}
    for _ in progress(range(runs), "selection study"):
        drawn = truth.draw(random)
        models: dict[str, tuple[int, ...] | Stepwise] = {"full": spec.all_terms, **searches}
        if kept := rules.kept_terms:
            controls = select_controls(drawn, kept, rules.criterion).terms
            models[DOUBLE_SELECTION] = tuple(sorted(kept + controls))
        models |= {"true": truth.terms, "short": short_terms}
        # Fixed models often coincide, as the full and the true one do by default.
        found = {own: Outcome.of(_fitted(drawn, own, vcov), truth) for own in set(models.values())}
        for name, model in models.items():
            outcomes.setdefault(name, []).append(found[model])
    tables = {name: coefficient_table(own, truth) for name, own in outcomes.items()}
    if rules.kept_terms:
        _withhold_controls(tables[DOUBLE_SELECTION], truth, rules.kept_terms)
    # The short model's fit to a response without noise is the formula's β₁ + (X₁ᵀX₁)⁻¹X₁ᵀX₂β₂.
    expected = in_full_terms(_without_noise(truth, short_terms))
    tables["short"]["predicted_bias"] = expected - truth.coefficients
    by_coefficient = pd.concat(tables, names=["model", "coefficient"])
    by_model = model_table(outcomes, truth)
    return Simulation(truth, by_coefficient, by_model, runs, rules.criterion, short_terms, vcov)


def _fitted(design: Design, model: tuple[int, ...] | Stepwise, vcov: str) -> Fitted:
    if isinstance(model, Stepwise):
        return Fitted(design, model, vcov)
    return Fitted.with_terms(design, model, vcov)


def _withhold_controls(table: pd.DataFrame, truth: Truth, exposure: tuple[int, ...]) -> None:
    """Double selection's intervals allow for its searches only in the exposure's coefficients."""
    spec = truth.design.spec
    own = np.flatnonzero(np.isin(spec.coding.owners, exposure)) + spec.layout.intercept
    adjusted = ["covers_true", "covers_true_se", "covers_own", "covers_own_se"]
    table.loc[table.index.delete(own), adjusted] = np.nan


def _without_noise(truth: Truth, terms: tuple[int, ...]) -> Regression:
    return Regression.of(truth.noiseless, terms, "ordinary")


def _without_weakest(truth: Truth) -> tuple[int, ...]:
    terms, (inner, outer) = truth.terms, truth.design.spec.layout.margins
    removable = set(terms) - set(inner[np.isin(outer, terms)].tolist())
    options = [tuple(t for t in terms if t != weakest) for weakest in sorted(removable)]
    return min(options, key=lambda own: _without_noise(truth, own).deviance, default=())
