"""A regression table with a column for each step of a search."""

from dataclasses import replace

import pandas as pd

from ..inference.fitted import Fitted
from ..procedures.path import states
from ..procedures.stepwise import Searched
from ..render.document import Section
from ..render.style import Style
from .coefficient_table import coefficient_section
from .paths import moves
from .regression import RegressionFit

# A long path shows so many of its first and last steps, and one from between them.
FIRST_STEPS, LAST_STEPS = 3, 1
NOTE = "No intervals or stars: each step's model was chosen by the data."


def steps_section(title: str, fitted: Fitted, path: pd.DataFrame, style: Style) -> Section:
    assert isinstance(fitted.model, Searched)
    table = moves(path, style)
    if len(table) > 1 and not fitted.model.search.rules.start:  # it holds the intercept alone
        table, path = table[1:], path[1:]
    shown = table.iloc[_thinned(len(table))]
    headings = dict(zip(shown["step"], shown["move"], strict=True))
    fits = {
        f"({step}) {headings[step]}": RegressionFit(
            Fitted.with_terms(fitted.design, state.terms, "ordinary")
        )
        for step, state in enumerate(states(fitted.model))
        if step in headings
    }
    plain = replace(style, beneath=None, stars=False, rows=None, omit=None, extra_rows=None)
    section = coefficient_section(fits, plain)
    skipped = f"{len(shown)} of {len(path):,} models are shown." if len(shown) < len(path) else ""
    return replace(section, title=title, notes=[f"{NOTE} {skipped}".strip(), *section.notes])


def _thinned(count: int) -> list[int]:
    if count <= FIRST_STEPS + LAST_STEPS + 1:
        return list(range(count))
    middle = (FIRST_STEPS + count - LAST_STEPS) // 2
    return [*range(FIRST_STEPS), middle, *range(count - LAST_STEPS, count)]
