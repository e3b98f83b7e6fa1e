"""The result of selection_study()."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import as_names, check_choice
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, grouped, tabulated
from ..render.result import Result, Sections, derived
from ..render.style import Style, fixed, percent
from .truth import Truth

MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class SelectionStudy(Result):
    _truth: Truth
    _coefficients: pd.DataFrame
    _models: pd.DataFrame
    _runs: int
    _criterion: str
    _short: tuple[int, ...]

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row for each model and coefficient. A column ending in `_se` is a Monte Carlo error.

        `mean`, `bias`, `variance` and `rmse` count a coefficient that was left out as zero.
        `covers_true` and `covers_own` are the coverage of 95% intervals in the runs that `selected`
        it, and with `_naive` that of the ordinary intervals. `predicted_bias` is the short model's.
        """
        return self._coefficients

    @derived
    def summary(self) -> pd.DataFrame:
        """One row a model: its `mse` on new responses, its `terms`, and how often it `is_true`."""
        return self._models

    def plot(self) -> plots.Figure:
        """Each coefficient's bias and spread under each model, and how often it is selected."""
        shown = self._shown(Style())
        bias, spread = shown["bias"].unstack("model"), np.sqrt(shown["variance"].unstack("model"))
        names, unit = shown.index.unique("coefficient"), spread["full"]
        size = 11, 2.2 + 0.55 * len(names)
        figure, panels = plots.new_figure([["bias", "selected"]], size, width_ratios=[3, 2])
        series = {
            model.capitalize(): plots.bars(bias[model] / unit, spread[model] / unit).loc[names]
            for model in self._models.index
        }
        plots.dots(panels["bias"], series)
        label = "Estimate minus truth, mean ± SD, in SDs of the full model's estimate"
        plots.titled(panels["bias"], "Bias and spread", label)
        selected = shown["selected"].unstack("model").loc[names, ["forward", "backward"]]
        plots.shares(panels["selected"], selected.rename(columns=str.capitalize))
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
        short = style.names(design.spec.layout.names[t] for t in self._short) or "no term"
        return [
            f"{self._runs:,} simulated responses on {len(design.rows.y):,} rows and "
            f"{design.spec.width:,} columns, with noise of standard deviation "
            f"{style.number(self._truth.sigma)}.",
            f"Criterion: {self._criterion}. The fixed short model has {short}.",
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
            ("Model", "model", str.capitalize),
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
            ("Model", "model", str.capitalize),
            ("Selected", "selected", percent),
            ("Covers true", "covers_true", percent),
            ("Covers own", "covers_own", percent),
            ("Naive: true", "covers_true_naive", percent),
            ("Naive: own", "covers_own_naive", percent),
        ]
        note = (
            "How often 95% intervals, in the runs that selected the coefficient, hold the true "
            "value and the fitted model's own. Naive intervals ignore the search. The Monte "
            f"Carlo error of a 95% rate is {fixed(np.sqrt(95 * 5 / self._runs), 1)} points, "
            "and more where the coefficient is seldom selected."
        )
        table = grouped(self._shown(style).query("selected > 0"), columns)
        return Section("Selection and coverage", table, notes=[note])

    def _error_section(self, style: Style) -> Section:
        columns: list[Column] = [
            ("Model", "index", str.capitalize),
            ("MSE", "mse", style.number),
            ("(SE)", "mse_se", style.bracketed),
            ("Mean terms", "terms", style.number),
            ("Is the true model", "is_true", percent),
        ]
        note = "The expected error on new responses at the same rows."
        return Section("Prediction", tabulated(self._models, columns), notes=[note])
