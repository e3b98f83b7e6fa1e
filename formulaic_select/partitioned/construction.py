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
from ..formula.design.screening import CONSTANT, ROW_LABELS, not_numeric, screen, without_constants
from ..formula.design.values import Reading
from ..formula.functions.expression import Expression
from ..formula.syntax.expanded import Formula
from ..formula.syntax.translate import Variable
from ..limits import OF_A_PARTITION
from .digests import Extent
from .encoding import Encoding
from .request import Request
from .survey import Survey
from .transform_pass import Read, make_pass
from .transform_state import TOO_MANY_LEVELS
from .used_rows import Census, Seen


class Learnt(NamedTuple):
    encoding: Encoding
    sample: Sample
    census: Census


def learn_from_partitions(
    request: Request, read: Read, allow_classes: bool, hierarchical: bool
) -> Learnt:
    survey, is_final = make_pass(request, read)
    profile, all_plain = survey.profile, set(request.formula.plain)
    tallies = {name: counts.tally() for name, counts in profile.levels.items()}
    screened, constant, row_labels, faults = screen(request.formula, profile.columns, tallies)
    while True:
        faults |= survey.faults
        if screened.response in faults:
            raise refusal(screened, faults)
        counted, request = request.formula, request.narrowed_to(screened.without(faults))
        left_out = all_plain.difference(request.formula.plain)
        gaps = [profile.gaps[name] for name in left_out.intersection(counted.plain)]
        if is_final and not any(0 < count < survey.rows for count in gaps):
            break
        survey, is_final = make_pass(request, read)

    sample, census = _draw_sample(request, survey, left_out, faults)
    columns = census.profile.columns
    formula, now_constant = without_constants(request.formula, columns)
    expressions = {v: own.expression(profile.dtypes_of(v)) for v, own in request.syllabi.items()}
    faults |= {v: fault for v, fault in census.faults.items() if v.name not in left_out}
    response = _response(formula, census, expressions, allow_classes, faults)
    encoders = _encoders(formula, census, expressions, faults)
    if faults or response is None:
        raise refusal(screened, faults)

    reasons = {CONSTANT: constant + now_constant, ROW_LABELS: row_labels}
    most_rows = max(census.sizes.values())
    spec = make_spec(
        formula, response, encoders, columns, reasons, most_rows, hierarchical, OF_A_PARTITION
    )
    required = [name for name in screened.plain if name not in formula.plain]
    return Learnt(Encoding(spec, request.weights, request.groups, required), sample, census)


def _draw_sample(
    request: Request, survey: Survey, left_out: set[str], faults: Faults
) -> tuple[Sample, Census]:
    formula = request.formula
    # A partition has no complete row if it is empty in a column that stays.
    censuses = [own for empty, own in survey.censuses.items() if empty <= left_out]
    weightless = sum(count for empty, count in survey.weightless.items() if empty <= left_out)
    used = sum(sum(census.sizes.values()) for census in censuses)
    names = list(formula.plain)
    for variable in formula.computed:
        names += [variable.name] if variable in survey.with_own_gaps else variable.columns
    gaps = {n: survey.gaps[n] for n in (*names, "weights=", "groups=") if survey.gaps[n]}
    if used < 2:
        counts = {formula.response.name: survey.unanswered, **gaps}
        sentences = [fault.sentence for fault in faults.values()]
        sentences.append(too_few_sentence(used, survey.rows, counts))
        raise FormulaicSelectError("\n".join(sentences))
    sample = Sample(
        np.zeros(0, dtype=bool),
        pd.RangeIndex(0),
        weights=None if request.weights is None else np.empty(0),
        groups=None if request.groups is None else np.empty(0, dtype=np.intp),
        missing=survey.rows - used - weightless,
        weightless=weightless,
        weights_column=request.weights,
        gaps=gaps,
    )
    return sample, reduce(add, censuses)


def _response(
    formula: Formula,
    census: Census,
    expressions: dict[Variable, Expression],
    allow_classes: bool,
    faults: Faults,
) -> Response | None:
    variable = formula.response
    if variable not in faults:
        with noting(faults, variable):
            reading = _reading(variable, expressions.get(variable), census.seen[variable])
            return learn_response(reading, census.profile.columns, allow_classes)[0]
    return None


def _encoders(
    formula: Formula, census: Census, expressions: dict[Variable, Expression], faults: Faults
) -> dict[Variable, Encoder]:
    encoders, profile = {}, census.profile
    for variable in [*formula.computed, *not_numeric(formula, profile.columns)]:
        if variable in faults:
            continue
        seen = census.seen[variable] if variable.code else profile.levels[variable.name]
        with noting(faults, variable):
            encoders[variable] = _encoder(variable, expressions.get(variable), seen)
            check_offset(formula, encoders[variable])
    return encoders


def _encoder(variable: Variable, expression: Expression | None, seen: Seen) -> Encoder:
    if isinstance(seen, Extent):
        return Numeric(variable, expression, seen.ends.shape[1])
    tally = seen.tally()
    undecided = variable.code and not seen.is_declared  # columns have been screened
    if undecided and (fault := find_fault(variable, seen.levels, tally)):
        raise FormulaicSelectError(fault.sentence)
    if seen.is_sample:
        raise FormulaicSelectError(f"{variable.name} cannot be coded: {TOO_MANY_LEVELS}.")
    return make_factor(_reading(variable, expression, seen), tally.levels, tally.counts)


def _reading(variable: Variable, expression: Expression | None, seen: Seen) -> Reading:
    """Of the different values, or the extreme ones, in place of all the rows."""
    return Reading(variable, expression, seen.values, missing=np.zeros(0, dtype=bool))
