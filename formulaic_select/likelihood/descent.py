"""Newton's method, for a stack of models of one rank at once.

A model is given by its axes: rows that span what it can add to η. Only η is tracked, so any such
rows will do. Under separation η grows by about 1 a step, until the deviance has no more to give.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from .axes import Axes
from .bounds import greatest_fall
from .loss import Loss, are_uneven, max_norm, modest_share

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


class Descent(NamedTuple):
    """One entry for each model. One that the referee stopped has an infinite deviance."""

    eta: Floats
    deviance: Floats
    converged: Mask


def descend(
    loss: Loss, axes: Axes, guesses: Floats, fallback: Floats, referee: Referee | None = None
) -> Descent:
    """Each model starts from its guess, or from `fallback`, an η of them all, if that is better."""
    count = len(guesses)
    found = Descent(np.empty_like(guesses), np.full(count, np.inf), np.zeros(count, dtype=bool))
    active, deviance, ceiling = np.arange(count), loss.deviance(guesses), loss.deviance(fallback)
    eta = np.where((deviance < ceiling)[:, None], guesses, fallback)
    deviance = np.minimum(deviance, ceiling)
    for steps in range(MOST_STEPS):
        scores, curvatures = loss.derivatives(eta)
        curvatures += loss.least_curvatures(eta, scores, deviance)
        if steps % STEPS_PER_TURN == 0 and are_uneven(curvatures, loss.weights):
            axes = axes.turned(axes.whitening(curvatures))
        shift = axes.newton_shift(curvatures, scores)
        promise, length = np.einsum("ij,ij->i", scores, shift), max_norm(shift)
        # A short step keeps its promise to within promise × length, so the last needs no checking.
        close = length < SHORT_STEP
        settled = np.abs(promise) * np.where(close, length, 1.0) <= loss.tolerance(deviance)
        if settled.any():
            done = active[settled]
            found.eta[done] = (eta + close[:, None] * shift)[settled]
            found.deviance[done], found.converged[done] = (deviance - promise)[settled], True
        going = ~settled
        if referee and going.any():
            going &= referee(active, deviance, deviance - greatest_fall(promise, length))
        if not going.any():
            break
        if (wild := modest_share(eta, length) < 1).any():
            # A row far on the wrong side has a slope and no curvature, and the steps would zigzag.
            lent = np.maximum(curvatures, LENT * np.abs(scores) / (1 + np.abs(eta)))
            shift[wild] = axes.only(wild).newton_shift(lent[wild], scores[wild])
            length = max_norm(shift)
        if not going.all():
            active, axes, eta = active[going], axes.only(going), eta[going]
            deviance, shift, length = deviance[going], shift[going], length[going]
        eta, deviance = _downhill(loss, eta, deviance, shift, length)
    else:
        found.eta[active], found.deviance[active] = eta, deviance
    found.deviance[found.deviance < PERFECT * loss.tolerance(0.0)] = 0.0
    return found


def _downhill(
    loss: Loss, eta: Floats, deviance: Floats, shift: Floats, length: Floats
) -> tuple[Floats, Floats]:
    """η and the deviance after each shift, which is halved until the deviance falls."""
    shares = modest_share(eta, length)
    moved = eta + shares[:, None] * shift
    after = loss.deviance(moved)
    while (worse := (after >= deviance) & (shares * length > SAFE_STEP)).any():
        shares[worse] /= 2
        moved[worse] = eta[worse] + shares[worse, None] * shift[worse]
        after[worse] = loss.deviance(moved[worse])
    return moved, after
