"""The left side of a formula, as numbers."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError, listed
from ..functions.dtypes import least_numeric
from ..functions.expression import Expression
from ..functions.levels import Declared, level_codes, r_text, tidy, undeclared
from ..syntax.translate import Variable
from .ambiguity import MISSING_MARKS, Tally, is_numbers_as_text, spelling_key
from .cases import are_counts
from .columns import Columns
from .values import Reading


@dataclass(frozen=True, eq=False)
class Response:
    variable: Variable
    expression: Expression | None
    classes: tuple[str, ...]  # what 0 and 1 stand for, if the values were not numbers
    is_boolean: bool = False  # then the classes are "False" and "True"
    is_trials: bool = False  # cbind(successes, failures)

    def encode(self, reading: Reading, columns: Columns) -> Floats:
        """One number a row or, for trials, two."""
        if self.is_trials:
            return _outcomes(reading, columns)
        if not self.classes:
            return reading.numbers(columns)[:, 0]
        reading.check_present(columns)
        codes = level_codes(reading.values, (False, True) if self.is_boolean else self.classes)
        if (unseen := codes < 0).any():
            value = undeclared(reading.values).iloc[unseen.argmax()]
            raise FormulaicSelectError(
                f"The response {self.variable.name!r} has the class {tidy(value)!r}, but the "
                f"training rows had {self.classes[0]!r} and {self.classes[1]!r}. Recode or drop "
                "those rows."
            )
        return codes.astype(float)


def _outcomes(reading: Reading, columns: Columns) -> Floats:
    outcomes = reading.numbers(columns)
    if (bad := ~are_counts(outcomes)).any():
        raise FormulaicSelectError(
            f"{reading.variable.name} must hold counts of successes and of failures, but holds "
            f"{outcomes[bad][0]:g}. Write it as cbind(successes, trials - successes), with whole "
            "numbers."
        )
    return outcomes.round()


def answered_rows(reading: Reading) -> Mask:
    """The rows that have a response. Where cbind() counts no trial, there is no share."""
    if _width(reading) == 1:
        return ~reading.missing
    return ~reading.missing & np.any(undeclared(reading.values), axis=1)


def learn_response(
    reading: Reading, columns: Columns, allow_classes: bool
) -> tuple[Response, Floats]:
    variable = reading.variable
    if reading.is_numeric:
        is_trials = _has_trials(reading, allow_classes)
        response = Response(variable, reading.expression, (), is_trials=is_trials)
    elif not isinstance(reading.values, Declared) and reading.values.dtype.kind == "b":
        response = Response(variable, reading.expression, ("False", "True"), is_boolean=True)
    else:
        reading.check_present(columns)
        tally = _tally(reading)
        _check_classes(reading, tally, allow_classes)
        classes = tuple(str(tidy(level)) for level in tally.levels)
        is_boolean = classes == ("False", "True") and not isinstance(tally.levels[0], str)
        response = Response(variable, reading.expression, classes, is_boolean)
    y = response.encode(reading, columns)
    if not response.is_trials and np.ptp(y) == 0:
        raise FormulaicSelectError(
            f"The response {variable.name!r} is constant in the rows used, so there is nothing to "
            f"explain.{cbind_advice(variable)}"
        )
    return response, y


def _tally(reading: Reading) -> Tally:
    name, values = reading.variable.name, undeclared(reading.values)
    if values.dtype.kind in "mM":
        raise FormulaicSelectError(
            f"The response {name!r} holds dates or times. Write "
            f"as.numeric({reading.variable.source}) to count days."
        )
    try:
        return Tally.of(values)
    except TypeError as error:
        raise FormulaicSelectError(
            f"The response {name!r} holds values that are neither numbers nor classes, such as "
            f"{values.iloc[0]!r}. Convert the column."
        ) from error


def _check_classes(reading: Reading, tally: Tally, allow_classes: bool) -> None:
    variable, values = reading.variable, reading.values
    name, count = variable.name, len(tally.levels)
    declared = isinstance(values, Declared) or tally.is_categorical
    has_marks = not declared and not MISSING_MARKS.isdisjoint(tally.texts)
    two_classes = allow_classes and count == 2 and not has_marks
    if not declared and not two_classes and is_numbers_as_text(tally):
        raise FormulaicSelectError(
            f"The response {name!r} is not numeric: it holds text such as "
            f"{least_numeric(values)!r}. Clean it and convert it with pd.to_numeric."
        )
    if has_marks:
        raise FormulaicSelectError(
            f"The response {name!r} holds {min(MISSING_MARKS.intersection(tally.texts))!r}, which "
            f"looks like a missing value. Replace it with None. If it is a class, write "
            f"factor({variable.source})."
        )
    one_class = f"I({variable.source} == {r_text(tally.levels[-1])!r})"
    if count != 2:
        way_out = f" Set one against the rest with {one_class}." if count > 2 else ""
        raise FormulaicSelectError(
            f"The response {name!r} is not numeric, so it needs two classes, and it has "
            f"{count:,}: {listed(tally.texts, 5)}.{way_out}"
        )
    if not declared and len(set(map(spelling_key, tally.texts))) == 1:
        raise FormulaicSelectError(f"The response {name!r} has one class, spelt in two ways.")
    if not allow_classes:
        raise FormulaicSelectError(
            f"The response {name!r} is not numeric: it has the classes {listed(tally.texts)}. Use "
            f"fs.glm for a logistic regression, or write {one_class} for least squares on 0 and 1."
        )


def _has_trials(reading: Reading, allow_classes: bool) -> bool:
    """Whether numbers are successes and failures. Otherwise they must be one column."""
    variable, width = reading.variable, _width(reading)
    is_pair = width == 2 and variable.name.startswith("cbind(")
    if width == 1 or (is_pair and allow_classes):
        return is_pair
    way_out = "Fit each by itself."
    if is_pair:
        way_out += " If they are successes and failures, use fs.glm, which makes them binomial."
    raise FormulaicSelectError(
        f"The response {variable.name!r} must be one column, not {width}. {way_out}"
    )


def _width(reading: Reading) -> int:
    return math.prod(np.shape(undeclared(reading.values))[1:])


def cbind_advice(variable: Variable) -> str:
    """For statsmodels' way to write successes and failures, which in R is their sum."""
    parts = variable.name.split("+")
    if len(parts) != 2 or len(variable.columns) != 2 or "(" in variable.name:
        return ""
    return f" For successes and failures, write cbind({', '.join(map(str.strip, parts))})."
