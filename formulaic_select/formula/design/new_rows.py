"""A design's columns for rows that it was not built on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError
from ...limits import OF_NEW_ROWS, check_size
from ..functions.levels import undeclared
from .columns import as_frame, read_new
from .encoders import Encoder, Factor, Numeric
from .matrix import assemble
from .response import Response
from .sample import complete_rows, read_weights
from .spec import Spec
from .values import Reading, extreme_columns


class NewRows(NamedTuple):
    x: Floats  # the design's columns of the terms that were asked for
    offset: Floats
    complete: Mask
    y: Floats | None  # if it was asked for


class LabelledRows(NamedTuple):
    x: Floats
    y: Floats
    offset: Floats
    weights: Floats


def encode(
    spec: Spec,
    frame: pd.DataFrame,
    terms: Sequence[int],
    *,
    with_response: bool = False,
    skip_unseen: bool = False,
) -> NewRows:
    """Encode the rows that are complete in these terms."""
    layout, response = spec.layout, spec.response
    variables = dict.fromkeys(v for t in terms for v in layout.terms[t])
    plain = {variable.name for variable in variables if not variable.code}
    encoders = [layout.encoders[v] for v in variables if v in layout.encoders]
    learnt: list[Encoder | Response] = [*encoders, *spec.offsets]
    if with_response:
        learnt.append(response)
    needed = [*variables, *(each.variable for each in learnt)]
    columns = read_new(frame, (name for v in needed for name in v.columns), spec.numeric_columns)
    nothing = np.empty((0, len(layout.columns(terms))))
    if not len(frame):
        return NewRows(nothing, np.empty(0), np.zeros(0, dtype=bool), None)

    bases = sum(encoder.width for encoder in encoders if isinstance(encoder, Numeric))
    check_size(len(frame), bases, OF_NEW_ROWS)
    readings = {e.variable: Reading.of(e.variable, e.expression, columns) for e in learnt}
    gaps = [gap for name, gap in columns.gaps.items() if name in plain]
    complete = complete_rows(len(frame), [*gaps, *(r.missing for r in readings.values())])
    if not complete.any():
        return NewRows(nothing, np.empty(0), complete, None)
    columns = columns.take(complete)
    readings = {variable: reading.take(complete) for variable, reading in readings.items()}
    for reading in extreme_columns(columns, plain):
        reading.numbers(columns)

    values = {e.variable: e.encode(readings[e.variable], columns) for e in encoders}
    seen = np.ones(complete.sum(), dtype=bool)
    for factor in (encoder for encoder in encoders if isinstance(encoder, Factor)):
        unseen = values[factor.variable] < 0
        if unseen.any() and not skip_unseen:
            raise factor.unseen(undeclared(readings[factor.variable].values).iloc[unseen.argmax()])
        seen &= ~unseen
        values[factor.variable][unseen] = 0
    x = assemble(layout, terms, columns, values)
    offset = np.zeros(len(x))
    for term in spec.offsets:
        offset += term.encode(readings[term.variable], columns)[:, 0]
    rows = slice(None) if seen.all() else seen
    y = response.encode(readings[response.variable], columns)[rows] if with_response else None
    complete[complete] = seen
    return NewRows(x[rows], offset[rows], complete, y)


def encode_labelled(spec: Spec, test: Any, weights_column: str | None) -> LabelledRows:
    """The complete rows of a held-out frame, with the training rows' column of weights."""
    frame = as_frame(test, "test")
    new = encode(spec, frame, spec.all_terms, with_response=True)
    weights = read_weights(weights_column, frame)
    weights = np.ones(len(new.x)) if weights is None else weights[new.complete]
    used = weights > 0
    if new.y is None or not used.any():
        raise FormulaicSelectError("test has no complete row of positive weight.")
    return LabelledRows(new.x[used], new.y[used], new.offset[used], weights[used])
