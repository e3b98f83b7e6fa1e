"""Which of the columns under `.` are no predictors, and which are at fault."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from ...errors import FormulaicSelectError
from ..syntax.expanded import Formula
from ..syntax.translate import Variable
from .ambiguity import Tally, find_fault
from .columns import Columns
from .faults import Fault

CONSTANT, ROW_LABELS = "empty or constant", "row labels"


class Screened(NamedTuple):
    formula: Formula
    constant: list[str]
    row_labels: list[str]
    faults: dict[Variable, Fault]


def check_response_apart(formula: Formula) -> None:
    response = set(formula.response.columns)
    if not response or not response <= formula.named:
        return
    for variable in formula.predictors:
        if response.issubset(variable.columns):
            raise FormulaicSelectError(
                f"{variable.name} is on the right of ~, but holds the response "
                f"{formula.response.name}. Take it out of the predictors."
            )


def screen(formula: Formula, columns: Columns, tallies: Mapping[str, Tally]) -> Screened:
    """This comes before any row is dropped, so that a column that is left out costs none.

    A column that is among the `tallies` need only hold its different values.
    """
    formula, constant = without_constants(formula, columns)
    # `. + factor(x)` says what x is.
    settled = set(chain.from_iterable(v.inputs for v in formula.computed))
    faults, unwanted, row_labels = {}, [], []
    for variable in not_numeric(formula, columns):
        fault = find_fault(variable, columns[variable.name], tallies.get(variable.name))
        if fault is None:
            continue
        if variable in formula.spelt_out:
            faults[variable] = fault
        elif variable.name in settled:
            unwanted.append(variable)
        elif fault.labels_rows:
            unwanted.append(variable)
            row_labels.append(variable.name)
        else:
            faults[variable] = fault
    return Screened(formula.without(unwanted), constant, row_labels, faults)


def not_numeric(formula: Formula, columns: Columns) -> list[Variable]:
    """The predictors that are columns as they stand, but not of numbers."""
    return [Variable(name) for name in columns.others if name in formula.plain]


def without_constants(formula: Formula, columns: Columns) -> tuple[Formula, list[str]]:
    names = columns.constant() - formula.named
    if not formula.intercept:  # a column of ones may be there to stand in for it
        names = {name for name in names if name in columns.others or not columns[name].any()}
    if not names:
        return formula, []
    constant = [name for name in formula.plain if name in names]
    return formula.without(map(Variable, constant)), constant
