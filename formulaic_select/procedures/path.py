"""A search's path, step by step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..data.design import Design
from .criteria import Criterion, FullModel, Step
from .scoring import STAY
from .search import Search, Standing, State
from .step_tests import PValue, partial_f_log_p
from .stepwise import Searched


def states(model: Searched) -> Iterator[State]:
    """The models of `path_frame`'s rows. They are fitted again, since a search keeps none."""
    search, run = model.search, model.run
    terms, arrivals = list(search.rules.start), [None, *run.choices]
    for arrived_by, (state, _) in zip(arrivals, search.replay(run.choices), strict=False):
        if arrived_by is None:
            for leaving in run.redundant:  # the fit is the same with them and without
                yield state._replace(terms=tuple(terms))
                terms.remove(leaving)
        if arrived_by != STAY:
            yield state


def path_frame(design: Design, model: Searched) -> pd.DataFrame:
    search, run, names = model.search, model.run, design.spec.layout.names
    first, *later = run.standings
    arrivals = [(term, first) for term in [STAY, *run.redundant]]
    arrivals += [(term, own) for term, own in zip(run.choices, later, strict=False) if term != STAY]
    rows, before, inside = [], None, set(search.rules.start)
    opening = "ridge" if search.from_ridge else None
    for term, standing in arrivals:
        step = _step(design, search, standing, before)
        inside ^= {term}
        action = "add" if term in inside else "drop"
        rows.append(
            {
                "action": opening if term == STAY else action,
                "term": None if term == STAY else names[term],
                "df": step.rank,
                design.family.wording.misfit: step.deviance,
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
    return criterion.value(_measured(design, solution.rank, solution.span.rss), full)


def _step(design: Design, search: Search, standing: Standing, before: Step | None) -> Step:
    step = _measured(design, standing.rank, standing.deviance)
    criterion = search.rules.criterion
    if isinstance(criterion, PValue) and before and before.rank != step.rank:
        move = np.array(step.deviance), np.array(step.rank), (before.deviance, before.rank)
        if design.family.is_least_squares:
            log_p = partial_f_log_p(*move, design.count)
        else:
            log_p = criterion.deviance_log_p(*move, search.scorer.full)
        step = step._replace(p_value=float(np.exp(log_p)))
    return step._replace(held_out_error=standing.held_out_error)


def _measured(design: Design, rank: int, deviance: float) -> Step:
    adjusted_r2 = np.nan
    if design.family.is_least_squares:
        variance = design.summary.total(design.has_constant) / (design.count - design.has_constant)
        adjusted_r2 = 1 - deviance / (design.count - rank) / variance
    return Step(rank, deviance, design.minus_twice_log_likelihood(deviance), adjusted_r2)
