"""The result of effect()."""

import pandas as pd

from ..entry import entry_point
from ..errors import FormulaicSelectError, check_share, counted
from ..inference.exposure import DOUBLE_SELECTION, Exposure
from ..procedures.criteria import Criterion
from ..render import plots
from ..render.document import Cell, Row, Section, Table
from ..render.style import STARS_NOTE, Style
from .checks import check_sentences, checks_section
from .coefficient_table import RATIOS
from .regression import RegressionFit
from .result import Result, Sections, derived
from .words import ERRORS, coefficient_label, coefficient_words, describe_sample, heading

NAMED_CONTROLS = 4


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

    def inference(self, level: float = 0.95) -> pd.DataFrame:
        """`estimate`, `p_value`, `lower` and `upper` of each of the exposure's coefficients."""
        check_share("level", level)
        if reason := self._exposure.fitted.withheld:
            raise FormulaicSelectError(f"There are no p-values, because {reason}.")
        return self.fit.inference(level).iloc[self._exposure.positions]

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """Each model's estimate of the effect, with its 95% interval."""
        table, labels = self.estimates, _labels(self._exposure, Style())
        figure, axes = plots.one_panel(ax, 2 + 0.3 * len(table))
        series = {}
        for name, label in labels.items():
            own = table.loc[name]
            sizes = [counted(len(kept), "control") for kept in own["controls"].dropna()]
            rows = [
                f"{heading(model)} ({size})"
                for model, size in zip(own.dropna(subset="controls").index, sizes, strict=True)
            ]
            series[label] = own.dropna(subset="controls").set_axis(rows)
        plots.dots(axes, series)
        plots.titled(axes, plots.literal(self._title()), "Estimate, with 95% interval")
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
            "effect": lambda style: effect_section(self._exposure, style),
        }


def effect_section(exposure: Exposure, style: Style) -> Section:
    groups = []
    for name, label in _labels(exposure, style).items():
        rows = [
            _row(row, style)
            for row in exposure.table.loc[name].dropna(subset="estimate").itertuples()
        ]
        groups.append([[label if row is rows[0] else "", *row] for row in rows])
    fitted = exposure.fitted
    estimate = (
        RATIOS[fitted.design.family.name].removesuffix("s") if style.exponentiate else "Estimate"
    )
    table = Table(["Exposure", "Model", estimate, "95% interval", "Controls"], groups, stubs=2)
    errors = f"Errors are {ERRORS[fitted.regression.covariance.kind]}."
    if fitted.withheld:
        errors = f"No stars or intervals, because {fitted.withheld}."
    notes = [
        f"Read the row {heading(DOUBLE_SELECTION).lower()}: it holds fixed whatever predicts the "
        "response or the exposure, while one search can drop confounders. No row allows for "
        "confounders that are not in the data.",
        f"{errors} {STARS_NOTE}" if style.stars and not fitted.withheld else errors,
    ]
    return Section("The effect of the kept terms", table, notes=notes)


def _row(row: "pd.Series", style: Style) -> Row:
    estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
    controls: Cell = style.names(row.controls) or "none"
    if len(row.controls) > NAMED_CONTROLS:
        controls = counted(len(row.controls), "term")
    number = style.number(estimate, style.marks(row.p_value))
    return [heading(row.Index), number, style.interval(lower, upper), controls]


def _labels(exposure: Exposure, style: Style) -> dict[str, str]:
    fitted = exposure.fitted
    words = coefficient_words(fitted.design.spec.layout, fitted.coding).iloc[exposure.positions]
    labels = {}
    for name, reference in words["reference"].items():
        label = coefficient_label(name, words, style)
        labels[name] = f"{label} against {reference}" if reference not in ("", "False") else label
    return labels
