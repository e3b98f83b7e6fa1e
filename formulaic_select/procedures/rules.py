"""From a user's options to the rules of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Mask
from ..data.design import Design
from ..errors import FormulaicSelectError, check_choice, check_count
from ..families import Family
from ..formula.design.layout import Layout
from .criteria import AIC, BIC, EBIC, AdjustedR2, AICc, Criterion, CrossValidated, MallowsCp
from .full_model import has_full_model, no_full_model
from .procedure import passes_through_rows
from .step_tests import PValue

TermNames = str | Sequence[str] | None

ROWS_PER_COLUMN_FOR_AIC = 2
CRITERIA: dict[str, Criterion] = {
    "aic": AIC(),
    "aicc": AICc(),
    "bic": BIC(),
    "ebic": EBIC(),
    "cp": MallowsCp(),
    "adj_r2": AdjustedR2(),
    "p_value": PValue(),
    "cv": CrossValidated(),
}


@dataclass(frozen=True, eq=False)
class Rules:
    """All of a search but the rows."""

    direction: str  # "forward", "backward" or "stepwise"
    layout: Layout
    criterion: Criterion
    start: tuple[int, ...]
    keep: Mask
    max_terms: int
    barred: Mask  # terms that may not enter

    @cached_property
    def rounds(self) -> list[set[str]]:
        """The actions that compete at each turn. A search ends when no round makes a move."""
        if self.direction != "stepwise":
            return [{"add" if self.direction == "forward" else "drop"}]
        return [{"drop"}, {"add"}] if self.criterion.drops_first else [{"drop", "add"}]

    @property
    def kept_terms(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.keep).tolist())


def make_rules(
    design: Design,
    direction: str,
    criterion: str | Criterion | None,
    keep: TermNames,
    max_terms: int | None = None,
    start: TermNames = None,
) -> Rules:
    spec, layout = design.spec, design.spec.layout
    if not layout.terms:
        raise FormulaicSelectError(
            "The formula has no candidate term left to select from. Add some, or fit it with ols."
        )
    chosen = _resolve(criterion, design)
    kept = layout.with_margins(spec.find("keep", keep))
    if max_terms is not None:
        check_count("max_terms", max_terms, 0)
        if max_terms < len(kept):
            raise FormulaicSelectError(
                f"max_terms={max_terms} is fewer than the {len(kept)} terms that keep holds, with "
                "their margins. Raise it, or keep fewer."
            )
    if chosen.needs_full_model and (reason := no_full_model(design)):
        raise FormulaicSelectError(
            f"The criterion {chosen.name} needs the full model, but {reason}. Use the criterion "
            "'ebic' or fewer terms."
        )
    first = spec.all_terms
    if direction != "backward":
        first = layout.with_margins([*kept, *spec.find("start", start)])
        if first and passes_through_rows(spec, design, first):
            raise FormulaicSelectError(
                "The terms in keep and start leave no residual degree of freedom in "
                f"{design.distinct} rows. Name fewer."
            )
    limit = len(layout.terms) if max_terms is None else max_terms
    return Rules(
        direction, layout, chosen, first, term_mask(layout, kept), limit, term_mask(layout)
    )


def _resolve(given: str | Criterion | None, design: Design) -> Criterion:
    family = design.family
    chosen = default_criterion(design) if given is None else _named(given, family)
    return chosen if family.is_least_squares else chosen.on(design.spec, family, design.rows)


def default_criterion(design: Design) -> Criterion:
    has_room = design.count >= ROWS_PER_COLUMN_FOR_AIC * design.spec.width
    suits_aic = has_room and has_full_model(design.spec, design.family, design)
    return (AIC() if suits_aic else EBIC()).changed(is_default=True)


def _named(given: str | Criterion, family: Family) -> Criterion:
    if isinstance(given, Criterion):
        return given
    key = given.lower() if isinstance(given, str) else given
    check_choice("criterion", key, CRITERIA)
    if CRITERIA[key].needs_least_squares and not family.is_least_squares:
        raise FormulaicSelectError(f"criterion={given!r} is for least squares only. Use 'aic'.")
    return CRITERIA[key]


def term_mask(layout: Layout, terms: Sequence[int] = ()) -> Mask:
    mask = np.zeros(len(layout.terms), dtype=bool)
    mask[list(terms)] = True
    return mask
