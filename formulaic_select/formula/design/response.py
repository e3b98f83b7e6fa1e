"""The left side of a formula, as numbers."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask
from ...errors import FormulaicSelectError, listed
from ..functions.dtypes import least_numeric
from ..functions.expression import Expression
from ..functions.levels import Declared, level_codes, r_text, tidy, undeclared
from ..syntax.tokens import Token, backticked, spell, tokenize
from ..syntax.translate import Variable
from .ambiguity import MISSING_MARKS, Tally, is_numbers_as_text, spelling_key
from .columns import Columns
from .values import Reading


@dataclass(frozen=True, eq=False)
class Response:
    variable: Variable
    expression: Expression | None
    classes: tuple[str, ...]  # what 0 and 1 stand for, if the values were not numbers
    is_boolean: bool = False  # then the classes are "False" and "True"

    def encode(self, reading: Reading, columns: Columns) -> Floats:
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


def answered_rows(reading: Reading) -> Mask:
    """The rows that have a response. Where cbind() counts no trial, there is no share."""
    if np.ndim(undeclared(reading.values)) == 1 or np.shape(undeclared(reading.values))[1] == 1:
        return ~reading.missing
    return ~reading.missing & np.any(undeclared(reading.values), axis=1)


def learn_response(
    reading: Reading, columns: Columns, allow_classes: bool
) -> tuple[Response, Floats]:
    variable = reading.variable
    if reading.is_numeric:
        _check_one_column(reading)
        response = Response(variable, reading.expression, ())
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
    if np.ptp(y) == 0:
        raise FormulaicSelectError(
            f"The response {variable.name!r} is constant in the rows used, so there is nothing to "
            "explain."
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


def _check_one_column(reading: Reading) -> None:
    variable, shape = reading.variable, np.shape(undeclared(reading.values))
    if len(shape) == 1 or shape[1] == 1:
        return
    refused = f"The response {variable.name!r} must be one column, not {shape[1]}."
    counts = _cbind_arguments(variable)
    if len(counts) != 2:
        raise FormulaicSelectError(f"{refused} Fit each by itself.")
    inputs = list(variable.columns)
    raise FormulaicSelectError(
        f"{refused} For counts of successes and failures, make one row for each trial, and fit "
        '"success ~ ..." to `trials` with family="binomial":\n'
        f"counts = data.dropna(subset={inputs}).reset_index(drop=True)\n"
        f"yes = counts.loc[counts.index.repeat(counts.eval({counts[0]!r}))].assign(success=1)\n"
        f"no = counts.loc[counts.index.repeat(counts.eval({counts[1]!r}))].assign(success=0)\n"
        f"trials = pd.concat([yes, no], ignore_index=True).drop(columns={inputs})"
    )


def _cbind_arguments(variable: Variable) -> list[str]:
    """Each as DataFrame.eval reads it, if the variable is a cbind()."""
    tokens = tokenize(variable.name)
    if tokens[0].text != "cbind":
        return []
    arguments: list[list[Token]] = [[]]
    for token in tokens[2:-1]:
        if token.text == ",":
            arguments.append([])
        elif token.name in variable.columns:
            arguments[-1].append(token._replace(text=backticked(token.name)))
        else:
            arguments[-1].append(token)
    return [spell(argument) for argument in arguments]
