"""The exact best subset of terms, within a budget of work.

The budget counts operations, not seconds, so whether a search ends is the same on every machine.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from .problem import Problem
from .span import Span
from .subset_records import Records, Subset
from .subset_tree import TooMuchWork, Tree
from .summary import Summary

# About 20 seconds and 40 milliseconds.
GENEROUS_BUDGET, CHEAP_BUDGET = 20_000_000_000, 70_000_000
# A search whose opening takes more than this share of the budget would not end within it. Tuned.
OPENING_SHARE = 0.25

Seeds = Iterable[Sequence[int]]


@dataclass(frozen=True, eq=False)
class Subsets:
    """The models that have the terms in `keep`, each term's margins and a residual to spare.

    Term t has columns ``bounds[t]`` to ``bounds[t + 1]``. `keep` holds its own margins, and must
    itself be such a model. Both searches raise `TooMuchWork` where the budget is not enough.
    """

    summary: Summary
    intercept: bool
    bounds: Ints
    margins: Ints  # pairs of a term and an interaction that contains it, in two rows
    keep: Mask
    max_terms: int

    def best(
        self, scale: Floats, shift: Floats, budget: int = GENEROUS_BUDGET, seeds: Seeds = ()
    ) -> tuple[int, ...]:
        """The terms with the least ``scale[rank] * rss + shift[rank]``.

        Neither array may fall as the rank grows. Both are finite, and go up to the greatest rank
        that leaves a residual. `seeds` are good models among these, and can only save work.
        """
        # A column of zeros never helps, but would weaken every bound.
        problem = Problem.of(self.summary, self.intercept)
        varying = np.concatenate([[0], np.cumsum(problem.squares > problem.tolerances**2)])
        allowed = self.keep | (np.diff(varying[self.bounds]) > 0)
        allowed[self.margins[0]] = True
        records = Records(scale, shift, len(self.keep), self.max_terms, by_size=False)
        (found,) = self._search(problem, records, allowed, budget, seeds)
        return found.terms

    def best_by_size(self, budget: int = GENEROUS_BUDGET, seeds: Seeds = ()) -> list[Subset]:
        """For each number of terms that some model has, the one with the least RSS."""
        ranks = self.bounds[-1] + 2
        records = Records(np.ones(ranks), np.zeros(ranks), len(self.keep), self.max_terms, True)
        problem = Problem.of(self.summary, self.intercept)
        return self._search(problem, records, np.ones_like(self.keep), budget, seeds)

    def _search(
        self, problem: Problem, records: Records, allowed: Mask, budget: int, seeds: Seeds
    ) -> list[Subset]:
        rows = self.summary.count
        tree = Tree(problem, rows, self.intercept, self.bounds, self.margins, records, budget)
        free, room = allowed & ~self.keep, self.max_terms - int(self.keep.sum())
        # Where all the columns together can fit any response, nothing bounds the RSS.
        saturated = len(tree.columns(allowed)) + self.intercept >= rows
        listing = tree.listing_work(free & (tree.depths == 0) if saturated else free, room)
        if listing > budget and (saturated or tree.opening_work(allowed) > OPENING_SHARE * budget):
            raise TooMuchWork
        for seed in seeds:
            terms = np.isin(np.arange(len(allowed)), seed)
            tree.offer(terms, Span.of(problem, tree.columns(terms)))

        if saturated:
            tree.list_all(self.keep, allowed)
        elif listing > budget:
            tree.branch_and_bound(self.keep, allowed)
        else:
            _bound_or_list(tree, self.keep, allowed, listing)
        return [records.holders[size] for size in sorted(records.holders)]


def _bound_or_list(tree: Tree, keep: Mask, allowed: Mask, listing: int) -> None:
    """Bounds may save nearly all the work of listing, or none. They get as long as it takes."""
    trial = min(listing, tree.budget - listing)
    rest, tree.budget = tree.budget - trial, trial
    with suppress(TooMuchWork):
        return tree.branch_and_bound(keep, allowed)
    tree.budget = rest
    return tree.list_all(keep, allowed)
