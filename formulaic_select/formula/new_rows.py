"""A design's columns for rows that it was not built on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import FormulaicSelectError, did_you_mean
from .columns import Columns, as_frame, column_positions, least_numeric
from .encoders import Factor
from .matrix import assemble
from .sample import check_finite, complete_rows, read_weights
from .spec import Spec


class NewRows(NamedTuple):
    x: Floats  # the design's columns of the terms that were asked for
    offset: Floats
    complete: Mask
    columns: Columns


class LabelledRows(NamedTuple):
    x: Floats
    y: Floats
    offset: Floats
    weights: Floats


def encode(
    spec: Spec,
    frame: pd.DataFrame,
    terms: Sequence[int],
    also: Sequence[str] = (),
    skip_unseen: bool = False,
) -> NewRows:
    """Encode the rows that are complete in these terms, and in the columns `also`."""
    layout = spec.layout
    variables = list(dict.fromkeys(v for t in terms for v in layout.terms[t]))
    needed = [*variables, *(offset.variable for offset in spec.offsets)]
    columns, complete = _read(spec, frame, [*(name for v in needed for name in v.columns), *also])
    if not complete.any():
        return NewRows(np.empty((0, len(layout.columns(terms)))), np.empty(0), complete, columns)
    values, seen = {}, np.ones(complete.sum(), dtype=bool)
    for variable in filter(layout.encoders.__contains__, variables):
        encoder = layout.encoders[variable]
        values[variable] = encoder.encode(columns)
        if isinstance(encoder, Factor) and (unseen := values[variable] < 0).any():
            if not skip_unseen:
                raise encoder.unseen(encoder.values(columns).iloc[unseen.argmax()])
            seen &= ~unseen
    x = assemble(layout, terms, columns, values)
    offset = sum((offset.encode(columns)[:, 0] for offset in spec.offsets), np.zeros(len(x)))
    complete[complete] = seen
    rows = slice(None) if seen.all() else seen
    return NewRows(x[rows], offset[rows], complete, columns.take(seen))


def encode_labelled(spec: Spec, test: Any, weights_column: str | None) -> LabelledRows:
    """The complete rows of a held-out frame, with the training rows' column of weights."""
    frame = as_frame(test, "test")
    new = encode(spec, frame, spec.all_terms, also=spec.response.variable.columns)
    weights = read_weights(weights_column, frame)
    weights = np.ones(len(new.x)) if weights is None else weights[new.complete]
    if not (used := weights > 0).any():
        raise FormulaicSelectError("test has no complete row of positive weight.")
    y = spec.response.encode(new.columns)
    return LabelledRows(new.x[used], y[used], new.offset[used], weights[used])


def _read(spec: Spec, frame: pd.DataFrame, names: list[str]) -> tuple[Columns, Mask]:
    positions, names = column_positions(frame), list(dict.fromkeys(names))
    if missing := [name for name in names if name not in positions]:
        advice = did_you_mean(missing[0], positions.keys() - set(names))
        raise FormulaicSelectError(f"The new data lacks the column {missing[0]!r}.{advice}")
    columns = Columns.read(frame, names, positions)
    complete = complete_rows(len(frame), columns.gaps)
    columns = columns.take(complete)
    if complete.any():
        check_finite(columns, set(names))
        if changed := [name for name in columns.others if name in spec.numeric_columns]:
            column = columns[changed[0]]
            raise FormulaicSelectError(
                f"{changed[0]!r} was numeric in the training rows, but now has the dtype "
                f"{column.dtype}, with values such as {least_numeric(column)!r}. Convert it with "
                "pd.to_numeric."
            )
    return columns, complete
