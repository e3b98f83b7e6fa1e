"""Coefficients of several fits side by side, in the manner of a journal."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from ..render.document import Cell, Indented, Row, Section, Table
from ..render.style import Style, whole
from .coefficient_notes import gap_notes, legend, reference_note, uncertainty_notes
from .coefficient_rows import Aligned, Fits
from .words import coefficient_label, is_flag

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
        name: frame.assign(se=getattr(fits[name], "bse", np.nan) if beneath == "se" else np.nan)
        for name, frame in aligned.frames.items()
    }
    cells = [_cells(frame, open_names, beneath, style) for frame in frames.values()]
    body = list(_body(words, folded, frames, cells, style))
    if not any(bottom for column in cells for _, bottom in column.values()):
        beneath = None
    notes = [
        _ratio_note(fits) if style.exponentiate else "",
        *legend(fits, frames, beneath, style),
        *uncertainty_notes(fits, beneath, style),
        reference_note(frames, style),
        left_off,
        *gap_notes(fits, frames, words, folded, style),
    ]
    return Section(
        "Coefficients", Table(["", *fits], [body, _statistics(fits, style)]), notes=notes
    )


def _ratio_note(fits: Fits) -> str:
    family, *others = {fit.glance.family for fit in fits.values()}
    return f"{RATIOS['gaussian' if others else family]}."


def _cells(
    frame: pd.DataFrame, names: pd.Index, beneath: str | None, style: Style
) -> dict[str, tuple[Cell, Cell]]:
    """Each estimate that the fit has, and what stands beneath it."""
    cells = {}
    for row in frame[frame.index.isin(names)].itertuples():
        estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
        own = style.for_estimate(row.estimate, row.lower, row.upper)
        top = "aliased" if np.isnan(estimate) else own.number(estimate, style.marks(row.p_value))
        bottom: Cell = ""
        if beneath == "interval":
            bottom = own.interval(lower, upper)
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
