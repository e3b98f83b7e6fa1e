"""The comparison in one figure."""

from collections.abc import Mapping

import pandas as pd

from ..evaluation.ceiling.report import Learnability
from ..models.coefficient_table import Models, draw_coefficients, plot_height
from ..render import plots
from ..render.style import Style
from ..selection.selected import Selection

LOWEST_R2 = -1.0
MOSAIC = [["coefficients", "paths"], ["coefficients", "errors"]]


def draw_comparison(
    models: Models,
    searches: Mapping[str, Selection],
    errors: pd.DataFrame,
    learnability: Learnability | None,
) -> plots.Figure:
    size = 11.5, max(6.8, plot_height(models))
    figure, panels = plots.new_figure(MOSAIC, size, gridspec_kw={"wspace": 0.05})
    draw_coefficients(panels["coefficients"], models)
    _draw_paths(panels["paths"], searches)
    _draw_errors(panels["errors"], errors, learnability)
    return figure


def _draw_paths(axes: plots.Axes, searches: Mapping[str, Selection]) -> None:
    for name, search in searches.items():
        sizes, values = search.path["df"], search.path["criterion"]
        axes.plot(sizes, values, label=name.capitalize(), **plots.look(name))
        axes.plot(sizes.iloc[-1], values.iloc[-1], fillstyle="none", **plots.look(name, size=11))
    axes.legend(frameon=False, fontsize=9)
    axes.locator_params(axis="x", integer=True)
    criterion = searches["forward"].criterion
    plots.titled(axes, "The searches, and where they stop", "Coefficients in the model", criterion)


def _draw_errors(axes: plots.Axes, table: pd.DataFrame, learnability: Learnability | None) -> None:
    scores, errors = table["r2"].drop("null"), table["se"].fillna(0.0) / table["mse"]["null"]
    for position, (name, r2) in enumerate(scores.items()):
        look = plots.look(name)
        if r2 < LOWEST_R2:  # an arrow at the edge, so that it does not flatten the rest
            axes.plot(position, LOWEST_R2, "v", color=look["color"])
        else:
            axes.errorbar(position, r2, errors[name], **look)
    names = [f"{name.capitalize()}\n{Style().share(r2)}" for name, r2 in scores.items()]
    axes.set_xticks(range(len(scores)), names)
    axes.set_xlim(-0.5, len(scores) - 0.5)
    if learnability:
        plots.legend_below(axes, *learnability._draw_ceiling(axes), gap=3.5)
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, LOWEST_R2 - 0.05), min(high, 1.02))
    plots.titled(axes, "Prediction of new rows", y="Cross-validated R² ± SE")
