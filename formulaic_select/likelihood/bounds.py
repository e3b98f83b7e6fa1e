"""True limits on what a refit can do, from one step of the quadratic approximation.

Let the step add δ to η, and let it promise a change of Q = Σ curvature × δ² in the deviance. The
means μ + variance × δ satisfy the new model's score equations. If they are possible means, they are
a point of the dual problem, whose value no fit can beat. They are possible while the step's length,
max |δ|, is at most 1, and their divergence from μ is then at most Q times `_inflation`. This holds
for binomial and Poisson alike.
"""

import numpy as np

from ..arrays import Floats

# Room for rounding error, and for a fit that stopped just short of its optimum.
SLACK = 1e-3


def greatest_fall(promise: Floats, length: Floats) -> Floats:
    """The most that the deviance can fall in the model in which the step was taken."""
    return np.where(length <= 1, (1 + SLACK) * promise * _inflation(np.minimum(length, 1)), np.inf)


def least_rise(promise: Floats, length: Floats) -> Floats:
    """The least that the deviance must rise, if the step leads from an optimum to a sub-model.

    Here any share of the step gives a dual point, so a long step is shortened.
    """
    share = 1 / (1 + length)
    return (1 - SLACK) * promise * share * (2 - share * _inflation(1 - share))


def _inflation(length: Floats) -> Floats:
    """At least 2((1 + u) log(1 + u) − u) / u² wherever |u| ≤ length ≤ 1, by the power series."""
    return 1 + length / 3 + 2 * length**2 / 3
