"""What adding or dropping each block of columns would do, for all blocks at once.

A block's entry or exit adds or removes a few orthonormal directions. The RSS changes by the
squared length of the response along them, so no candidate is ever fitted.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .span import Span
from .summary import column_squares

# Below this share of a column's sum of squares, a running difference has too few digits left.
DELICATE = 1e-4


class Changes(NamedTuple):
    """For each block: the rank that it moves, and sums over its directions for each target."""

    rank: Ints
    squares: Floats
    products: Floats  # with the first target


def gains(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of columns outside the model would add."""
    problem = span.problem
    unexplained = span.unexplained[starts]
    along = (problem.columns.T @ span.residuals)[starts]
    single = stops - starts == 1
    delicate = single & (unexplained <= DELICATE * problem.squares[starts])
    if delicate.any():
        outside = span.split(starts[delicate])[1]
        unexplained[delicate], along[delicate] = column_squares(outside), outside.T @ span.residuals
    fresh = unexplained > problem.floors[starts] ** 2
    changes = _of_singles(fresh, along / np.sqrt(np.where(fresh, unexplained, np.inf))[:, None])
    if not single.all():
        wide = np.flatnonzero(~single)
        columns = np.concatenate([np.arange(starts[block], stops[block]) for block in wide])
        outside = span.split(columns)[1] / np.maximum(problem.floors[columns], np.finfo(float).tiny)
        ends = np.cumsum((stops - starts)[wide])
        for block, end in zip(wide, ends, strict=True):
            directions, rank = _orthonormal(outside[:, end - stops[block] + starts[block] : end])
            _record(changes, block, directions[:, :rank].T @ span.residuals)
    return changes


def losses(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of the model's columns would take with it."""
    lengths = np.sqrt(column_squares(span.inverse.T))
    positions = np.full(len(span.unexplained), -1)
    positions[span.basis] = np.arange(len(span.basis))
    # The last entry of each array stands for the aliased columns, at position -1.
    along = np.zeros((len(span.basis) + 1, span.effects.shape[1]))
    along[:-1] = span.inverse @ span.effects / lengths[:, None]
    needed = np.arange(len(along)) < len(span.basis)
    if len(span.aliased):
        # A direction is not lost if an aliased column reaches it too.
        floors = np.maximum(span.problem.floors[span.aliased], np.finfo(float).tiny)
        stand_ins = span.axes @ span.problem.columns[:, span.aliased] / floors
        needed[:-1] = np.abs(span.inverse @ stand_ins).max(axis=1) <= lengths
        along[~needed] = 0.0
    first = positions[starts]
    changes = _of_singles(needed[first], along[first])
    for block in (stops - starts > 1).nonzero()[0]:
        own = positions[starts[block] : stops[block]]
        own = own[own >= 0]
        directions, _ = _orthonormal((span.inverse[own] / lengths[own, None]).T)
        if not needed[own].all():
            others = (span.aliased < starts[block]) | (span.aliased >= stops[block])
            turns, reach, _ = np.linalg.svd(directions.T @ stand_ins[:, others])
            directions = directions @ turns[:, np.count_nonzero(reach > 1) :]
        _record(changes, block, directions.T @ span.effects)
    return changes


def _of_singles(counts: np.ndarray, along: Floats) -> Changes:
    return Changes(counts.astype(np.intp), along * along, along * along[:, :1])


def _record(changes: Changes, block: np.integer, along: Floats) -> None:
    changes.rank[block] = len(along)
    changes.squares[block] = (along * along).sum(axis=0)
    changes.products[block] = along[:, 0] @ along


def _orthonormal(block: Floats) -> tuple[Floats, int]:
    """A basis by pivoted QR, and how many of its directions the block reaches by more than 1."""
    if not block.size:
        return block[:, :0], 0
    packed, _, reflectors, _, _ = lapack.dgeqp3(block)
    rank = np.count_nonzero(np.abs(packed.diagonal()) > 1)
    return lapack.dorgqr(packed[:, : len(reflectors)], reflectors)[0], int(rank)
