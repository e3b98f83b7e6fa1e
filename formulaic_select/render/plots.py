"""Panels that results draw. matplotlib is imported only when a figure is asked for."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .page import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
else:
    Axes = Figure = Any

# Okabe and Ito's palette. Markers differ too, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MORE_COLOURS = ("#882255", "#999933", "#332288", "#8B4513", "#44AA99", "#666666")
MARKERS = "os^XvPD<>ph*d"
GREY = "#8C8C8C"
# These look the same in every figure: each has the colour and the marker at its own place.
MODELS = (
    "forward", "backward", "ridge", "true", "short", "stepwise", "full",
    "lasso", "best subset", "double selection", "unadjusted", "elastic net", "null",
)  # fmt: skip
MOST_LINE_LABELS, MOST_LINES = 14, 200
LONGEST_LABEL = 36


def new_figure(
    mosaic: list[Any], size: tuple[float, float], **grid: Any
) -> tuple[Figure, dict[str, Axes]]:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "Plots need matplotlib. Run 'pip install matplotlib', or install formulaic_select "
            "with its extra 'plot'."
        ) from error
    figure = pyplot.figure(figsize=size, layout="constrained")
    panels = figure.subplot_mosaic(mosaic, **grid)
    for axes in panels.values():
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def one_panel(ax: Axes | None, height: float = 4.5) -> tuple[Figure, Axes]:
    if ax is not None:
        return ax.figure.figure, ax
    figure, panels = new_figure([["only"]], (7.5, height))
    return figure, panels["only"]


def literal(text: str, width: int = LONGEST_LABEL) -> str:
    """A name that matplotlib will not read as maths, on at most two lines."""
    lines = textwrap.wrap(one_line(str(text)), width, max_lines=2, placeholder="…")
    return "\n".join(lines).replace("$", r"\$")


def look(name: str, among: Iterable[str] = (), size: float = 4.5) -> dict[str, Any]:
    """A series' colour and marker, unlike those of the others that it is `among`, in any order."""
    colours = COLOURS + MORE_COLOURS
    lap, place = divmod(_places({name, *among})[name], len(colours))
    marker = MARKERS[(place + lap) % len(MARKERS)]
    return {"color": colours[place], "marker": marker, "markersize": size}


def _places(names: set[str]) -> dict[str, int]:
    """The package's models take their own places, and other names the first that are free."""
    places: dict[str, int] = {}
    for name in sorted(names):
        model = name.lower().replace("_", " ")
        if model in MODELS and MODELS.index(model) not in places.values():
            places[name] = MODELS.index(model)
    free = [place for place in range(len(names)) if place not in places.values()]
    return places | dict(zip(sorted(names - set(places)), free, strict=False))


def titled(axes: Axes, title: str, x: str = "", y: str = "") -> None:
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
    axes.set(xlabel=x, ylabel=y)


def bars(estimates: pd.Series, half_width: pd.Series | float = np.nan) -> pd.DataFrame:
    """What `dots` draws: each estimate, with a line of this length to either side."""
    ends = {"lower": estimates - half_width, "upper": estimates + half_width}
    return pd.DataFrame({"estimate": estimates, **ends})


def shares(axes: Axes, table: pd.DataFrame) -> None:
    dots(axes, {name: bars(column) for name, column in table.items()})
    axes.set_xlim(-0.03, 1.03)


def dots(axes: Axes, series: Mapping[str, pd.DataFrame]) -> None:
    """One row of dots for each name. Each frame has `estimate`, `lower` and `upper`."""
    names = next(iter(series.values())).index
    handles = []
    for position, (name, table) in enumerate(series.items()):
        offset = (position + 0.5) / len(series) - 0.5
        rows = np.arange(len(names)) + 0.7 * offset
        style = look(name, among=series)
        handles += axes.plot(table["estimate"].to_numpy(), rows, linestyle="", **style)
        axes.hlines(rows, table["lower"], table["upper"], color=style["color"], linewidth=1.3)
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.5", alpha=0.07, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(names)), [literal(name) for name in names], fontsize=9)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=6)
    if len(series) > 1:
        legend_below(axes, handles, list(series))


