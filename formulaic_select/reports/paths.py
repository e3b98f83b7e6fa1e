"""The table of a search's steps."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..procedures.criteria import Criterion
from ..render.document import Cell, Section
from ..render.frames import Column, tabulated
from ..render.style import Style, whole

MOST_STEPS_SHOWN, FIRST_STEPS, LAST_STEPS = 32, 8, 12


def path_section(title: str, path: pd.DataFrame, criterion: Criterion, style: Style) -> Section:
    moves = [f"{step.action} {style.name(step.term)}" for step in path[1:].itertuples()]
    shown = path.assign(move=["start", *moves]).reset_index()
    shown["criterion"] = shown["criterion"].replace(-np.inf, np.nan)  # as for a perfect fit
    if len(shown) > MOST_STEPS_SHOWN:
        gap = pd.DataFrame({"move": [f"({len(shown) - FIRST_STEPS - LAST_STEPS:,} more steps)"]})
        shown = pd.concat([shown[:FIRST_STEPS], gap, shown[-LAST_STEPS:]])
    misfit = ("RSS", "rss") if "rss" in path else ("Deviance", "deviance")
    write: Callable[[float], Cell] = getattr(style, criterion.kind)
    columns: list[Column] = [
        ("Step", "step", whole),
        ("Move", "move", str),
        ("df", "df", whole),
        (*misfit, style.finer().number),
        (criterion.name, "criterion", write),
    ]
    return Section(title, tabulated(shown, columns, stubs=2))
