"""Coefficients of several fits side by side, in the manner of a journal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from ..data.design import Design
from ..errors import listed
from ..render.document import Cell, Indented, Number, Row, Section, Table
from ..render.style import Style
from .coefficient_notes import (
    aliasing_note,
    few_df_note,
    gap_notes,
    legend,
    reference_note,
    twins_note,
    uncertainty_notes,
)
from .coefficient_rows import MOST_ROWS, Aligned, Fits
from .fit_statistics import statistics_rows
from .words import coefficient_label, is_flag

RATIOS = {
    "binomial": "Odds ratios",
    "poisson": "Rate ratios",
    "gaussian": "Ratios of geometric means",
}
# Up to this many columns of intervals fit a page with all their digits.
FEW_INTERVALS = 2


def coefficient_section(fits: Fits, style: Style, most_rows: int = MOST_ROWS) -> Section:
    aligned = Aligned.of(fits, tests=True)
    words, folded, left_off = aligned.rows_to_show(style, _factors_of_groups(fits), most_rows)
    styles = {name: on_own_scale(fit.glance.sample.design, style) for name, fit in fits.items()}
    beneath = style.beneath
    if beneath == "auto":
        has_ratios = any(own.exponentiate for own in styles.values())
        beneath = "interval" if aligned.selecting or has_ratios else "se"
    frames = dict(aligned.frames)
    if beneath == "se":  # by position, since the names may have been respelt
        frames = {
            name: frame.assign(se=np.asarray(getattr(fits[name], "bse", np.nan)))
            for name, frame in frames.items()
        }
    open_names = words.index[~words["term"].isin(folded)]
    is_crowded = sum(frame["lower"].notna().any() for frame in frames.values()) > FEW_INTERVALS
    cells = [
        _cells(frame[frame.index.isin(open_names)], beneath, styles[name], is_crowded)
        for name, frame in frames.items()
    ]
    body = list(_body(words, folded, frames, cells, style))
    if not any(bottom for column in cells for _, bottom in column.values()):
        beneath = None
    notes = [
        _ratio_note(fits, styles) if style.exponentiate else "",
        legend(fits, frames, beneath, style),
        *uncertainty_notes(fits, beneath, style),
        few_df_note(frames, style) if beneath == "se" and not aligned.selecting else "",
        reference_note(frames, style),
        left_off,
        *gap_notes(fits, frames, words, folded, style),
        aliasing_note(fits, style),
        twins_note(fits, style),
    ]
    groups = [body, statistics_rows(fits, style)]
    return Section("Coefficients", Table(["", *fits], groups), notes=notes)


def on_own_scale(design: Design, style: Style) -> Style:
    """Least squares has ratios only where its response is a logarithm."""
    is_logged = design.spec.response.variable.name.startswith(("log(", "np.log(", "log1p("))
    has_ratios = is_logged or not design.family.is_least_squares
    return style if has_ratios else replace(style, exponentiate=False)


def _factors_of_groups(fits: Fits) -> set[str]:
    designs = {fit.glance.sample.design for fit in fits.values()}
    return {
        design.spec.layout.names[term]
        for design in designs
        for term in design.factors_within_groups(design.spec.layout.compound)
    }


def _ratio_note(fits: Fits, styles: Mapping[str, Style]) -> str:
    users = defaultdict(list)
    for name, fit in fits.items():
        scale = RATIOS[fit.glance.family] if styles[name].exponentiate else "Plain coefficients"
        users[scale].append(name)
    if len(users) == 1:
        return f"{next(iter(users))}."
    return " ".join(f"{scale}: {listed(names)}." for scale, names in users.items())


def _cells(
    frame: pd.DataFrame, beneath: str | None, style: Style, is_crowded: bool
) -> dict[str, tuple[Cell, Cell]]:
    """Each estimate, and what stands beneath it."""
    cells = {}
    for row in frame.itertuples():
        estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
        own = style.for_estimate(row.estimate, row.lower, row.upper)
        top = "aliased" if np.isnan(estimate) else own.number(estimate, style.marks(row.p_value))
        bottom: Cell = ""
        if beneath == "interval":
            bottom = (own.short_interval if is_crowded else own.interval)(lower, upper)
        if beneath == "se":  # a ratio's is by the delta method
            bottom = style.bracketed(row.se * estimate if style.exponentiate else row.se)
        if beneath == "p" and not np.isnan(row.p_value):
            bottom = Number(f"({style.p_value(row.p_value)})")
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
