"""Coefficients of several fits side by side, in the manner of a journal."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import listed
from ..render.document import Cell, Indented, Row, Section, Table
from ..render.style import STARS_NOTE, Style, whole
from .coefficient_rows import Aligned, Fits
from .words import ERRORS, coefficient_label, is_flag

RATIOS = {
    "binomial": "Odds ratios",
    "poisson": "Rate ratios",
    "gaussian": "Exponentiated estimates",
}


def coefficient_section(fits: Fits, style: Style) -> Section:
    aligned = Aligned.of(fits, tests=True)
    words, folded, left_off = aligned.rows_to_show(style)
    beneath = style.beneath
    if beneath == "auto":
        beneath = "interval" if aligned.selecting or style.exponentiate else "se"
    open_names = words.index[~words["term"].isin(folded)]
    frames = {
        name: frame.assign(se=_errors(fits[name]) if beneath == "se" else np.nan)
        for name, frame in aligned.frames.items()
    }
    cells = [_cells(frame, open_names, beneath, style) for frame in frames.values()]
    body = list(_body(words, folded, frames, cells, style))
    has_beneath = any(bottom for column in cells for _, bottom in column.values())
    notes = [
        _legend(fits, frames, beneath if has_beneath else None, style),
        *_uncertainty_notes(fits, beneath if has_beneath else None, style),
        left_off,
        *_gap_notes(fits, frames, aligned.words, style),
    ]
    return Section(
        "Coefficients", Table(["", *fits], [body, _statistics(fits, style)]), notes=notes
    )


def _errors(fit: object) -> Floats | float:
    return fit.bse.to_numpy() if hasattr(fit, "bse") else np.nan


def _cells(
    frame: pd.DataFrame, names: pd.Index, beneath: str | None, style: Style
) -> dict[str, tuple[Cell, Cell]]:
    """Each estimate that the fit has, and what stands beneath it."""
    cells = {}
    for row in frame[frame.index.isin(names)].itertuples():
        estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
        top = "NaN" if np.isnan(estimate) else style.number(estimate, style.marks(row.p_value))
        bottom: Cell = ""
        if beneath == "interval":
            bottom = style.interval(lower, upper)
        if beneath == "se":  # a ratio's is by the delta method
            bottom = style.bracketed(row.se * estimate if style.exponentiate else row.se)
        cells[row.Index] = top, bottom
    return cells


def _body(
    words: pd.DataFrame,
    folded: set[str],
    frames: dict[str, pd.DataFrame],
    cells: list[dict[str, tuple[Cell, Cell]]],
    style: Style,
) -> Iterator[Row]:
    seen: set[str] = set()
    for (term, reference), group in groupby(
        words.itertuples(), lambda row: (row.term, row.reference)
    ):
        rows = list(group)
        if term in folded:
            if term not in seen:
                has_term = (
                    (own["term"] == term) & (own["estimate"] != 0) for own in frames.values()
                )
                yield [style.name(term), *("Yes" if own.any() else "" for own in has_term)]
            seen.add(term)
            continue
        has_levels = bool(rows[0].level) and not is_flag(rows[0].level, reference)
        if has_levels:
            suffix = f" (reference: {reference})" if reference else ""
            yield [style.name(term) + suffix, *[""] * len(cells)]
        for row in rows:
            label = (
                coefficient_label(row.Index, words, style) if row.level else style.name(row.Index)
            )
            if has_levels:
                label = Indented(label if style.has_label(row.Index) else row.level)
            tops, bottoms = zip(*(column.get(row.Index, ("", "")) for column in cells), strict=True)
            yield [label, *tops]
            if any(bottoms):
                yield ["", *bottoms]


def _statistics(fits: Fits, style: Style) -> list[Row]:
    lines = {
        "n": ("n", whole),
        "terms": ("Terms", whole),
        "r2": ("R²", style.share),
        "adj_r2": ("Adjusted R²", style.share),
        "uncentred_r2": ("Uncentred R²", style.share),
        "uncentred_adj_r2": ("Adjusted uncentred R²", style.share),
        "deviance": ("Deviance", style.score),
        "explained": ("Deviance explained", style.share),
        "aic": ("AIC", style.score),
        "bic": ("BIC", style.score),
        "penalty": ("Penalty", style.number),
        "effective_df": ("Effective df", style.number),
    }
    uncentred = {"r2": "uncentred_r2", "adj_r2": "uncentred_adj_r2"}
    columns = {
        name: fit.statistics.rename(uncentred) if fit.glance.uncentred else fit.statistics
        for name, fit in fits.items()
    }
    # A perfect fit's AIC is minus infinity, which says nothing.
    table = pd.DataFrame(columns).replace([np.inf, -np.inf], np.nan).dropna(how="all")
    present = ((key, *line) for key, line in lines.items() if key in table.index)
    return [[name, *map(write, table.loc[key])] for key, name, write in present]


def _legend(fits: Fits, frames: dict[str, pd.DataFrame], beneath: str | None, style: Style) -> str:
    glances = {name: fit.glance for name, fit in fits.items()}
    sentences = []
    if style.exponentiate:
        kinds = {RATIOS[glance.family] for glance in glances.values()}
        sentences.append(f"{kinds.pop() if len(kinds) == 1 else RATIOS['gaussian']}.")
    users = defaultdict(list)
    for name, glance in glances.items():
        if glance.errors and (beneath == "se" or not glance.withheld):
            users[ERRORS[glance.errors]].append(name)
    errors = listed([k if len(users) == 1 else f"{k} ({listed(own)})" for k, own in users.items()])
    has_stars = style.stars and any(own["p_value"].notna().any() for own in frames.values())
    if beneath == "se":
        sentences.append(f"{errors[0].upper()}{errors[1:]} standard errors in parentheses.")
    elif beneath == "interval":
        sentences.append(f"95% intervals in brackets, from {errors} errors.")
    elif has_stars:
        sentences.append(f"Tests use {errors} errors.")
    return " ".join([*sentences, STARS_NOTE] if has_stars else sentences)


def _uncertainty_notes(fits: Fits, beneath: str | None, style: Style) -> list[str]:
    sharing = defaultdict(list)
    for name, fit in fits.items():
        glance = fit.glance
        if not glance.converged:
            sharing["the fit did not converge, so do not rely on its numbers."].append(name)
        elif glance.withheld:
            sharing[f"no stars or intervals, because {glance.withheld}."].append(name)
        elif glance.selected:
            sharing[_search_note(beneath, style, len(fits))].append(name)
    return [
        f"{listed(names)}: {note}" if len(names) < len(fits) else note[0].upper() + note[1:]
        for note, names in sharing.items()
        if note
    ]


def _search_note(beneath: str | None, style: Style, columns: int) -> str:
    shown = [*(["intervals"] if beneath == "interval" else []), *(["stars"] if style.stars else [])]
    if not shown:
        return "the standard errors ignore the search." if beneath == "se" else ""
    note = f"{listed(shown)} allow for the search, though not for omitted terms."
    if columns > 1:
        note += " So equal estimates can have different ones."
    return f"{note} The standard errors ignore the search." if beneath == "se" else note


def _gap_notes(
    fits: Fits, frames: dict[str, pd.DataFrame], words: pd.DataFrame, style: Style
) -> list[str]:
    def names(found: list[str]) -> str:
        return listed([coefficient_label(name, words, style) for name in dict.fromkeys(found)], 5)

    aliased, untested = [], []
    for name, frame in frames.items():
        aliased += list(frame.index[frame["estimate"].isna()])
        if not fits[name].glance.withheld:
            untested += list(frame.index[frame["estimate"].notna() & frame["p_value"].isna()])
    return [
        f"Aliased with earlier columns, and left out: {names(aliased)}." if aliased else "",
        f"The data cannot give an error for {names(untested)}: too few rows or groups vary in "
        "that way."
        if untested
        else "",
    ]
