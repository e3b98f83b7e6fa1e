"""A design's columns for rows that it was not built on."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError, counted, listed
from ...limits import OF_NEW_ROWS, check_size
from ..functions.levels import tidy, undeclared
from .columns import Columns, as_frame, column_positions, read_new
from .encoders import UNSEEN, Encoder, Factor, Numeric
from .matrix import Encoded, assemble
from .response import Response
from .sample import complete_rows, read_weights
from .spec import Spec
from .values import Reading, extreme_columns

UNSEEN_WAYS = ("error", "average", "warn")


class NewRows(NamedTuple):
    """All but `complete` have one entry for each row that it marks."""

    complete: Mask
    x: Floats  # the design's columns of the terms that were asked for
    offset: Floats
    unseen: Mask  # whether the row has a level that the training rows lacked
    y: Floats | None = None  # if it was asked for
    filled: Mask | None = None  # the gaps in all the design's columns, if any of `x` was one


class LabelledRows(NamedTuple):
    x: Floats
    y: Floats
    offset: Floats
    weights: Floats
    unseen: int  # rows


def encode(
    spec: Spec,
    frame: pd.DataFrame,
    terms: Sequence[int],
    *,
    with_response: bool = False,
    unseen: str = "error",
) -> NewRows:
    """Encode the rows that are complete in these terms, or that the Spec can fill."""
    rows = _encode(spec, frame, terms, with_response, unseen)
    if spec.imputer is None or not (is_partial := np.isnan(rows.x).any(axis=1)).any():
        return rows
    known = _all_columns(spec, frame.iloc[np.flatnonzero(rows.complete)[is_partial]])
    rows.x[is_partial] = spec.imputer.fill(known)[:, spec.layout.columns(terms)]
    filled = np.zeros((len(rows.x), known.shape[1]), dtype=bool)
    filled[is_partial] = np.isnan(known)
    return rows._replace(filled=filled)


def encode_labelled(spec: Spec, test: Any, weights_column: str | None) -> LabelledRows:
    """The usable rows of a held-out frame, with the training rows' column of weights."""
    frame = as_frame(test, "test")
    new = encode(spec, frame, spec.all_terms, with_response=True, unseen="average")
    weights = read_weights(weights_column, frame)
    weights = np.ones(len(new.x)) if weights is None else weights[new.complete]
    used = weights > 0
    if new.y is None or not used.any():
        raise FormulaicSelectError("test has no complete row of positive weight.")
    unseen = np.count_nonzero(new.unseen[used])
    return LabelledRows(new.x[used], new.y[used], new.offset[used], weights[used], int(unseen))


def _all_columns(spec: Spec, frame: pd.DataFrame) -> Floats:
    """Terms outside a model help to fill its gaps. Those that the frame lacks are gaps too."""
    layout, given = spec.layout, column_positions(frame).keys()
    terms = [t for t in spec.all_terms if all(given >= set(v.columns) for v in layout.terms[t])]
    x = np.full((len(frame), layout.bounds[-1]), np.nan)
    x[:, layout.columns(terms)] = _encode(spec, frame, terms, False, "average").x
    return x


def _encode(
    spec: Spec, frame: pd.DataFrame, terms: Sequence[int], with_response: bool, unseen: str
) -> NewRows:
    """A gap that the Spec can fill is NaN."""
    layout, response = spec.layout, spec.response
    variables = dict.fromkeys(v for t in terms for v in layout.terms[t])
    plain = {variable.name for variable in variables if not variable.code}
    encoders = [layout.encoders[v] for v in variables if v in layout.encoders]
    required: list[Encoder | Response] = [*spec.offsets, *[response] * with_response]
    needed = [*variables, *(each.variable for each in required)]
    columns = read_new(frame, (name for v in needed for name in v.columns), spec.numeric_columns)
    if not len(frame):
        return _no_rows(spec, frame, terms)

    bases = sum(encoder.width for encoder in encoders if isinstance(encoder, Numeric))
    check_size(len(frame), bases, OF_NEW_ROWS)
    readings = {
        each.variable: Reading.of(each.variable, each.expression, columns)
        for each in (*encoders, *required)
    }
    gaps = [readings[each.variable].missing for each in required]
    if spec.imputer is None:
        gaps += [gap for name, gap in columns.gaps.items() if name in plain]
        gaps += [reading.missing for reading in readings.values()]
    complete = complete_rows(len(frame), gaps)
    if not complete.any():
        return _no_rows(spec, frame, terms)
    columns = columns.take(complete)
    readings = {variable: reading.take(complete) for variable, reading in readings.items()}
    for reading in extreme_columns(columns, plain):
        reading.numbers(columns)

    values = {e.variable: e.encode(readings[e.variable], columns) for e in encoders}
    factors = [(e, readings[e.variable]) for e in encoders if isinstance(e, Factor)]
    x, has_unseen = assemble(layout, terms, columns, values), np.zeros(complete.sum(), dtype=bool)
    for factor, reading in factors:
        has_unseen |= _unseen_rows(factor, reading, values, unseen)
    offset = np.zeros(len(x))
    for term in spec.offsets:
        offset += _offset(readings[term.variable], columns)
    y = response.encode(readings[response.variable], columns) if with_response else None
    return NewRows(complete, x, offset, has_unseen, y)


def _no_rows(spec: Spec, frame: pd.DataFrame, terms: Sequence[int]) -> NewRows:
    x = np.empty((0, len(spec.layout.columns(terms))))
    return NewRows(np.zeros(len(frame), dtype=bool), x, np.empty(0), np.zeros(0, dtype=bool))


def _unseen_rows(factor: Factor, reading: Reading, values: Encoded, way: str) -> Mask:
    is_unseen = values[factor.variable] == UNSEEN
    if way == "average" or not is_unseen.any():
        return is_unseen
    new = undeclared(reading.values)[is_unseen]
    if way == "error":
        raise factor.unseen(new.iloc[0], 'Recode those rows, or pass unseen="average" to predict')
    levels = listed([repr(tidy(level)) for level in new.unique()])
    warnings.warn(
        f"{factor.variable.name} has a level that the training rows lacked in "
        f"{counted(len(new), 'row')}: {levels}. Such a level is predicted at their average.",
        stacklevel=2,
    )
    return is_unseen


def _offset(reading: Reading, columns: Columns) -> Floats:
    """Minus infinity passes: it is the logarithm of no exposure, where no event is expected."""
    is_exposed = np.ravel(undeclared(reading.values) != -np.inf)
    offset = np.full(len(is_exposed), -np.inf)
    if is_exposed.any():
        offset[is_exposed] = reading.take(is_exposed).numbers(columns.take(is_exposed))[:, 0]
    return offset
