"""Newton's method: the least deviance along some axes, with or without a penalty.

It takes a stack of models of one rank at once. Under separation there is no least deviance, and η
grows by about 1 a step, until the deviance has no more to give.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .bounds import greatest_fall
from .loss import Loss, are_uneven, max_norm, modest_share
from .quadratic import Quadratic, mixed

MOST_STEPS = 200
# Separation flattens a direction by about e a step, so the axes need turning only this often.
STEPS_PER_TURN = 6
# The quadratic approximation is close up to the first length, and leads downhill up to the second.
SHORT_STEP, SAFE_STEP = 0.1, 1.0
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
    """The optima, and whether each was reached. One that the referee stops has deviance inf.

    A rough fit ends with a step that promises less than the share `roughness` of the objective.
    """
    count = len(point.eta)
    found = Point(
        np.empty_like(point.coordinates), np.empty_like(point.eta), np.full(count, np.inf)
    )
    active, converged = np.arange(count), np.zeros(count, dtype=bool)
    for steps in range(MOST_STEPS):
        coordinates, eta, deviance = point
        scores, curvatures = loss.derivatives(eta)
        curvatures += loss.least_curvatures(eta, scores, deviance)
        if penalty is NO_PENALTY and not steps % STEPS_PER_TURN and are_uneven(curvatures, loss):
            axes = Quadratic(axes, curvatures).whitening @ axes
        step = penalty.step(Quadratic(axes, curvatures), scores, coordinates)
        shift = mixed(axes, step)
        fall, length = np.einsum("ij,ij->i", scores, shift), max_norm(shift)
        paid = penalty(coordinates)
        promise = np.abs(fall - (penalty(coordinates + step) - paid) / 2)
        # A short step keeps its promise to within promise × length, so the last needs no checking.
        is_rough = (length <= SAFE_STEP) & (promise < roughness * (deviance + paid))
        is_last = is_rough | (length < SHORT_STEP)
        left = promise * np.where(is_last, length, 1.0)
        going = ~is_rough & (left > loss.tolerance(deviance + paid))
        if not going.all():
            taken = is_last[:, None]
            last = Point(coordinates + taken * step, eta + taken * shift, deviance - fall)
            _record(found, active[~going], last.only(~going))
            converged[active[~going]] = True
        if referee and going.any():
            going &= referee(active, deviance, deviance - greatest_fall(fall, length))
        if not going.any():
            break
        if not going.all():
            active, axes, point = active[going], axes[going], point.only(going)
            scores, curvatures, step, shift = (
                scores[going],
                curvatures[going],
                step[going],
                shift[going],
            )
        if (wild := modest_share(point.eta, length[going]) < 1).any():
            # A row far on the wrong side has a slope and no curvature, and the steps would zigzag.
            lent = np.maximum(curvatures, LENT * np.abs(scores) / (1 + np.abs(point.eta)))
            tamer = Quadratic(axes[wild], lent[wild])
            step[wild] = penalty.step(tamer, scores[wild], point.coordinates[wild])
            shift = mixed(axes, step)
        point = _downhill(loss, penalty, point, step, shift)
    else:
        _record(found, active, point)
    found.deviance[found.deviance < PERFECT * loss.tolerance(0.0)] = 0.0
    return found, converged


def maximize_likelihood(
    loss: Loss, axes: Floats, guesses: Floats, fallback: Floats, referee: Referee | None = None
) -> tuple[Point, Mask]:
    """Each model starts from its guess, or from `fallback`, an η of them all, if that is better."""
    deviance, ceiling = loss.deviance(guesses), loss.deviance(fallback)
    eta = np.where((deviance < ceiling)[:, None], guesses, fallback)
    start = Point(np.zeros(axes.shape[:-1]), eta, np.minimum(deviance, ceiling))
    return minimize(loss, axes, start, referee=referee)


def _record(found: Point, models: Ints, point: Point) -> None:
    for whole, part in zip(found, point, strict=True):
        whole[models] = part


def _downhill(loss: Loss, penalty: Penalty, point: Point, step: Floats, shift: Floats) -> Point:
    """The point after each step, which is halved until the objective falls."""
    length, before = max_norm(shift), point.deviance + penalty(point.coordinates)
    shares = modest_share(point.eta, length)
    while True:
        coordinates = point.coordinates + shares[:, None] * step
        eta = point.eta + shares[:, None] * shift
        deviance = loss.deviance(eta)
        is_worse = (deviance + penalty(coordinates) >= before) & (shares * length > SAFE_STEP)
        if not is_worse.any():
            return Point(coordinates, eta, deviance)
        shares[is_worse] /= 2
