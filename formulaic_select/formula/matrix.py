"""The columns of some terms, side by side."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError
from .columns import Columns
from .layout import Layout, Values


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Values) -> Floats:
    compound, numbers = set(layout.compound), columns.numbers
    places = [-1 if t in compound else columns.places[layout.terms[t][0].name] for t in terms]
    if places == list(range(len(terms))):
        return numbers[:, : len(terms)]
    widths = np.diff(layout.bounds)[list(terms)]
    x = np.empty((len(numbers), widths.sum()), order="F")
    for t, place, stop, width in zip(terms, places, np.cumsum(widths), widths, strict=True):
        if place >= 0:
            x[:, stop - 1] = numbers[:, place]
            continue
        values = {
            v: encoded[v] if v in encoded else numbers[:, [columns.places[v.name]]]
            for v in layout.terms[t]
        }
        with np.errstate(over="ignore", invalid="ignore"):
            block = layout.block(t, values)
            if not np.isfinite(np.vdot(block, block)):
                raise FormulaicSelectError(f"{layout.names[t]} overflows. Change its units.")
        x[:, stop - width : stop] = block
    return x
