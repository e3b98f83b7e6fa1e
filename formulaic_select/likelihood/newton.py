"""Newton's method: the least deviance along some axes, with or without a penalty.

It takes a stack of models of one rank at once. Under separation there is no least deviance, and η
grows until the deviance has no more to give.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .bounds import FELT, Strain, greatest_fall
from .loss import Loss, max_norm, modest_share
from .quadratic import Quadratic, dot, mixed

MOST_STEPS = 200
# Up to this length a step leads downhill, and errs by less than its third-order term.
SAFE_STEP = 1.5
# A step that gains this many times its promise is following a separation, where the ratio is 1.26.
WINDFALL, MOST_DOUBLINGS = 1.15, 3
# Damping hides a flat direction if it takes this share of a step's promise, and of the tolerance.
HIDING = 0.01
# After a wild step, a row gets this share of the curvature that would stop it at η = 0. Tuned.
LENT = 0.1
# A deviance within this many tolerances of zero is zero, so that perfect fits tie.
PERFECT = 10

# From models' places in the stack, their deviances and the least those can become: which go on.
Referee = Callable[[Ints, Floats, Floats], Mask]


class Penalty:
    """What is added to the deviance. This one adds nothing."""

    def __call__(self, coordinates: Floats) -> Floats | float:
        return 0.0

    def step(self, quadratic: Quadratic, scores: Floats, coordinates: Floats) -> Floats:
        """To the least of the quadratic approximation plus the penalty."""
        return quadratic.step(scores)

    def only(self, models: Mask) -> "Penalty":
        return self


NO_PENALTY = Penalty()


class Point(NamedTuple):
    """One entry for each model. Without a penalty only η matters, and not its coordinates."""

    coordinates: Floats
    eta: Floats
    deviance: Floats

    def only(self, models: Mask) -> "Point":
        return Point(self.coordinates[models], self.eta[models], self.deviance[models])


def minimize(
    loss: Loss,
    axes: Floats,
    point: Point,
    penalty: Penalty = NO_PENALTY,
    referee: Referee | None = None,
    roughness: float = 0.0,
) -> tuple[Point, Mask]:
    """The optima, and whether each was reached. The referee may stop a model short of it.

    A rough fit ends with a step that promises less than the share `roughness` of the objective.
    """
    found = Point(*map(np.empty_like, point))
    active, converged = np.arange(len(point.eta)), np.zeros(len(point.eta), dtype=bool)
    for _ in range(MOST_STEPS):
        coordinates, eta, deviance = point
        objective = deviance + penalty(coordinates)
        tolerance = loss.tolerance(objective)
        scores, curvatures = loss.floored_derivatives(eta, deviance)
        quadratic = Quadratic(axes, curvatures)
        step = penalty.step(quadratic, scores, coordinates)
        shift = mixed(axes, step)
        damping = quadratic.damping(step) if penalty is NO_PENALTY else 0.0
        if np.any(damping > HIDING * np.maximum(dot(scores, shift), tolerance)):
            quadratic = Quadratic(axes := quadratic.whitening @ axes, curvatures)
            step = quadratic.step(scores)
            shift, damping = mixed(axes, step), quadratic.damping(step)
        sizes, squares = np.abs(shift), curvatures * shift**2
        length, promise = sizes.max(axis=1), squares.sum(axis=1)
        fall = 2 * dot(scores, shift) - promise
        # The last step needs no checking, if it is safe and its error is within the tolerance.
        is_safe = length <= SAFE_STEP
        error = np.where(is_safe, dot(squares, sizes), promise)
        going = (error > tolerance) & ~(is_safe & (promise < roughness * objective))
        converged[active] = ~going
        if referee and going.any():
            counted = loss.counted(scores, curvatures, deviance)
            felt = damping + squares.sum(axis=1, where=~loss.counted(0.0, curvatures, deviance))
            most = greatest_fall(fall, Strain.of(loss.family, eta, shift, squares, counted))
            least = np.where(felt > FELT * tolerance, 0, deviance - most)
            going &= referee(active, deviance, least)
        if not going.all():
            taken = is_safe[:, None]
            last = Point(coordinates + taken * step, eta + taken * shift, deviance - fall)
            _record(found, active, last)
        if not going.any():
            break
        if (wild := going & (modest_share(eta, length) < 1)).any():
            # A row far on the wrong side has a slope and no curvature, and the steps would zigzag.
            lent = np.maximum(curvatures, LENT * np.abs(scores) / (1 + np.abs(eta)))
            tamer = Quadratic(axes[wild], lent[wild])
            step[wild] = penalty.only(wild).step(tamer, scores[wild], coordinates[wild])
            shift = mixed(axes, step)
        if not going.all():
            active, axes, point = active[going], axes[going], point.only(going)
            loss, penalty = loss.only(going), penalty.only(going)
            step, shift, scores = step[going], shift[going], scores[going]
        point = _line_search(loss, penalty, point, step, shift, scores)
    else:
        _record(found, active, point)
    found.deviance[found.deviance < PERFECT * loss.tolerance(0.0)] = 0.0
    return found, converged


def maximize_likelihood(
    loss: Loss,
    axes: Floats,
    guesses: Floats,
    fallback: tuple[Floats, float],
    referee: Referee | None = None,
) -> tuple[Point, Mask]:
    """Each model starts from its guess, unless that is worse than an η of them all.

    The `fallback` is that η and its deviance.
    """
    deviance, (common, ceiling) = loss.deviance(guesses), fallback
    eta = np.where((deviance < ceiling)[:, None], guesses, common)
    start = Point(np.zeros(axes.shape[:-1]), eta, np.minimum(deviance, ceiling))
    return minimize(loss, axes, start, referee=referee)


def _record(found: Point, models: Ints, point: Point) -> None:
    for whole, part in zip(found, point, strict=True):
        whole[models] = part


def _line_search(
    loss: Loss, penalty: Penalty, point: Point, step: Floats, shift: Floats, scores: Floats
) -> Point:
    """Each step is halved until it keeps its promise, or doubled while it follows a separation."""

    def after(shares: Floats) -> tuple[Point, Floats]:
        coordinates = point.coordinates + shares[:, None] * step
        eta = point.eta + shares[:, None] * shift
        deviance = loss.deviance(eta)
        return Point(coordinates, eta, deviance), deviance + penalty(coordinates)

    length, before = max_norm(shift), point.deviance + penalty(point.coordinates)
    # About what the whole step should gain.
    promise = dot(scores, shift) - (point.deviance + penalty(point.coordinates + step) - before) / 2
    shares = modest_share(point.eta, length)
    moved, objective = after(shares)
    while (is_worse := (before - objective <= shares * promise / 2) & (shares * length > 1)).any():
        shares[is_worse] /= 2
        moved, objective = after(shares)
    growing = (point.deviance - moved.deviance > WINDFALL * promise) & (penalty is NO_PENALTY)
    for _ in range(MOST_DOUBLINGS if growing.any() else 0):
        shares *= 2
        further = after(shares)[0]
        growing &= further.deviance < moved.deviance - loss.tolerance(moved.deviance)
        growing &= modest_share(point.eta, shares * length) == 1
        if not growing.any():
            break
        _record(moved, np.flatnonzero(growing), further.only(growing))
    return moved
