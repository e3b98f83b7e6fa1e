"""The left side of a formula, as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import FormulaicSelectError, listed
from .columns import Columns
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
    name, classes = variable.name, []
    if isinstance(values, Declared) or (isinstance(values, pd.Series) and values.dtype != float):
        values = declare(values).values
        labels = values.astype(object).map(level_text)
        if values.dtype != bool and not allow_classes:
            odd = labels[pd.to_numeric(labels, errors="coerce").isna()]
            example = [*odd, *labels][0]
            raise FormulaicSelectError(
                f"The response {name!r} is not numeric: it holds values such as {example!r}. "
                f"Convert it with pd.to_numeric, or model one class with I({variable.source} == "
                f"{example!r})."
            )
        classes = sorted(set(labels))
        if len(classes) > 2 or (len(classes) == 1 and allow_classes):
            raise FormulaicSelectError(
                f"The response {name!r} must be numeric or have two classes, and it has "
                f"{len(classes)}: {listed(classes, 5)}."
                + f" Set one against the rest: I({variable.source} == {classes[0]!r})."
                * (len(classes) > 2)
            )
        if len({label.strip().casefold() for label in classes}) < len(classes):
            raise FormulaicSelectError(f"The response {name!r} has one class, spelt in two ways.")
        values = labels == classes[-1]
    y = checked_numbers(variable, values, columns)
    if y.shape[1] != 1:
        raise FormulaicSelectError(f"The response {name!r} must be one column, not {y.shape[1]}.")
    if np.ptp(y) == 0:
        raise FormulaicSelectError(
            f"The response {name!r} is constant in the rows used, so there is nothing to explain."
        )
    return Response(variable, expression, tuple(classes)), y[:, 0]
