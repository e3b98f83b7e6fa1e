"""The comparison in one figure."""

from collections.abc import Mapping

import pandas as pd

from ..evaluation.lineup import Lineup
from ..evaluation.validation import NULL
from ..render import plots
from ..render.style import Style
from .coefficient_plot import draw_coefficients, plot_height
from .coefficient_rows import Fits
from .learnability import draw_ceiling
from .words import heading

LOWEST_R2 = -1.0
TICK_CHARACTERS, NARROWEST_TICK = 56, 8  # across the panel, and for one model; tuned by eye


def draw_comparison(fits: Fits, paths: Mapping[str, pd.DataFrame], lineup: Lineup) -> plots.Figure:
    mosaic = [["coefficients", "paths" if paths else "errors"], ["coefficients", "errors"]]
    size = 11.5, max(6.8, plot_height(fits))
    figure, panels = plots.new_figure(mosaic, size, gridspec_kw={"wspace": 0.05})
    draw_coefficients(panels["coefficients"], fits)
    if paths:
        _draw_paths(panels["paths"], paths, list(fits), lineup.rules.criterion.name)
    _draw_scores(panels["errors"], lineup, list(fits))
    return figure


def _draw_paths(
    axes: plots.Axes, paths: Mapping[str, pd.DataFrame], models: list[str], criterion: str
) -> None:
    lines = []
    for name, path in paths.items():
        sizes, values = path["df"], path["criterion"]
        lines += axes.plot(sizes, values, **plots.look(name, models))
        axes.plot(sizes.iloc[-1], values.iloc[-1], fillstyle="none", **plots.look(name, models, 11))
    plots.legend(axes, lines, list(paths))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    plots.titled(axes, "The searches, and where they stop", "Coefficients in the model", criterion)


def _draw_scores(axes: plots.Axes, lineup: Lineup, models: list[str]) -> None:
    """In the measure of the learnability band, where there is one."""
    scores, errors = lineup.validation.scores_with_errors()
    label = "R²" if lineup.design.family.is_least_squares else "deviance explained"
    legend: dict[str, object] = {}
    if scores.name == "accuracy":
        label = "accuracy"
        legend["Null model"] = axes.axhline(scores[NULL], color=plots.GREY, linewidth=0.8)
    scores = scores.drop(NULL)
    for position, (name, score) in enumerate(scores.items()):
        look = plots.look(heading(name), models)
        if score < LOWEST_R2:  # an arrow at the edge, so that it does not flatten the rest
            axes.plot(position, LOWEST_R2, "v", color=look["color"])
        else:
            axes.errorbar(position, score, errors[name], **look)
    width = max(TICK_CHARACTERS // len(scores), NARROWEST_TICK)
    names = [
        f"{plots.literal(heading(name), width)}\n{Style().share(score)}"
        for name, score in scores.items()
    ]
    axes.set_xticks(range(len(scores)), names)
    axes.set_xlim(-0.5, len(scores) - 0.5)
    if ceiling := lineup.ceiling:
        handles, texts = draw_ceiling(axes, ceiling.estimate, *ceiling.interval)
        legend.update(zip(texts, handles, strict=True))
    if legend:
        tick_lines = max(name.count("\n") for name in names) + 1
        plots.legend_below(axes, list(legend.values()), list(legend), gap=1.3 * tick_lines + 0.9)
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, LOWEST_R2 - 0.05), min(high, 1.02))
    plots.titled(axes, "Prediction of new rows", y=f"Cross-validated {label} ± SE")
