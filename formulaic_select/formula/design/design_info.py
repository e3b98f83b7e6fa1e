"""A model's columns as a patsy DesignInfo, which reads them from any frame."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd
import patsy

from ..functions.levels import undeclared
from ..syntax.terms import Term
from .columns import as_new_rows, is_native, read_new
from .encoders import UNSEEN, Encoder, Factor, Numeric
from .layout import Layout
from .patsy_terms import PatsyFactor, Subterm, describe
from .values import Reading


def design_info(
    layout: Layout, terms: Sequence[int], names: list[str], numeric_columns: Collection[str]
) -> patsy.DesignInfo:
    subterms = layout.subterms(terms)
    coded: dict[Term, list[Subterm]] = {(): [{}]} if layout.intercept else {}
    coded |= {layout.terms[t]: subterms.get(t, [{}]) for t in terms}
    labels = {variable: variable.name for variable in chain.from_iterable(coded)}
    labels |= {layout.terms[t][0]: layout.names[t] for t in terms if t not in subterms}
    infos = {}
    for variable, label in labels.items():
        encoder = layout.encoders.get(variable) or Numeric(variable, None, 1)
        factor = PatsyFactor(label, partial(_values, encoder, numeric_columns))
        if isinstance(encoder, Factor):
            info = patsy.FactorInfo(factor, "categorical", None, categories=encoder.labels)
        else:
            info = patsy.FactorInfo(factor, "numerical", None, encoder.width)
        infos[variable] = info
    return describe(names, coded, infos, layout.patsy_contrast)


def _values(encoder: Encoder, numeric_columns: Collection[str], data: Any) -> Any:
    """A gap stays one, for patsy to treat as it was told to."""
    variable, frame = encoder.variable, as_new_rows(data)
    column = None if variable.code else frame.get(variable.name)
    if isinstance(encoder, Numeric) and isinstance(column, pd.Series) and is_native(column.dtype):
        return column.to_numpy(dtype=float)  # many times quicker, for thousands of columns
    columns = read_new(frame, variable.columns, numeric_columns)
    reading = Reading.of(variable, encoder.expression, columns)
    values = encoder.encode(reading, columns)
    if not isinstance(encoder, Factor):
        return values
    if (is_unseen := values == UNSEEN).any():
        raise encoder.unseen(undeclared(reading.values).iloc[is_unseen.argmax()])
    return pd.Categorical.from_codes(values, pd.Index(encoder.labels, dtype=object))
