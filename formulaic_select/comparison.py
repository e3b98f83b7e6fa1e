"""compare(), and its report."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from .ceiling.estimation import FEWEST_ROWS, default_learnability
from .ceiling.report import Learnability
from .design.matrix import Design, build_design
from .findings import bias_section, disagreement_section, headroom, selection_verdict
from .models.coefficient_table import (
    Models,
    coefficient_frame,
    coefficient_section,
    draw_coefficients,
    plot_height,
)
from .models.least_squares import Fit
from .render import plots
from .render.document import Section
from .render.result import Result, Sections, derived
from .render.style import Style
from .resampling.tuned_ridge import Ridge, tune_ridge
from .resampling.validation import CrossValidation, possible_models, validate
from .selection.bias import Shift, stand_ins
from .selection.criteria import Criterion
from .selection.scope import make_rules, no_full_model
from .selection.search import Rules
from .selection.searches import select
from .selection.selected import Selection


def compare(
    formula: str,
    data: Any,
    *,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    cv: Any = None,
    test: Any = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> "Comparison":
    """Set the full model, forward and backward selection and a tuned ridge side by side.

    Parameters
    ----------
    formula : str
        The response and every candidate term, as in R: ``"mpg ~ ."``.
    data : DataFrame
    criterion, keep : optional
        As for `forward`.
    cv, test : optional
        As for `cross_validate`. `cv` also tunes the ridge that is shown.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that belong together.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    models, folds = possible_models(design), design.folds(cv, seed)
    searches: dict[str, Rules] = {
        name: make_rules(design, name, criterion, keep)
        for name in ("forward", "backward")
        if name in models
    }
    held_out = None if test is None else design.test_summary(test)
    return Comparison(
        design,
        full=Fit(design, design.all_terms) if "full" in models else None,
        forward=select(design, searches["forward"], seed=seed),
        backward=select(design, searches["backward"], seed=seed) if "backward" in models else None,
        ridge=tune_ridge(design, folds),
        cv=validate(design, models, searches, folds, held_out),
        learnability=default_learnability(design, seed),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """`full` and `backward` are None where the rows cannot support the full model."""

    _design: Design
    full: Fit | None
    forward: Selection
    backward: Selection | None
    ridge: Ridge
    cv: CrossValidation
    learnability: Learnability | None

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row a coefficient and one column a model, with NaN where a model lacks it."""
        table = coefficient_frame(self._models).rename(columns=str.lower)
        return table.reindex(columns=["full", "forward", "backward", "ridge"])

    @derived
    def statistics(self) -> pd.DataFrame:
        """The lines under the coefficients, one column a model."""
        return pd.DataFrame(
            {name.lower(): model.statistics for name, model in self._models.items()}
        )

    @derived
    def disagreement(self) -> pd.DataFrame | None:
        """The terms that only one search selected: by which, and its `stand_in` in the other."""
        if self.backward is None:
            return None
        pairs = {
            "forward": (self.forward, self.backward),
            "backward": (self.backward, self.forward),
        }
        rows = [
            (term, name, *stand_in)
            for name, (own, other) in pairs.items()
            for term, *stand_in in stand_ins(self._design, own._chosen, other._chosen)
        ]
        return pd.DataFrame(
            rows, columns=["term", "selected_by", "stand_in", "correlation"]
        ).set_index("term")

    @derived
    def bias(self) -> pd.DataFrame | None:
        """Each selected coefficient's `shift` from the full model, with `se` and `main_cause`."""
        if self.full is None:
            return None
        shifts = {
            name: Shift(self._design, fit._chosen).table() for name, fit in self._searches.items()
        }
        return pd.concat(shifts, names=["model", "coefficient"])

    def plot(self) -> plots.Figure:
        """The coefficients, both paths, and each model's R² under the learnability band."""
        height = max(6.8, plot_height(self._models))
        figure, panels = plots.new_figure(
            [["coefficients", "paths"], ["coefficients", "errors"]],
            (11.5, height),
            gridspec_kw={"wspace": 0.05},
        )
        draw_coefficients(panels["coefficients"], self._models)
        self._draw_paths(panels["paths"])
        self._draw_errors(panels["errors"])
        return figure

    @property
    def _searches(self) -> dict[str, Selection]:
        return {"forward": self.forward} | ({"backward": self.backward} if self.backward else {})

    @property
    def _models(self) -> Models:
        models = {
            "Full": self.full,
            "Forward": self.forward,
            "Backward": self.backward,
            "Ridge": self.ridge,
        }
        return {name: model for name, model in models.items() if model}

    def _draw_paths(self, axes: plots.Axes) -> None:
        for name, search in self._searches.items():
            path, look = search.path, plots.look(name)
            ring = plots.look(name, size=11)
            axes.plot(path["df"], path["criterion"], label=name.capitalize(), **look)
            axes.plot(
                *path[["df", "criterion"]].iloc[-1],
                fillstyle="none",
                **ring,
            )
        axes.legend(frameon=False, fontsize=9)
        axes.locator_params(axis="x", integer=True)
        plots.titled(
            axes,
            "The searches, and where they stop",
            "Coefficients in the model",
            self.forward.criterion,
        )

    def _draw_errors(self, axes: plots.Axes) -> None:
        table = self.cv.summary
        errors, table = table["se"].drop("null") / table["mse"]["null"], table.drop("null")
        lowest = max(min((table["r2"] - errors.fillna(0)).min(), table["r2"].max() - 0.1), -1.0)
        for position, (name, r2) in enumerate(table["r2"].items()):
            axes.errorbar(
                position, max(r2, lowest), errors[name] * (r2 >= lowest), **plots.look(name)
            )
            text = f"{r2:.2f}" if r2 >= lowest else f"{r2:.3g}, off the scale"
            axes.annotate(
                text.replace("-", "−"),
                (position, max(r2, lowest)),
                (7, 0),
                textcoords="offset points",
                va="center",
                fontsize=8,
            )
        axes.set_xticks(range(len(table)), [name.capitalize() for name in table.index])
        axes.set_xlim(-0.5, len(table) - 0.4)
        if self.learnability:
            plots.legend_below(axes, *self.learnability._draw_ceiling(axes), gap=2)
        axes.set_ylim(lowest - 0.04, min(axes.get_ylim()[1], 1.02))
        plots.titled(axes, "Prediction of new rows", y="Cross-validated R² ± SE")

    def _title(self) -> str:
        return "Forward and backward selection compared"

    def _header(self, style: Style) -> list[str]:
        reason = no_full_model(self._design)
        missing = [f"There is no full model and no backward selection: {reason}."]
        return self.forward._header(style) + missing * bool(reason)

    def _sections(self) -> Sections:
        return {
            "summary": self._summary_section,
            "coefficients": partial(coefficient_section, self._models),
            "forward": self.forward._path_section,
            "backward": self.backward._path_section if self.backward else lambda style: None,
            "disagreement": lambda style: disagreement_section(self.disagreement, style),
            "bias": lambda style: bias_section(self.bias, self._design, style),
            "errors": self.cv._error_section,
            "frequency": self.cv._frequency_section,
            "learnability": self._learnability_section,
        }

    def _summary_section(self, style: Style) -> Section:
        sentences = [selection_verdict(self.forward, self.backward, style), self.cv._verdict(style)]
        if self.learnability:
            sentences.append(headroom(self.learnability, self.cv.summary["r2"].max(), style))
        return Section("What this shows", text=[" ".join(sentences)])

    def _learnability_section(self, style: Style) -> Section:
        if self.learnability is None:
            return Section(
                "Learnability", text=[f"Cannot tell yet: it takes {FEWEST_ROWS} independent rows."]
            )
        return self.learnability._section(style, self.cv.summary["r2"].max())
