"""Coefficients of several fits as dots, with their intervals."""

import numpy as np

from ..render import plots
from ..render.style import Style
from .coefficient_rows import Aligned, Fits
from .words import coefficient_label

MOST_PLOTTED = 24


def draw_coefficients(axes: plots.Axes, fits: Fits) -> None:
    aligned = Aligned.of(fits, tests=True)
    slopes = shown = [name for name in aligned.words.index if name != "Intercept"]
    if len(slopes) > MOST_PLOTTED:
        selected, ranked = aligned.selected, aligned.by_size
        largest = set(([name for name in ranked if name in selected] or ranked)[:MOST_PLOTTED])
        shown = [name for name in slopes if name in largest]
    labels = [coefficient_label(name, aligned.words, Style()) for name in shown]
    series = {
        name: frame[["lower", "upper", "estimate"]].mul(frame["unit"], axis=0).reindex(shown)
        for name, frame in aligned.frames.items()
    }
    # An interval that allows for a search can be very long: the axis does not follow it.
    cells = np.concatenate([table.to_numpy(float) for table in series.values()])
    edge = 3 * np.nanmax(np.abs(cells[:, 2]), initial=1e-3)
    low, high = np.nanmin(cells, initial=0.0), np.nanmax(cells, initial=1e-3)
    clipped = {name: own.clip(-2 * edge, 2 * edge).set_axis(labels) for name, own in series.items()}
    plots.dots(axes, clipped)
    axes.set_xlim(max(low, -edge) - 0.03 * edge, min(high, edge) + 0.03 * edge)
    part = f" ({len(shown)} of {len(slopes):,})" if len(shown) < len(slopes) else ""
    plots.titled(axes, f"Coefficients{part}", "In standard units, with 95% intervals")


def plot_height(fits: Fits) -> float:
    rows = min(len(Aligned.of(fits, tests=False).words), MOST_PLOTTED)
    return 2 + rows * (0.16 + 0.05 * len(fits))
