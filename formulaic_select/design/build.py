"""From a formula and a DataFrame to a design."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError
from ..linalg.folds import Rows
from ..linalg.summary import ROUNDING
from .caller import borrowed, callers_names
from .columns import Columns, as_frame
from .encoders import Numeric, learn
from .layout import Layout
from .matrix import Design, assemble
from .response import learn_response
from .sample import check_size, draw_sample
from .translate import Variable


def build_design(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    *,
    allow_classes: bool = False,
    hierarchical: bool = True,
) -> Design:
    """`allow_classes` admits a response of two labels. For `hierarchical`, see `Layout`."""
    if not isinstance(formula, str):
        raise FormulaicSelectError(
            f"The formula comes first, as text such as 'y ~ x', not a {type(formula).__name__}."
        )
    frame, caller = as_frame(data), callers_names()
    parsed, columns, sample = draw_sample(formula, frame, weights, groups)

    def names(variable: Variable) -> dict[str, Any]:
        return borrowed(variable, caller, frame) if variable.code else {}

    for variable in parsed.expressions:  # a misspelling in a removed term would go unseen
        names(variable)
    response, y = learn_response(parsed.response, columns, names(parsed.response), allow_classes)
    # A numeric column as it stands needs no encoder: it goes to the engine directly.
    variables = [v for term in parsed.terms for v in term if v.code or v.name in columns.others]
    learnt = {v: learn(v, columns, names(v)) for v in dict.fromkeys([*variables, *parsed.offsets])}
    offsets = []
    for variable in parsed.offsets:
        encoder, values = learnt.pop(variable)
        if not isinstance(encoder, Numeric) or encoder.width > 1:
            raise FormulaicSelectError(f"{variable.name} must be one numeric column.")
        offsets.append(encoder)
        y = y - values[:, 0]
    if offsets and np.ptp(y) == 0:
        raise FormulaicSelectError("The response is constant once the offset is taken off.")

    encoders = {variable: encoder for variable, (encoder, _) in learnt.items()}
    layout = Layout(parsed.terms, parsed.intercept, encoders, hierarchical)
    check_size(len(y), int(layout.bounds[-1]))
    encoded = {variable: values for variable, (_, values) in learnt.items()}
    x = assemble(layout, range(len(parsed.terms)), columns, encoded)
    units = np.arange(len(y)) if sample.groups is None else sample.groups
    rows = Rows(x, y, sample.weights, units, _rounding(layout, parsed.response, columns))
    return Design(layout, rows, tuple(offsets), response, sample, columns.places)


def _rounding(layout: Layout, response: Variable, columns: Columns) -> Floats | float:
    """A sum of float32 columns is aliased with them to seven digits, and no further."""
    if not columns.narrow:
        return ROUNDING
    terms = [*layout.terms, (response,)]
    narrow = [any(columns.narrow.intersection(v.columns) for v in term) for term in terms]
    widths = [*np.diff(layout.bounds), 1]
    return np.repeat(np.where(narrow, np.finfo(np.float32).eps, ROUNDING), widths)
