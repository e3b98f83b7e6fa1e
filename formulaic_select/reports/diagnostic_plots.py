"""The four plots that R draws for a fit."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Ints
from ..inference.diagnostics import trend
from ..render import plots

LABELLED_ROWS = 3
LABEL_HEIGHT = 0.06  # of the points' range
COOKS_CONTOURS = 0.5, 1.0
# For the horizontal axis, the residual, and the residual of the Q-Q plot.
LEAST_SQUARES_WORDS = "Fitted value", "residual", "residual"
GLM_WORDS = "Linear predictor", "Pearson residual", "deviance residual"


def draw_diagnostics(table: pd.DataFrame, rank: int, is_least_squares: bool) -> plots.Figure:
    """`table` has the `PLOTTED` measures of a fit's rows."""
    figure, panels = plots.new_figure([["residuals", "normal"], ["scale", "leverage"]], (10, 8))
    known = table[table["standardized"].notna()]
    fitted, residual, normal = LEAST_SQUARES_WORDS if is_least_squares else GLM_WORDS

    def draw_with_trend(axes: plots.Axes, x: pd.Series, y: pd.Series) -> None:
        _scatter(axes, x, y, y.abs())
        # To a smoother that resists outliers, every row of a GLM's rarer class is one.
        line = trend(x.to_numpy(), y.to_numpy(), resists_outliers=is_least_squares)
        line[1] = line[1].clip(y.min(), y.max())  # a local line can overshoot at the ends
        axes.plot(*line, color=plots.COLOURS[1], linewidth=1.2)

    axes = panels["residuals"]
    draw_with_trend(axes, table["linear"], table["centred"])
    axes.axhline(0, color=plots.GREY, linewidth=0.8)
    plots.titled(axes, "Residuals against fitted", fitted, residual[0].upper() + residual[1:])

    axes, values = panels["normal"], known["nearest_normal"]
    _scatter(axes, _normal_quantiles(values), values, values.abs())
    axes.axline((0, 0), slope=1, color=plots.GREY, linewidth=0.8)
    plots.titled(axes, "Normal Q-Q", "Normal quantile", f"Standardised {normal}")

    axes = panels["scale"]
    draw_with_trend(axes, known["linear"], np.sqrt(known["standardized"].abs()))
    plots.titled(axes, "Scale and location", fitted, f"√|Standardised {residual}|")

    axes = panels["leverage"]
    _scatter(axes, known["leverage"], known["standardized"], known["cooks_distance"])
    _draw_contours(axes, rank)
    axes.locator_params(axis="x", nbins=5)  # many rows have leverages of many digits
    label = "Leverage (dashed: Cook's distance of 0.5 and 1)"
    plots.titled(axes, "Residuals against leverage", label, f"Standardised {residual}")
    return figure


def _normal_quantiles(values: pd.Series) -> pd.Series:
    shift = 3 / 8 if len(values) <= 10 else 1 / 2  # as R's ppoints()
    return special.ndtri((values.rank(method="first") - shift) / (len(values) + 1 - 2 * shift))


def _scatter(axes: plots.Axes, x: pd.Series, y: pd.Series, badness: pd.Series) -> None:
    opacity = float(np.clip(300 / max(len(x), 1), 0.1, 0.8))
    axes.plot(
        x.to_numpy(), y.to_numpy(), "o", color=plots.COLOURS[0], markersize=3.5, alpha=opacity
    )
    worst = _worst_rows(x, y, badness)
    labels = dict(zip(worst, map(_label, x.index[worst]), strict=True))
    lines = 1 + any("\n" in label for label in labels.values())
    middle, gap = (x.min() + x.max()) / 2, lines * LABEL_HEIGHT * (y.max() - y.min())
    leader = {"arrowstyle": "-", "linewidth": 0.5, "color": plots.GREY}
    height = np.inf
    # From the top down, each label goes beside its point, or else under the one before.
    for place, row in enumerate(sorted(worst, key=lambda row: -y.iloc[row]), start=1):
        lowest = y.min() + gap * (len(worst) - place)
        height = max(min(y.iloc[row], height - gap), lowest)
        side, shift = ("right", -12) if x.iloc[row] > middle else ("left", 12)
        axes.annotate(
            labels[row], (x.iloc[row], y.iloc[row]), (shift, height),
            textcoords=("offset points", "data"), ha=side, va="center", fontsize=8,
            arrowprops={**leader, "relpos": (float(shift < 0), 0.5)},
        )  # fmt: skip


def _worst_rows(x: pd.Series, y: pd.Series, badness: pd.Series) -> Ints:
    """Of rows that share a point, as copies do, the first stands for all."""
    order = np.argsort(-badness.to_numpy(), kind="stable")
    points = np.column_stack([x, y])[order]
    points /= np.abs(points).max(axis=0, initial=1e-300)
    return order[~pd.DataFrame(points.round(9)).duplicated()][:LABELLED_ROWS]


def _label(name: Hashable) -> str:
    return plots.literal(", ".join(map(str, name)) if isinstance(name, tuple) else str(name))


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
