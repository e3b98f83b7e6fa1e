"""From rows to their summary, by the route that suits their shape."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from .centring import centre
from .roots import cross_products, harmless_cholesky, stacked_factor
from .summary import ROUNDING, Summary

CHEAP_QR_FLOPS, BLOCK_CELLS, FEWEST_BLOCK_ROWS = 100_000, 2**17, 400  # tuned for speed


def summarize(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    rows: Ints | None = None,
    rounding: Floats | float = ROUNDING,
) -> Summary:
    """The summary of `rows`, or of all rows. They are read in blocks, fastest by columns."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    if count <= width:
        return _wide(x, y, weights, rows, rounding)
    origin = _origin(x, y, rows)
    blocks, root = partial(_blocks, x, y, weights, rows, origin), None
    if count * width**2 > CHEAP_QR_FLOPS:
        root = harmless_cholesky(cross_products(blocks()), blocks())
    if root is None:
        root = stacked_factor(blocks(), width)
    # Once the column of ones is reduced to its first entry, the rows below it are centred.
    mean = origin + root[0, 1:] / root[0, 0]
    return Summary(count, root[0, 0] ** 2, mean, root[1:, 1:], rounding)


def _blocks(
    x: Floats, y: Floats, weights: Floats | None, rows: Ints | None, origin: Floats
) -> Iterator[Floats]:
    """A column of ones, and then the deviations from the origin, times the weights' roots."""
    count, width = len(y) if rows is None else len(rows), x.shape[1] + 2
    step = max(BLOCK_CELLS // width, FEWEST_BLOCK_ROWS, 2 * width)
    for start in range(0, count, step):
        part = slice(start, start + step) if rows is None else rows[start : start + step]
        block = np.empty((width, min(step, count - start)))
        block[0] = 1.0
        _write_deviations(x, y, part, origin, out=block[1:])
        if weights is not None:
            block *= np.sqrt(weights[part])
        yield block.T


def _wide(
    x: Floats, y: Floats, weights: Floats | None, rows: Ints | None, rounding: Floats | float
) -> Summary:
    """The rows themselves are the root."""
    part, origin = slice(None) if rows is None else rows, _origin(x, y, rows)
    count = len(y[part])
    deviations = np.empty((len(origin), count))
    _write_deviations(x, y, part, origin, out=deviations)
    weights = np.ones(count) if weights is None else weights[part]
    mean, root = centre(deviations.T, weights)
    return Summary(count, weights.sum(), origin + mean, root, rounding)


def _origin(x: Floats, y: Floats, rows: Ints | None) -> Floats:
    """Any place near the mean avoids cancellation. This one leaves a constant exactly zero."""
    step = max(1, len(y if rows is None else rows) // 16)
    few = slice(None, None, step) if rows is None else rows[::step]
    sample = np.column_stack([x[few], y[few]])
    return sample[0] + (sample - sample[0]).mean(axis=0)


def _write_deviations(
    x: Floats, y: Floats, rows: Ints | slice, origin: Floats, out: Floats
) -> None:
    """One column of the data to a row of `out`."""
    if isinstance(rows, slice):
        np.subtract(x.T[:, rows], origin[:-1, None], out=out[:-1])
    else:
        x.T.take(rows, axis=1, out=out[:-1], mode="wrap")  # the default mode makes a copy
        out[:-1] -= origin[:-1, None]
    out[-1] = y[rows] - origin[-1]
