"""From a formula and a frame in partitions to a Spec, as a rule in one pass.

Another pass is made for each level of learners inside other calls, and if a column that is left
out had cost some rows in the first.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import FormulaicSelectError
from ..ambiguity import find_fault
from ..encoders import Encoder, Numeric, make_factor
from ..expression import Expression, Transform
from ..factors import Bins
from ..faults import noting, refusal, too_few_sentence
from ..learning import Faults, check_offset, make_spec
from ..response import learn_response
from ..sample import Sample
from ..screening import CONSTANT, ROW_LABELS, screen, without_constants
from ..translate import Variable
from ..values import Reading
from .census import Census, Seen
from .digests import Extent
from .encoding import Encoding
from .lessons import TOO_MANY_LEVELS, Lesson
from .level_counts import LevelCounts
from .request import Request
from .survey import Survey, Surveyor

# It makes one pass, and gives the sum of the surveys, or None if every partition is empty.
Read = Callable[[Surveyor], Survey | None]


class Learnt(NamedTuple):
    encoding: Encoding
    sample: Sample
    census: Census


def learn_from_partitions(
    request: Request, read: Read, allow_classes: bool, hierarchical: bool
) -> Learnt:
    survey, has_census = _make_pass(request, read)
    profile = survey.profile
    tallies = {name: counts.tally() for name, counts in profile.levels.items()}
    formula, constant, row_labels, faults = screen(request.formula, profile.columns, tallies)
    left_out = set(request.formula.plain) - set(formula.plain)
    if any(0 < profile.gaps[name] < survey.rows for name in left_out):
        has_census = False
    request = request.narrowed_to(formula)
    while not (has_census or faults or survey.faults):
        survey, has_census = _make_pass(request, read)
    if faults := faults | survey.faults:
        raise refusal(request.formula, faults | _faults_of_rows(survey, left_out))

    sample, census = _draw_sample(request, survey, left_out)
    columns, faults = census.profile.columns, dict(census.faults)
    screened, (formula, now_constant) = formula, without_constants(formula, columns)
    expressions = {v: own.expression(profile.dtypes) for v, own in request.syllabi.items()}
    seen = census.seen | {
        Variable(name): census.profile.levels[name]
        for name in columns.others
        if name in formula.plain
    }
    readings = {
        v: Reading(v, expressions.get(v), own.values, np.zeros(0, dtype=bool))
        for v, own in seen.items()
        if v not in faults
    }
    if outcome := readings.pop(formula.response, None):
        with noting(faults, formula.response):
            response, _ = learn_response(outcome, columns, allow_classes)
    encoders = {}
    for variable, reading in readings.items():
        with noting(faults, variable):
            encoders[variable] = _encoder(reading, seen[variable])
            check_offset(formula, encoders[variable])
    if faults:
        raise refusal(formula, faults)

    reasons = {CONSTANT: constant + now_constant, ROW_LABELS: row_labels}
    most_rows = max(census.sizes.values())
    spec = make_spec(formula, response, encoders, columns, reasons, most_rows, hierarchical)
    required = [name for name in screened.plain if name not in formula.plain]
    return Learnt(Encoding(spec, request.weights, request.groups, required), sample, census)


def _make_pass(request: Request, read: Read) -> tuple[Survey, bool]:
    """Teach the learners that are ready. It also tells whether the survey's censuses hold."""
    syllabi = request.syllabi
    steps = [(v, step) for v, syllabus in syllabi.items() for step in syllabus.next_steps()]
    surveyor = Surveyor(request.formula, steps, request.weights, request.groups)
    survey = read(surveyor)
    if survey is None or survey.rows < 2:
        raise FormulaicSelectError(
            "A fit needs at least 2 complete rows, and the data has "
            f"{0 if survey is None else survey.rows}."
        )
    has_census = surveyor.takes_census
    for variable, step in steps:
        lesson = survey.lessons.get((variable, step.variable.code))
        if variable in survey.faults or (lesson is None and syllabi[variable].is_finished):
            continue
        with noting(survey.faults, variable):
            transform = syllabi[variable].learnt[step.variable.code] = _taught(step, lesson)
            if has_census and lesson and lesson.digests:
                has_census = all(
                    _restate(own, variable, transform) for own in survey.censuses.values()
                )
    return survey, has_census


def _taught(step: Expression, lesson: Lesson | None) -> Transform:
    try:
        if lesson is None:
            raise ValueError("what it is given is missing in all rows")
        with np.errstate(all="ignore"):
            return lesson.transform()
    except Exception as error:  # the options are the user's, and may be anything
        raise step.failure(error) from error


def _restate(census: Census, variable: Variable, transform: Transform) -> bool:
    """Put the transform's values in place of its stand-in's, if they follow from those."""
    if variable in census.faults:
        return False
    seen = census.seen[variable]
    with np.errstate(all="ignore"):
        values = transform(seen.values)
    if isinstance(seen, LevelCounts):
        census.seen[variable] = LevelCounts.of(values, seen.repeats)
        return not values.values.hasnans
    if isinstance(transform, Bins) or not np.ndim(values) or not np.isfinite(values).all():
        return False
    census.seen[variable] = Extent.of(values.reshape(2, -1))
    return True


def _faults_of_rows(survey: Survey, left_out: set[str]) -> Faults:
    """Those that are known already, so that one refusal has them too."""
    valid = [own for empty, own in survey.censuses.items() if empty <= left_out]
    return {
        variable: fault
        for census in valid
        for variable, fault in census.faults.items()
        if variable.name not in left_out and variable not in survey.faults
    }


def _draw_sample(request: Request, survey: Survey, left_out: set[str]) -> tuple[Sample, Census]:
    formula = request.formula
    censuses = [own for empty, own in survey.censuses.items() if empty <= left_out]
    weightless = sum(count for empty, count in survey.weightless.items() if empty <= left_out)
    used = sum(sum(census.sizes.values()) for census in censuses)
    names = list(formula.plain)
    for variable in formula.computed:
        names += [variable.name] if variable in survey.with_own_gaps else variable.columns
    gaps = {n: survey.gaps[n] for n in (*names, "weights=", "groups=") if survey.gaps[n]}
    if used < 2:
        counts = {formula.response.name: survey.unanswered, **gaps}
        raise FormulaicSelectError(too_few_sentence(used, survey.rows, counts))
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
    census = reduce(add, censuses)
    faults = {v: fault for v, fault in census.faults.items() if v.name not in left_out}
    return sample, replace(census, faults=faults)


def _encoder(reading: Reading, seen: Seen) -> Encoder:
    variable = reading.variable
    if isinstance(seen, Extent):
        return Numeric(variable, reading.expression, seen.ends.shape[1])
    tally = seen.tally()
    undecided = variable.code and not seen.is_declared  # columns have been screened
    if undecided and (fault := find_fault(variable, seen.levels, tally)):
        raise FormulaicSelectError(fault.sentence)
    if seen.is_sample:
        raise FormulaicSelectError(f"{variable.name} cannot be coded: {TOO_MANY_LEVELS}.")
    return make_factor(reading, tally.levels, tally.counts)
