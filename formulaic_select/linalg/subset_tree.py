"""Two ways through all the subsets of terms: by branch and bound, and one by one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .moves import gains, losses
from .problem import Problem
from .span import Span
from .subset_bounds import least_rank, least_rss
from .subset_records import Records

# Work is counted in operations of a little under a nanosecond. These three are tuned to timings.
STEP, PER_BLOCK, PER_CELL = 80_000, 50_000, 3
# A search is given up once a branch's pace foretells this many times its budget. In 20 trials that
# spared every search that needed a quarter of the budget, and half of those that needed 80%.
HOPELESS = 1.5
# A model of this many free terms has more subsets than could ever be listed.
MOST_LISTED = 64
# An RSS found by subtraction may be wrong by this share of the RSS before.
SUBTRACTION_ERROR = 1e-8


class TooMuchWork(Exception):
    """The best subset cannot be found within the budget."""


class Branch(NamedTuple):
    """The models that have all the terms `inside`, and only terms that are `allowed`."""

    inside: Mask
    allowed: Mask
    around: Span  # of the allowed terms, and perhaps of others
    surplus: Ints  # the columns of those others
    siblings: int = 0  # how many larger branches of the same parent remain


@dataclass(eq=False)
class Tree:
    problem: Problem
    rows: int
    intercept: bool
    bounds: Ints
    margins: Ints
    records: Records
    budget: float  # what is left of it

    @cached_property
    def widths(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def depths(self) -> Ints:
        """Each term's number of margins. In this order, margins come before interactions."""
        return np.bincount(self.margins[1], minlength=len(self.widths))

    def columns(self, terms: Mask) -> Ints:
        return terms.repeat(self.widths).nonzero()[0]

    def step_work(self, terms: Mask) -> int:
        """The work of adding or dropping one of these terms, and of weighing them all."""
        widths = self.widths[terms]
        cells = int(widths.sum()) * len(self.problem.columns)
        return STEP + PER_BLOCK * int(np.count_nonzero(widths > 1)) + PER_CELL * cells

    def opening_work(self, terms: Mask) -> int:
        """The work of branch and bound before its first branch."""
        return int(np.count_nonzero(terms)) * self.step_work(terms)

    def listing_work(self, terms: Mask, room: int) -> int:
        """The work of listing all choices of up to `room` of these terms."""
        count, most = int(np.count_nonzero(terms)), min(room, self.rows - 2, MOST_LISTED)
        return 2 * self.step_work(terms) * sum(math.comb(count, size) for size in range(most))

    def spend(self, work: float) -> None:
        if work > self.budget:
            raise TooMuchWork
        self.budget -= work

    def offer(self, terms: Mask, span: Span) -> None:
        if (rank := len(span.basis) + self.intercept) < self.rows:
            self.records.offer(terms, span.rss, rank)

    def list_all(self, inside: Mask, allowed: Mask) -> None:
        """Try every model between the two."""
        self.spend(2 * self.step_work(allowed))
        free = (allowed & ~inside).nonzero()[0]
        span = Span.of(self.problem, self.columns(inside), growing=True)
        self._extend(inside, span, free[self.depths[free].argsort(kind="stable")], 0)

    def _extend(self, inside: Mask, span: Span, free: Ints, added: int) -> None:
        if added > MOST_LISTED:
            raise TooMuchWork
        self.offer(inside, span)
        size, rank = int(np.count_nonzero(inside)), len(span.basis) + self.intercept
        if not len(free) or rank >= self.rows:
            return
        ready = np.ones(len(inside), dtype=bool)
        ready[self.margins[1, ~inside[self.margins[0]]]] = False
        positions = ready[free].nonzero()[0]
        terms, rss = free[positions], np.zeros(len(positions))
        if size + 1 == self.records.max_terms:  # the last term is chosen without fitting each
            self.spend(self.step_work(ready))
            gained = gains(span, self.bounds[terms], self.bounds[terms + 1]).moments[:, 0]
            rss = np.maximum(span.rss * (1 - SUBTRACTION_ERROR) - gained, 0.0)
        costs = self.records.costs(rss, rank)
        sizes = np.arange(size + 1, min(size + len(free), self.records.max_terms) + 1)
        for move in costs.argsort(kind="stable"):
            if not self.records.could_beat(costs[move], sizes).any():
                break
            self.spend(STEP + PER_CELL * math.prod(self.problem.columns.shape) // 4)
            term, larger = terms[move], inside.copy()
            larger[term] = True
            grown = span.add(np.arange(self.bounds[term], self.bounds[term + 1]))
            self._extend(larger, grown, free[positions[move] + 1 :], added + 1)

    def branch_and_bound(self, inside: Mask, allowed: Mask) -> None:
        """Try the models between the two that no bound rules out."""
        self.spend(self.opening_work(allowed))
        span = Span.of(self.problem, self.columns(allowed))
        self._eliminate(inside, allowed.copy(), span)
        budget = self.budget
        for branch in self._branches(inside, allowed, span):
            floor = self.budget - HOPELESS * budget / (branch.siblings or 1)
            stack = [iter([branch])]
            while stack:
                if self.budget < floor:
                    raise TooMuchWork
                if (following := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(self._visit(following))

    def _eliminate(self, inside: Mask, model: Mask, span: Span) -> None:
        """Set first records by backward elimination, so that the bounds bite from the start."""
        self.offer(model, span)
        while len(free := (model & ~inside).nonzero()[0]):
            term = free[by_worth(free, self._losses(span, free)[0], self.margins)[-1]]
            model[term] = False
            span = span.drop(np.arange(self.bounds[term], self.bounds[term + 1]))
            self.offer(model, span)

    def _visit(self, branch: Branch) -> Iterator[Branch]:
        inside, allowed = branch.inside, branch.allowed
        if np.count_nonzero(inside) + 1 >= self.records.max_terms:
            self.list_all(inside, allowed)
            return
        self.spend(self.step_work(allowed))
        span = branch.around.drop(branch.surplus)
        self.offer(allowed, span)
        yield from self._branches(inside, allowed, span)

    def _branches(self, inside: Mask, allowed: Mask, span: Span) -> Iterator[Branch]:
        """Branch j drops the j-th most useful free term, and keeps those before it."""
        free: Ints = (allowed & ~inside).nonzero()[0]
        if not len(free):
            return
        free, costs = self._least_costs(inside, free, span)
        sizes = np.count_nonzero(allowed) - 1 - np.arange(len(free))
        hopeful = np.flatnonzero(self.records.could_beat(costs, sizes).any(axis=1))
        for siblings, j in reversed(list(enumerate(hopeful))):
            kept, left = inside.copy(), allowed.copy()
            kept[free[:j]], left[free[j]] = True, False
            left[self.margins[1, self.margins[0] == free[j]]] = False
            if self.records.can_fall(costs[j], sizes, kept, left):
                yield Branch(kept, left, span, self.columns(allowed & ~left), siblings)

    def _least_costs(self, inside: Mask, free: Ints, span: Span) -> tuple[Ints, Floats]:
        """The free terms in order, and a bound on branch j's models that drop k more of them."""
        width = int(self.widths[free].sum())
        self.spend(STEP + 40 * width**2 + width**3 // 4)  # mostly an eigenvalue; tuned
        lost, own = self._losses(span, free)
        shared = own < self.widths[free]
        # Terms that stand in for each other escape the bounds, so they are settled first.
        order = by_worth(free, np.where(shared, np.inf, lost), self.margins)
        free, lost, own = free[order], lost[order], own[order]
        whole = (~shared[order]).nonzero()[0]
        widths = self.widths[free]
        columns = _ranges(self.bounds[free[whole]], widths[whole])
        rank = self.intercept + self._rank(inside, span) + least_rank(own)
        costs = self.records.costs(least_rss(span, lost, columns, widths, whole), rank)
        steps = np.arange(len(free))
        return free, np.where(steps[:, None] + steps < len(free), costs, np.inf)

    def _rank(self, terms: Mask, around: Span) -> int:
        columns = self.columns(terms)
        if not len(around.aliased):
            return len(columns)
        self.spend(5 * self.step_work(terms))
        return len(Span.of(self.problem, columns).basis)

    def _losses(self, span: Span, terms: Ints) -> tuple[Floats, Ints]:
        """The RSS and the rank that each term would take with it."""
        changes = losses(span, self.bounds[terms], self.bounds[terms + 1])
        lost = changes.moments[:, 0]
        return np.where(lost > self.problem.perfect_rss, lost, 0.0), changes.rank


def by_worth(terms: Ints, worth: Floats, margins: Ints) -> Ints:
    """An order of these terms with the worthiest first, but each margin before its interactions."""
    if not margins.size:
        return np.argsort(-worth, kind="stable")
    (inner, outer), count = margins, max(margins.max(), terms.max()) + 1
    lifted = np.zeros(count)
    lifted[terms] = worth
    np.maximum.at(lifted, inner, lifted[outer])
    return np.lexsort([np.bincount(outer, minlength=count)[terms], -lifted[terms]])


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    return (starts - lengths.cumsum() + lengths).repeat(lengths) + np.arange(lengths.sum())
