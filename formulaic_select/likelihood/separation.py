"""Which rows a model predicts perfectly, and which coefficients have no finite estimate.

A row is separated if some direction moves its η towards the infinity that fits it, and moves no
row's η any other way. The fit itself proves that most rows are not. Such a direction must leave all
of those alone, and only if one is left is there a linear program to solve.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from ..arrays import Floats, Mask
from ..linalg.roots import stacked_factor
from ..linalg.summary import ALIASED
from .optimum import Optimum
from .quadratic import Quadratic, row_blocks

# A fit leaves separated rows with scores of about a tolerance. Below this many, a row is suspect.
SUSPECT = 1e4
# For rows of length one, a smaller margin is within the error of the linear program.
LEAST_MARGIN = 1e-8
CONSTRAINTS_PER_ROUND = 200


class Separation(NamedTuple):
    """A coefficient is marked if the rows that are not separated leave it undetermined.

    So complete separation marks them all.
    """

    rows: Mask
    intercept: bool
    slopes: Mask  # on the basis


@np.errstate(under="ignore")
def find_separation(optimum: Optimum) -> Separation:
    loss = optimum.loss
    separated = np.zeros(len(loss.y), dtype=bool)
    infinite = np.zeros(len(optimum.coefficient_map), dtype=bool)
    suspects = ~_cleared(optimum)
    if suspects.any() and (free := _unseen_directions(optimum, ~suspects)).size:
        moving = suspects.copy()
        moving[suspects] = _has_part_along(optimum.design[suspects], free)
        normals = optimum.design[moving] @ free
        sides = loss.family.open_sides(loss.y[moving])
        normals *= (sides / np.linalg.norm(normals, axis=1))[:, None]
        separated[moving] = _separable(normals, optimum.coordinates @ free)
    if separated.any():
        infinite = _has_part_along(optimum.coefficient_map, _unseen_directions(optimum, ~separated))
    return Separation(separated, bool(infinite[0]), infinite[1:])


def _cleared(optimum: Optimum) -> Mask:
    """Rows that are proven not to be separated.

    The proof is a set of scores that balance exactly, each with the sign of its row's open side:
    any direction that helps one of those rows must then harm another (Stiemke's lemma).
    """
    loss, axes = optimum.loss, optimum.axes
    scores, curvatures = loss.derivatives(optimum.eta)
    closed = loss.family.open_sides(loss.y) == 0
    cleared = closed | (np.abs(scores) > SUSPECT * loss.tolerance(optimum.deviance))
    floors = loss.least_curvatures(optimum.eta, scores, optimum.deviance)
    while True:
        shift = Quadratic(axes, np.where(cleared, curvatures, floors)).shift(scores * cleared)
        doubtful = cleared & ~closed & (np.abs(curvatures * shift) > np.abs(scores) / 2)
        if not doubtful.any():
            return cleared
        cleared &= ~doubtful


def _unseen_directions(optimum: Optimum, rows: Mask) -> Floats:
    """Orthonormal columns that span the coordinates which leave these rows' η alone."""
    if not rows.any() or not optimum.rank:
        return np.eye(optimum.rank)
    design, roots = optimum.design, rows * np.sqrt(optimum.loss.weights)
    blocks = (design[own] * roots[own, None] for own in row_blocks(*optimum.axes.shape))
    _, lengths, directions = np.linalg.svd(stacked_factor(blocks, optimum.rank))
    return directions[np.count_nonzero(lengths > ALIASED) :].T


def _has_part_along(vectors: Floats, directions: Floats) -> Mask:
    return np.abs(vectors @ directions).max(axis=1, initial=0) > ALIASED * np.abs(vectors).max(1)


def _separable(normals: Floats, hint: Floats) -> Mask:
    """The rows in which normals @ d can be positive, while it is negative in none."""
    if (normals @ hint > LEAST_MARGIN * np.linalg.norm(hint)).all():
        return np.ones(len(normals), dtype=bool)
    found = np.zeros(len(normals), dtype=bool)
    # Rows once found bind no longer: enough of their direction undoes any harm from the next.
    while len(left := np.flatnonzero(~found)):
        gained = _widest_margins(normals[left], hint) > LEAST_MARGIN
        if not gained.any():
            break
        found[left[gained]] = True
    return found


def _widest_margins(normals: Floats, hint: Floats) -> Floats:
    """normals @ d, for the d in the unit cube that gives the greatest sum with none negative.

    Few rows bind, so the program is given only those that have been violated.
    """
    binding, margins = np.zeros(len(normals), dtype=bool), normals @ hint
    while True:
        binding[np.argsort(np.where(binding, np.inf, margins))[:CONSTRAINTS_PER_ROUND]] = True
        solution = linprog(
            -normals.sum(axis=0),
            A_ub=-normals[binding],
            b_ub=np.zeros(np.count_nonzero(binding)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": LEAST_MARGIN / 10},
        )
        margins = normals @ solution.x
        if (margins[~binding] > -LEAST_MARGIN / 10).all():
            return margins
