"""Coefficients of several models side by side, in the manner of a journal."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ..errors import FormulaicSelectError, as_names, counted, did_you_mean, listed
from ..render import plots
from ..render.document import Cell, Row, Section, Table
from ..render.style import STARS_NOTE, Style, stars, whole
from .linear import LinearModel

Models = Mapping[str, LinearModel]
Frames = Mapping[str, pd.DataFrame]

# A table of more coefficients than this shows the selected ones, or else the largest.
MOST_ROWS, LARGEST_ROWS = 60, 20
MOST_PLOTTED = 24
BENEATH = {
    "se": "Ordinary standard errors in parentheses.",
    "interval": "95% intervals in brackets.",
}


def coefficient_frame(models: Models) -> pd.DataFrame:
    """One row a coefficient, in the order of the largest model. NaN where a model lacks it."""
    frames, names = _aligned(models, lambda model: model.params.to_frame("estimate"))
    return pd.DataFrame({name: frame["estimate"] for name, frame in frames.items()}, names)


def coefficient_section(models: Models, style: Style) -> Section:
    frames, names = _aligned(models, _details)
    shown, left_off = _rows_to_show(frames, names, style)
    columns = [_column(frame, shown, style) for frame in frames.values()]
    body: list[Row] = []
    for name, *cells in zip(shown, *columns, strict=True):
        body.append([style.name(name), *(top for top, _ in cells)])
        if any(beneath := [bottom for _, bottom in cells]):
            body.append(["", *beneath])
    stacked = pd.concat(frames.values())
    legend = [BENEATH[style.beneath]] if style.beneath and len(body) > len(shown) else []
    legend += [STARS_NOTE] if stacked["p_value"].notna().any() else []
    aliased = style.names(stacked.index[stacked["estimate"].isna()].unique())
    notes = [
        " ".join(legend),
        *_uncertainty_notes(models),
        left_off,
        aliased and f"Aliased with earlier columns, and left out: {aliased}.",
    ]
    table = Table(["", *models], [body, _statistics(models, style)])
    return Section("Coefficients", table, notes=notes)


def draw_coefficients(axes: plots.Axes, models: Models) -> None:
    frames, names = _aligned(models, _details)
    slopes = shown = [name for name in names if name != "Intercept"]
    if len(slopes) > MOST_PLOTTED:
        selected, ranked = _selected(frames), _by_size(frames)
        largest = set(([name for name in ranked if name in selected] or ranked)[:MOST_PLOTTED])
        shown = [name for name in slopes if name in largest]
    series = {
        name: frame[["lower", "upper", "estimate"]].mul(frame["unit"], axis=0).reindex(shown)
        for name, frame in frames.items()
    }
    # A selection-adjusted interval can be very long, or endless: the axis does not follow it.
    cells = np.concatenate([table.to_numpy(float) for table in series.values()])
    reach = 3 * np.nanmax(np.abs(cells[:, 2]), initial=1e-3)
    low, high = np.nanmin(cells, initial=0.0), np.nanmax(cells, initial=1e-3)
    plots.dots(axes, {name: table.clip(-2 * reach, 2 * reach) for name, table in series.items()})
    axes.set_xlim(max(low, -reach) - 0.03 * reach, min(high, reach) + 0.03 * reach)
    part = f" ({len(shown)} of {len(slopes):,})" if len(shown) < len(slopes) else ""
    plots.titled(axes, f"Coefficients{part}", "In standard units, with 95% intervals")


def plot_height(models: Models) -> float:
    rows = min(len(coefficient_frame(models)), MOST_PLOTTED)
    return 2 + rows * (0.16 + 0.05 * len(models))


def _details(model: LinearModel) -> pd.DataFrame:
    layout = model._design.spec.layout
    terms = ["Intercept"] * layout.intercept + [layout.names[t] for t in model._coding.owners]
    return model._uncertainty().assign(
        estimate=model.params, unit=model._standard_units, term=terms, selected=model._is_selected
    )


def _aligned(
    models: Models, describe: Callable[[LinearModel], pd.DataFrame]
) -> tuple[Frames, list[str]]:
    """Each model's frame, with a:b and b:a spelt alike, and all the coefficients in order."""
    frames = {name: describe(model) for name, model in models.items()}
    spellings: dict[tuple[str, ...], str] = {}
    for name in sorted(frames, key=lambda name: -len(frames[name])):
        own = frames[name].index
        alike = [spellings.setdefault(tuple(sorted(text.split(":"))), text) for text in own]
        if len(set(alike)) == len(own):  # they are not, if columns have colons in their names
            frames[name] = frames[name].set_axis(alike)
    by_size = sorted(frames.values(), key=len, reverse=True)
    names = dict.fromkeys(name for frame in by_size for name in frame.index)
    return frames, sorted(names, key=lambda name: name != "Intercept")


