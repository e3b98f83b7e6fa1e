"""The search, as a machine that goes from one model to the next. It takes R's steps.

`Search.options` lists where a state can go, `choose` picks, and `after` goes there. Inference after
selection drives the same machine with other responses.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.folds import Fold
from ..formula.layout import Layout
from ..linalg.changes import gains, losses, moments
from ..linalg.holdout import errors_after_adding, errors_after_dropping, held_out_error
from ..linalg.solution import Solution
from ..linalg.span import Problem, Span
from ..linalg.summary import Summary
from ..progress import progress
from .criteria import Criterion, CrossValidated, Facts, Quadratic

STAY = -1
_STAYING = np.array([STAY])
# Costs this close are equal, and the first wins: rounding error must not choose the model.
TIE = 1e-11
# An RSS below this share of the last is mostly the error of a subtraction.
NEARLY_PERFECT = 1e-8


@dataclass(frozen=True, eq=False)
class Rules:
    """All of a search but the rows."""

    direction: str  # "forward", "backward" or "stepwise"
    layout: Layout
    criterion: Criterion
    columns: int
    start: tuple[int, ...]
    keep: Mask
    max_terms: int

    @cached_property
    def rounds(self) -> list[set[str]]:
        """The actions that compete at each turn. A search ends when no round makes a move."""
        if self.direction != "stepwise":
            return [{"add" if self.direction == "forward" else "drop"}]
        return [{"drop"}, {"add"}] if self.criterion.drops_first else [{"drop", "add"}]

    @property
    def needs_full_model(self) -> bool:
        return self.direction == "backward" or self.criterion.needs_full_model

    def on(self, summary: Summary, folds: Iterable[Fold]) -> "Search":
        """The search on these rows. `folds` are read only if the criterion needs them."""
        intercept = self.layout.intercept
        variance = (
            Solution(summary, intercept).variance if self.criterion.needs_full_model else np.nan
        )
        used = list(folds) if isinstance(self.criterion, CrossValidated) else []
        problems = [
            Problem.of(part, intercept) for part in [summary, *(fold.train for fold in used)]
        ]
        held_out = [fold.test.held_out_from(fold.train, intercept) for fold in used]
        return Search(self, Facts(summary.count, self.columns, variance), problems, held_out)


class State(NamedTuple):
    terms: tuple[int, ...]  # main effects first, then in order of entry
    inside: Mask
    spans: Sequence[Span]  # on all the rows, then on each fold's
    round: int

    @property
    def span(self) -> Span:
        return self.spans[0]

    @property
    def key(self) -> tuple[bytes, int]:
        return self.inside.tobytes(), self.round


class Options(NamedTuple):
    """For each possible move: its term, and the rank and residuals' `moments` after it."""

    terms: Ints
    rank: Ints
    moments: Floats

    @property
    def rss(self) -> Floats:
        return self.moments[:, 0]

    def only(self, moves: Ints | Mask) -> "Options":
        return Options._make(part[moves] for part in self)


