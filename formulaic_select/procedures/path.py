"""A search's path. It is replayed on request, so that a search keeps only its choices."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.design import Design
from .criteria import Criterion, FullModel, Step
from .scoring import STAY
from .search import Search, State
from .stepwise import Searched


class Visit(NamedTuple):
    term: int  # whose move led here; STAY at the start
    state: State


def visits(model: Searched) -> Iterator[Visit]:
    search, arrived_by = model.search, STAY
    terms, (start, redundant) = list(search.rules.start), search.opening()
    for leaving in redundant:  # the fit is the same with them and without
        yield Visit(arrived_by, start._replace(terms=tuple(terms)))
        terms.remove(leaving)
        arrived_by = leaving
    del start  # its fit can be the size of the rows
    for turn, (state, choice) in enumerate(search.replay(model.choices)):
        if turn == 0 or arrived_by != STAY:
            yield Visit(arrived_by, state)
        arrived_by = choice


def path_frame(design: Design, model: Searched) -> pd.DataFrame:
    search, names = model.search, design.spec.layout.names
    rows, before = [], None
    for term, state in visits(model):
        step = _step(design, search, state, before)
        action = "add" if state.inside[term] else "drop"
        rows.append(
            {
                "action": None if term == STAY else action,
                "term": None if term == STAY else names[term],
                "df": step.rank,
                "rss" if design.family.is_gaussian else "deviance": step.deviance,
                "criterion": search.rules.criterion.value(step, search.scorer.full),
            }
        )
        before = step
    return pd.DataFrame(rows).rename_axis("step")


def criterion_value(design: Design, criterion: Criterion, terms: tuple[int, ...]) -> float:
    """Of a least-squares model, for a criterion that needs only its RSS and rank."""
    solution = design.solve(design.spec.coding_of(terms))
    variance = design.full.variance if criterion.needs_full_model else np.nan
    full = FullModel(design.count, design.spec.width, variance)
    return criterion.value(_standing(design, solution.rank, solution.span.rss), full)


def _step(design: Design, search: Search, state: State, before: Step | None) -> Step:
    scorer, fit = search.scorer, state.fits[0]
    step = _standing(design, scorer.rank(fit), scorer.deviance(fit))
    if before and before.rank != step.rank:
        log_p = scorer.log_p((before.deviance, before.rank), (step.deviance, step.rank))
        step = step._replace(p_value=float(np.exp(log_p)))
    if search.rules.criterion.needs_folds:
        step = step._replace(held_out_error=scorer.held_out_error(state.fits))
    return step


def _standing(design: Design, rank: int, deviance: float) -> Step:
    adjusted_r2 = np.nan
    if design.family.is_gaussian:
        variance = design.summary.total(design.has_constant) / (design.count - design.has_constant)
        adjusted_r2 = 1 - deviance / (design.count - rank) / variance
    return Step(rank, deviance, design.minus_twice_log_likelihood(deviance), adjusted_r2)