def _rows_to_show(frames: Frames, names: list[str], style: Style) -> tuple[list[str], str]:
    """The coefficients to print, and a note that counts the rest."""
    if style.rows is not None:
        shown, rule = _asked_for(frames, as_names(style.rows)), "the ones asked for"
    elif len(names) <= MOST_ROWS:
        return names, ""
    elif selected := _selected(frames):
        shown, rule = [name for name in names if name in selected], "the selected ones"
    else:
        largest = {"Intercept", *_by_size(frames)[:LARGEST_ROWS]}
        shown, rule = [name for name in names if name in largest], "the largest in standard units"
    rest = len(names) - len(shown)
    note = f"Only {rule} are shown: {counted(rest, 'more coefficient')} left off."
    return shown, note if rest else ""


def _asked_for(frames: Frames, asked: list[str]) -> list[str]:
    terms, shown = pd.concat(frame["term"] for frame in frames.values()), []
    for name in asked:
        if not len(found := terms.index[(terms == name) | (terms.index == name)]):
            raise FormulaicSelectError(
                f"rows names {name!r}, which is no coefficient or term of this table."
                + did_you_mean(name, [*terms, *terms.index])
            )
        shown += list(found)
    return list(dict.fromkeys(shown))


def _selected(frames: Frames) -> set[str]:
    return {name for frame in frames.values() for name in frame.index[frame["selected"]]}


def _by_size(frames: Frames) -> list[str]:
    sizes = pd.concat((frame["estimate"] * frame["unit"]).abs() for frame in frames.values())
    return list(sizes.dropna().sort_values(ascending=False, kind="stable").index.unique())


def _column(frame: pd.DataFrame, names: list[str], style: Style) -> list[tuple[Cell, Cell]]:
    """Each estimate and what stands beneath it."""
    cells = []
    for row in frame.reindex(names).itertuples():
        aliased = row.Index in frame.index and np.isnan(row.estimate)
        beneath = {"se": style.bracketed(row.se), "interval": style.interval(row.lower, row.upper)}
        top = "NaN" if aliased else style.number(row.estimate, stars(row.p_value))
        cells.append((top, beneath[style.beneath] if style.beneath else ""))
    return cells


def _statistics(models: Models, style: Style) -> list[Row]:
    lines = {
        "n": ("n", whole), "terms": ("Terms", whole),
        "r2": ("R²", style.share), "adj_r2": ("Adjusted R²", style.share),
        "aic": ("AIC", style.score), "bic": ("BIC", style.score),
        "penalty": ("Penalty", style.number), "effective_df": ("Effective df", style.number),
    }  # fmt: skip
    table = pd.DataFrame({name: model.statistics for name, model in models.items()})
    present = table.dropna(how="all").index
    return [
        [name, *map(write, table.loc[key])]
        for key, (name, write) in lines.items()
        if key in present
    ]


def _uncertainty_notes(models: Models) -> list[str]:
    sharing = defaultdict(list)
    for name, model in models.items():
        sharing[model._uncertainty_note()].append(name)
    if len(sharing) == 1:
        return [note if note.startswith("p-") else note[0].upper() + note[1:] for note in sharing]
    return [f"{listed(names)}: {note}" for note, names in sharing.items()]