def legend_below(
    axes: Axes, handles: Sequence[Any], names: Sequence[str], gap: float = 4.2
) -> None:
    """A legend under the axis label, where it covers nothing."""
    legend(
        axes, handles, names, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=gap,
        ncols=5 if max(map(len, names)) < 14 else 2, columnspacing=1.2,
    )  # fmt: skip


def legend(axes: Axes, handles: Sequence[Any], names: Sequence[str], **place: Any) -> None:
    drawn = axes.legend(handles, [" "] * len(names), frameon=False, fontsize=9, **place)
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(literal(name))  # set afterwards: matplotlib skips names that start with _


def labelled_lines(axes: Axes, lines: pd.DataFrame, starts_too: bool = False) -> None:
    """One line a column. The largest are named at their ends or, if they end at zero, starts."""
    sizes = pd.DataFrame({"end": lines.iloc[-1].abs(), "peak": lines.abs().max()})
    order = sizes.sort_values(["end", "peak"], ascending=False).index
    named = order[:MOST_LINE_LABELS]
    rest = order[MOST_LINE_LABELS:MOST_LINES]
    if len(rest):
        axes.plot(lines.index, lines[rest].to_numpy(), color="0.8", linewidth=0.6)
    axes.axhline(0, color=GREY, linewidth=0.8)
    colours = {name: COLOURS[position % len(COLOURS)] for position, name in enumerate(named)}
    for position, name in enumerate(named):
        dashes = "--" if position >= len(COLOURS) else "-"
        axes.plot(lines.index, lines[name].to_numpy(), dashes, color=colours[name], linewidth=1.4)
    axes.margins(x=0)
    starts, ends = lines.iloc[0][named], lines.iloc[-1][named]
    if starts_too:
        dropped = (ends == 0) & (starts != 0)
        _name_ends(axes, starts[dropped], colours, side="left")
        ends = ends[~dropped]
    _name_ends(axes, ends, colours, side="right")


def _name_ends(axes: Axes, ends: pd.Series, colours: Mapping[str, str], side: str) -> None:
    """Write the names beside the axes, without overlap."""
    if ends.empty:
        return
    ends = ends.sort_values()
    texts = [literal(name) for name in ends.index]
    text_height = 0.1 if any("\n" in text for text in texts) else 0.05
    low, high = axes.get_ylim()
    heights = _spread((ends.to_numpy() - low) / (high - low), min(text_height, 1 / len(ends)))
    if side == "left":  # the names take the place of the ticks, which move out past them
        longest = max(len(line) for text in texts for line in text.split("\n"))
        axes.spines["left"].set_position(("outward", 24 + 5 * longest))
    edge, text_x, anchor = (0, -0.04, "right") if side == "left" else (1, 1.04, "left")
    leader = {"arrowstyle": "-", "linewidth": 0.7, "relpos": (1 - edge, 0.5)}
    for (name, end), text, height in zip(ends.items(), texts, heights, strict=True):
        axes.annotate(
            text, (edge, end), (text_x, height),
            xycoords=("axes fraction", "data"), textcoords="axes fraction", annotation_clip=False,
            ha=anchor, va="center", fontsize=8, arrowprops={**leader, "color": colours[name]},
        )  # fmt: skip


def _spread(wanted: np.ndarray, gap: float) -> np.ndarray:
    """Rising heights between 0 and 1, near the wanted ones and at least `gap` apart."""
    steps = gap * np.arange(len(wanted))
    upward = np.maximum.accumulate(wanted - steps)
    downward = np.minimum.accumulate((wanted - steps)[::-1])[::-1]
    lowest, highest = gap / 2, 1 - gap / 2 - steps[-1]
    return np.clip((upward + downward) / 2, lowest, highest) + steps
