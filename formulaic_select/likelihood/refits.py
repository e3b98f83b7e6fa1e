"""The deviance after dropping or adding each block of columns, with as few fits as are safe.

The quadratic approximation puts the moves in order. A move is refitted unless a true bound shows
that it cannot be the best, and its fit is given up as soon as one does. What is learnt serves the
next step too: a drop can only cost more after another drop, and a move does much the same as it
would have done before.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..linalg.moves import Blocks, gains, losses
from ..linalg.span import NO_COLUMNS, Span
from .first_steps import FirstSteps
from .loss import max_norm, modest_share
from .newton import Referee, maximize_likelihood
from .optimum import Optimum

Costs = Callable[[Floats, Ints], Floats]  # of each deviance and rank; it rises with the deviance
NO_BLOCKS = NO_COLUMNS, NO_COLUMNS
# Columns are handled together up to this many cells, which is tuned to stay in the cache.
BATCH_CELLS = 2**19
FEWEST_FORECAST = 64  # columns that share each pass over the rows; tuned for speed
# Bounds are lowered by this many tolerances, so that moves which tie are all fitted.
TIE_MARGIN = 1e4


class Refits:
    """Moves are numbered with the drops first. Each `rank` counts the intercept."""

    def __init__(self, optimum: Optimum, drops: Blocks = NO_BLOCKS, adds: Blocks = NO_BLOCKS):
        self.optimum, self.likelihood = optimum, optimum.likelihood
        self.starts, self.stops = map(np.concatenate, zip(drops, adds, strict=True))
        self.drop_count = len(drops[0])
        lost = losses(optimum.span, *drops).rank if len(drops[0]) else NO_COLUMNS
        gained = gains(optimum.span, *adds).rank if len(adds[0]) else NO_COLUMNS
        self._change = np.concatenate([-lost, gained])
        self.rank = optimum.rank + self._change
        self._fits: dict[int, tuple[Floats, float, bool]] = {}
        self._spans: dict[int, Span] = {}
        self._least: Floats = np.zeros(len(self.rank))  # that each move's deviance can be
        known = [optimum.least_without.get(start, 0.0) for start in drops[0].tolist()]
        self._least[: self.drop_count] = known
        self._shifts: dict[int, Floats] = {}  # as an optimum's

    @np.errstate(under="ignore")
    def deviances(self, costs: Costs, may_stay: bool = True) -> Floats:
        """Exact for any move that could cost the least, staying included. Others may be inf."""
        optimum = self.optimum
        margin = TIE_MARGIN * optimum.loss.tolerance(optimum.deviance)
        found = np.where(self._change == 0, optimum.deviance, np.inf)
        staying = costs(np.array([optimum.deviance]), np.array([optimum.rank]))[0]
        best = staying if may_stay else np.inf

        def could_win(moves: Ints) -> Mask:
            return costs(np.maximum(self._least[moves] - margin, 0), self.rank[moves]) <= best

        def referee(moves: Ints, places: Ints, reached: Floats, least: Floats) -> Mask:
            nonlocal best
            best = min(best, costs(reached, self.rank[moves[places]]).min())
            self._raise_least(moves[places], least)
            return could_win(moves[places])

        waiting: Ints = np.flatnonzero(self._change)
        if not (len(waiting) and len(waiting := waiting[could_win(waiting)])):
            return found
        estimates = self._forecast(waiting)[waiting]
        waiting = waiting[np.argsort(costs(estimates, self.rank[waiting]), kind="stable")]
        while len(waiting) and len(waiting := waiting[could_win(waiting)]):
            is_favourite = not self._shifts  # it goes alone and to the end, to set the bar
            moves, waiting = self._next_batch(waiting, 1 if is_favourite else self._batch_size)
            reached = self._fit(moves, None if is_favourite else partial(referee, moves))
            best = min(best, costs(np.maximum(reached, self._least[moves]), self.rank[moves]).min())
            for move, deviance, wins in zip(moves.tolist(), reached, could_win(moves), strict=True):
                self._shifts[int(self.starts[move])] = self._fits[move][0] - optimum.eta
                if wins:
                    found[move] = deviance
                else:
                    del self._fits[move]  # it may have been given up
        return found

    @np.errstate(under="ignore")
    def after(self, move: int) -> Optimum:
        """The optimum that a move leads to. It is fitted only if it has not been."""
        optimum, span = self.optimum, self._span(move)
        if not self._change[move]:
            return Optimum(self.likelihood, span, optimum.eta, optimum.deviance, optimum.converged)
        if move not in self._fits:
            self._fit(np.array([move]))
        # An addition's shift lies in the larger model for as long as nothing is dropped.
        is_drop = move < self.drop_count
        alike = np.flatnonzero(self._change < 0 if is_drop else self._change > 0)
        alike, known = alike[alike != move], optimum.shifts | self._shifts
        starts = self.starts[alike].tolist()
        shifts = {start: known[start] for start in known.keys() & starts}
        least = dict(zip(starts, self._least[alike].tolist(), strict=True)) if is_drop else {}
        return Optimum(self.likelihood, span, *self._fits[move], shifts, least)

    @np.errstate(under="ignore")
    def measured(self, measure: Callable[[Optimum], float]) -> Floats:
        """Any measure of the optimum after each move."""
        found = np.empty(len(self.rank))
        waiting: Ints = np.flatnonzero(self._change)
        for move in np.flatnonzero(self._change == 0).tolist():
            found[move] = measure(self.after(move))
        while len(waiting):
            moves, waiting = self._next_batch(waiting, self._batch_size)
            self._fit(moves)
            found[moves] = [measure(self.after(move)) for move in moves.tolist()]
            self._fits.clear()
            self._spans.clear()
        return found

    @cached_property
    def _first(self) -> FirstSteps:
        return FirstSteps(self.optimum)

    @property
    def _batch_size(self) -> int:
        return max(1, BATCH_CELLS // (len(self.optimum.eta) * (self.optimum.rank + 1)))

    def _next_batch(self, waiting: Ints, size: int) -> tuple[Ints, Ints]:
        """The first move, with others that change the rank alike, and the moves that are left."""
        change = self._change[waiting]
        chosen = np.flatnonzero(change == change[0])[:size]
        return waiting[chosen], np.delete(waiting, chosen)

    def _span(self, move: int) -> Span:
        if move not in self._spans:
            span, columns = self.optimum.span, np.arange(self.starts[move], self.stops[move])
            self._spans[move] = span.drop(columns) if move < self.drop_count else span.add(columns)
        return self._spans[move]

    def _new_axes(self, moves: Ints) -> Floats:
        """A stack, for additions of one rank."""
        rank = self._change[moves[0]]
        columns = self.starts[moves, None] + np.arange(rank)
        for place in np.flatnonzero(self.stops[moves] - self.starts[moves] > rank):
            columns[place] = self._span(moves[place]).basis[-rank:]  # the others are aliased
        return self.likelihood.directions[columns]

    def _members(self, drops: Ints) -> list[Ints]:
        """The places in the basis of the columns that each takes away."""
        basis = self.optimum.basis
        is_inside = (self.starts[drops, None] <= basis) & (basis < self.stops[drops, None])
        return [own.nonzero()[0] for own in is_inside]

    def _in_batches(self, additions: Ints) -> Iterator[Ints]:
        """Each of one rank."""
        for rank in set(self._change[additions].tolist()):
            moves = additions[self._change[additions] == rank]
            size = max(FEWEST_FORECAST, BATCH_CELLS // len(self.optimum.eta)) // rank + 1
            yield from (moves[start : start + size] for start in range(0, len(moves), size))

    def _forecast(self, moves: Ints) -> Floats:
        """Bound these moves by their first steps, and estimate the deviance after each."""
        optimum, first, drops = self.optimum, self._first, moves[moves < self.drop_count]
        estimates, least = np.full((2, len(self.rank)), optimum.deviance)
        for batch in self._in_batches(moves[moves >= self.drop_count]):
            steps = first.adding(self._new_axes(batch))
            estimates[batch] -= steps.promise
            least[batch] -= first.greatest_falls(steps)
        if len(drops):
            blocks = self._members(drops)
            steps = first.dropping(blocks)
            # Where aliased columns will stand in for part of a block, the step overstates the loss.
            steps.promise[list(map(len, blocks)) != -self._change[drops]] = 0.0
            estimates[drops] += steps.promise
            least[drops] += first.least_rises(steps)
        if optimum.converged:
            self._raise_least(moves, least[moves])
        for move in drops:  # the approximation knows nothing of a column that separates
            if (shift := optimum.shifts.get(self.starts[move])) is not None:
                estimates[move] = optimum.loss.deviance(optimum.eta + shift)
        return np.maximum(estimates, self._least)

    def _raise_least(self, moves: Ints, least: Floats) -> None:
        self._least[moves] = np.maximum(self._least[moves], least)

    def _start_smaller(self, moves: Ints) -> tuple[Floats, Floats]:
        """The columns after each drop, and its first guess."""
        optimum, bases, guesses = self.optimum, [], []
        for move, members in zip(moves.tolist(), self._members(moves), strict=True):
            shift = optimum.shifts.get(self.starts[move], 0.0)
            guesses.append(self._first.without(members, optimum.eta + shift))
            others = np.delete(optimum.basis, members)
            bases.append(self._span(move).basis if len(optimum.aliased) else others)
        return self.likelihood.columns(np.array(bases)), np.array(guesses)

    def _start_larger(self, moves: Ints) -> tuple[Floats, Floats]:
        """The axes after each addition, and its first guess."""
        optimum, new = self.optimum, self._new_axes(moves)
        shifts = [optimum.shifts.get(start) for start in self.starts[moves].tolist()]
        is_fresh = np.array([shift is None for shift in shifts])
        guesses = np.array([optimum.eta if own is None else optimum.eta + own for own in shifts])
        if is_fresh.any():
            shift = self._first.adding(new[is_fresh]).shift
            guesses[is_fresh] += modest_share(optimum.eta, max_norm(shift))[:, None] * shift
        shared = np.broadcast_to(optimum.axes, (len(moves), *optimum.axes.shape))
        return np.concatenate([shared, new], axis=1), guesses

    def _fit(self, moves: Ints, referee: Referee | None = None) -> Floats:
        """Fit a batch from its first steps, keep the fits, and give their deviances."""
        optimum, is_drop = self.optimum, moves[0] < self.drop_count
        axes, guesses = self._start_smaller(moves) if is_drop else self._start_larger(moves)
        fallback = self.likelihood.level if is_drop else (optimum.eta, optimum.deviance)
        found, converged = maximize_likelihood(optimum.loss, axes, guesses, fallback, referee)
        self._raise_least(moves[converged], found.deviance[converged])
        for move, eta, deviance, settled in zip(moves.tolist(), *found[1:], converged, strict=True):
            self._fits[move] = eta.copy(), float(deviance), bool(settled)
        return found.deviance
