"""One pass, which teaches the learners whose arguments can be computed by now."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..errors import FormulaicSelectError
from ..formula.design.faults import noting
from ..formula.functions.expression import Expression, Transform
from ..formula.functions.factors import Bins
from ..formula.syntax.translate import Variable
from .digests import Extent
from .level_counts import LevelCounts
from .request import Request
from .survey import Survey, Surveyor
from .transform_state import Lesson
from .used_rows import Census

# It makes one pass, and gives the sum of the surveys, or None if every partition is empty.
Read = Callable[[Surveyor], Survey | None]


def make_pass(request: Request, read: Read) -> tuple[Survey, bool]:
    """The survey, and whether its censuses are of the expressions' final values."""
    syllabi = request.syllabi
    steps = [(v, step) for v, syllabus in syllabi.items() for step in syllabus.next_steps()]
    unfinished = {variable for variable, syllabus in syllabi.items() if not syllabus.is_finished}
    surveyor = Surveyor(request.formula, steps, request.weights, request.groups)
    survey = read(surveyor)
    if survey is None or survey.rows < 2:
        rows = 0 if survey is None else survey.rows
        raise FormulaicSelectError(
            f"A fit needs at least 2 complete rows, and the data has {rows}."
        )
    is_final = surveyor.takes_census
    for variable, step in steps:
        if variable in survey.faults or variable not in unfinished:
            continue
        code = step.variable.code
        lesson = survey.lessons.get((variable, code))
        with noting(survey.faults, variable):
            transform = _taught(replace(step, dtypes=survey.profile.dtypes_of(variable)), lesson)
            syllabi[variable].learnt[code] = transform
            if is_final and lesson and lesson.digests:
                censuses = survey.censuses.values()
                is_final = all(_restate(census, variable, transform) for census in censuses)
    return survey, is_final


def _taught(step: Expression, lesson: Lesson | None) -> Transform:
    try:
        if lesson is None:
            raise ValueError("what it is given is missing in all rows")
        with np.errstate(all="ignore"):
            return lesson.transform()
    except Exception as error:  # the options are the user's, and may be anything
        raise step.failure(error) from error


def _restate(census: Census, variable: Variable, transform: Transform) -> bool:
    """Put the transform's values in place of its stand-in's, if they follow from those.

    Where they are at fault, the next pass finds a row to show in the refusal.
    """
    if variable in census.faults or isinstance(transform, Bins):
        return False
    seen = census.seen[variable]
    if isinstance(seen, LevelCounts):
        declared = transform(seen.values)
        census.seen[variable] = LevelCounts.of(declared, seen.repeats)
        return not declared.values.hasnans
    try:
        with np.errstate(all="ignore"):
            values = np.reshape(transform(seen.values), (2, -1))
    except ValueError:
        return False
    census.seen[variable] = Extent.of(values)
    return bool(np.isfinite(values).all())
