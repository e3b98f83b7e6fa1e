"""True limits on what a refit can do, from one step of the quadratic approximation.

Let the step add δ to η, and let it promise a change of Q = Σ curvature × δ² in the deviance. The
means μ + variance × δ satisfy the new model's score equations. If they are possible means, they are
a point of the dual problem, whose value no fit can beat. Call the step's *strain* the greatest
share that it takes off any probability or rate. The means are possible while that is at most 1, and
their divergence from μ is then at most Q times `_inflation`.

Perfectly fitted rows are left out, since they would void every bound. That is safe: a model's least
deviance on some rows is no more than on all.
"""

import numpy as np

from ..arrays import Floats, Mask
from ..families import Binomial, Family

# Room for rounding error, and for a fit that stopped just short of its optimum.
SLACK = 1e-3
# A step that floors and damping cost this many tolerances was shaped by them, and bounds nothing.
FELT = 1e3


def strains(family: Family, eta: Floats, shift: Floats, counted: Mask) -> Floats:
    if not isinstance(family, Binomial):
        return -(shift * counted).min(axis=-1, initial=0)
    chances = family.mean(eta)
    falling, rising = shift * ((1 - chances) * counted), shift * (chances * counted)
    return np.maximum(-falling.min(axis=-1), rising.max(axis=-1))


def greatest_fall(promise: Floats, strain: Floats) -> Floats:
    """The most that the deviance can fall in the model in which the step was taken."""
    return np.where(strain <= 1, (1 + SLACK) * promise * _inflation(np.minimum(strain, 1)), np.inf)


def least_rise(promise: Floats, strain: Floats) -> Floats:
    """The least that the deviance must rise, if the step leads from an optimum to a sub-model.

    Here any share of the step gives a dual point, so a long step is shortened.
    """
    share = 1 / (1 + strain)
    return (1 - SLACK) * promise * share * (2 - share * _inflation(1 - share))


def _inflation(strain: Floats) -> Floats:
    """At least 2((1 + u) log(1 + u) − u) / u² wherever u ≥ −strain ≥ −1, by the power series."""
    return 1 + strain / 3 + 2 * strain**2 / 3
