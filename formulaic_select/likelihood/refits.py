"""The deviance after dropping or adding each block of columns, with as few fits as are safe.

The quadratic approximation puts the moves in order. A move is refitted unless a true bound shows
that it cannot be the best, and its fit is given up as soon as one does.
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
        self._models: dict[int, tuple[Span, Floats]] = {}

    @np.errstate(under="ignore")
    def deviances(self, costs: Costs, may_stay: bool = True) -> Floats:
        """Exact for any move that could cost the least, staying included. Others may be inf."""
        optimum, margin = (
            self.optimum,
            TIE_MARGIN * self.optimum.loss.tolerance(self.optimum.deviance),
        )
        found = np.where(self._change == 0, optimum.deviance, np.inf)
        staying = costs(np.array([optimum.deviance]), np.array([optimum.rank]))[0]
        best = staying if may_stay else np.inf

        def could_win(moves: Ints, least: Floats) -> Mask:
            return costs(np.maximum(least - margin, 0), self.rank[moves]) <= best

        def referee(moves: Ints, places: Ints, reached: Floats, least: Floats) -> Mask:
            nonlocal best
            best = min(best, costs(reached, self.rank[moves[places]]).min())
            return could_win(moves[places], least)

        waiting: Ints = np.flatnonzero(self._change)
        if not len(waiting):
            return found
        estimates, least = self._forecast()
        waiting = waiting[np.argsort(costs(estimates[waiting], self.rank[waiting]), kind="stable")]
        size = 1  # the favourite goes alone, to set the bar
        while len(waiting) and len(waiting := waiting[could_win(waiting, least[waiting])]):
            moves, waiting = self._next_batch(waiting, size)
            found[moves] = self._fit(moves, partial(referee, moves))
            if len(fitted := moves[np.isfinite(found[moves])]):
                best = min(best, costs(found[fitted], self.rank[fitted]).min())
            for move in fitted[~could_win(fitted, found[fitted])].tolist():
                del self._fits[move]  # each has a number for every row
            size = self._batch_size
        return found

    @np.errstate(under="ignore")
    def after(self, move: int) -> Optimum:
        """The optimum that a move leads to. It is fitted only if it has not been."""
        span, axes = self._model(move)
        if not self._change[move]:
            same = self.optimum
            return Optimum(self.likelihood, span, axes, same.eta, same.deviance, same.converged)
        if move not in self._fits:
            self._fit(np.array([move]))
        return Optimum(self.likelihood, span, axes, *self._fits[move])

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

    def _model(self, move: int) -> tuple[Span, Floats]:
        """The span after a move, and its axes. Only the latest are worth their memory."""
        if move not in self._models:
            self._models.clear()
            span, columns = self.optimum.span, np.arange(self.starts[move], self.stops[move])
            span = span.drop(columns) if move < self.drop_count else span.add(columns)
            self._models[move] = span, self.likelihood.axes(span)
        return self._models[move]

    def _outside(self, moves: Ints) -> Floats:
        return self._first.outside(self.likelihood.directions(self.starts[moves]))

    def _adding(self, moves: Ints) -> Steps:
        """The first steps, of single columns or of one block."""
        if self._single[moves[0]]:
            return self._first.adding_each(self._outside(moves))
        return self._first.growing_to(self._model(moves[0])[1])

    def _dropping(self, moves: Ints) -> Steps:
        """The first steps, of single columns or of one block."""
        if self._single[moves[0]]:
            return self._first.dropping_each(self._positions[self.starts[moves]])
        own = self._positions[self.starts[moves[0]] : self.stops[moves[0]]]
        steps = self._first.dropping_all(own[own >= 0])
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
        estimates, least = np.full((2, len(self.rank)), self.optimum.deviance)
        for moves in self._groups(self._change < 0):
            steps = self._dropping(moves)
            estimates[moves] += steps.promise
            least[moves] += least_rise(steps.promise, self._first.lengths(steps))
        for moves in self._groups(self._change > 0):
            steps = self._adding(moves)
            estimates[moves] -= steps.promise
            least[moves] -= greatest_fall(steps.promise, self._first.lengths(steps))
        return np.maximum(estimates, 0), least if self.optimum.converged else np.zeros_like(least)

    def _guesses(self, steps: Steps) -> Floats:
        eta, shift = self.optimum.eta, steps.shift
        return eta + modest_share(eta, max_norm(shift))[:, None] * shift

    def _start_smaller(self, moves: Ints) -> tuple[Floats, Floats]:
        """The axes after a drop, and a first guess, which a projection puts in that model."""
        axes, likelihood = self._model(moves[0])[1], self.likelihood
        place = likelihood.coordinates(axes, self._guesses(self._dropping(moves)))
        return axes[None], likelihood.loss.offset + place @ axes

    def _start_larger(self, moves: Ints) -> tuple[Floats, Floats]:
        """The axes after each addition, and its first guess."""
        if not self._single[moves[0]]:
            return self._model(moves[0])[1][None], self._guesses(self._adding(moves))
        old, new = self.optimum.axes, self._outside(moves)
        shared = np.broadcast_to(old, (len(moves), *old.shape))
        stack = np.concatenate([shared, new[:, None]], axis=1)
        return stack, self._guesses(self._first.adding_each(new))

    def _fit(self, moves: Ints, referee: Referee | None = None) -> Floats:
        """Fit a batch from its first steps, keep the fits, and give their deviances."""
        is_drop = moves[0] < self.drop_count
        axes, guesses = self._start_smaller(moves) if is_drop else self._start_larger(moves)
        fallback = self.likelihood.level if is_drop else self.optimum.eta
        found, converged = maximize_likelihood(self.optimum.loss, axes, guesses, fallback, referee)
        for place in np.flatnonzero(found.deviance < np.inf):
            fit = found.eta[place].copy(), float(found.deviance[place]), bool(converged[place])
            self._fits[int(moves[place])] = fit
        return found.deviance
