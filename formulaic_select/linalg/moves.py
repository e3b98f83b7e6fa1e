"""What adding or dropping each block of columns would do, for all blocks at once.

A block's entry or exit adds or removes a few orthonormal directions. The RSS changes by the
squared length of the response along them, so no candidate is ever fitted.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints, Mask
from .bases import extend
from .problem import Problem
from .roots import column_squares
from .span import DELICATE, Span

# Tuned for speed: a block of this many columns is worth a way round its own QR at every step.
LARGE_BLOCK = 40
# Up to this size SciPy's pivoted QR is the quickest. Past it, SciPy would wake its own threads.
FEW_CELLS = 8000

Blocks = tuple[Ints, Ints]  # where each starts and stops


class Changes(NamedTuple):
    """For each block: the rank that it moves, and the `moments` along its directions."""

    rank: Ints
    moments: Floats


def moments(along: Floats) -> Floats:
    """For each row of target values: their products with the first, then the others' squares."""
    products = along * along[:, :1]
    if along.shape[1] == 1:
        return products
    return np.concatenate([products, along[:, 1:] ** 2], axis=1)


def gains(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of columns outside the model would add."""
    problem, single = span.problem, stops - starts == 1
    unexplained, along = remainders(span, starts, single)
    fresh = unexplained > problem.tolerances[starts] ** 2
    along /= np.sqrt(np.where(fresh, unexplained, np.inf))[:, None]
    changes = Changes(fresh.astype(np.intp), moments(along))
    if single.all():
        return changes
    waiting = {}
    for block in np.flatnonzero(~single):
        gain = _large_gain(span, starts[block], stops[block])
        if gain is None:
            waiting[block] = np.arange(starts[block], stops[block])
        else:
            _record(changes, block, gain)
    if waiting:
        columns = np.concatenate(list(waiting.values()))
        outside = _in_tolerances(problem, span.split(columns)[1], columns)
        ends = np.cumsum([len(own) for own in waiting.values()])
        for block, part in zip(waiting, np.split(outside, ends[:-1], axis=1), strict=True):
            _record(changes, block, _axes(part, tolerance=1.0) @ span.residuals)
    return changes


def remainders(span: Span, columns: Ints, wanted: Mask) -> tuple[Floats, Floats]:
    """The span's partials for some columns, afresh for `wanted` ones whose digits are gone."""
    assert span.partials, "only a growing span has partials"
    problem, response = span.problem, span.problem.targets[:, 0]
    squares, products = span.partials.squares[columns], span.partials.products[columns]
    if span.rss < DELICATE**2 * (response @ response):
        products = (span.residuals.T @ problem.columns).T[columns]
    if (delicate := wanted & (squares <= DELICATE * problem.squares[columns])).any():
        outside = span.split(columns[delicate])[1]
        squares[delicate], products[delicate] = column_squares(outside), outside.T @ span.residuals
    return squares, products


def losses(span: Span, starts: Ints, stops: Ints) -> Changes:
    """What each block of the model's columns would take with it."""
    problem, size = span.problem, len(span.basis)
    lengths = np.sqrt(span.unit_variances)
    along = span.coefficients / lengths[:, None]
    positions = np.full(len(problem.tolerances), size)  # past the basis, for an aliased column
    positions[span.basis] = np.arange(size)
    needed = np.arange(size + 1) < size
    if len(span.aliased):
        # A direction is not lost if an aliased column has a part along it too.
        stand_ins = _in_tolerances(problem, problem.columns[:, span.aliased], span.aliased)
        needed[:-1] = np.abs(span.regress(stand_ins)).max(axis=1) <= lengths
        along = np.concatenate([along, np.zeros((1, along.shape[1]))]) * needed[:, None]
    first = positions[starts]
    changes = Changes(needed[first].astype(np.intp), moments(along[first]))
    if not len(wide := (stops - starts > 1).nonzero()[0]):
        return changes
    members = {}
    for block in wide:
        own = positions[starts[block] : stops[block]]
        own = own[own < size]
        if len(own) < max(LARGE_BLOCK, 2 * (size - len(own))):
            members[block] = own
        else:  # the rest of the model is quicker to refit
            rest = span.drop(np.arange(starts[block], stops[block]))
            changes.rank[block] = size - len(rest.basis)
            changes.moments[block] = moments(rest.residuals - span.residuals).sum(axis=0)
    for (block, own), rows in zip(members.items(), _own_directions(span, members), strict=True):
        axes = _axes(rows.T / lengths[own], tolerance=0.0)
        if not needed[own].all():
            others = (span.aliased < starts[block]) | (span.aliased >= stops[block])
            turns, overlaps, _ = np.linalg.svd(axes @ stand_ins[:, others])
            axes = turns.T[np.count_nonzero(overlaps > 1) :] @ axes
        _record(changes, block, axes @ problem.targets)
    return changes


def _own_directions(span: Span, members: dict[np.intp, Ints]) -> list[Floats]:
    """Those of each block, from one product."""
    if not members:
        return []
    ends = np.cumsum([len(own) for own in members.values()])
    return np.split(span.own_directions(np.concatenate(list(members.values()))), ends[:-1])


def _large_gain(span: Span, start: int, stop: int) -> Floats | None:
    """The targets along what a large block adds to a small model, unless the two nearly overlap.

    The block's own axes are found once. Only those that the model has a part along, which are no
    more than its columns, are shortened by taking the model out.
    """
    if stop - start < max(LARGE_BLOCK, 2 * len(span.basis)):
        return None
    assert span.partials
    problem, known = span.problem, span.partials.block_axes
    if (start, stop) not in known:
        alone = Span.of(problem, np.arange(start, stop))
        # Columns that all but alias each other might do so wholly, once the model is taken out.
        distinct = alone.unit_variances * problem.tolerances[alone.basis] ** 2 < DELICATE**2
        known[start, stop] = alone.axes if distinct.all() else None
    axes = known[start, stop]
    if axes is None:
        return None
    along = axes @ span.residuals
    if not len(span.basis) or not len(axes):
        return along
    turns, cosines, _ = np.linalg.svd(axes @ span.axes.T, full_matrices=False)
    left = 1 - cosines**2
    if left.min() < DELICATE:
        return None
    return along + turns * (1 / np.sqrt(left) - 1) @ (turns.T @ along)


def _in_tolerances(problem: Problem, block: Floats, columns: Ints) -> Floats:
    """Columns in units of their tolerances, so that a length below 1 counts as zero."""
    return block / np.maximum(problem.tolerances[columns], np.finfo(float).tiny)


def _record(changes: Changes, block: np.integer, along: Floats) -> None:
    changes.rank[block], changes.moments[block] = len(along), moments(along).sum(axis=0)


def _axes(block: Floats, tolerance: float) -> Floats:
    """Orthonormal rows, for the directions along which the block is longer than the tolerance."""
    dimension, width = block.shape
    if block.size > FEW_CELLS or not block.size:
        tolerances = np.full(width, tolerance)
        return extend(np.empty((0, dimension)), block, np.arange(width), tolerances)[0]
    packed, _, reflectors, _, _ = lapack.dgeqp3(block)
    rank = np.count_nonzero(np.abs(packed.diagonal()) > tolerance)
    return lapack.dorgqr(packed[:, : len(reflectors)], reflectors)[0].T[:rank]
