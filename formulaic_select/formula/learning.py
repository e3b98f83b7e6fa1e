"""From a formula and a DataFrame to a Spec, and the rows that it was learnt from."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError
from ..linalg.summary import ROUNDING
from .caller import borrowed, callers_names
from .columns import Columns, as_frame
from .encoders import Numeric, learn
from .layout import Layout
from .matrix import assemble
from .response import learn_response
from .sample import Sample, check_size, draw_sample
from .spec import Spec
from .translate import Variable


class Learnt(NamedTuple):
    spec: Spec
    sample: Sample
    x: Floats
    y: Floats
    offset: Floats | None


def learn_spec(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    *,
    allow_classes: bool = False,
    hierarchical: bool = True,
) -> Learnt:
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
    offsets, offset = [], np.zeros(len(y))
    for variable in parsed.offsets:
        encoder, values = learnt.pop(variable)
        if not isinstance(encoder, Numeric) or encoder.width > 1:
            raise FormulaicSelectError(f"{variable.name} must be one numeric column.")
        offsets.append(encoder)
        offset += values[:, 0]

    encoders = {variable: encoder for variable, (encoder, _) in learnt.items()}
    layout = Layout(parsed.terms, parsed.intercept, encoders, hierarchical)
    check_size(len(y), int(layout.bounds[-1]))
    encoded = {variable: values for variable, (_, values) in learnt.items()}
    x = assemble(layout, range(len(parsed.terms)), columns, encoded)
    rounding = _rounding(layout, parsed.response, columns)
    spec = Spec(layout, response, tuple(offsets), columns.places, sample.unusable, rounding)
    return Learnt(spec, sample, x, y, offset if offsets else None)


def _rounding(layout: Layout, response: Variable, columns: Columns) -> Floats | float:
    """A sum of float32 columns is aliased with them to seven digits, and no further."""
    if not columns.narrow:
        return ROUNDING
    terms = [*layout.terms, (response,)]
    narrow = [any(columns.narrow.intersection(v.columns) for v in term) for term in terms]
    widths = [*np.diff(layout.bounds), 1]
    return np.repeat(np.where(narrow, np.finfo(np.float32).eps, ROUNDING), widths)
