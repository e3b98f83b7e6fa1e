"""The result of learnability(): sentences, table and plot."""

from collections.abc import Iterable
from functools import cached_property, partial
from numbers import Real

import numpy as np
import pandas as pd

from ..data.design import Design
from ..entry import entry_point
from ..errors import FormulaicSelectError, check_count, listed
from ..evaluation.ceiling.ceiling import Ceiling
from ..evaluation.ceiling.curve import learning_curve
from ..evaluation.ceiling.forecast import Forecast, Outlook
from ..evaluation.lineup import Lineup
from ..inference.signal import SIGNAL_LEVEL, PValue, ask_signal
from ..render import plots
from ..render.document import Number, Section, Table
from ..render.style import Style, whole
from .ceiling import full_section, one_row, share_range
from .forecast import MEASURES, MODELS, QUOTED_MULTIPLE, quotes_gain, unit_noun, worth_showing
from .result import Result, Sections, derived
from .words import SampleDescription

MULTIPLES = (2, 5, 10)


class Learnability(Result):
    """The R² or accuracy that the best linear model would reach with unlimited rows.

    It also forecasts what a given number of rows would buy.

    Examples
    --------
    >>> low, high = fs.learnability("mpg ~ wt + hp", cars).interval
    >>> round(low, 1), round(high, 1)
    (0.6, 0.9)
    """

    def __init__(self, design: Design, ceiling: Ceiling, forecast: Forecast | None = None) -> None:
        self._design, self._ceiling = design, ceiling
        self._forecast = forecast or Forecast(design, ceiling)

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
        """Ridge's cross-validated `r2` at its best penalty, by the number of training rows."""
        return learning_curve(self._design)

    @entry_point
    def forecast(self, rows: int | Iterable[int] | None = None) -> pd.DataFrame:
        """What tuned ridge would reach with more rows.

        Parameters
        ----------
        rows : int or list of int, optional
            Totals, which include today's rows. The default is 2, 5 and 10 times as many. With
            groups, the new rows come in new groups of the same size.

        Returns
        -------
        DataFrame
            By `rows`: the `score`, and its `gain` over today with a range from `lower` to `upper`.
        """
        today = self._design.count
        if rows is None:
            rows = [multiple * today for multiple in MULTIPLES]
        totals = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
        for total in totals:
            check_count("rows, the total with today's,", total, today)
        outlooks = [self._forecast.at(total) for total in totals]
        return pd.DataFrame(outlooks, pd.Index(totals, name="rows"), Outlook._fields)

    @entry_point
    def rows_for(self, gain: float) -> int | None:
        """The total of rows at which the forecast reaches this gain, or None if it never does."""
        if not isinstance(gain, Real) or not 0 <= gain <= 1:
            raise FormulaicSelectError(f"gain must be a number from 0 to 1, not {gain!r}.")
        return self._forecast.rows_for(gain)

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The measured learning curve and its forecast, under the ceiling. Both have bands."""
        figure, axes = plots.one_panel(ax)
        curve, ceiling = self.learning_curve["r2"], self._ceiling.as_r2()
        forecast = self._forecast if self.metric == "r2" else Forecast(self._design, ceiling)
        look = plots.look("ridge")
        (line,) = axes.plot(curve.index, curve.to_numpy(), **look)
        ahead = _draw_forecast(axes, forecast, look["color"])
        handles, names = draw_ceiling(axes, ceiling.estimate, *ceiling.interval)
        plots.legend_below(
            axes, [line, ahead, *handles], ["Ridge, cross-validated", "Forecast", *names]
        )
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.set_ylim(max(min(curve.min(), 0.0), -1.0) - 0.03, 1.03)
        measure = "R²" if self.metric == "r2" else "R² of the 0/1 label"
        plots.titled(axes, "What more rows could buy", "Training rows", measure)
        return figure

    def _title(self) -> str:
        return "Learnability"

    def _header(self, style: Style) -> list[str]:
        return SampleDescription(self._design).lines(style)

    def _sections(self) -> Sections:
        return {
            "learnability": partial(full_section, self._ceiling),
            "forecast": self._forecast_section,
        }

    def _ask_rows(self) -> None:
        _ = self._signal

    @cached_property
    def _signal(self) -> PValue | None:
        """Kong and Valiant's method is chosen to spare a decomposition, so none is made for it."""
        return None if self.method == "kong_valiant" else ask_signal(self._design)

    def _forecast_section(self, style: Style) -> Section | None:
        title, measure = "What more rows would buy", MEASURES[self.metric]
        if self._signal is None or self.interval[1] == self.baseline or self.interval[0] == 1:
            return None
        if not self._signal() < SIGNAL_LEVEL:
            return Section(title, text=["There is no evidence of signal, so no gain is forecast."])
        rows = [
            [whole(total), style.share(score), style.share(gain), share_range(low, high, style)]
            for total, score, gain, low, high in self.forecast().itertuples()
        ]
        table = Table(["Rows", measure.capitalize(), "Gain", "Range"], [rows], stubs=0)
        more = f"{listed(list(map(str, MULTIPLES)))} times the {unit_noun(self._forecast)}"
        return Section(title, table, notes=[f"A forecast for tuned ridge, on {more}."])


def ceiling_section(lineup: Lineup, style: Style) -> Section | None:
    """The short form, for a comparison."""
    if (forecast := worth_showing(lineup, style)) is None:
        return None
    ceiling, is_comparable = forecast.ceiling, lineup.validation.weighs_rows_alike
    cells = {"Best cross-validated": style.share(forecast.reached)}
    if ceiling.metric == "accuracy":
        cells = {"Majority": style.share(ceiling.baseline), **cells}
    if quotes_gain(lineup, style):
        _, gain, lower, upper = forecast.at(QUOTED_MULTIPLE * lineup.design.count)
        heading = f"Gain at {QUOTED_MULTIPLE}× the {unit_noun(forecast)}"
        cells[heading] = Number(f"{style.share(gain)} {share_range(lower, upper, style)}")
    cells["Ceiling" if ceiling.conclusive else "Rough ceiling"] = style.share(ceiling.estimate)
    cells["95% interval"] = share_range(*ceiling.interval, style)
    notes = [
        f"The ceiling is what the best {MODELS[ceiling.metric]} would reach on unlimited rows."
    ]
    if ceiling.was_raised:
        notes.append("It was raised to the best cross-validated score.")
    if ceiling.method != "classical":
        notes.append("It assumes that the signal is not hidden where the columns vary least.")
    if not is_comparable:
        notes.append("With such uneven weights, the two scores cannot be compared.")
    return Section("Learnability", one_row(ceiling, cells), notes=[" ".join(notes)])


def draw_ceiling(
    axes: plots.Axes, estimate: float, low: float, high: float
) -> tuple[list[object], list[str]]:
    """A line in its band. It gives the legend's handles and names."""
    band = axes.axhspan(low, high, color=plots.COLOURS[4], alpha=0.22, linewidth=0)
    line = axes.axhline(estimate, color=plots.COLOURS[4], linestyle="--")
    return [(band, line)], ["Learnability, 95% interval"]


def _draw_forecast(axes: plots.Axes, forecast: Forecast, colour: str) -> tuple[object, object]:
    rows = forecast.design.count * np.geomspace(1, max(MULTIPLES), 30)
    score, _, lower, upper = np.transpose([forecast.at(total) for total in rows])
    ends = forecast.today + lower, forecast.today + upper
    band = axes.fill_between(rows, *ends, color=colour, alpha=0.22, linewidth=0)
    (line,) = axes.plot(rows, score, color=colour, linestyle=":")
    return band, line
