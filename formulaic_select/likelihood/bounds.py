"""True limits on what a refit can do, from one step of the quadratic approximation.

Let the step add δ to η, and let it promise a change of Q = Σ curvature × δ² in the deviance. The
means μ + variance × δ satisfy the new model's score equations. If they are possible means, they are
a point of the dual problem, whose value no fit can beat. Call a row's *strain* the share that the
step takes off its rate, or off the probability of either class. The means are possible while no
strain passes 1, and their divergence from μ is then at most Q times `_inflation`.

Perfectly fitted rows are left out, since they would void every bound. That is safe: a model's least
deviance on some rows is no more than on all.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..families import Binomial, Family
from .quadratic import TINY, dot

# Room for rounding error, and for a fit that stopped just short of its optimum.
SLACK = 1e-3
# A step that floors and damping cost this many tolerances was shaped by them, and bounds nothing.
FELT = 1e3


class Strain(NamedTuple):
    """Of each step: the rows' greatest, and their mean by their parts of the promise."""

    greatest: Floats
    mean: Floats

    @classmethod
    def of(
        cls, family: Family, eta: Floats, shift: Floats, parts: Floats, counted: Mask
    ) -> "Strain":
        chances = family.mean(eta) * counted if isinstance(family, Binomial) else 0.0
        each = shift * (chances - counted)
        np.maximum(each, shift * chances, out=each)
        return cls(each.max(axis=-1), dot(each, parts) / (parts.sum(axis=-1) + TINY))


def greatest_fall(promise: Floats, strain: Strain) -> Floats:
    """The most that the deviance can fall in the model in which the step was taken."""
    is_possible = strain.greatest <= 1
    return np.where(is_possible, (1 + SLACK) * promise * _inflation(strain, is_possible), np.inf)


def least_rise(promise: Floats, strain: Strain) -> Floats:
    """The least that the deviance must rise, if the step leads from an optimum to a sub-model.

    Here any share of the step gives a dual point, so a long step is shortened.
    """
    share = 1 / np.maximum(1 + strain.mean, strain.greatest)
    return (1 - SLACK) * promise * share * (2 - share * _inflation(strain, share))


def _inflation(strain: Strain, share: Floats | Mask) -> Floats:
    """Of a share of the step. By its power series, a row's factor is at most 1 + u/3 + 2u²/3.

    That factor is 2((1 − u) log(1 − u) + u) / u², for a strain u.
    """
    return 1 + share * strain.mean * (1 + 2 * share * strain.greatest) / 3
