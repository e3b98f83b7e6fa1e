"""The columns of some terms, side by side."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError
from .columns import Columns
from .layout import Layout
from .splines import row_products
from .translate import Variable

# A matrix for a numeric variable, and level codes for a factor.
Encoded = Mapping[Variable, np.ndarray]

BLOCK_CELLS = 2**21  # a term is built this much at a time, so that no copy of it is held


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Encoded) -> Floats:
    compound, numbers = set(layout.compound), columns.numbers
    stored = layout.terms.stored
    places = [None if t in compound else columns.places[str(stored[t])] for t in terms]
    if places == list(range(len(terms))):
        return numbers[:, : len(terms)]
    widths = np.diff(layout.bounds)[list(terms)]
    starts = np.cumsum(widths) - widths
    x = np.empty((len(numbers), widths.sum()), order="F")
    for t, place, start, width in zip(terms, places, starts, widths, strict=True):
        if place is not None:
            x[:, start] = numbers[:, place]
            continue
        values = {
            v: encoded[v] if v in encoded else numbers[:, [columns.places[v.name]]]
            for v in layout.terms[t]
        }
        _write_term(layout, t, values, x[:, start : start + width])
    return x


def _write_term(layout: Layout, t: int, values: Encoded, out: Floats) -> None:
    """Write a compound term's columns. Its first variable varies fastest."""
    step = max(1, BLOCK_CELLS // max(1, out.shape[1]))
    start, squares = 0, 0.0
    for matrices in layout.factor_matrices(t):
        for first in range(0, len(out), step):
            rows = slice(first, first + step)
            parts = [
                matrices[v][own[rows]].toarray() if v in matrices else own[rows]
                for v, own in values.items()
            ]
            with np.errstate(all="ignore"):
                block = reduce(row_products, parts)
                squares += np.vdot(block, block)
            out[rows, start : start + block.shape[1]] = block
        start += block.shape[1]
    if not np.isfinite(squares):
        raise FormulaicSelectError(f"{layout.names[t]} overflows. Change its units.")
