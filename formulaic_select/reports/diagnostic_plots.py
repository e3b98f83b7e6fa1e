"""The four plots that R draws for a fit."""

import numpy as np
import pandas as pd
from scipy import special

from ..inference.diagnostics import trend
from ..render import plots

LABELLED_ROWS = 3
COOKS_CONTOURS = 0.5, 1.0


def draw_diagnostics(table: pd.DataFrame, rank: int) -> plots.Figure:
    """`table` is a fit's diagnostics, with the `standardized` residuals."""
    figure, panels = plots.new_figure([["residuals", "normal"], ["scale", "leverage"]], (10, 8))
    known = table[table["standardized"].notna()]
    standardized, sizes = known["standardized"], known["standardized"].abs()

    _scatter(panels["residuals"], table["fitted"], table["residual"], table["residual"].abs())
    _draw_trend(panels["residuals"], table["fitted"], table["residual"])
    panels["residuals"].axhline(0, color=plots.GREY, linewidth=0.8)
    plots.titled(panels["residuals"], "Residuals against fitted", "Fitted value", "Residual")

    shift = 3 / 8 if len(known) <= 10 else 1 / 2  # as R's ppoints()
    places = (standardized.rank(method="first") - shift) / (len(known) + 1 - 2 * shift)
    _scatter(panels["normal"], special.ndtri(places), standardized, sizes)
    panels["normal"].axline((0, 0), slope=1, color=plots.GREY, linewidth=0.8)
    plots.titled(panels["normal"], "Normal Q-Q", "Normal quantile", "Standardised residual")

    _scatter(panels["scale"], known["fitted"], np.sqrt(sizes), sizes)
    _draw_trend(panels["scale"], known["fitted"], np.sqrt(sizes))
    plots.titled(panels["scale"], "Scale and location", "Fitted value", "√|Standardised residual|")

    _scatter(panels["leverage"], known["leverage"], standardized, known["cooks_distance"])
    _draw_contours(panels["leverage"], rank)
    label = "Leverage (dashed: Cook's distance of 0.5 and 1)"
    plots.titled(panels["leverage"], "Residuals against leverage", label, "Standardised residual")
    return figure


def _scatter(axes: plots.Axes, x: pd.Series, y: pd.Series, badness: pd.Series) -> None:
    opacity = float(np.clip(300 / max(len(x), 1), 0.1, 0.8))
    axes.plot(
        x.to_numpy(), y.to_numpy(), "o", color=plots.COLOURS[0], markersize=3.5, alpha=opacity
    )
    middle = (x.min() + x.max()) / 2
    for row in np.argsort(-badness.to_numpy(), kind="stable")[:LABELLED_ROWS]:
        side, gap = ("right", -4) if x.iloc[row] > middle else ("left", 4)
        axes.annotate(
            plots.literal(x.index[row]), (x.iloc[row], y.iloc[row]), (gap, 2),
            textcoords="offset points", ha=side, fontsize=8,
        )  # fmt: skip


def _draw_trend(axes: plots.Axes, x: pd.Series, y: pd.Series) -> None:
    axes.plot(*trend(x.to_numpy(), y.to_numpy()), color=plots.COLOURS[1], linewidth=1.2)


def _draw_contours(axes: plots.Axes, rank: int) -> None:
    (_, right), heights = axes.get_xlim(), axes.get_ylim()
    leverages = np.linspace(0, np.clip(right, 0.01, 1), 200)[1:]
    for distance in COOKS_CONTOURS:
        residuals = np.sqrt(distance * rank * (1 - leverages) / leverages)
        axes.plot(
            leverages,
            np.column_stack([residuals, -residuals]),
            "--",
            color=plots.GREY,
            linewidth=0.8,
        )
    axes.set(xlim=(0, right), ylim=heights)
