"""The columns of some terms, side by side."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError
from ..linalg.views import Matrix, compact, pieces
from .columns import Columns
from .layout import Layout
from .splines import row_products
from .translate import Variable

# A matrix for a numeric variable, and level codes for a factor.
Encoded = Mapping[Variable, np.ndarray]


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Encoded) -> Matrix:
    compound, numbers = set(layout.compound), columns.numbers
    stored = layout.terms.stored
    places = [None if t in compound else columns.places[str(stored[t])] for t in terms]
    if places == list(range(len(terms))):
        return numbers[:, : len(terms)]
    widths = np.diff(layout.bounds)[list(terms)]
    starts = np.cumsum(widths) - widths

    def values_of(variable: Variable) -> np.ndarray:
        if variable in encoded:
            return encoded[variable]
        return numbers[:, columns.places[variable.name], None]

    def read(rows: slice) -> Floats:
        x = np.empty((len(numbers[rows]), widths.sum()), order="F")
        for t, place, start, width in zip(terms, places, starts, widths, strict=True):
            if place is None:
                values = {variable: values_of(variable)[rows] for variable in layout.terms[t]}
                _write_term(layout, t, values, x[:, start : start + width])
            else:
                x[:, start] = numbers[rows, place]
        return x

    return compact(read, len(numbers), int(widths.sum()))


def _write_term(layout: Layout, t: int, values: Encoded, out: Floats) -> None:
    """Write a compound term's columns. Its first variable varies fastest."""
    start, squares = 0, 0.0
    for matrices in layout.factor_matrices(t):
        for rows in pieces(*out.shape):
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
