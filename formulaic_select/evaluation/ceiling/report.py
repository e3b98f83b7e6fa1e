"""The result of learnability()."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...data.design import Design
from ...errors import counted
from ...models.linear import describe_sample
from ...render import plots
from ...render.document import Cell, Number, Section, Table
from ...render.result import Result, Sections, derived
from ...render.style import Style
from .accuracy import accuracy_range, discriminant_accuracy, measured_accuracy
from .curve import learning_curve
from .estimators import Estimate

# An interval wider than this is no basis for a decision.
TOO_WIDE = {"r2": 0.5, "accuracy": 0.25}
MEASURABLE_ROWS_PER_COLUMN = 20
METHODS = {"classical": "adjusted R²", "reml": "REML", "kong_valiant": "Kong and Valiant's moments"}
NO_HIDDEN_SIGNAL = (
    "The estimate and the upper end assume that the signal is not concentrated in the directions "
    "in which the columns vary least. The floor does not."
)
GIVEN_COVARIANCE = "The estimate and the upper end assume that the columns' covariance is as given."


@dataclass(frozen=True, eq=False, repr=False)
class Learnability(Result):
    """The R² or accuracy that the best linear model would reach with unlimited rows."""

    _design: Design
    _raw: Estimate
    metric: str
    _knows_covariance: bool
    _seed: int

    @property
    def method(self) -> str:
        """The estimator that was used: "classical", "reml" or "kong_valiant"."""
        return self._raw.method

    @property
    def estimate(self) -> float:
        return self._scaled.value

    @property
    def unclipped(self) -> float:
        """The estimate before it is held within its bounds, for averaging over samples."""
        raw = float(self._raw.value)
        return raw if self.metric == "r2" else discriminant_accuracy(raw, self._share)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval."""
        return self._scaled.low, self._scaled.high

    @property
    def at_least(self) -> float:
        """A floor that assumes nothing about where the signal lies."""
        return self._scaled.floor

    @property
    def baseline(self) -> float:
        """What no column at all achieves: an R² of 0, or the majority class's share."""
        return 0.0 if self.metric == "r2" else max(self._share, 1 - self._share)

    @property
    def conclusive(self) -> bool:
        """Whether the interval is narrow enough to act on."""
        return self._scaled.high - self._scaled.low <= TOO_WIDE[self.metric]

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
        r2 = self._r2
        band = axes.axhspan(r2.low, r2.high, color=plots.COLOURS[4], alpha=0.22, linewidth=0)
        line = axes.axhline(r2.value, color=plots.COLOURS[4], linestyle="--")
        return [(band, line)], ["Learnability, 95% interval"]

    @cached_property
    def _r2(self) -> Estimate:
        """Clipped, and in order: floor ≤ low ≤ value ≤ high."""
        value, low, high, floor = np.clip(self._raw[1:], 0, 1).tolist()
        value = max(value, floor)
        return Estimate(self.method, value, max(min(low, value), floor), max(high, value), floor)

    @cached_property
    def _scaled(self) -> Estimate:
        if self.metric == "r2":
            return self._r2
        r2, share = self._r2, self._share
        value = discriminant_accuracy(r2.value, share)
        low, floor = (accuracy_range(end, share, self._rows)[0] for end in (r2.low, r2.floor))
        high = accuracy_range(r2.high, share, self._rows)[1]
        if self._measurable:
            # The maps take the best score for Gaussian. With this many rows, that can be checked.
            seen, reach = measured_accuracy(self._design)
            value = min(max(value, seen - reach), seen + reach)
            low, high = min(low, seen - reach), min(max(high, seen + reach), 1.0)
        return Estimate(self.method, value, low, high, min(floor, low))

    @property
    def _measurable(self) -> bool:
        enough = MEASURABLE_ROWS_PER_COLUMN * (self._design.spec.width + 1)
        return self._design.sample.groups is None and self._rows >= enough

    @property
    def _share(self) -> float:
        rows = self._design.rows
        return float(np.average(rows.y == rows.y.max(), weights=rows.weights))

    @property
    def _rows(self) -> int:
        return self._design.rows.unit_count

    def _title(self) -> str:
        return "Learnability"

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style)

    def _sections(self) -> Sections:
        return {"learnability": self._section}

    def _section(self, style: Style, reached: float | None = None) -> Section:
        """`reached` is the best cross-validated R² of the models in a comparison."""
        measure = "R²" if self.metric == "r2" else "accuracy"
        best = "linear model" if self.metric == "r2" else "linear classifier"
        low, high = map(style.share, self.interval)
        if self.conclusive:
            lead = (
                f"With unlimited rows, the best {best} would reach an {measure} of "
                f"about {style.share(self.estimate)}."
            )
        else:
            lead = (
                f"Cannot tell yet. With unlimited rows, the {measure} of the best {best} could be "
                f"anywhere from {low} to {high}."
            )
        cells: dict[str, Cell] = {
            "Estimate": style.share(self.estimate),
            "95% interval": Number(f"[{low}, {high}]"),
            "At least": style.share(self.at_least),
        }
        if not self.conclusive:  # what is known comes first
            estimate = cells.pop("Estimate")
            cells = dict(reversed(cells.items())) | {"Rough estimate": estimate}
        if self.metric == "accuracy":
            cells["Majority class"] = style.share(self.baseline)
        if reached is not None:
            cells["Best cross-validated"] = style.share(reached)
        table = Table(["", *cells], [[[measure.capitalize(), *cells.values()]]])
        return Section("Learnability", table, [lead], [self._method_note(measure, best)])

    def _method_note(self, measure: str, best: str) -> str:
        design = self._design
        rows = counted(self._rows, "row") + (
            "" if design.sample.groups is None else ", one a group,"
        )
        sentences = [
            f"Learnability is the ceiling on {measure} for a {best} of these columns.",
            f"Method: {METHODS[self.method]}, from {rows} and {counted(design.spec.width, 'column')}.",
        ]
        if self.method != "classical":
            sentences.append(GIVEN_COVARIANCE if self._knows_covariance else NO_HIDDEN_SIGNAL)
        if self.metric == "accuracy" and not self._measurable:
            sentences.append("All three assume that the best linear score is roughly Gaussian.")
        return " ".join(sentences)