@dataclass(frozen=True, eq=False)
class Search:
    rules: Rules
    facts: Facts
    problems: Sequence[Problem]
    held_out: Sequence[Floats]

    def run(self) -> tuple[list[int], State]:
        """The term of every choice made, with STAY for no move, and the state at the end."""
        state, choices = self.start(), []
        seen = {state.key}
        for _ in progress(count(), f"{self.rules.direction} selection"):
            choices.append(self.choose(state, self.options(state)))
            following = self.after(state, choices[-1])
            if following is None or following.key in seen:  # p-values of factors can go in circles
                choices[-1] = STAY
                break
            state = following
            seen.add(state.key)
        return choices, state

    def replay(self, choices: Sequence[int]) -> Iterator[tuple[State, int]]:
        """Each state of a run, with the choice made there."""
        state: State | None = self.start()
        for choice in choices:
            assert state is not None
            yield state, choice
            state = self.after(state, choice)

    def start(self) -> State:
        layout, terms = self.rules.layout, self.rules.start
        inside = np.zeros(len(layout.terms), dtype=bool)
        inside[list(terms)] = True
        columns = layout.columns(terms)
        growing = self.rules.direction != "backward"
        return State(terms, inside, [Span.of(p, columns, growing) for p in self.problems], 0)

    def after(self, state: State, term: int) -> State | None:
        """The state after a term enters or leaves. None is the end of the search."""
        if term == STAY:
            last = state.round + 1 == len(self.rules.rounds)
            return None if last else state._replace(round=state.round + 1)
        layout, inside = self.rules.layout, state.inside.copy()
        columns = np.arange(layout.bounds[term], layout.bounds[term + 1])
        inside[term] = not inside[term]
        if inside[term]:
            terms = tuple(sorted([*state.terms, term], key=lambda t: len(layout.terms[t])))
            return State(terms, inside, [span.add(columns) for span in state.spans], 0)
        position = state.terms.index(term)
        terms = state.terms[:position] + state.terms[position + 1 :]
        return State(terms, inside, [span.drop(columns) for span in state.spans], 0)

    def rank(self, state: State) -> int:
        return len(state.span.basis) + self.rules.layout.intercept

    def options(self, state: State) -> Options:
        """Staying comes first, then drops, then additions, which is R's order among equals."""
        span, rules = state.span, self.rules
        actions, size, rank = rules.rounds[state.round], len(state.terms), self.rank(state)
        current = moments(span.residuals).sum(axis=0, keepdims=True)
        found = [Options(_STAYING, np.array([rank]), current)] if size <= rules.max_terms else []
        if "drop" in actions:
            terms = self._droppable(state)
            lost = losses(span, *self._blocks(terms))
            drops = Options(terms, rank - lost.rank, current + lost.moments)
            if np.count_nonzero(lost.rank) < len(terms):  # what adds no rank goes first, last first
                return drops.only(np.flatnonzero(lost.rank == 0)[-1:])
            found.append(drops)
        if "add" in actions and size < rules.max_terms and span.rss:
            terms = self._addable(state)
            gained = gains(span, *self._blocks(terms))
            adds = Options(terms, rank + gained.rank, current - gained.moments)
            useful = (gained.rank > 0) & (adds.rank < self.facts.rows)
            for move in (useful & (adds.rss < NEARLY_PERFECT * span.rss)).nonzero()[0]:
                adds.rss[move] = span.add(rules.layout.columns([terms[move]])).rss
            found.append(adds if useful.all() else adds.only(useful))
        return Options._make(map(np.concatenate, zip(*found, strict=True)))

    def choose(self, state: State, options: Options) -> int:
        rss, criterion, zero = options.rss, self.rules.criterion, state.span.problem.perfect_rss
        if len(rss) == 1 or rss[rss.argmin()] <= zero:
            costs = np.where(rss <= zero, options.rank, self.facts.rows + 1.0)
        elif isinstance(criterion, Quadratic):
            current = state.span.rss, self.rank(state)
            costs = criterion.costs(rss, options.rank, current, self.facts)
        else:
            costs = self._held_out_errors(state, options.terms)
        return int(options.terms[first_best(costs)])

    def held_out_error(self, state: State) -> float:
        return float(np.mean(list(map(held_out_error, state.spans[1:], self.held_out))))

    def _held_out_errors(self, state: State, terms: Ints) -> Floats:
        errors = np.full(len(terms), self.held_out_error(state))
        for inside, errors_after in (True, errors_after_dropping), (False, errors_after_adding):
            if (moves := (terms != STAY) & (state.inside[terms] == inside)).any():
                folds = zip(state.spans[1:], self.held_out, strict=True)
                blocks = self._blocks(terms[moves])
                errors[moves] = np.mean([errors_after(*fold, *blocks) for fold in folds], axis=0)
        return errors

    def _blocks(self, terms: Ints) -> tuple[Ints, Ints]:
        bounds = self.rules.layout.bounds
        return bounds[terms], bounds[1:][terms]

    def _droppable(self, state: State) -> Ints:
        free, margins = ~self.rules.keep, self.rules.layout.margins
        if margins.size:
            free[margins[0, state.inside[margins[1]]]] = False
        terms = np.array(state.terms, dtype=np.intp)
        return terms[free[terms]]

    def _addable(self, state: State) -> Ints:
        free, margins = ~state.inside, self.rules.layout.margins
        if margins.size:
            free[margins[1, free[margins[0]]]] = False
        return free.nonzero()[0]


def first_best(costs: Floats) -> Ints:
    """The first of the options, in rows, that tie for the least cost."""
    least = costs.min(axis=0)
    return (costs <= least + TIE * abs(least)).argmax(axis=0)
