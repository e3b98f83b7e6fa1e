"""The result of selection_study()."""

import numpy as np
import pandas as pd

from ..entry import entry_point
from ..errors import as_names, check_choice
from ..evaluation.studies.coefficients import Simulation
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, grouped, tabulated
from ..render.style import Style, fixed, percent
from .result import Result, Sections, derived
from .words import heading

MOST_SHOWN = 12


class SelectionStudy(Result):
    """What each way of fitting made of many responses from a known model.

    Examples
    --------
    >>> study = fs.selection_study(coefficients=[1, 0.15], correlation=0.7, short="x1", runs=5)
    >>> round(float(study.coefficients.loc[("short", "x1"), "predicted_bias"]), 3)
    0.105
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._truth = simulation, simulation.truth
        self._coefficients, self._models = simulation.coefficients, simulation.models

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row for each model and coefficient. A column ending in `_se` is a Monte Carlo error.

        `mean`, `bias`, `variance` and `rmse` count a coefficient that was left out as zero.
        `covers_true` and `covers_own` are the coverage of 95% intervals in the runs that `selected`
        it, and with `_naive` of intervals that ignore the search. `predicted_bias` is the short
        model's.
        """
        return self._coefficients

    @derived
    def summary(self) -> pd.DataFrame:
        """One row a model: its `mse` on new responses, its `terms`, and how often it `is_true`."""
        return self._models

    @entry_point
    def plot(self) -> plots.Figure:
        """Each coefficient's bias and spread under each model, and how often it is selected."""
        shown = self._shown(Style())
        bias, spread = shown["bias"].unstack("model"), np.sqrt(shown["variance"].unstack("model"))
        names, unit = shown.index.unique("coefficient"), spread["full"]
        size = 11, 2.2 + 0.55 * len(names)
        figure, panels = plots.new_figure([["bias", "selected"]], size, width_ratios=[3, 2])
        series = {
            heading(model): plots.bars(bias[model] / unit, spread[model] / unit).loc[names]
            for model in self._models.index
        }
        plots.dots(panels["bias"], series)
        label = "Estimate minus truth, mean ± SD, in SDs of the full model's estimate"
        plots.titled(panels["bias"], "Bias and spread", label)
        selected = shown["selected"].unstack("model").loc[names, ["forward", "backward"]]
        plots.shares(panels["selected"], selected.rename(columns=heading))
        plots.titled(panels["selected"], "Selection", "Share of runs")
        return figure

    def _shown(self, style: Style) -> pd.DataFrame:
        """The rows of the coefficients to print, each coefficient's models together."""
        full = self._coefficients.loc["full"]
        if style.rows is None:
            slopes = full.drop("Intercept", errors="ignore")
            strongest = (slopes["true"].abs() / slopes["rmse"]).nlargest(MOST_SHOWN).index
            names = [name for name in slopes.index if name in strongest]
        else:
            names = as_names(style.rows)
            for name in names:
                check_choice("Each of rows", name, full.index)
        return self._coefficients.loc[[(m, name) for name in names for m in self._models.index]]

    def _title(self) -> str:
        return "What selection does to the coefficients"

    def _header(self, style: Style) -> list[str]:
        design = self._truth.design
        short = (
            style.names(design.spec.layout.names[t] for t in self._simulation.short) or "no term"
        )
        criterion = self._simulation.criterion.describe(design.family)
        return [
            f"{self._simulation.runs:,} simulated responses on {design.count:,} rows and "
            f"{design.spec.width:,} columns, with noise of standard deviation "
            f"{style.number(self._truth.sigma)}.",
            f"Criterion: {criterion}. The fixed short model has {short}.",
        ]

    def _sections(self) -> Sections:
        return {
            "bias": self._bias_section,
            "coverage": self._coverage_section,
            "errors": self._error_section,
        }

    def _bias_section(self, style: Style) -> Section:
        shown, truths = self._shown(style), self._coefficients.loc["full", "true"]

        def with_truth(name: str) -> str:
            return f"{style.name(name)} = {style.number(truths[name])}"

        columns: list[Column] = [
            ("Truth", "coefficient", with_truth),
            ("Model", "model", heading),
            ("Bias", "bias", style.number),
            ("(SE)", "bias_se", style.bracketed),
            ("Predicted", "predicted_bias", style.number),
            ("Variance", "variance", style.number),
            ("RMSE", "rmse", style.number),
        ]
        notes = [
            "A coefficient that is left out counts as zero. SE is the Monte Carlo error. The "
            "predicted bias is that of the omitted-variable formula, which holds for a fixed model."
        ]
        if hidden := set(truths.index) - {"Intercept", *shown.index.unique("coefficient")}:
            notes.append(f"Coefficients not shown: {len(hidden):,}.")
        return Section("Bias and variance", grouped(shown, columns), notes=notes)

    def _coverage_section(self, style: Style) -> Section:
        columns: list[Column] = [
            ("Coefficient", "coefficient", style.name),
            ("Model", "model", heading),
            ("Selected", "selected", percent),
            ("Covers true", "covers_true", percent),
            ("Covers own", "covers_own", percent),
            ("Naive: true", "covers_true_naive", percent),
            ("Naive: own", "covers_own_naive", percent),
        ]
        note = (
            "How often 95% intervals, in the runs that selected the coefficient, hold the true "
            f"value and the fitted model's own. Errors are {self._simulation.vcov}, and naive "
            "intervals ignore the search. The Monte Carlo error of a 95% rate is "
            f"{fixed(np.sqrt(95 * 5 / self._simulation.runs), 1)} points, and more where the "
            "coefficient is seldom selected."
        )
        table = grouped(self._shown(style).query("selected > 0"), columns)
        return Section("Selection and coverage", table, notes=[note])

    def _error_section(self, style: Style) -> Section:
        columns: list[Column] = [
            ("Model", "index", heading),
            ("MSE", "mse", style.number),
            ("(SE)", "mse_se", style.bracketed),
            ("Mean terms", "terms", style.number),
            ("Is the true model", "is_true", percent),
        ]
        note = "The expected error on new responses at the same rows."
        return Section("Prediction", tabulated(self._models, columns), notes=[note])
