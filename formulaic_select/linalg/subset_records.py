"""The best models that a search of subsets has met, and what it takes to beat them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask

# Costs this close are equal: rounding error must not choose the model.
TIE = 1e-10


class Subset(NamedTuple):
    terms: tuple[int, ...]  # in ascending order
    rss: float
    rank: int  # with the intercept


class Records:
    """One record for all models, or `by_size` one for each number of terms.

    A model costs ``scale[rank] * rss + shift[rank]``. Of equal costs, the one with fewer terms
    wins, and then the one with earlier terms.
    """

    def __init__(
        self, scale: Floats, shift: Floats, terms: int, max_terms: int, by_size: bool
    ) -> None:
        self.scale, self.shift, self.max_terms, self.by_size = scale, shift, max_terms, by_size
        self.holders: dict[int, Subset] = {}
        # For each size, a cost below `wins` takes the record, and one up to `ties` equals it.
        self.wins = np.where(np.arange(terms + 1) <= max_terms, np.inf, -np.inf)
        self.ties = np.full(terms + 1, -np.inf)

    def costs(self, rss: Floats | float, rank: Ints | int) -> Floats:
        return self.scale[rank] * rss + self.shift[rank]

    def could_beat(self, costs: Floats, sizes: Ints | int) -> Mask:
        return (costs < self.wins[sizes]) | (costs <= self.ties[sizes])

    def can_fall(self, costs: Floats, sizes: Ints, inside: Mask, allowed: Mask) -> bool:
        """Whether a model between `inside` and `allowed` may win, given each size's least cost."""
        if (costs < self.wins[sizes]).any():
            return True
        for size in sizes[costs <= self.ties[sizes]].tolist():
            fixed, free = inside.nonzero()[0].tolist(), (allowed & ~inside).nonzero()[0].tolist()
            if self._wins_tie(tuple(sorted(fixed + free[: size - len(fixed)]))):
                return True
        return False

    def offer(self, inside: Mask, rss: float, rank: int) -> None:
        size, cost = int(np.count_nonzero(inside)), self.costs(rss, rank)
        if not self.could_beat(cost, size):
            return
        subset = Subset(tuple(inside.nonzero()[0].tolist()), rss, rank)
        if cost >= self.wins[size] and not self._wins_tie(subset.terms):
            return
        low, high = cost - TIE * abs(cost), cost + TIE * abs(cost)
        if self.by_size:
            self.holders[size], self.wins[size], self.ties[size] = subset, low, high
        else:
            self.holders = {size: subset}
            self.wins[: self.max_terms + 1] = low
            self.ties[: size + 1], self.ties[size + 1 :] = high, -np.inf

    def _wins_tie(self, terms: tuple[int, ...]) -> bool:
        holder = self.holders.get(len(terms))
        return holder is None or terms < holder.terms
