"""The search, as a machine that goes from one model to the next. It takes R's steps.

`moves` lists where a state may go, a scorer prices them, `choose` picks, and `after` goes there.
Inference after selection drives the same machine with other responses.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.source import Folds
from ..linalg.span import NO_COLUMNS
from ..progress import progress
from .fold_fits import FoldFits
from .rules import Rules, term_mask
from .scoring import STAY, Moves, Options, Scorer

# Costs this close are equal, and the first wins: rounding error must not choose the model.
TIE = 1e-11


class State(NamedTuple):
    terms: tuple[int, ...]  # main effects first, then in order of entry
    inside: Mask
    fit: Any  # the scorer's
    fold_fits: FoldFits[Any] | None
    round: int

    @property
    def key(self) -> tuple[bytes, int]:
        return self.inside.tobytes(), self.round

    def key_after(self, term: int) -> tuple[bytes, int]:
        """That of the next state, which is known without its fit."""
        if term == STAY:
            return self.inside.tobytes(), self.round + 1
        return (self.inside ^ (np.arange(len(self.inside)) == term)).tobytes(), 0


class Standing(NamedTuple):
    rank: int
    deviance: float
    held_out_error: float  # NaN unless the criterion has folds


class Run(NamedTuple):
    """All that is kept of a search. It holds no fits."""

    redundant: list[int]  # the terms that left before the first choice
    choices: list[int]  # the term of each, with STAY for no move
    standings: list[Standing]  # of the model at which each choice was made


@dataclass(frozen=True, eq=False)
class Search:
    rules: Rules
    scorer: Scorer[Any]
    folds: Folds | None = None  # if the criterion needs them
    from_ridge: bool = False  # whether its start is what a ridge left

    def run(self) -> tuple[Run, State]:
        """What happened, and the state at the end."""
        if self.from_ridge and self.rules.criterion.sign:  # a test prices moves, and not models
            return self._run_to_best()
        state, redundant = self.opening()
        run, seen = Run(redundant, [], []), {state.key}
        for _ in progress(count(), f"{self.rules.direction} selection"):
            choice = self.choose(state, self.options(state))
            run.standings.append(self._standing(state))
            following = self.after(state, choice)
            if following is None or following.key in seen:  # p-values of factors can go in circles
                run.choices.append(STAY)
                break
            run.choices.append(choice)
            state = following
            seen.add(state.key)
        self.scorer.forget()
        return run, state

    def run_on(self, state: State | None) -> Iterator[tuple[State, int]]:
        """Each state and its choice, if the best move is made for as long as there is one."""
        while state is not None:
            options = self.scorer.options(state.fit, self.moves(state)._replace(may_stay=False))
            choice = self.choose(state, options) if len(options.terms) else STAY
            yield state, choice
            state = None if choice == STAY else self.after(state, choice)

    def replay(self, choices: Sequence[int]) -> Iterator[tuple[State, int]]:
        """Each state of a run, with the choice made there."""
        state: State | None = self.start()
        for choice in choices:
            assert state is not None
            yield state, choice
            state = self.after(state, choice)

    def start(self) -> State:
        return self.opening()[0]

    def opening(self) -> tuple[State, list[int]]:
        """The first state, and the terms that leave before it, in order, as they add no rank."""
        layout, terms = self.rules.layout, self.rules.start
        columns, growing = layout.columns(terms), self.rules.direction != "backward"
        fit = self.scorer.fit(columns, growing)
        may_shed = len(fit.aliased) and "drop" in self.rules.rounds[0]
        redundant = self._redundant(fit.aliased) if may_shed else []
        inside = term_mask(layout, terms)
        if redundant:
            inside[redundant] = False
            terms = tuple(term for term in terms if inside[term])
            fit, columns = fit.drop(layout.columns(redundant)), layout.columns(terms)
        fold_fits = FoldFits(self.scorer, self.folds, columns, growing) if self.folds else None
        return State(terms, inside, fit, fold_fits, 0), redundant

    def moves(self, state: State) -> Moves:
        actions, size = self.rules.rounds[state.round], len(state.terms)
        may_add = "add" in actions and size < self.rules.max_terms
        return Moves(
            may_stay=size <= self.rules.max_terms,
            drops=self._droppable(state) if "drop" in actions else NO_COLUMNS,
            adds=self._addable(state) if may_add else NO_COLUMNS,
        )

    def options(self, state: State) -> Options:
        return self.scorer.options(state.fit, self.moves(state))

    def choose(self, state: State, options: Options) -> int:
        if len(options.terms) == 1:
            return int(options.terms[0])
        return int(options.terms[first_best(self._costs(state, options))])

    def after(self, state: State, term: int) -> State | None:
        """The state after a term enters or leaves. None is the end of the search."""
        if term == STAY:
            is_last_round = state.round + 1 == len(self.rules.rounds)
            return None if is_last_round else state._replace(round=state.round + 1)
        enters, inside = not state.inside[term], state.inside.copy()
        inside[term] = enters
        if enters:
            variables = self.rules.layout.terms
            position = bisect(state.terms, len(variables[term]), key=lambda t: len(variables[t]))
            terms = (*state.terms[:position], term, *state.terms[position:])
        else:
            position = state.terms.index(term)
            terms = state.terms[:position] + state.terms[position + 1 :]
        fold_fits = state.fold_fits and state.fold_fits.moved(self.scorer.columns(term), enters)
        return State(terms, inside, self.scorer.moved(state.fit, term, enters), fold_fits, 0)

    def _run_to_best(self) -> tuple[Run, State]:
        """A ridge's start is fitted to noise, so the criterion may rise before it falls."""
        best, redundant = self.opening()
        choices, standings, steps, least = [], [], 0, (True, np.inf)
        for step, (state, choice) in enumerate(self.run_on(best)):
            choices.append(choice)
            standings.append(self._standing(state))
            staying = self.scorer.options(state.fit, Moves(True, NO_COLUMNS, NO_COLUMNS))
            cost = not self.scorer.is_perfect(staying)[0], self._costs(state, staying)[0]
            if cost <= least or len(best.terms) > self.rules.max_terms:
                best, steps, least = state, step, cost
        self.scorer.forget()
        return Run(redundant, [*choices[:steps], STAY], standings[: steps + 1]), best

    def _costs(self, state: State, options: Options) -> Floats:
        if (is_perfect := self.scorer.is_perfect(options)).any():  # the smallest perfect fit wins
            return np.where(is_perfect, options.rank, self.scorer.full.rows + 1.0)
        if not state.fold_fits:
            return self.scorer.costs(state.fit, options)
        terms = options.terms[options.terms != STAY]
        is_drop = state.inside[terms]
        errors = state.fold_fits.errors(drops=terms[is_drop], adds=terms[~is_drop])
        return errors if STAY in options.terms else errors[1:]

    def _standing(self, state: State) -> Standing:
        error = state.fold_fits.error if state.fold_fits else np.nan
        return Standing(self.scorer.rank(state.fit), self.scorer.deviance(state.fit), error)

    def _redundant(self, aliased: Ints) -> list[int]:
        """From the last term back, those that earlier terms span, until one needs a closer look."""
        layout = self.rules.layout
        terms, counts = np.unique(layout.owners[aliased], return_counts=True)
        is_plain = (counts == np.diff(layout.bounds)[terms]) & ~self.rules.keep[terms]
        is_plain &= ~np.isin(terms, layout.margins[0])
        return terms[::-1][np.logical_and.accumulate(is_plain[::-1])].tolist()

    def _droppable(self, state: State) -> Ints:
        may_leave, (inner, outer) = ~self.rules.keep, self.rules.layout.margins
        if len(inner):  # a term stays while an interaction that contains it does
            may_leave[inner[state.inside[outer]]] = False
        terms = np.array(state.terms, dtype=np.intp)
        return terms[may_leave[terms]]

    def _addable(self, state: State) -> Ints:
        may_enter, (inner, outer) = ~(state.inside | self.rules.barred), self.rules.layout.margins
        if len(inner):  # an interaction waits for its margins
            may_enter[outer[~state.inside[inner]]] = False
        return may_enter.nonzero()[0]


def first_best(costs: Floats) -> Ints:
    """The first of the options, in rows, that tie for the least cost."""
    least = costs.min(axis=0)
    return (costs <= least + TIE * abs(least)).argmax(axis=0)
