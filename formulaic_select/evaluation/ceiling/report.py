"""learnability(), and its result: sentences, table and plot."""

from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from ...data.design import Design, build_design
from ...errors import counted
from ...models.linear import describe_sample
from ...render import plots
from ...render.document import Cell, Number, Section, Table
from ...render.result import Result, Sections, derived
from ...render.style import Style
from .ceiling import Ceiling, estimate_ceiling
from .curve import learning_curve

METHODS = {"classical": "adjusted R²", "reml": "REML", "kong_valiant": "Kong and Valiant's moments"}
MEASURES = {"r2": "R²", "accuracy": "accuracy"}
MODELS = {"r2": "linear model", "accuracy": "linear classifier"}
COUNTED_ONCE = {
    "groups": "Each group counts once: the figures are averaged over draws of one row a group.",
    "copies": "Copies count once.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Learnability(Result):
    """The R² or accuracy that the best linear model would reach with unlimited rows."""

    _design: Design
    _ceiling: Ceiling
    _seed: int

    @property
    def method(self) -> str:
        """The estimator that was used: "classical", "reml" or "kong_valiant"."""
        return self._ceiling.method

    @property
    def metric(self) -> str:
        """What the figures measure: "r2" or "accuracy"."""
        return self._ceiling.metric

    @property
    def estimate(self) -> float:
        """The ceiling. Quote it with its interval."""
        return self._ceiling.estimate

    @property
    def unclipped(self) -> float:
        """The estimate before it is held within its bounds, for averaging over samples."""
        return self._ceiling.unclipped

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval."""
        return self._ceiling.interval

    @property
    def at_least(self) -> float:
        """A floor that assumes nothing about where the signal lies."""
        return self._ceiling.at_least

    @property
    def baseline(self) -> float:
        """What no column at all achieves: an R² of 0, or the majority class's share."""
        return self._ceiling.baseline

    @property
    def conclusive(self) -> bool:
        """Whether the interval is narrow enough to act on."""
        return self._ceiling.conclusive

    @derived
    def summary(self) -> pd.DataFrame:
        values = self.estimate, *self.interval, self.at_least, self.baseline
        return pd.DataFrame(
            [values], [self.metric], ["estimate", "lower", "upper", "at_least", "baseline"]
        )

    @derived
    def learning_curve(self) -> pd.DataFrame:
        """Tuned ridge's cross-validated `r2`, by the number of training rows."""
        return learning_curve(self._design, self._seed)

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The measured learning curve, under the estimated ceiling and its band."""
        figure, axes = plots.one_panel(ax)
        curve = self.learning_curve["r2"]
        line = axes.plot(curve.index, curve.to_numpy(), **plots.look("ridge"))
        handles, names = self._draw_ceiling(axes)
        plots.legend_below(axes, [*line, *handles], ["Ridge, cross-validated", *names])
        axes.set_xlim(0, 1.08 * curve.index.max())
        axes.set_ylim(max(min(curve.min(), 0.0), -1.0) - 0.03, 1.03)
        measure = "R²" if self.metric == "r2" else "R² of the 0/1 label"
        plots.titled(axes, "What more rows could buy", "Training rows", measure)
        return figure

    def _draw_ceiling(self, axes: plots.Axes) -> tuple[list[object], list[str]]:
        r2 = self._ceiling.r2
        band = axes.axhspan(r2.low, r2.high, color=plots.COLOURS[4], alpha=0.22, linewidth=0)
        line = axes.axhline(r2.value, color=plots.COLOURS[4], linestyle="--")
        return [(band, line)], ["Learnability, 95% interval"]

    def _title(self) -> str:
        return "Learnability"

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style)

    def _sections(self) -> Sections:
        return {"learnability": self._section}

    def _section(self, style: Style, reached: float | None = None) -> Section:
        """`reached` is the best cross-validated score of the models in a comparison."""
        ceiling = self._ceiling
        table = _table(ceiling, style, reached)
        return Section("Learnability", table, [_lead(ceiling, style)], [_note(ceiling, style)])


def learnability(
    formula: str,
    data: pd.DataFrame,
    *,
    method: str = "auto",
    metric: str | None = None,
    covariance: ArrayLike | None = None,
    unlabeled: pd.DataFrame | None = None,
    order: int | None = None,
    eigenvalue_range: tuple[float, float] | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> Learnability:
    """Estimate the R², or the accuracy, of the best linear model given unlimited rows.

    Parameters
    ----------
    formula : str
    data : DataFrame
        It may have fewer rows than columns.
    method : {"auto", "classical", "reml", "kong_valiant"}
        "auto" takes adjusted R² where rows are plenty, and REML where they are not.
    metric : {"r2", "accuracy"}, optional
        The default is accuracy for a text, categorical or boolean response of two classes.
    covariance : "identity" or matrix, optional
        The covariance of the design's columns, if it is known. "identity" means uncorrelated.
    unlabeled : DataFrame, optional
        More rows, without a response, from which to estimate that covariance.
    order, eigenvalue_range : optional
        For "kong_valiant" with unknown covariance: how many moments to use, and bounds on the
        eigenvalues of the columns' correlation matrix. By default the data choose both.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that belong together. With groups, the figures are
        averaged over draws of one row from each.
    seed : int
        Picks those rows, and the splits of the learning curve.

    Returns
    -------
    Learnability
        With the `estimate`, its 95% `interval`, and whether that is `conclusive`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> found = fs.learnability("mpg ~ wt + hp", fs.load_dataset("mtcars"))
    >>> round(found.estimate, 3), found.conclusive
    (0.815, True)
    """
    design = build_design(formula, data, weights, groups, allow_classes=True)
    ceiling = estimate_ceiling(
        design,
        method=method,
        metric=metric,
        covariance=covariance,
        unlabeled=unlabeled,
        order=order,
        eigenvalue_range=eigenvalue_range,
        seed=seed,
    )
    return Learnability(design, ceiling, seed)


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
        f"Method: {METHODS[ceiling.method]}, from {size}.",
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
