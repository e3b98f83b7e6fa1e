"""Held-out predictions against what was observed."""

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.design import Design
from ..render import plots
from .words import heading

MOST_BINS, FEWEST_IN_A_BIN = 10, 20
PANELS_ACROSS = 4


def draw_classes(design: Design, predictions: pd.DataFrame) -> plots.Figure:
    figure, panels = plots.new_figure([["calibration", "roc"]], (10, 5.2))
    names, lines = [heading(name) for name in predictions], []
    for name, (_, column) in zip(names, predictions.items(), strict=True):
        rows = _rows(design, column.to_numpy())
        look = plots.look(name, names)
        lines += panels["calibration"].plot(*_calibration_curve(rows), linewidth=1.2, **look)
        panels["roc"].plot(*_roc_curve(rows), linewidth=1.2, color=look["color"])
    for axes in panels.values():
        axes.axline((0, 0), slope=1, color=plots.GREY, linewidth=0.8)
    panels["roc"].set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    plots.titled(panels["calibration"], "Calibration", "Predicted probability", "Observed share")
    plots.titled(panels["roc"], "ROC curve", "False positive rate", "True positive rate")
    plots.legend_below(panels["calibration"], lines, names)
    return figure


def draw_numbers(design: Design, predictions: pd.DataFrame) -> plots.Figure:
    """One panel a model."""
    observed, names = design.response, [heading(name) for name in predictions]
    across = min(len(names), PANELS_ACROSS)
    places = [*map(str, range(len(names))), *["."] * (-len(names) % across)]
    mosaic = [places[start : start + across] for start in range(0, len(places), across)]
    size = 0.6 + 3 * across, 3.5 * len(mosaic)
    figure, panels = plots.new_figure(mosaic, size, sharey=True)
    opacity = float(np.clip(300 / len(observed), 0.1, 0.8))
    for name, axes, (_, column) in zip(names, panels.values(), predictions.items(), strict=True):
        look = plots.look(name, names, size=3.5)
        axes.plot(column.to_numpy(), observed, linestyle="", alpha=opacity, **look)
        axes.axline((observed[0], observed[0]), slope=1, color=plots.GREY, linewidth=0.8)
        axes.locator_params(nbins=5)
        plots.titled(axes, plots.literal(name), "Predicted, held out")
    for first, *_ in mosaic:
        panels[first].set_ylabel("Observed")
    return figure


def _rows(design: Design, chances: Floats) -> pd.DataFrame:
    weights = design.rows.weights_or_ones
    sums = {"weight": weights, "ones": weights * design.rows.y, "expected": weights * chances}
    return pd.DataFrame({"chance": chances, **sums}).dropna()


def _calibration_curve(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The mean prediction and the share of ones, in bins of as many rows each."""
    count = np.clip(len(rows) // FEWEST_IN_A_BIN, 3, MOST_BINS)
    bins = rows.groupby(np.ceil(count * rows["chance"].rank(pct=True))).sum()
    return bins["expected"] / bins["weight"], bins["ones"] / bins["weight"]


def _roc_curve(rows: pd.DataFrame) -> tuple[Floats, Floats]:
    above = rows.groupby("chance").sum()[::-1].cumsum()
    ones, zeros = above["ones"], above["weight"] - above["ones"]
    return np.append(0, zeros / zeros.max()), np.append(0, ones / ones.max())
