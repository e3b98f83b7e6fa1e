"""The result of compare()."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from ..entry import entry_point
from ..evaluation.lineup import Lineup
from ..inference.exposure import Exposure
from ..procedures.full_model import no_full_model
from ..render import plots
from ..render.document import Section
from ..render.style import Style
from .checks import check_sentences, checks_section
from .coefficient_rows import MOST_IN_A_REPORT, MOST_ROWS, Aligned, Fits
from .coefficient_table import coefficient_section
from .comparison_figure import draw_comparison
from .effect import Effect, effect_section
from .findings import bias_section, disagreement_section, stand_in_note
from .fit import Fit
from .fit_statistics import read_extra_rows, without_aic
from .fits import result_of
from .learnability import Learnability, ceiling_section
from .paths import path_section, paths_section
from .penalized import PenalizedFit
from .regression import RegressionFit
from .result import Result, Sections, derived
from .selection import SearchFit, SubsetFit
from .shared_columns import column_of, sharers
from .steps import steps_section
from .summary import summary
from .validation import CrossValidation, error_sections, frequency_section
from .words import all_called, describe_rules, describe_sample, heading


class Comparison(Result):
    """Several models of one formula, fitted to the same rows and validated on the same folds.

    A model is None where it was not asked for, or where the rows cannot support it.

    Examples
    --------
    >>> report = fs.compare("mpg ~ .", cars)
    >>> report.forward.terms, report.backward.terms, report.cv.best
    (('wt', 'cyl', 'hp'), ('wt', 'qsec', 'am'), 'ridge')
    """

    _on_request = ("steps", "forward", "backward", "stepwise", "disagreement", "frequency")

    def __init__(self, lineup: Lineup) -> None:
        self._lineup, self._design = lineup, lineup.design
        self._cv = CrossValidation(lineup.validation, lineup.rules.criterion)
        self._fits = {name: result_of(fitted) for name, fitted in lineup.fits.items()}
        ceiling = lineup.ceiling
        self._learnability = (
            Learnability(lineup.design, ceiling, lineup.forecast) if ceiling else None
        )

    @property
    def models(self) -> dict[str, Fit]:
        """Every fit, by its name in the report."""
        return dict(self._fits)

    @property
    def full(self) -> RegressionFit | None:
        """The model of every term."""
        return self._of_kind("full")

    @property
    def forward(self) -> SearchFit | None:
        """The result of forward selection."""
        return self._of_kind("forward")

    @property
    def backward(self) -> SearchFit | None:
        """The result of backward selection."""
        return self._of_kind("backward")

    @property
    def stepwise(self) -> SearchFit | None:
        """The result of stepwise selection."""
        return self._of_kind("stepwise")

    @property
    def best_subset(self) -> SubsetFit | None:
        """The optimum of the criterion."""
        return self._of_kind("best_subset")

    @property
    def ridge(self) -> PenalizedFit | None:
        """Ridge, tuned on the report's folds."""
        return self._of_kind("ridge")

    @property
    def lasso(self) -> PenalizedFit | None:
        """The lasso, tuned on the report's folds."""
        return self._of_kind("lasso")

    @property
    def cv(self) -> CrossValidation:
        """Each whole procedure's error on held-out rows."""
        return self._cv

    @property
    def learnability(self) -> Learnability | None:
        """The ceiling on R² or accuracy. None for counts, and with fewer than 10 units."""
        return self._learnability

    @property
    @entry_point
    def effect(self) -> Effect | None:
        """The effect of the terms in `keep`, by double selection."""
        exposure = self._lineup.exposure
        if not isinstance(exposure, Exposure):
            return None
        return Effect(exposure, self._lineup.rules.criterion)

    @derived
    def signal(self) -> float:
        """The p-value of "no candidate term is related to the response".

        NaN where the rows allow no such test, as near a random walk.
        """
        return self._lineup.signal

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row a coefficient and one column a model, with NaN where a model lacks it."""
        return Aligned.of(self._fits, tests=False).estimates.reindex(
            columns=list(self._lineup.kinds)
        )

    @derived
    def statistics(self) -> pd.DataFrame:
        """The lines under the coefficients, one column a model."""
        return pd.DataFrame({name: fit.statistics for name, fit in self._fits.items()})

    @derived
    def checks(self) -> pd.Series:
        """A sentence for each fault of the data that bears on the report. Empty for clean data."""
        return self._check_sentences(Style())

    @derived
    def disagreement(self) -> pd.DataFrame | None:
        """The terms that only one search selected: by which, and its `stand_in` in the other."""
        return self._lineup.disagreement

    @derived
    def bias(self) -> pd.DataFrame | None:
        """Each smaller model's coefficients: the `shift` from the full model's, and its cause."""
        if not (shifts := self._lineup.shifts):
            return None
        tables = {name: shift.table() for name, shift in shifts.items()}
        return pd.concat(tables, names=["model", "coefficient"])

    @entry_point
    def plot(self) -> plots.Figure:
        """The coefficients, the searches' paths, and how well each model predicts."""
        paths = {heading(name): fit.path for name, fit in self._searches.items()}
        return draw_comparison(self._columns, paths, self._lineup)

    def _of_kind(self, kind: str) -> Any:
        name = self._lineup.name_of(kind)
        return None if name is None else self._fits[name]

    @property
    def _searches(self) -> dict[str, SearchFit]:
        return {name: fit for name, fit in self._fits.items() if isinstance(fit, SearchFit)}

    @cached_property
    def _sharers(self) -> dict[str, list[str]]:
        return sharers(self._fits)

    @property
    def _columns(self) -> Fits:
        return {
            title: column_of([self._fits[name] for name in names])
            for title, names in self._sharers.items()
        }

    def _title(self) -> str:
        has_both = {"forward", "backward"} <= set(self._lineup.kinds.values())
        return "Forward and backward selection compared" if has_both else "Models compared"

    def _header(self, style: Style) -> list[str]:
        lineup, lines = self._lineup, describe_sample(self._design, style)
        if self._searches or self.best_subset:
            lines.append(describe_rules(self._design, lineup.rules, style))
        if len(lineup.procedures) < len(lineup.kinds):
            lines.append(f"There is no full model: {no_full_model(self._design)}.")
        return lines

    def _ask_rows(self) -> None:
        self._lineup.ask()

    def _sections(self) -> Sections:
        lineup = self._lineup
        return {
            "summary": self._summary_section,
            "checks": lambda style: checks_section(self._check_sentences(style)),
            "coefficients": self._coefficient_section,
            "effect": self._effect_section,
            "paths": self._paths_section,
            "steps": self._steps_sections,
            "forward": partial(self._path_section, "forward"),
            "backward": partial(self._path_section, "backward"),
            "stepwise": partial(self._path_section, "stepwise"),
            "disagreement": lambda style: disagreement_section(self.disagreement, style),
            "bias": self._bias_section,
            "errors": partial(error_sections, lineup.validation),
            "frequency": partial(frequency_section, lineup.validation),
            "learnability": partial(ceiling_section, lineup),
        }

    def _summary_section(self, style: Style) -> Section:
        scores = {name: fit.path["criterion"].iloc[-1] for name, fit in self._searches.items()}
        return Section("What this shows", text=summary(self._lineup, scores, style))

    def _coefficient_section(self, style: Style) -> Section:
        extra_rows = {}
        for row, texts in read_extra_rows(style.extra_rows, list(self._fits)).items():
            by_model = dict(zip(self._fits, texts, strict=True))
            shared = (dict.fromkeys(map(by_model.get, own)) for own in self._sharers.values())
            extra_rows[row] = ["; ".join(filter(None, own)) for own in shared]
        if self._searches and self._lineup.rules.criterion.at_dispersion:
            style = without_aic(style)
        most = MOST_IN_A_REPORT if style.is_brief else MOST_ROWS
        return coefficient_section(self._columns, replace(style, extra_rows=extra_rows), most)

    def _paths_section(self, style: Style) -> Section | None:
        lineup, paths = self._lineup, {name: fit.path for name, fit in self._searches.items()}
        frequency, note = self._cv.selection_frequency, stand_in_note(self.disagreement, style)
        return paths_section(paths, frequency, lineup.rules.criterion, style, note)

    def _steps_sections(self, style: Style) -> list[Section]:
        return [
            steps_section(f"{heading(name)} steps", self._lineup.fits[name], fit.path, style)
            for name, fit in self._searches.items()
        ]

    def _bias_section(self, style: Style) -> Section | None:
        """Models that share a column are spoken of together."""
        shifts, count = self._lineup.shifts, len(self._design.spec.all_terms)
        shorts = {
            all_called(names): shifts[names[0]]
            for names in self._sharers.values()
            if names[0] in shifts and len(shifts[names[0]].short.terms) < count
        }
        return bias_section(shorts, style)

    def _check_sentences(self, style: Style) -> pd.Series:
        shown = [own.regression for own in self._lineup.fits.values() if not own.is_penalized]
        largest = self._lineup.full or max(shown, key=lambda own: len(own.terms), default=None)
        criterion = self._lineup.rules.criterion if self._searches else None
        return check_sentences(self._design, shown, largest, style, criterion)

    def _effect_section(self, style: Style) -> Section | None:
        title, exposure = "The effect of the kept terms", self._lineup.exposure
        if isinstance(exposure, Exposure):
            return effect_section(title, exposure, style)
        return None if exposure is None else Section(title, text=[exposure])

    def _path_section(self, kind: str, style: Style) -> Section | None:
        if (fit := self._of_kind(kind)) is None:
            return None
        title = f"{kind.capitalize()} path"
        return path_section(title, fit.path, self._lineup.rules.criterion, style)
