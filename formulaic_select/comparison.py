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

LOWEST_R2_PLOTTED = -1.0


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
        scores = table["r2"].drop("null")
        errors = table["se"].drop("null").fillna(0.0) / table["mse"]["null"]
        for position, name in enumerate(scores.index):
            look, r2 = plots.look(name), scores[name]
            if r2 < LOWEST_R2_PLOTTED:  # an arrow at the edge, so that it does not flatten the rest
                axes.plot(position, LOWEST_R2_PLOTTED, "v", color=look["color"])
            else:
                axes.errorbar(position, r2, errors[name], **look)
        names = [f"{name.capitalize()}\n{Style().share(r2)}" for name, r2 in scores.items()]
        axes.set_xticks(range(len(scores)), names)
        axes.set_xlim(-0.5, len(scores) - 0.5)
        if self.learnability:
            plots.legend_below(axes, *self.learnability._draw_ceiling(axes), gap=3.5)
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, LOWEST_R2_PLOTTED - 0.05), min(high, 1.02))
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
            sentences.append(headroom(self.learnability, self.cv._best_r2, style))
        return Section("What this shows", text=[" ".join(sentences)])

    def _learnability_section(self, style: Style) -> Section:
        if self.learnability is None:
            return Section(
                "Learnability", text=[f"Cannot tell yet: it takes {FEWEST_ROWS} independent rows."]
            )
        return self.learnability._section(style, self.cv._best_r2)
