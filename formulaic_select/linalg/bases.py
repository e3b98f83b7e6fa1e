"""Orthonormal bases, built in the columns' order: of columns that are aliased, the first counts.

Axes are rows. A column counts if what the earlier ones leave of it is longer than its tolerance.
"""

import numpy as np

from ..arrays import Floats, Ints
from .roots import column_squares

PANEL, WIDEST_PANEL = 32, 512  # the columns in one QR, and in one pass; tuned for speed


def extend(axes: Floats, matrix: Floats, columns: Ints, tolerances: Floats) -> tuple[Floats, Ints]:
    """The axes with those that some columns add, and the columns that add them.

    This is Gram-Schmidt, done twice, on a panel of columns at a time.
    """
    size, dimension = axes.shape
    grown = np.empty((min(size + len(columns), dimension), dimension))
    grown[:size] = axes
    counted, width = [columns[:0]], PANEL
    while len(columns) and size < dimension:
        panel, columns = columns[:width], columns[width:]
        outside = _outside(grown[:size], matrix[:, panel])
        fresh = np.flatnonzero(column_squares(outside) > tolerances[panel] ** 2)
        if not len(fresh):
            width = min(2 * width, WIDEST_PANEL)  # a long run of aliased columns takes few passes
            continue
        tried = fresh[: min(PANEL, dimension - size)]
        new = _leading_axes(outside[:, tried], tolerances[panel[tried]])
        if size:
            new = np.linalg.qr(_outside(grown[:size], new))[0]
        count = new.shape[1]
        grown[size : size + count] = new.T
        counted.append(panel[fresh[:count]])
        columns = np.concatenate([panel[fresh[count:]], columns])
        size, width = size + count, PANEL
    return grown[:size], np.concatenate(counted)


def bordered(first: Floats, border: Floats, second: Floats) -> Floats:
    """The inverse of [[A, border], [0, B]], from the inverses of A and B."""
    old, size = len(first), len(first) + len(second)
    inverse = np.zeros((size, size))
    inverse[:old, :old], inverse[old:, old:] = first, second
    inverse[:old, old:] = first @ (border @ -second)
    return inverse


def _outside(axes: Floats, block: Floats) -> Floats:
    return block - axes.T @ (axes @ block)


def _leading_axes(block: Floats, tolerances: Floats) -> Floats:
    """The Q of a block's columns, up to the first that depends on earlier ones."""
    axes, triangle = np.linalg.qr(block)
    dependent = np.flatnonzero(np.abs(triangle.diagonal()) <= tolerances)
    return np.asarray(axes[:, : max(1, dependent[0])] if len(dependent) else axes)
