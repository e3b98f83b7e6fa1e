"""The columns of some terms, side by side. Many rows of mostly zeros are held sparse."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from ...arrays import Floats
from ...errors import FormulaicSelectError
from ...limits import OF_NEW_ROWS, check_size
from ...linalg.views import ALL, Matrix, View, is_large, pieces
from ..functions.splines import row_products
from ..syntax.translate import Variable
from .columns import Columns
from .layout import Layout

# A matrix for a numeric variable, and level codes for a factor.
Encoded = Mapping[Variable, np.ndarray]

MOST_SPARSE_SHARE = 0.25  # a cell that is not zero then takes 12 bytes, in place of 8
SAMPLED_ROWS = 100


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Encoded) -> Matrix:
    compound, numbers = set(layout.compound), columns.numbers
    stored = layout.terms.stored
    places = {t: columns.places[str(stored[t])] for t in terms if t not in compound}
    if list(places.values()) == list(range(len(terms))):
        return numbers[:, : len(terms)]
    builder = _Builder(layout, columns, encoded, places)
    count, width = len(numbers), len(layout.columns(terms))
    if is_large(count, width):
        sample = builder.dense(terms, slice(None, None, max(1, count // SAMPLED_ROWS)))
        if np.count_nonzero(sample) <= MOST_SPARSE_SHARE * sample.size:
            blocks = [block for t in terms for block in builder.sparse_blocks(t)]
            return View.of(sparse.hstack(blocks, format="csr"))
    check_size(count, width, OF_NEW_ROWS)  # a design has passed by now
    return builder.dense(terms, ALL)


@dataclass(frozen=True, eq=False)
class _Builder:
    layout: Layout
    columns: Columns
    encoded: Encoded
    places: Mapping[int, int]  # of the terms that are numeric columns as they stand

    def dense(self, terms: Sequence[int], rows: slice) -> Floats:
        numbers, widths = self.columns.numbers[rows], np.diff(self.layout.bounds)[list(terms)]
        x = np.empty((len(numbers), widths.sum()), order="F")
        for t, start, width in zip(terms, np.cumsum(widths) - widths, widths, strict=True):
            if t in self.places:
                x[:, start] = numbers[:, self.places[t]]
            else:
                values = {v: self._values(v)[rows] for v in self.layout.terms[t]}
                _write_term(self.layout, t, values, x[:, start : start + width])
        return x

    def sparse_blocks(self, t: int) -> Iterator[sparse.csr_matrix]:
        first, *others = self.layout.terms[t]
        if self.layout.has_factor(t) and not others:
            yield from (own[first][self.encoded[first]] for own in self.layout.factor_matrices(t))
            return
        stretches = pieces(len(self.columns.numbers), len(self.layout.columns([t])))
        yield sparse.vstack([sparse.csr_matrix(self.dense([t], rows)) for rows in stretches])

    def _values(self, variable: Variable) -> np.ndarray:
        if variable in self.encoded:
            return self.encoded[variable]
        return self.columns.numbers[:, self.columns.places[variable.name], None]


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
