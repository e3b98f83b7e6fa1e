"""The result of learnability(): sentences, table and plot."""

from functools import partial

import pandas as pd

from ..data.design import Design
from ..entry import entry_point
from ..errors import counted
from ..evaluation.ceiling.ceiling import FEWEST_ROWS, Ceiling
from ..evaluation.ceiling.curve import learning_curve
from ..families import POISSON
from ..render import plots
from ..render.document import Cell, Number, Section, Table
from ..render.style import Style
from .result import Result, Sections, derived
from .words import SampleDescription

METHOD_NAMES = {
    "classical": "adjusted R²",
    "reml": "REML",
    "kong_valiant": "Kong and Valiant's moments",
}
MEASURES = {"r2": "R²", "accuracy": "accuracy"}
MODELS = {"r2": "linear model", "accuracy": "linear classifier"}
COUNTED_ONCE = {
    "groups": "Each group counts once: the figures are averaged over draws of one row a group.",
    "copies": "Copies count once.",
}


class Learnability(Result):
    """The R² or accuracy that the best linear model would reach with unlimited rows.

    Examples
    --------
    >>> low, high = fs.learnability("mpg ~ wt + hp", cars).interval
    >>> round(low, 1), round(high, 1)
    (0.6, 0.9)
    """

    def __init__(self, design: Design, ceiling: Ceiling) -> None:
        self._design, self._ceiling = design, ceiling

    @property
    def method(self) -> str:
        """The estimator that was used: "classical", "reml" or "kong_valiant"."""
        return self._ceiling.method

    @property
    def metric(self) -> str:
        """What the figures measure: "r2" or "accuracy"."""
        return self._ceiling.metric

    @derived
    def estimate(self) -> float:
        """The ceiling. Quote it with its interval."""
        return self._ceiling.estimate

    @derived
    def unclipped(self) -> float:
        """The estimate before it is held within its bounds, for averaging over samples."""
        return self._ceiling.unclipped

    @derived
    def interval(self) -> tuple[float, float]:
        """A 95% interval."""
        return self._ceiling.interval

    @derived
    def at_least(self) -> float:
        """A floor that assumes nothing about where the signal lies."""
        return self._ceiling.at_least

    @property
    def baseline(self) -> float:
        """What no column at all achieves: an R² of 0, or the majority class's share."""
        return self._ceiling.baseline

    @derived
    def conclusive(self) -> bool:
        """Whether the interval is narrow enough to act on."""
        return self._ceiling.conclusive

    @derived
    def summary(self) -> pd.DataFrame:
        """One row: `estimate`, `lower`, `upper`, `at_least` and `baseline`."""
        values = self.estimate, *self.interval, self.at_least, self.baseline
        return pd.DataFrame(
            [values], [self.metric], ["estimate", "lower", "upper", "at_least", "baseline"]
        )

    @derived
    def learning_curve(self) -> pd.DataFrame:
        """Tuned ridge's cross-validated `r2`, by the number of training rows."""
        return learning_curve(self._design)

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The measured learning curve, under the estimated ceiling and its band."""
        figure, axes = plots.one_panel(ax)
        curve = self.learning_curve["r2"]
        line = axes.plot(curve.index, curve.to_numpy(), **plots.look("ridge"))
        r2 = self._ceiling.r2
        handles, names = draw_ceiling(axes, r2.value, r2.low, r2.high)
        plots.legend_below(axes, [*line, *handles], ["Ridge, cross-validated", *names])
        axes.set_xlim(0, 1.08 * curve.index.max())
        axes.set_ylim(max(min(curve.min(), 0.0), -1.0) - 0.03, 1.03)
        measure = "R²" if self.metric == "r2" else "R² of the 0/1 label"
        plots.titled(axes, "What more rows could buy", "Training rows", measure)
        return figure

    def _title(self) -> str:
        return "Learnability"

    def _header(self, style: Style) -> list[str]:
        return SampleDescription(self._design).lines(style)

    def _sections(self) -> Sections:
        return {"learnability": partial(learnability_section, self._ceiling)}


def learnability_section(ceiling: Ceiling, style: Style, reached: float | None = None) -> Section:
    """`reached` is the best cross-validated score of the models in a comparison."""
    table = _table(ceiling, style, reached)
    return Section("Learnability", table, [_lead(ceiling, style)], [_note(ceiling, style)])


def no_learnability_section(design: Design) -> Section:
    sentence = f"Cannot tell yet: it takes {FEWEST_ROWS} independent rows."
    if design.family.name == POISSON.name:
        sentence = "It is not defined for counts. For the ceiling on R², use learnability()."
    elif not design.is_in_memory and design.source.unit_count >= FEWEST_ROWS:
        sentence = (
            "It is left out, since with groups it needs the rows in memory: use learnability() on "
            "data.compute(), or on a sample of the groups."
        )
    return Section("Learnability", text=[sentence])


def draw_ceiling(
    axes: plots.Axes, estimate: float, low: float, high: float
) -> tuple[list[object], list[str]]:
    """A line in its band. It gives the legend's handles and names."""
    band = axes.axhspan(low, high, color=plots.COLOURS[4], alpha=0.22, linewidth=0)
    line = axes.axhline(estimate, color=plots.COLOURS[4], linestyle="--")
    return [(band, line)], ["Learnability, 95% interval"]


