"""The left side of a formula, as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import FormulaicSelectError, listed
from .columns import Columns, least_numeric
from .declared import Declared, declare, level_text
from .encoders import Numeric, checked_numbers, new_values, training_values
from .expression import Expression
from .translate import Variable


@dataclass(frozen=True, eq=False)
class Response:
    variable: Variable
    expression: Expression | None
    classes: tuple[str, ...]  # what 0 and 1 stand for, if the values were not numbers

    def encode(self, columns: Columns) -> Floats:
        if self.classes:
            return np.asarray(new_values(self.variable, self.expression, columns), dtype=float)
        return Numeric(self.variable, self.expression, 1).encode(columns)[:, 0]


def learn_response(
    variable: Variable, columns: Columns, names: Mapping[str, Any], allow_classes: bool
) -> tuple[Response, Floats]:
    expression, values = training_values(variable, columns, names)
    classes: tuple[str, ...] = ()
    if isinstance(values, Declared) or (isinstance(values, pd.Series) and values.dtype != float):
        values = declare(values).values
        labels = values.astype(object).map(level_text)
        if values.dtype != bool and not allow_classes:
            example = least_numeric(labels)
            raise FormulaicSelectError(
                f"The response {variable.name!r} is not numeric: it holds values such as "
                f"{example!r}. Convert it with pd.to_numeric, or model one class with "
                f"I({variable.source} == {example!r})."
            )
        classes = tuple(sorted(set(labels)))
        if allow_classes:
            _check_classes(variable, classes)
        values = labels == classes[-1]
    y = checked_numbers(variable, values, columns)
    if y.shape[1] != 1:
        raise FormulaicSelectError(
            f"The response {variable.name!r} must be one column, not {y.shape[1]}."
        )
    if np.ptp(y) == 0:
        raise FormulaicSelectError(
            f"The response {variable.name!r} is constant in the rows used, so there is nothing to "
            "explain."
        )
    return Response(variable, expression, classes), y[:, 0]


def _check_classes(variable: Variable, classes: tuple[str, ...]) -> None:
    if len(classes) != 2:
        way_out = f" Set one against the rest: I({variable.source} == {classes[0]!r})."
        raise FormulaicSelectError(
            f"The response {variable.name!r} must be numeric or have two classes, and it has "
            f"{len(classes)}: {listed(classes, 5)}.{way_out if len(classes) > 2 else ''}"
        )
    if len({label.strip().casefold() for label in classes}) == 1:
        raise FormulaicSelectError(
            f"The response {variable.name!r} has one class, spelt in two ways."
        )
