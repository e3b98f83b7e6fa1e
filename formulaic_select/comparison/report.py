"""compare(), and its report."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from ..data.design import Design, build_design, held_out_summary
from ..evaluation.ceiling.ceiling import FEWEST_ROWS, default_ceiling
from ..evaluation.ceiling.report import Learnability
from ..models.coefficient_table import Models, coefficient_frame, coefficient_section
from ..models.least_squares import Fit
from ..render import plots
from ..render.document import Section
from ..render.result import Result, Sections, derived
from ..render.style import Style
from ..resampling.tuned_ridge import Ridge, tune_ridge
from ..resampling.validation import possible_models, validate
from ..resampling.validation_report import CrossValidation
from ..selection.bias import Shift, stand_ins
from ..selection.criteria import Criterion
from ..selection.scope import make_rules, no_full_model
from ..selection.search import Rules
from ..selection.searches import select
from ..selection.selected import Selection
from .figure import draw_comparison
from .findings import bias_section, disagreement_section, headroom, selection_verdict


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
    held_out = held_out_summary(design, test)
    ceiling = default_ceiling(design, "r2", seed)
    validation = validate(design, models, searches, folds, held_out)
    return Comparison(
        design,
        full=Fit(design, design.spec.all_terms) if "full" in models else None,
        forward=select(design, searches["forward"], seed=seed),
        backward=select(design, searches["backward"], seed=seed) if "backward" in models else None,
        ridge=tune_ridge(design, folds),
        cv=validation,
        learnability=Learnability(design, ceiling.raised_to(validation._best_r2), seed)
        if ceiling
        else None,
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
        forward, backward = self.forward._chosen, self.backward._chosen
        tables = [
            stand_ins(self._design, forward, backward).assign(selected_by="forward"),
            stand_ins(self._design, backward, forward).assign(selected_by="backward"),
        ]
        return pd.concat(tables)[["selected_by", "stand_in", "correlation"]]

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
        return draw_comparison(self._models, self._searches, self.cv.summary, self.learnability)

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

    def _title(self) -> str:
        return "Forward and backward selection compared"

    def _header(self, style: Style) -> list[str]:
        lines = self.forward._header(style)
        if reason := no_full_model(self._design):
            lines.append(f"There is no full model and no backward selection: {reason}.")
        return lines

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
