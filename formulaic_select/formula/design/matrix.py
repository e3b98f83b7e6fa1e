"""The columns of some terms, side by side."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from ...arrays import Floats
from ...errors import FormulaicSelectError
from ...limits import OF_NEW_ROWS, check_size
from ..functions.splines import row_products
from ..syntax.translate import Variable
from .columns import Columns
from .layout import Layout

# A matrix for a numeric variable, and level codes for a factor.
Encoded = Mapping[Variable, np.ndarray]


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Encoded) -> Floats:
    compound, numbers = set(layout.compound), columns.numbers
    stored = layout.terms.stored
    places = {t: columns.places[str(stored[t])] for t in terms if t not in compound}
    if list(places.values()) == list(range(len(terms))):
        return numbers[:, : len(terms)]
    widths = np.diff(layout.bounds)[list(terms)]
    check_size(len(numbers), int(widths.sum()), OF_NEW_ROWS)  # a design has passed by now
    x = np.empty((len(numbers), widths.sum()), order="F")
    for t, start, width in zip(terms, np.cumsum(widths) - widths, widths, strict=True):
        if t in places:
            x[:, start] = numbers[:, places[t]]
        else:
            values = {
                v: encoded[v] if v in encoded else numbers[:, columns.places[v.name], None]
                for v in layout.terms[t]
            }
            _write_term(layout, t, values, x[:, start : start + width])
    return x


def _write_term(layout: Layout, t: int, values: Encoded, out: Floats) -> None:
    """Write a compound term's columns. Its first variable varies fastest."""
    start, squares = 0, 0.0
    for matrices in layout.factor_matrices(t):
        parts = [matrices[v][own].toarray() if v in matrices else own for v, own in values.items()]
        with np.errstate(all="ignore"):
            block = reduce(row_products, parts)
            squares += np.vdot(block, block)
        out[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    if not np.isfinite(squares):
        raise FormulaicSelectError(f"{layout.names[t]} overflows. Change its units.")
