"""The result of effect()."""

import numpy as np
import pandas as pd

from ..entry import entry_point
from ..errors import FormulaicSelectError, check_share, counted
from ..inference.exposure import Exposure
from ..procedures.criteria import Criterion
from ..render import plots
from ..render.document import Cell, Row, Section, Table
from ..render.style import Style
from .checks import check_sentences, checks_section
from .coefficient_table import RATIOS, on_own_scale
from .regression import RegressionFit
from .result import Result, Sections, derived
from .words import ERRORS, coefficient_label, coefficient_words, describe_sample, heading

NAMED_CONTROLS = 4
SCALES = {"gaussian": "Estimate", "binomial": "Log odds ratio", "poisson": "Log rate ratio"}


class Effect(Result):
    """An exposure's effect by double selection, beside the estimates of other models.

    Examples
    --------
    >>> found = fs.effect("mpg ~ .", cars, of="am")
    >>> found.estimates.loc["am", "estimate"].round(1).to_dict()["unadjusted"]
    7.2
    """

    def __init__(self, exposure: Exposure, criterion: Criterion) -> None:
        self._exposure, self._criterion = exposure, criterion
        self._design = exposure.fitted.design

    @property
    def controls(self) -> tuple[str, ...]:
        """The terms that predict the response or the exposure, and so are held fixed."""
        names = self._design.spec.layout.names
        return tuple(names[t] for t in self._exposure.controls.terms)

    @property
    def fit(self) -> RegressionFit:
        """The response on the controls and the exposure. Only the exposure's tests are true."""
        return RegressionFit(self._exposure.fitted)

    @derived
    def params(self) -> pd.Series:
        """The exposure's coefficients."""
        return self.fit.params.iloc[self._exposure.positions]

    @derived
    def bse(self) -> pd.Series:
        """Their standard errors, under `vcov`."""
        return self.fit.bse.iloc[self._exposure.positions]

    @derived
    def estimates(self) -> pd.DataFrame:
        """By coefficient and model: `estimate`, `p_value`, `lower`, `upper` and `controls`."""
        return self._exposure.table

    @derived
    def checks(self) -> pd.Series:
        """A sentence for each fault of the data that bears on the estimate."""
        return self._check_sentences(Style())

    @entry_point
    def inference(self, level: float = 0.95) -> pd.DataFrame:
        """`estimate`, `p_value`, `lower` and `upper` of each of the exposure's coefficients."""
        check_share("level", level)
        if reason := self._exposure.fitted.withheld:
            raise FormulaicSelectError(f"There are no p-values, because {reason}.")
        return self.fit.inference(level).iloc[self._exposure.positions]

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """Each model's estimate of the effect, with its 95% interval."""
        table, series = self.estimates.dropna(subset="controls"), {}
        figure, axes = plots.one_panel(ax, 2 + 0.3 * len(table))
        controls = table["controls"].groupby("model", sort=False).first()
        rows = [f"{heading(m)} ({counted(len(kept), 'control')})" for m, kept in controls.items()]
        for name, label in _labels(self._exposure, Style()).items():
            series[label] = table.loc[name].reindex(controls.index).set_axis(rows)
        plots.dots(axes, series)
        scale = SCALES[self._design.family.name]
        plots.titled(axes, plots.literal(self._title()), f"{scale}, with 95% interval")
        return figure

    def _check_sentences(self, style: Style) -> pd.Series:
        regression = self._exposure.fitted.regression
        return check_sentences(self._design, [regression], regression, style)

    def _title(self) -> str:
        names = self._design.spec.layout.names
        return f"The effect of {Style().names(names[t] for t in self._exposure.terms)}"

    def _header(self, style: Style) -> list[str]:
        candidates = len(self._design.spec.all_terms) - len(self._exposure.terms)
        line = f"Criterion: {self._criterion.describe(self._design.family)}. "
        return [*describe_sample(self._design, style), f"{line}Candidate controls: {candidates:,}."]

    def _sections(self) -> Sections:
        return {
            "checks": lambda style: checks_section(self._check_sentences(style)),
            "effect": lambda style: effect_section("Estimates", self._exposure, style),
        }


def effect_section(title: str, exposure: Exposure, style: Style) -> Section:
    groups, style = [], on_own_scale(exposure.fitted.design, style)
    for name, label in _labels(exposure, style).items():
        estimates = exposure.table.loc[name].dropna(subset="estimate")
        rows = [_row(model, own, style) for model, own in estimates.iterrows()]
        groups.append([["" if place else label, *row] for place, row in enumerate(rows)])
    estimate = ratio_name(exposure) if style.exponentiate else "Estimate"
    table = Table(["Exposure", "Model", estimate, "95% interval", "Controls"], groups, stubs=2)
    return Section(title, table, notes=_notes(exposure, style))


def ratio_name(exposure: Exposure) -> str:
    return RATIOS[exposure.fitted.design.family.name].replace("atios", "atio")


def _notes(exposure: Exposure, style: Style) -> list[str]:
    fitted, names = exposure.fitted, exposure.fitted.design.spec.layout.names
    notes = [
        "Read double selection: it holds fixed whatever predicts the response or the exposure, "
        "while one search can drop confounders. No row allows for confounders that are not in the "
        "data."
    ]
    if exposure.entangled:
        terms = style.names(names[t] for t in exposure.entangled)
        notes.append(f"Models with {terms} are left out: there the coefficient is not the effect.")
    if fitted.withheld:
        return [*notes, f"No stars or intervals, because {fitted.withheld}."]
    for model, own in exposure.fits.items():
        if own.withheld:
            notes.append(f"{heading(model)} has no interval, because {own.withheld}.")
    if np.isnan(fitted.regression.errors.se[exposure.positions]).any():
        notes.append("Where double selection has no interval, the data cannot give an error.")
    errors = f"Errors are {ERRORS[fitted.regression.covariance.kind]}."
    return [*notes, f"{errors} {style.stars_note}" if style.star_levels else errors]


def _row(model: str, row: pd.Series, style: Style) -> Row:
    estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
    style = style.for_estimate(row.estimate, row.lower, row.upper)
    controls: Cell = style.names(row.controls) or "none"
    if len(row.controls) > NAMED_CONTROLS:
        controls = counted(len(row.controls), "term")
    number = style.number(estimate, style.marks(row.p_value))
    return [heading(model), number, style.interval(lower, upper), controls]


def _labels(exposure: Exposure, style: Style) -> dict[str, str]:
    fitted = exposure.fitted
    words = coefficient_words(fitted.design.spec.layout, fitted.coding).iloc[exposure.positions]
    labels = {}
    for name, reference in words["reference"].items():
        label = coefficient_label(name, words, style)
        labels[name] = f"{label} against {reference}" if reference not in ("", "False") else label
    return labels
