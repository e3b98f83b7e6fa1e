"""From a user's options to the rules of a search."""

from typing import Any

import numpy as np

from ..data.design import Design
from ..errors import FormulaicSelectError, check_count
from .criteria import Criterion, resolve_criterion
from .search import Rules


def make_rules(
    design: Design,
    direction: str,
    criterion: str | Criterion | None,
    keep: Any,
    max_terms: int | None = None,
    start: Any = None,
) -> Rules:
    layout, rows = design.spec.layout, len(design.rows.y)
    chosen = resolve_criterion(criterion, rows, design.spec.width)
    kept = layout.with_margins(design.spec.find("keep", keep))
    if max_terms is not None:
        check_count("max_terms", max_terms, 0)
        if max_terms < len(kept):
            raise FormulaicSelectError(
                f"max_terms={max_terms} is fewer than the {len(kept)} terms that keep holds, with "
                "their margins. Raise it, or keep fewer."
            )
    first = design.spec.all_terms
    if direction != "backward":
        first = layout.with_margins([*kept, *design.spec.find("start", start)])
    if (direction == "backward" or chosen.needs_full_model) and (reason := no_full_model(design)):
        what = "Backward selection" if direction == "backward" else f"The criterion {chosen.name}"
        way_out = "forward selection, ridge" if direction == "backward" else "the criterion 'ebic'"
        raise FormulaicSelectError(
            f"{what} needs the full model, but {reason}. Use {way_out} or fewer terms."
        )
    if len(layout.columns(first)) >= rows - 1 and not design.solve(layout.coding(first)).df_resid:
        raise FormulaicSelectError(
            f"The terms in keep and start leave no residual degree of freedom in {rows} rows. "
            "Name fewer."
        )
    mask = np.zeros(len(layout.terms), dtype=bool)
    mask[list(kept)] = True
    limit = len(mask) if max_terms is None else max_terms
    return Rules(direction, layout, chosen, design.spec.width, first, mask, limit)


def no_full_model(design: Design) -> str:
    """Why the full model cannot estimate the noise, or nothing if it can."""
    rows = len(design.rows.y)
    if design.spec.width + design.spec.layout.intercept < rows or design.full.df_resid:
        return ""
    return f"its {design.spec.width:,} columns leave no residual degree of freedom in {rows:,} rows"
