"""From rows to their summary, by the route that suits their shape."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from ..arrays import Floats, Ints
from .centring import centre, place_of
from .reflected import Reflected
from .roots import cross_products, harmless_cholesky, stacked_factor
from .summary import ROUNDING, Summary
from .thin import is_thin, products_about_mean
from .views import ALL, Matrix, View, is_large, pieces, select

CHEAP_QR_FLOPS, BLOCK_CELLS, FEWEST_BLOCK_ROWS = 100_000, 2**17, 400  # tuned for speed


def summarize(
    x: Matrix,
    y: Floats,
    weights: Floats | None,
    rows: Ints | None = None,
    rounding: Floats | float = ROUNDING,
) -> Summary:
    """The summary of `rows`, or of all rows. They are read in blocks, fastest by columns."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    if 2 * count <= width and is_large(*x.shape):
        return _wide(View.of(x), y, weights, ALL if rows is None else rows, rounding)
    if count <= width:
        return reflected(x, y, weights, rows, rounding)
    origin, products = _origin(x, y, rows), None
    if is_thin(x) and (found := products_about_mean(x, y, weights, rows, origin)):
        origin, products = found
    blocks, root = partial(_blocks, x, y, weights, rows, origin), None
    if count * width**2 > CHEAP_QR_FLOPS:
        products = cross_products(blocks()) if products is None else products
        root = harmless_cholesky(products, blocks())
    if root is None:
        found = products = None  # the QR needs their room
        root = stacked_factor(blocks(), width)
    # Once the column of ones is reduced to its first entry, the rows below it are centred.
    mean = origin + root[0, 1:] / root[0, 0]
    return Summary(count, root[0, 0] ** 2, mean, root[1:, 1:], rounding)


def _blocks(
    x: Matrix, y: Floats, weights: Floats | None, rows: Ints | None, origin: Floats
) -> Iterator[Floats]:
    """A column of ones, and then the deviations from the origin, times the weights' roots."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    step = max(BLOCK_CELLS // width, FEWEST_BLOCK_ROWS, width // 2)
    buffer = np.empty((width, min(step, count)))
    for start in range(0, count, step):
        part = slice(start, start + step) if rows is None else rows[start : start + step]
        block = buffer[:, : count - start]
        block[0] = 1.0
        _write_deviations(x, y, part, origin, out=block[1:])
        if weights is not None:
            block *= np.sqrt(weights[part])
        yield block.T


def reflected(
    x: Matrix, y: Floats, weights: Floats | None, rows: Ints | None, rounding: Floats | float
) -> Summary:
    """As `summarize`, with the rows themselves as the root, however many they are."""
    part, origin = slice(None) if rows is None else rows, _origin(x, y, rows)
    count = len(y[part])
    deviations = np.empty((len(origin), count))
    _write_deviations(x, y, part, origin, out=deviations)
    weights = np.ones(count) if weights is None else weights[part]
    mean, root = centre(deviations.T, weights)
    return Summary(count, weights.sum(), origin + mean, root, rounding)


def _wide(
    x: View, y: Floats, weights: Floats | None, rows: Ints | slice, rounding: Floats | float
) -> Summary:
    """As `reflected`, with a root that is read from the rows whenever it is used."""
    x, y = x.part(rows), y[rows]
    weights = np.ones(len(y)) if weights is None else weights[rows]
    panels = (x[:, own] for own in pieces(x.shape[1], len(y)))
    moments = [_moments(panel, weights) for panel in chain(panels, [y[:, None].copy()])]
    mean, squares = np.concatenate(moments, axis=1)
    place = place_of(np.append(x[0], y[0]), mean, weights)
    cells = np.arange(1, len(y)), np.arange(len(mean))
    root = Reflected(x, *cells, y, np.sqrt(weights), place, squares, np.zeros(len(mean)))
    return Summary(len(y), weights.sum(), mean, root, rounding)


def _moments(columns: Floats, weights: Floats) -> Floats:
    """Their means, and their squares about those. The columns are overwritten."""
    first = columns[0].copy()
    columns -= first  # which leaves a constant exactly zero
    mean = weights @ columns / weights.sum()
    columns -= mean
    return np.array([first + mean, weights @ np.square(columns, out=columns)])


def _origin(x: Matrix, y: Floats, rows: Ints | None) -> Floats:
    """Any place near the mean avoids cancellation. This one leaves a constant exactly zero."""
    step = max(1, len(y if rows is None else rows) // 16)
    few = slice(None, None, step) if rows is None else rows[::step]
    sample = np.column_stack([x[few], y[few]])
    return sample[0] + (sample - sample[0]).mean(axis=0)


def _write_deviations(
    x: Matrix, y: Floats, rows: Ints | slice, origin: Floats, out: Floats
) -> None:
    """One column of the data to a row of `out`."""
    if isinstance(x, View):
        chosen = select(x, rows)
        for own in pieces(*chosen.shape):
            np.subtract(chosen[own].T, origin[:-1, None], out=out[:-1, own])
    elif isinstance(rows, slice):
        np.subtract(x.T[:, rows], origin[:-1, None], out=out[:-1])
    else:
        for own in pieces(x.shape[1], len(rows)):
            piece = out[:-1][own]
            x.T[own].take(rows, axis=1, out=piece, mode="wrap")  # the default mode makes a copy
            piece -= origin[:-1, None][own]
    out[-1] = y[rows] - origin[-1]