def _lead(ceiling: Ceiling, style: Style) -> str:
    measure, model = MEASURES[ceiling.metric], MODELS[ceiling.metric]
    low, high = map(style.share, ceiling.interval)
    if not ceiling.conclusive:
        return (
            f"Cannot tell yet. With unlimited rows, the {measure} of the best {model} could be "
            f"anywhere from {low} to {high}."
        )
    if ceiling.metric == "accuracy" and not ceiling.beats_baseline:
        return (
            f"With unlimited rows, the best {model} would reach an accuracy of at most {high}, "
            "and might do no better than naming the majority class."
        )
    return (
        f"With unlimited rows, the best {model} would reach an {measure} of "
        f"about {style.share(ceiling.estimate)}."
    )


def _table(ceiling: Ceiling, style: Style, reached: float | None) -> Table:
    low, high = map(style.share, ceiling.interval)
    estimate, interval = style.share(ceiling.estimate), Number(f"[{low}, {high}]")
    cells: dict[str, Cell]
    if ceiling.conclusive:
        cells = {"Estimate": estimate, "95% interval": interval}
    else:  # what is known comes first
        cells = {"95% interval": interval, "Rough estimate": estimate}
    if ceiling.metric == "accuracy":
        cells["Majority class"] = style.share(ceiling.baseline)
    if reached is not None:
        cells["Best cross-validated"] = style.share(reached)
    return Table(["", *cells], [[[MEASURES[ceiling.metric].capitalize(), *cells.values()]]])


def _note(ceiling: Ceiling, style: Style) -> str:
    measure, model = MEASURES[ceiling.metric], MODELS[ceiling.metric]
    size = f"{counted(ceiling.rows, 'row')} and {counted(ceiling.columns, 'column')}"
    sentences = [
        f"Learnability is the ceiling on {measure} for a {model} of these columns.",
        f"Method: {METHOD_NAMES[ceiling.method]}, from {size}.",
    ]
    if ceiling.counted_once:
        sentences.append(COUNTED_ONCE[ceiling.counted_once])
    if ceiling.was_raised:
        sentences.append(f"The estimate was raised to the best cross-validated {measure}.")
    if ceiling.method != "classical":
        sentences.append(_assumption(ceiling, style))
    if ceiling.assumes_gaussian_score:
        sentences.append("The figures assume that the best linear score is roughly Gaussian.")
    return " ".join(sentences)


def _assumption(ceiling: Ceiling, style: Style) -> str:
    """The floor stands only here, beside what parts it from the interval's lower end."""
    if ceiling.knows_covariance:
        return "The estimate and the interval assume that the columns' covariance is as given."
    return (
        "The estimate and the interval assume that the signal is not concentrated in the "
        "directions in which the columns vary least. With no assumption about where it lies, all "
        f"that can be said is that the ceiling is {style.share(ceiling.at_least)} or more."
    )
