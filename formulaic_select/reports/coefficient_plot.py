"""Coefficients of several fits as dots, with their intervals."""

import numpy as np

from ..render import plots
from ..render.style import Style
from .coefficient_rows import Aligned, Fits
from .words import coefficient_label

MOST_PLOTTED = 24


def draw_coefficients(axes: plots.Axes, fits: Fits) -> None:
    aligned = Aligned.of(fits, tests=True)
    slopes, shown = _slopes(aligned), _shown(aligned)
    labels = [coefficient_label(name, aligned.words, Style()) for name in shown]
    series = {}
    for name, frame in aligned.frames.items():
        finite = frame[~frame["is_infinite"]]  # the others are arbitrary, and huge
        scaled = finite[["lower", "upper", "estimate"]].mul(finite["unit"], axis=0)
        series[name] = scaled.reindex(shown)
    # An interval that allows for a search can be very long: the axis does not follow it.
    cells = np.concatenate([table.to_numpy(float) for table in series.values()])
    edge = 3 * np.nanmax(np.abs(cells[:, 2]), initial=1e-3)
    low, high = np.nanmin(cells, initial=0.0), np.nanmax(cells, initial=1e-3)
    clipped = {name: own.clip(-2 * edge, 2 * edge).set_axis(labels) for name, own in series.items()}
    plots.dots(axes, clipped)
    axes.set_xlim(max(low, -edge) - 0.03 * edge, min(high, edge) + 0.03 * edge)
    part = f" ({len(shown)} of {len(slopes):,})" if len(shown) < len(slopes) else ""
    intervals = "" if np.isnan(cells[:, 0]).all() else ", with 95% intervals"
    plots.titled(axes, f"Coefficients{part}", f"In standard units{intervals}")
    if any(frame["is_infinite"].any() for frame in aligned.frames.values()):
        axes.set_xlabel(f"{axes.get_xlabel()}. Infinite ones are left out.")


def plot_height(fits: Fits) -> float:
    rows = len(_shown(Aligned.of(fits, tests=True))) + 1
    return 2 + rows * (0.16 + 0.05 * len(fits))


def _slopes(aligned: Aligned) -> list[str]:
    return [name for name in aligned.words.index if name != "Intercept"]


def _shown(aligned: Aligned) -> list[str]:
    """All the slopes or, of too many, the largest of the selected ones."""
    slopes = _slopes(aligned)
    if len(slopes) <= MOST_PLOTTED:
        return slopes
    selected, ranked = aligned.selected, aligned.by_size
    ranked = [name for name in ranked if name in selected] or ranked
    # A factor of many levels would crowd out all else.
    widths = aligned.words["term"].map(aligned.words["term"].value_counts())
    largest = set(sorted(ranked, key=lambda name: widths[name] > MOST_PLOTTED // 2)[:MOST_PLOTTED])
    return [name for name in slopes if name in largest]
