"""The result of selection_study()."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..design.matrix import Design
from ..errors import FormulaicSelectError, as_names, did_you_mean
from ..render import plots
from ..render.document import Row, Section, Table
from ..render.result import Result, Sections, derived
from ..render.style import Style, fixed, percent

MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class SelectionStudy(Result):
    _design: Design
    _coefficients: pd.DataFrame
    _models: pd.DataFrame
    _runs: int
    _sigma: float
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
        names, table = self._shown(Style()), self._coefficients
        figure, panels = plots.new_figure(
            [["bias", "selected"]], (11, 2.2 + 0.55 * len(names)), width_ratios=[3, 2]
        )
        own = {model.capitalize(): table.loc[model].loc[names] for model in self._models.index}
        unit = np.sqrt(own["Full"]["variance"])  # so that columns in any units share the axis
        bars = {
            model: pd.DataFrame(
                {
                    "estimate": t["bias"],
                    "lower": t["bias"] - np.sqrt(t["variance"]),
                    "upper": t["bias"] + np.sqrt(t["variance"]),
                }
            )
            for model, t in own.items()
        }
        plots.dots(panels["bias"], {model: bar.div(unit, axis=0) for model, bar in bars.items()})
        plots.titled(
            panels["bias"],
            "Bias and spread",
            "Estimate minus truth, mean ± SD, in SDs of the full model's estimate",
        )
        plots.dots(
            panels["selected"],
            {m: own[m]["selected"].to_frame("estimate") for m in ("Forward", "Backward")},
        )
        panels["selected"].set_xlim(-0.03, 1.03)
        plots.titled(panels["selected"], "Selection", "Share of runs")
        return figure

    def _shown(self, style: Style) -> list[str]:
        truth = self._coefficients.loc["full"]
        if style.rows is None:
            slopes = truth.drop("Intercept", errors="ignore") if len(truth) > 1 else truth
            strongest = (slopes["true"].abs() / slopes["rmse"]).nlargest(MOST_SHOWN).index
            return list(slopes.index[slopes.index.isin(strongest)])
        names = as_names(style.rows)
        for name in set(names) - set(truth.index):
            raise FormulaicSelectError(
                f"rows names {name!r}, which is no coefficient.{did_you_mean(name, truth.index)}"
            )
        return names

    def _title(self) -> str:
        return "What selection does to the coefficients"

    def _header(self, style: Style) -> list[str]:
        design = self._design
        short = style.names(design.layout.names[t] for t in self._short) or "no term"
        return [
            f"{self._runs:,} simulated responses on {len(design.rows.y):,} rows and "
            f"{design.width:,} columns, with noise of standard deviation "
            f"{style.number(self._sigma)}.",
            f"Criterion: {self._criterion}. The fixed short model has {short}.",
        ]

    def _sections(self) -> Sections:
        return {
            "bias": self._bias_section,
            "coverage": self._coverage_section,
            "errors": self._error_section,
        }

    def _bias_section(self, style: Style) -> Section:
        names, groups = self._shown(style), []
        for name in names:
            table = self._coefficients.xs(name, level="coefficient")
            title = f"{style.name(name)} = {style.number(table['true'].iloc[0])}"
            groups.append(
                [
                    [
                        title * (row.Index == "full"),
                        row.Index.capitalize(),
                        style.number(row.bias),
                        style.bracketed(row.bias_se),
                        style.number(row.predicted_bias),
                        style.number(row.variance),
                        style.number(row.rmse),
                    ]
                    for row in table.itertuples()
                ]
            )
        notes = [
            "A coefficient that is left out counts as zero. SE is the Monte Carlo error. The "
            "predicted bias is that of the omitted-variable formula, which holds for a fixed model."
        ]
        if hidden := len(set(self._design.coding.names) - {"Intercept", *names}):
            notes.append(f"Coefficients not shown: {hidden:,}.")
        header = ["Truth", "Model", "Bias", "(SE)", "Predicted", "Variance", "RMSE"]
        return Section("Bias and variance", Table(header, groups, stubs=2), notes=notes)

    def _coverage_section(self, style: Style) -> Section:
        groups, rates = (
            [],
            ["selected", "covers_true", "covers_own", "covers_true_naive", "covers_own_naive"],
        )
        for name in self._shown(style):
            table = self._coefficients.xs(name, level="coefficient").query("selected > 0")
            groups.append(
                [
                    [
                        style.name(name) * (model == "full"),
                        model.capitalize(),
                        *map(percent, row[rates]),
                    ]
                    for model, row in table.iterrows()
                ]
            )
        header = [
            "Coefficient",
            "Model",
            "Selected",
            "Covers true",
            "Covers own",
            "Naive: true",
            "Naive: own",
        ]
        note = (
            "How often 95% intervals, in the runs that selected the coefficient, hold the true "
            "value and the fitted model's own. Naive intervals ignore the search. The Monte "
            f"Carlo error of a 95% rate is {fixed(100 * np.sqrt(0.0475 / self._runs), 1)} points, "
            "and more where the coefficient is seldom selected."
        )
        return Section("Selection and coverage", Table(header, groups, stubs=2), notes=[note])

    def _error_section(self, style: Style) -> Section:
        rows: list[Row] = [
            [
                row.Index.capitalize(),
                style.number(row.mse),
                style.bracketed(row.mse_se),
                fixed(row.terms, 1),
                percent(row.is_true),
            ]
            for row in self._models.itertuples()
        ]
        table = Table(["Model", "MSE", "(SE)", "Mean terms", "Is the true model"], [rows])
        return Section(
            "Prediction", table, notes=["The expected error on new responses at the same rows."]
        )
