"""From a formula and a frame, in memory or in partitions, to a Design."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .data.design import Design
from .data.rows import Rows
from .data.units import Dependence
from .errors import FormulaicSelectError, check_choice, listed
from .families import BINOMIAL, FAMILIES, GAUSSIAN, POISSON, Family
from .formula.design.columns import is_dask_frame
from .formula.design.construction import learn_spec
from .formula.design.new_rows import encode_labelled
from .formula.design.response import Response
from .partitioned.dask_frames import held_out_source, learn_source
from .partitioned.rows import refuse


def build_design(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    family: str | None = None,
    *,
    hierarchical: bool = True,
) -> Design:
    """Without a `family`, labels of two classes are binomial, and all else is Gaussian."""
    if family is not None:
        check_choice("family", family, FAMILIES)
    allow_classes = family in (None, BINOMIAL.name)
    if is_dask_frame(data):
        _check_is_least_squares(FAMILIES[family or GAUSSIAN.name])
        spec, sample, source = learn_source(
            formula, data, weights, groups, allow_classes, hierarchical
        )
        _check_is_least_squares(_family_of(spec.response, family))
        return Design(spec, GAUSSIAN, source, sample, is_from_pandas=False)
    spec, sample, x, y, offset = learn_spec(
        formula, data, weights, groups, allow_classes=allow_classes, hierarchical=hierarchical
    )
    chosen = _family_of(spec.response, family)
    _check_response(spec.response, y, chosen)
    rows = Rows(x, y, sample.weights, sample.groups, spec.rounding, has_classes=chosen.has_classes)
    rows = with_offset(rows, offset, chosen)
    if offset is not None and np.ptp(rows.y) == 0:
        raise FormulaicSelectError("The response is constant once the offset is taken off.")
    return Design(spec, chosen, rows, sample, is_from_pandas=isinstance(data, pd.DataFrame))


def with_offset(rows: Rows, offset: Floats | None, family: Family) -> Rows:
    """Least squares takes the offset off the response. Other families add it to η."""
    if offset is None:
        return rows
    y = rows.y - offset if family.is_least_squares else rows.y
    return replace(rows, y=y, offset=offset)


def _family_of(response: Response, name: str | None) -> Family:
    if name:
        return FAMILIES[name]
    has_labels = bool(response.classes) and not response.is_boolean
    return BINOMIAL if has_labels else GAUSSIAN


def _check_is_least_squares(family: Family) -> None:
    if not family.is_least_squares:
        refuse(f"A {family.name} model")


def _check_response(response: Response, y: Floats, family: Family) -> None:
    name = response.variable.name
    if family.has_classes and not np.isin(y, [0, 1]).all():
        values = [f"{value:g}" for value in np.unique(y)]
        way_out = f"Name the class to model, as in I({response.variable.source} == {values[-1]})."
        if y.min() >= 0 and y.max() <= 1:
            way_out = (
                "For shares of trials, write the response as cbind(successes, failures), and you "
                "will be shown the code that makes one row a trial."
            )
        raise FormulaicSelectError(
            f"A binomial response is 0 or 1, boolean or two classes, but {name!r} holds "
            f"{listed(values, 4)}. {way_out}"
        )
    if family.name == POISSON.name and y.min() < 0:
        raise FormulaicSelectError(
            f"A Poisson response cannot be negative, but {name!r} holds {y.min():g}. Correct the "
            "value, or use family='gaussian'."
        )


def held_out_design(design: Design, frame: Any) -> Design:
    """The same columns on the complete rows of another frame."""
    if is_dask_frame(frame):
        _check_is_least_squares(design.family)
        weights_column = design.sample.weights_column
        return replace(design, source=held_out_source(design.spec, frame, weights_column))
    new = encode_labelled(design.spec, frame, design.sample.weights_column)
    _check_response(design.spec.response, new.y, design.family)
    rows = Rows(new.x, new.y, new.weights, known_dependence=Dependence.declared(len(new.y)))
    return replace(design, source=with_offset(rows, new.offset, design.family))
