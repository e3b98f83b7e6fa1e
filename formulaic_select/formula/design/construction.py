"""From a formula and a DataFrame to a Spec, and the rows that it was learnt from.

The columns are screened, the expressions are computed on all rows, the sample is drawn, and the
encoders learn from it. Any gaps that remain are filled last, in the design. A variable at fault is
noted and set aside, so that one refusal has all.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError, check_choice
from ...limits import Words, check_size, words_for
from ...linalg.summary import ROUNDING
from ..functions.caller import borrowed, callers_names
from ..functions.levels import undeclared
from ..syntax.expanded import Formula
from ..syntax.parser import parse
from ..syntax.translate import Variable
from .ambiguity import find_fault
from .columns import Columns, as_frame, column_positions
from .encoders import Encoder, Numeric, learn_encoder
from .faults import Fault, noting, refusal, too_few_rows
from .gaps import (
    MOSTLY_EMPTY,
    WAYS,
    empty_numbers,
    gaps_by_name,
    imputed_cells,
    loses_most_rows,
    ticks,
    typical_rows,
    unfillable,
)
from .imputer import Imputer
from .layout import Layout
from .matrix import assemble
from .response import Response, answered_rows, learn_response
from .sample import Sample, draw_sample, is_name
from .screening import (
    CONSTANT,
    Screened,
    check_response_apart,
    not_numeric,
    row_numbers,
    screen_predictors,
    without_constants,
)
from .spec import Spec
from .values import Reading, extreme_columns

Faults = dict[Variable, Fault]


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
    missing: str | None = None,
    reserved: Sequence[str] = (),
    observed: Sequence[Variable] = (),
) -> Learnt:
    """`allow_classes` admits a response of two labels. For `hierarchical`, see `Layout`.

    `.` does not stand for the `reserved` columns. By default, rows with gaps are dropped, unless
    under `.` that would lose most of them. The `observed` predictors are never imputed.
    """
    check_is_text(formula)
    if missing is not None:
        check_choice("missing", missing, WAYS)
    frame = as_frame(data)
    named = [str(given) for given in (weights, groups) if is_name(given)]
    parsed, columns = _read(formula, frame, [*named, *reserved])
    outcome = _outcome(parsed.response, columns, frame)
    answered = answered_rows(outcome)
    imputes = missing == "impute"
    spared = ticks(columns.take(answered)) if imputes else set()
    parsed, left_out, faults = _screen(parsed, columns, answered, spared)
    readings = _compute(parsed, columns, frame, faults)

    gaps = _gaps(parsed, columns, readings, faults)
    eligible = draw_sample(frame, answered, {}, weights, groups).complete if gaps else answered
    if imputes:
        gaps = unfillable(parsed, readings, columns, eligible, observed)
    elif missing is None and parsed.has_dot and loses_most_rows(eligible, gaps):
        return learn_spec(
            formula,
            frame,
            weights,
            groups,
            allow_classes=allow_classes,
            hierarchical=hierarchical,
            missing="impute",
            reserved=reserved,
            observed=observed,
        )
    sample = draw_sample(frame, answered, gaps, weights, groups)
    if len(sample.index) < 2:
        raise too_few_rows(parsed, faults, sample, answered, gaps)
    if not sample.complete.all():
        columns = columns.take(sample.complete)
        parsed, now_constant = without_constants(parsed, columns, spared)
        left_out[CONSTANT] += now_constant
    if imputes:
        left_out[MOSTLY_EMPTY] = empty_numbers(parsed, columns)
        parsed = parsed.without(map(Variable, left_out[MOSTLY_EMPTY]))
    readings = [reading.take(sample.complete) for reading in readings]
    readings += [Reading.of(v, None, columns) for v in not_numeric(parsed, columns)]

    with noting(faults, parsed.response):
        response, y = learn_response(outcome.take(sample.complete), columns, allow_classes)
    encoders, encoded = _encode(parsed, readings, columns, faults)
    if faults:
        raise refusal(parsed, faults)
    spec = make_spec(parsed, response, encoders, columns, left_out, len(y), hierarchical)
    x = assemble(spec.layout, range(len(parsed.terms)), columns, encoded)
    offset = np.sum([encoded[v][:, 0] for v in parsed.offsets], axis=0) if spec.offsets else None
    if imputes:
        imputer = Imputer.learn(x[typical_rows(encoders, encoded, len(x))])
        cells = imputed_cells(parsed, readings, columns)
        sample = replace(sample, imputed=cells, filled=np.isnan(x))
        spec, x = replace(spec, imputer=imputer), imputer.fill(x)
    return Learnt(spec, sample, x, y, offset)


def check_is_text(formula: object) -> None:
    if not isinstance(formula, str):
        raise FormulaicSelectError(
            f"The formula comes first, as text such as 'y ~ x', not a {type(formula).__name__}."
        )


def check_offset(formula: Formula, encoder: Encoder) -> None:
    is_one_number = isinstance(encoder, Numeric) and encoder.width == 1
    if encoder.variable in formula.offsets and not is_one_number:
        raise FormulaicSelectError(f"{encoder.variable.name} must be one numeric column.")


def make_spec(
    formula: Formula,
    response: Response,
    encoders: dict[Variable, Encoder],
    columns: Columns,
    left_out: dict[str, list[str]],
    rows: int,
    hierarchical: bool,
    words: Words | None = None,
) -> Spec:
    """`rows` are the most that will be encoded at once, and `words` refuse too many."""
    offsets = tuple(Numeric(v, encoders[v].expression, 1) for v in formula.offsets)
    of_terms = {v: encoder for v, encoder in encoders.items() if v not in formula.offsets}
    layout = Layout(formula.terms, formula.intercept, of_terms, hierarchical)
    width = int(layout.bounds[-1])
    check_size(rows, width, layout.blamed(words or words_for(rows, width)))
    reasons = {reason: tuple(names) for reason, names in left_out.items() if names}
    rounding = _rounding(layout, formula.response, columns)
    return Spec(layout, response, offsets, columns.places, reasons, rounding)


def _read(text: str, frame: pd.DataFrame, reserved: list[str]) -> tuple[Formula, Columns]:
    positions = column_positions(frame)
    formula = parse(text, positions, reserved)
    check_response_apart(formula)
    if len(frame) < 2:
        raise FormulaicSelectError(
            f"A fit needs at least 2 complete rows, and the data has {len(frame)}."
        )
    names = formula.columns()
    check_size(len(frame), len(names))
    return formula, Columns.read(frame, names, positions)


def _outcome(response: Variable, columns: Columns, frame: pd.DataFrame) -> Reading:
    names = borrowed(response, callers_names(), frame) if response.code else {}
    return Reading.learn(response, columns, names)


def _screen(formula: Formula, columns: Columns, answered: Mask, spared: set[str]) -> Screened:
    """Columns are judged on the rows that have a response."""
    numbering = row_numbers(formula, columns)
    screened = screen_predictors(formula, columns.take(answered), {}, spared, numbering)
    for variable, fault in screened.faults.items():
        if fault.replacement:  # it would be computed on all rows, so it must suit them all
            screened.faults[variable] = find_fault(variable, columns[variable.name]) or fault
    return screened


def _compute(
    formula: Formula, columns: Columns, frame: pd.DataFrame, faults: Faults
) -> list[Reading]:
    """The predictors that are expressions, on all rows."""
    caller, readings = callers_names(), []
    computed, width = set(formula.computed), 0
    for variable in formula.expressions:
        with noting(faults, variable):
            names = borrowed(variable, caller, frame)  # finds a misspelling in a removed term too
            if variable in computed:
                readings.append(Reading.learn(variable, columns, names))
                width += math.prod(np.shape(undeclared(readings[-1].values))[1:])
        check_size(len(frame), width)
    return readings


def _gaps(
    formula: Formula, columns: Columns, readings: list[Reading], faults: Faults
) -> dict[str, Mask]:
    """What the predictors lack, apart from those that the refusal will leave out."""
    dropped = {variable.name for variable, fault in faults.items() if not fault.replacement}
    plain = {name for name in columns.gaps if name in formula.plain and name not in dropped}
    return gaps_by_name(plain, readings, columns)


def _encode(
    formula: Formula, readings: list[Reading], columns: Columns, faults: Faults
) -> tuple[dict[Variable, Encoder], dict[Variable, np.ndarray]]:
    """A numeric column as it stands needs no encoder: it goes to the engine directly."""
    for reading in extreme_columns(columns, formula.plain):
        with noting(faults, reading.variable):
            reading.numbers(columns)
    encoders, encoded = {}, {}
    for reading in readings:
        variable = reading.variable
        if variable in faults:
            continue
        with noting(faults, variable):
            encoders[variable], encoded[variable] = learn_encoder(reading, columns)
            check_offset(formula, encoders[variable])
    return encoders, encoded


def _rounding(layout: Layout, response: Variable, columns: Columns) -> Floats | float:
    """A sum of float32 columns is aliased with them to seven digits, and no further."""
    if not columns.narrow:
        return ROUNDING
    terms = [*layout.terms, (response,)]
    narrow = [any(columns.narrow.intersection(v.columns) for v in term) for term in terms]
    widths = [*np.diff(layout.bounds), 1]
    return np.repeat(np.where(narrow, np.finfo(np.float32).eps, ROUNDING), widths)
