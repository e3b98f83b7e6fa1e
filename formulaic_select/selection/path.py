"""A search's path. It is replayed on request, so that a search keeps only its choices."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.design import Design
from ..models.least_squares import deviance
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.style import Style, whole
from . import criteria
from .search import STAY, Search, State

MOST_STEPS_SHOWN, FIRST_STEPS, LAST_STEPS = 32, 8, 12


class Step(NamedTuple):
    term: int  # whose move led here; STAY at the start
    state: State
    before: State | None


def steps(search: Search, choices: Sequence[int]) -> Iterator[Step]:
    term, before = STAY, None
    for state, choice in search.replay(choices):
        if before is None or term != STAY:
            yield Step(term, state, before)
        term, before = choice, state


def path_frame(design: Design, search: Search, choices: Sequence[int]) -> pd.DataFrame:
    rows = [
        {
            "action": step.before and ("add" if step.state.inside[step.term] else "drop"),
            "term": step.before and design.spec.layout.names[step.term],
            "df": search.rank(step.state),
            "rss": step.state.span.rss,
            "criterion": _criterion_at(design, search, step),
        }
        for step in steps(search, choices)
    ]
    return pd.DataFrame(rows).rename_axis("step")


def coefficients_at(design: Design, state: State) -> pd.Series:
    span, coding = state.span, design.spec.layout.coding(state.terms)
    if coding.mix is not None or len(span.aliased):  # the search's basis is not the model's own
        return pd.Series(design.solve(coding).coefficients, coding.names)
    slopes, intercept = np.zeros(len(span.problem.floors)), design.spec.layout.intercept
    slopes[span.basis] = span.slopes
    constant = design.rows.summary.with_intercept(slopes, intercept)[:intercept]
    return pd.Series(np.concatenate([constant, slopes[coding.columns]]), coding.names)


def path_section(title: str, path: pd.DataFrame, criterion: str, style: Style) -> Section:
    moves = [f"{step.action} {style.name(step.term)}" for step in path[1:].itertuples()]
    shown = path.assign(move=["start", *moves]).reset_index()
    if len(shown) > MOST_STEPS_SHOWN:
        gap = pd.DataFrame({"move": [f"({len(shown) - FIRST_STEPS - LAST_STEPS:,} more steps)"]})
        shown = pd.concat([shown[:FIRST_STEPS], gap, shown[-LAST_STEPS:]])
    formats = {"p-value": style.p_value, "Adjusted R²": style.share, "CV error": style.number}
    columns: list[Column] = [
        ("Step", "step", whole),
        ("Move", "move", str),
        ("df", "df", whole),
        ("RSS", "rss", style.finer().number),
        (criterion, "criterion", formats.get(criterion, style.score)),
    ]
    return Section(title, tabulated(shown, columns, stubs=2))


def _criterion_at(design: Design, search: Search, step: Step) -> float:
    """The criterion as it is usually printed, where the search compares an equivalent."""
    rss, rank, facts = step.state.span.rss, search.rank(step.state), search.facts
    match search.rules.criterion:
        case criteria.Information() as criterion:
            return deviance(design, rss) + float(criterion.penalty(rank, facts)) if rss else -np.inf
        case criteria.MallowsCp() if facts.full_variance:
            return rss / facts.full_variance - facts.rows + 2 * rank
        case criteria.AdjustedR2():
            variance = design.rows.summary.total(design.has_constant) / (
                facts.rows - design.has_constant
            )
            return 1 - rss / (facts.rows - rank) / variance
        case criteria.PValue() if step.before and search.rank(step.before) != rank:
            before = step.before.span.rss, search.rank(step.before)
            log_p = criteria.partial_f_log_p(np.array(rss), np.array(rank), before, facts.rows)
            return float(np.exp(log_p))
        case criteria.CrossValidated():
            return search.held_out_error(step.state)
    return np.nan
