"""What adding or dropping each block of columns would do, for all blocks at once.

A block's entry or exit adds or removes a few orthonormal directions. The RSS changes by the
squared length of the response along them, so no candidate is ever fitted.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints, Mask
from .span import Span
from .summary import column_squares

# Below this share of its first value, a running difference has too few digits left.
DELICATE = 1e-4


class Changes(NamedTuple):
    """For each block: the rank that it moves, and the `moments` along its directions."""

    rank: Ints
    moments: Floats


def moments(along: Floats) -> Floats:
    """For each row of target values: their products with the first, then the others' squares."""
    products = along * along[:, :1]
    return products if along.shape[1] == 1 else np.hstack([products, along[:, 1:] ** 2])


def gains(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of columns outside the model would add."""
    problem, single = span.problem, stops - starts == 1
    unexplained, along = remainders(span, starts, single)
    fresh = unexplained > problem.floors[starts] ** 2
    along /= np.sqrt(np.where(fresh, unexplained, np.inf))[:, None]
    changes = Changes(fresh.astype(np.intp), moments(along))
    if not single.all():
        wide = np.flatnonzero(~single)
        columns = np.concatenate([np.arange(starts[block], stops[block]) for block in wide])
        outside = span.split(columns)[1] / np.maximum(problem.floors[columns], np.finfo(float).tiny)
        parts = np.split(outside, np.cumsum((stops - starts)[wide])[:-1], axis=1)
        for block, part in zip(wide, parts, strict=True):
            directions, rank = _orthonormal(part)
            _record(changes, block, directions[:, :rank].T @ span.residuals)
    return changes


def remainders(span: Span, columns: Ints, wanted: Mask) -> tuple[Floats, Floats]:
    """The span's outlook for some columns, afresh for `wanted` ones whose digits are gone."""
    assert span.outlook, "only a growing span has an outlook"
    problem, response = span.problem, span.problem.targets[:, 0]
    squares, products = span.outlook.squares[columns], span.outlook.products[columns]
    if span.rss < DELICATE**2 * (response @ response):
        products = (problem.columns.T @ span.residuals)[columns]
    if (delicate := wanted & (squares <= DELICATE * problem.squares[columns])).any():
        outside = span.split(columns[delicate])[1]
        squares[delicate], products[delicate] = column_squares(outside), outside.T @ span.residuals
    return squares, products


def losses(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of the model's columns would take with it."""
    size, inverse = len(span.basis), span.inverse
    lengths = np.sqrt(column_squares(inverse.T))
    along = inverse @ span.effects / lengths[:, None]
    positions = np.full(len(span.problem.floors), size)  # past the basis, for an aliased column
    positions[span.basis] = np.arange(size)
    needed = np.arange(size + 1) < size
    if len(span.aliased):
        # A direction is not lost if an aliased column reaches it too.
        floors = np.maximum(span.problem.floors[span.aliased], np.finfo(float).tiny)
        stand_ins = span.axes @ span.problem.columns[:, span.aliased] / floors
        needed[:-1] = np.abs(inverse @ stand_ins).max(axis=1) <= lengths
        along = np.pad(along, [(0, 1), (0, 0)]) * needed[:, None]
    first = positions[starts]
    changes = Changes(needed[first].astype(np.intp), moments(along[first]))
    for block in (stops - starts > 1).nonzero()[0]:
        own = positions[starts[block] : stops[block]]
        own = own[own < size]
        directions, _ = _orthonormal((inverse[own] / lengths[own, None]).T)
        if not needed[own].all():
            others = (span.aliased < starts[block]) | (span.aliased >= stops[block])
            turns, reach, _ = np.linalg.svd(directions.T @ stand_ins[:, others])
            directions = directions @ turns[:, np.count_nonzero(reach > 1) :]
        _record(changes, block, directions.T @ span.effects)
    return changes


def _record(changes: Changes, block: np.integer, along: Floats) -> None:
    changes.rank[block], changes.moments[block] = len(along), moments(along).sum(axis=0)


def _orthonormal(block: Floats) -> tuple[Floats, int]:
    """A basis by pivoted QR, and how many of its directions the block reaches by more than 1."""
    if not block.size:
        return block[:, :0], 0
    packed, _, reflectors, _, _ = lapack.dgeqp3(block)
    rank = np.count_nonzero(np.abs(packed.diagonal()) > 1)
    return lapack.dorgqr(packed[:, : len(reflectors)], reflectors)[0], int(rank)
