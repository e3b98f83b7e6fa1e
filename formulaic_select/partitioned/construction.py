"""From a formula and a frame in partitions to a Spec, as a rule in one pass.

Another pass is made for each level of learners inside other calls, and if a column that is left
out had cost some rows in the first. As in memory, a variable at fault is set aside, so that one
refusal has all.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import FormulaicSelectError
from ..formula.design.ambiguity import find_fault
from ..formula.design.construction import Faults, check_offset, make_spec
from ..formula.design.encoders import Encoder, Numeric, make_factor
from ..formula.design.faults import noting, refusal, too_few_sentence
from ..formula.design.response import Response, learn_response
from ..formula.design.sample import Sample
from ..formula.design.screening import CONSTANT, not_numeric, screen_predictors, without_constants
from ..formula.design.values import Reading
from ..formula.functions.expression import Expression
from ..formula.syntax.expanded import Formula
from ..formula.syntax.translate import Variable
from ..limits import OF_A_PARTITION
from .digests import Extent
from .encoding import Encoding
from .request import Request
from .scan import Scan
from .transform_pass import Read, make_pass
from .transform_state import TOO_MANY_LEVELS
from .used_rows import UsedRows, Values


class Learnt(NamedTuple):
    encoding: Encoding
    sample: Sample
    used: UsedRows


def learn_from_partitions(
    request: Request, read: Read, allow_classes: bool, hierarchical: bool
) -> Learnt:
    scan, is_final = make_pass(request, read)
    profile, all_plain = scan.profile, set(request.formula.plain)
    judged = scan.answered or profile
    tallies = {name: counts.tally() for name, counts in judged.levels.items()}
    screened, reasons, faults = screen_predictors(request.formula, judged.columns, tallies)
    while True:
        faults |= scan.faults
        if screened.response in faults:
            raise refusal(screened, faults)
        counted, request = request.formula, request.narrowed_to(screened.without(faults))
        left_out = all_plain.difference(request.formula.plain)
        gaps = [profile.gaps[name] for name in left_out.intersection(counted.plain)]
        if is_final and not any(0 < count < scan.rows for count in gaps):
            break
        scan, is_final = make_pass(request, read)

    sample, used = _draw_sample(request, scan, left_out, faults)
    columns = used.profile.columns
    formula, now_constant = without_constants(request.formula, columns)
    expressions = {v: own.expression(profile.dtypes_of(v)) for v, own in request.orders.items()}
    faults |= {v: fault for v, fault in used.faults.items() if v.name not in left_out}
    response = _response(formula, used, expressions, allow_classes, faults)
    encoders = _encoders(formula, used, expressions, faults)
    if faults or response is None:
        raise refusal(screened, faults)

    reasons[CONSTANT] += now_constant
    most_rows = max(used.sizes.values())
    spec = make_spec(
        formula, response, encoders, columns, reasons, most_rows, hierarchical, OF_A_PARTITION
    )
    required = [name for name in screened.plain if name not in formula.plain]
    return Learnt(Encoding(spec, request.weights, request.groups, required), sample, used)


def _draw_sample(
    request: Request, scan: Scan, left_out: set[str], faults: Faults
) -> tuple[Sample, UsedRows]:
    formula = request.formula
    # A partition has no complete row if it is empty in a column that stays.
    used_rows = [own for empty, own in scan.used_rows.items() if empty <= left_out]
    weightless = sum(count for empty, count in scan.weightless.items() if empty <= left_out)
    count = sum(sum(own.sizes.values()) for own in used_rows)
    names = list(formula.plain)
    for variable in formula.computed:
        names += [variable.name] if variable in scan.with_own_gaps else variable.columns
    gaps = {n: scan.gaps[n] for n in (*names, "weights=", "groups=") if scan.gaps[n]}
    if count < 2:
        counts = {formula.response.name: scan.unanswered, **gaps}
        sentences = [fault.sentence for fault in faults.values()]
        sentences.append(too_few_sentence(count, scan.rows, counts))
        raise FormulaicSelectError("\n".join(sentences))
    sample = Sample(
        np.zeros(0, dtype=bool),
        pd.RangeIndex(0),
        weights=None if request.weights is None else np.empty(0),
        groups=None if request.groups is None else np.empty(0, dtype=np.intp),
        missing=scan.rows - count - weightless,
        weightless=weightless,
        weights_column=request.weights,
        gaps=gaps,
    )
    return sample, reduce(add, used_rows)


def _response(
    formula: Formula,
    used: UsedRows,
    expressions: dict[Variable, Expression],
    allow_classes: bool,
    faults: Faults,
) -> Response | None:
    variable = formula.response
    if variable not in faults:
        with noting(faults, variable):
            reading = _reading(variable, expressions.get(variable), used.seen[variable])
            return learn_response(reading, used.profile.columns, allow_classes)[0]
    return None


def _encoders(
    formula: Formula, used: UsedRows, expressions: dict[Variable, Expression], faults: Faults
) -> dict[Variable, Encoder]:
    encoders, profile = {}, used.profile
    for variable in [*formula.computed, *not_numeric(formula, profile.columns)]:
        if variable in faults:
            continue
        seen = used.seen[variable] if variable.code else profile.levels[variable.name]
        with noting(faults, variable):
            encoders[variable] = _encoder(variable, expressions.get(variable), seen)
            check_offset(formula, encoders[variable])
    return encoders


def _encoder(variable: Variable, expression: Expression | None, seen: Values) -> Encoder:
    if isinstance(seen, Extent):
        return Numeric(variable, expression, seen.ends.shape[1])
    tally = seen.tally()
    undecided = variable.code and not seen.is_declared  # columns have been screened
    if undecided and (fault := find_fault(variable, seen.levels, tally)):
        raise FormulaicSelectError(fault.sentence)
    if seen.is_sample:
        raise FormulaicSelectError(f"{variable.name} cannot be coded: {TOO_MANY_LEVELS}.")
    return make_factor(_reading(variable, expression, seen), tally.levels, tally.counts)


def _reading(variable: Variable, expression: Expression | None, seen: Values) -> Reading:
    """Of the different values, or the extreme ones, in place of all the rows."""
    return Reading(variable, expression, seen.values, missing=np.zeros(0, dtype=bool))
