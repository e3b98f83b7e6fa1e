"""Coefficients of several models side by side, in the manner of a journal."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import FormulaicSelectError, counted, did_you_mean, listed
from ..render import plots
from ..render.document import Cell, Row, Section, Table
from ..render.style import STARS_NOTE, Style, stars, whole
from .linear import LinearModel

Models = Mapping[str, LinearModel]

# A table of more coefficients than this shows the selected ones, or else the largest.
MOST_ROWS, LARGEST_ROWS = 60, 20
MOST_PLOTTED = 24


def coefficient_frame(models: Models) -> pd.DataFrame:
    """One row a coefficient, in the order of the largest model. NaN where a model lacks it."""
    params = {name: model.params for name, model in models.items()}
    by_size = sorted(params.values(), key=len, reverse=True)
    names = dict.fromkeys(name for series in by_size for name in series.index)
    return pd.DataFrame(params, index=sorted(names, key=lambda name: name != "Intercept"))


def coefficient_section(models: Models, style: Style) -> Section:
    estimates = coefficient_frame(models)
    shown, left_off = rows_to_show(models, estimates.index, style)
    columns = [_column(model, shown, style) for model in models.values()]
    body: list[Row] = []
    for position, name in enumerate(shown):
        body.append([style.name(name), *(column[position][0] for column in columns)])
        if any(beneath := [column[position][1] for column in columns]):
            body.append(["", *beneath])
    table = Table(["", *models], [body, _statistics(models, style)])
    starred = any(model._uncertainty()["p_value"].notna().any() for model in models.values())
    beneath_note = {
        "se": "Ordinary standard errors in parentheses.",
        "interval": "95% intervals in brackets.",
    }
    legend = [
        beneath_note.get(style.beneath or "", "") * (len(body) > len(shown)),
        STARS_NOTE * starred,
    ]
    notes = [
        " ".join(filter(None, legend)),
        *uncertainty_notes(models),
        left_off,
        aliased_note(models, style),
    ]
    return Section("Coefficients", table, notes=list(filter(None, notes)))


def rows_to_show(models: Models, names: pd.Index, style: Style) -> tuple[list[str], str]:
    """The coefficients to print, and a note that counts the rest."""
    if style.rows is not None:
        shown, rule = _asked_for(models, names, style), "the ones asked for"
    elif len(names) <= MOST_ROWS:
        return list(names), ""
    elif selected := _selected(models):
        shown, rule = [name for name in names if name in selected], "the selected ones"
    else:
        largest = {"Intercept", *_largest(models, LARGEST_ROWS)}
        shown, rule = [name for name in names if name in largest], "the largest in standard units"
    if len(shown) == len(names):
        return shown, ""
    return (
        shown,
        f"Only {rule} are shown: {counted(len(names) - len(shown), 'more coefficient')} left off.",
    )


def uncertainty_notes(models: Models) -> list[str]:
    sharing = defaultdict(list)
    for name, model in models.items():
        sharing[model._uncertainty_note()].append(name)
    if len(models) == 1:
        return [note[0].upper() + note[1:] for note in sharing]
    return [f"{listed(names)}: {note}" for note, names in sharing.items()]


def aliased_note(models: Models, style: Style) -> str:
    params = [model.params for model in models.values()]
    aliased = dict.fromkeys(name for series in params for name in series.index[series.isna()])
    return f"Aliased with earlier columns, and left out: {style.names(aliased)}." * bool(aliased)


def draw_coefficients(axes: plots.Axes, models: Models) -> None:
    names = coefficient_frame(models).index.drop("Intercept", errors="ignore")
    total = len(names)
    if total > MOST_PLOTTED:
        selected, ranked = _selected(models), _largest(models, total)
        chosen = [name for name in ranked if name in selected] or ranked
        names = names[names.isin(chosen[:MOST_PLOTTED])]
    series = {}
    for name, model in models.items():
        table = model._uncertainty()[["lower", "upper"]].assign(estimate=model.params)
        series[name] = table.mul(model._standard_units, axis=0).reindex(names)
    # A selection-adjusted interval can be very long, or endless: the axis does not follow it.
    cells = np.concatenate([table.to_numpy() for table in series.values()])
    reach = 3 * np.nanmax(np.abs(cells[:, 2]), initial=1e-3)
    low, high = np.nanmin(cells, initial=0.0), np.nanmax(cells, initial=1e-3)
    plots.dots(axes, {name: table.clip(-2 * reach, 2 * reach) for name, table in series.items()})
    axes.set_xlim(max(low, -reach) - 0.03 * reach, min(high, reach) + 0.03 * reach)
    part = f" ({len(names)} of {total:,})" * (len(names) < total)
    plots.titled(
        axes, f"Coefficients{part}", "SDs of the response per SD of the column; 95% intervals"
    )


def plot_height(models: Models) -> float:
    rows = min(len(coefficient_frame(models)), MOST_PLOTTED)
    return 2 + rows * (0.16 + 0.05 * len(models))


def _column(model: LinearModel, names: list[str], style: Style) -> list[tuple[Cell, Cell]]:
    """Each estimate and what stands beneath it."""
    params = model.params
    table = model._uncertainty().assign(estimate=params).reindex(names)
    cells = []
    for name, row in zip(names, table.itertuples(), strict=True):
        aliased = name in params.index and np.isnan(row.estimate)
        beneath = {"se": style.bracketed(row.se), "interval": style.interval(row.lower, row.upper)}
        top = "NaN" if aliased else style.number(row.estimate, stars(row.p_value))
        cells.append((top, beneath.get(style.beneath or "", "")))
    return cells


def _statistics(models: Models, style: Style) -> list[Row]:
    lines = {
        "n": ("n", whole), "terms": ("Terms", whole),
        "r2": ("R²", style.share), "adj_r2": ("Adjusted R²", style.share),
        "aic": ("AIC", style.score), "bic": ("BIC", style.score),
        "penalty": ("Penalty", style.number), "effective_df": ("Effective df", style.number),
    }  # fmt: skip
    table = pd.DataFrame({name: model.statistics for name, model in models.items()}).dropna(
        how="all"
    )
    return [
        [name, *map(write, table.loc[key])]
        for key, (name, write) in lines.items()
        if key in table.index
    ]


def _selected(models: Models) -> set[str]:
    searched = [model for model in models.values() if hasattr(model, "inference")]
    return {name for model in searched for name in model._coding.names}


def _largest(models: Models, count: int) -> list[str]:
    sizes = pd.concat(
        [(model.params * model._standard_units).abs() for model in models.values()], axis=1
    )
    return list(
        sizes.max(axis=1).dropna().sort_values(ascending=False, kind="stable").index[:count]
    )


def _asked_for(models: Models, names: pd.Index, style: Style) -> list[str]:
    known: dict[str, list[str]] = defaultdict(list)
    for model in models.values():
        terms, intercept = model._design.layout.names, model._design.layout.intercept
        for name, owner in zip(model._coding.names[intercept:], model._coding.owners, strict=True):
            known[terms[owner]].append(name)
    shown = []
    for asked in [style.rows] if isinstance(style.rows, str) else map(str, style.rows or ()):
        if asked not in known and asked not in names:
            raise FormulaicSelectError(
                f"rows names {asked!r}, which is no coefficient or term of this table."
                + did_you_mean(asked, [*known, *names])
            )
        shown += known.get(asked, [asked])
    return list(dict.fromkeys(shown))
