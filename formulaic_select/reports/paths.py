"""The tables of searches' steps: one search in full, or several side by side."""

from collections.abc import Callable, Mapping
from itertools import zip_longest

import numpy as np
import pandas as pd

from ..errors import counted
from ..procedures.criteria import Criterion
from ..render.document import Cell, Section, Table
from ..render.frames import Column, tabulated
from ..render.style import Style, percent, whole
from .words import heading

# A longer path shows so many of its first and last moves: alone, and beside others.
ENDS_ALONE, ENDS_BESIDE = (12, 18), (7, 4)


def path_section(title: str, path: pd.DataFrame, criterion: Criterion, style: Style) -> Section:
    misfit = ("RSS", "rss") if "rss" in path else ("Deviance", "deviance")
    columns: list[Column] = [
        ("Step", "step", whole),
        ("Move", "move", str),
        ("df", "df", whole),
        (*misfit, style.finer().number),
        (criterion.name, "criterion", _writer(criterion, style)),
    ]
    return Section(title, tabulated(_thinned(moves(path, style), *ENDS_ALONE), columns, stubs=2))


def paths_section(
    paths: Mapping[str, pd.DataFrame],
    frequency: pd.DataFrame,
    criterion: Criterion,
    style: Style,
    note: str,
) -> Section | None:
    """`frequency` has a column for each of the `paths` that was cross-validated."""
    if all(len(path) == 1 for path in paths.values()):
        return None
    tables = []
    for name, path in paths.items():
        shown = _thinned(moves(path, style), *ENDS_BESIDE)
        columns: list[Column] = [
            (heading(name), "move", str),
            (criterion.name, "criterion", _writer(criterion, style)),
        ]
        if name in frequency:
            shown["kept"] = shown["term"].map(frequency[name])
            columns.append(("Kept", "kept", percent))
        tables.append(tabulated(shown, columns))
    kept = "Kept: the share of training sets in which that search kept the term."
    return Section("Paths", _side_by_side(tables), notes=[kept if frequency.size else "", note])


def moves(path: pd.DataFrame, style: Style) -> pd.DataFrame:
    """The path with each `move` in words. Of a run of aliased drops, the last stands for all."""
    table = path.reset_index().replace({"criterion": -np.inf}, np.nan)  # as for a perfect fit
    steps = table[1:].itertuples()
    start = "what a ridge leaves" if table["action"][0] == "ridge" else "start"
    table["move"] = [start, *(f"{step.action} {style.name(step.term)}" for step in steps)]
    is_aliased = (table["action"] == "drop") & (table["df"].diff() == 0)
    runs = (~(is_aliased & is_aliased.shift(fill_value=False))).cumsum()
    lengths = runs.map(runs.value_counts())
    table.loc[is_aliased, "move"] += " (aliased)"
    table.loc[lengths > 1, "move"] = [f"drop {n:,} aliased terms" for n in lengths[lengths > 1]]
    table.loc[lengths > 1, "term"] = None
    return table[~runs.duplicated(keep="last")].copy()


def _thinned(table: pd.DataFrame, first: int, last: int) -> pd.DataFrame:
    if len(table) <= first + last + 2:
        return table
    skipped = table["step"].iloc[-last - 1] - table["step"].iloc[first - 1]
    gap = pd.DataFrame({"move": [f"({counted(skipped, 'more step')})"]})
    return pd.concat([table[:first], gap, table[-last:]], ignore_index=True)


def _side_by_side(tables: list[Table]) -> Table:
    blanks = [[""] * len(table.header) for table in tables]
    rows = [
        [cell for row, blank in zip(parts, blanks, strict=True) for cell in row or blank]
        for parts in zip_longest(*(table.rows for table in tables))
    ]
    return Table([name for table in tables for name in table.header], [rows], stubs=0)


def _writer(criterion: Criterion, style: Style) -> Callable[[float], Cell]:
    return getattr(style, criterion.kind)
