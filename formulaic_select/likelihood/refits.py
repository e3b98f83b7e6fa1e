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
from .bounds import greatest_fall, least_rise
from .first_steps import FirstSteps, Steps
from .loss import max_norm, modest_share
from .newton import Referee, maximize_likelihood
from .optimum import Optimum

Costs = Callable[[Floats, Ints], Floats]  # of each deviance and rank; it rises with the deviance
NO_BLOCKS = NO_COLUMNS, NO_COLUMNS
# Columns are handled together up to this many cells, which is tuned to stay in the cache.
BATCH_CELLS = 2**17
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
        self._single = self.stops - self.starts == 1
        self.rank = optimum.rank + self._change
        self._fits: dict[int, tuple[Floats, float, bool]] = {}
        self._spans: dict[int, Span] = {}
        self._least: Floats = np.zeros(len(self.rank))  # that each move's deviance can be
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
        if not len(waiting):
            return found
        estimates, self._least = self._forecast()
        waiting = waiting[np.argsort(costs(estimates[waiting], self.rank[waiting]), kind="stable")]
        size = 1  # the favourite goes alone, to set the bar
        while len(waiting) and len(waiting := waiting[could_win(waiting)]):
            moves, waiting = self._next_batch(waiting, size)
            reached = self._fit(moves, partial(referee, moves))
            best = min(best, costs(reached, self.rank[moves]).min())
            for move, deviance, wins in zip(moves.tolist(), reached, could_win(moves), strict=True):
                if wins:
                    found[move] = deviance
                else:
                    del self._fits[move]  # it may have been given up
            size = self._batch_size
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

    @cached_property
    def _positions(self) -> Ints:
        """Each column's place in the basis, or −1."""
        positions = np.full(len(self.likelihood.centre), -1)
        positions[self.optimum.basis] = np.arange(len(self.optimum.basis))
        return positions

    @property
    def _batch_size(self) -> int:
        return max(1, BATCH_CELLS // (len(self.optimum.eta) * (self.optimum.rank + 1)))

    def _next_batch(self, waiting: Ints, size: int) -> tuple[Ints, Ints]:
        """The first move, with others if they all add one column, and the moves that are left."""
        alike = self._single[waiting] & (self._change[waiting] > 0)
        chosen = np.flatnonzero(alike)[:size] if alike[0] else np.array([0])
        return waiting[chosen], np.delete(waiting, chosen)

    def _span(self, move: int) -> Span:
        if move not in self._spans:
            span, columns = self.optimum.span, np.arange(self.starts[move], self.stops[move])
            self._spans[move] = span.drop(columns) if move < self.drop_count else span.add(columns)
        return self._spans[move]

    def _new_axes(self, moves: Ints) -> Floats:
        """A stack, of single columns or of one block."""
        likelihood = self.likelihood
        if self._single[moves[0]]:
            return likelihood.directions[self.starts[moves], None]
        span = self._span(moves[0])
        return (likelihood.loadings(span)[self.optimum.rank :] @ likelihood.columns(span.basis))[
            None
        ]

    def _dropping(self, moves: Ints, coordinates: Floats) -> Steps:
        """The first steps, of single columns or of one block."""
        if self._single[moves[0]]:
            return self._first.dropping_each(self._positions[self.starts[moves]], coordinates)
        own = self._positions[self.starts[moves[0]] : self.stops[moves[0]]]
        steps = self._first.dropping_all(own[own >= 0], coordinates)
        if np.count_nonzero(own >= 0) > -self._change[moves[0]]:
            # Aliased columns will stand in for part of the block, so the step overstates the loss.
            return steps._replace(promise=np.zeros(1))
        return steps

    def _groups(self, wanted: Mask) -> Iterator[Ints]:
        """Single columns in batches, then each wider block alone."""
        singles = np.flatnonzero(wanted & self._single)
        size = max(FEWEST_FORECAST, BATCH_CELLS // len(self.optimum.eta))
        yield from (singles[start : start + size] for start in range(0, len(singles), size))
        yield from np.flatnonzero(wanted & ~self._single)[:, None]

    def _forecast(self) -> tuple[Floats, Floats]:
        """Each move's deviance by the approximation, and the least that it can really be."""
        optimum = self.optimum
        estimates, least = np.full((2, len(self.rank)), optimum.deviance)
        for moves in self._groups(self._change < 0):
            steps = self._dropping(moves, optimum.coordinates)
            estimates[moves] += steps.promise
            least[moves] += least_rise(steps.promise, self._first.strains(steps))
        for moves in self._groups(self._change > 0):
            shift = optimum.shifts.get(self.starts[moves[0]])
            if shift is None or self._single[moves[0]]:
                steps = self._first.adding(self._new_axes(moves))
                estimates[moves] -= steps.promise
                least[moves] -= greatest_fall(steps.promise, self._first.strains(steps))
            else:  # a block's first step costs as much as one from where its last fit ended
                estimates[moves], least[moves] = optimum.loss.deviance(optimum.eta + shift), 0.0
        least = np.maximum(least, 0) * optimum.converged
        drops = np.flatnonzero(self._change < 0)
        known = [optimum.least_without.get(start, 0.0) for start in self.starts[drops].tolist()]
        least[drops] = np.maximum(least[drops], known)
        return np.maximum(estimates, least), least

    def _raise_least(self, moves: Ints, least: Floats) -> None:
        self._least[moves] = np.maximum(self._least[moves], least)

    def _start_smaller(self, move: int) -> tuple[Floats, Floats]:
        """The columns after a drop, and a first guess, which a projection puts in that model."""
        optimum, likelihood, span = self.optimum, self.likelihood, self._span(move)
        eta = optimum.eta + optimum.shifts.get(self.starts[move], 0.0)
        steps = self._dropping(np.array([move]), likelihood.products(optimum.axes, eta))
        columns, loadings = likelihood.columns(span.basis), likelihood.loadings(span)
        nearest = likelihood.products(columns, _guesses(eta, steps)) @ loadings.T @ loadings
        return columns[None], likelihood.loss.offset + nearest @ columns

    def _start_larger(self, moves: Ints) -> tuple[Floats, Floats]:
        """The axes after each addition, and its first guess."""
        optimum, new = self.optimum, self._new_axes(moves)
        shifts = [optimum.shifts.get(start) for start in self.starts[moves].tolist()]
        is_fresh = np.array([shift is None for shift in shifts])
        guesses = np.array([optimum.eta if own is None else optimum.eta + own for own in shifts])
        if is_fresh.any():
            guesses[is_fresh] = _guesses(optimum.eta, self._first.adding(new[is_fresh]))
        shared = np.broadcast_to(optimum.axes, (len(moves), *optimum.axes.shape))
        return np.concatenate([shared, new], axis=1), guesses

    def _fit(self, moves: Ints, referee: Referee | None = None) -> Floats:
        """Fit a batch from its first steps, keep the fits, and give their deviances."""
        optimum, is_drop = self.optimum, moves[0] < self.drop_count
        axes, guesses = self._start_smaller(moves[0]) if is_drop else self._start_larger(moves)
        fallback = self.likelihood.level if is_drop else optimum.eta
        found, converged = maximize_likelihood(optimum.loss, axes, guesses, fallback, referee)
        self._raise_least(moves[converged], found.deviance[converged])
        for move, eta, deviance, settled in zip(moves.tolist(), *found[1:], converged, strict=True):
            self._fits[move] = eta.copy(), float(deviance), bool(settled)
            if referee:
                self._shifts[int(self.starts[move])] = eta - optimum.eta
        return found.deviance


def _guesses(eta: Floats, steps: Steps) -> Floats:
    return eta + modest_share(eta, max_norm(steps.shift))[:, None] * steps.shift
