"""Which of the columns under `.` are no predictors, and which are at fault."""

from collections.abc import Collection, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...errors import FormulaicSelectError
from ..syntax.expanded import Formula
from ..syntax.translate import Variable
from .ambiguity import Tally, find_fault
from .columns import Columns
from .faults import Fault

CONSTANT, SAVED_INDEX = "empty or constant", "a saved index"
# What pandas, Polars, Parquet and R's readers call the index that a file was saved with.
INDEX_NAMES = "Unnamed: 0", "Unnamed: 0.1", "", "__index_level_0__", "rownames", "row.names", "...1"


class Screened(NamedTuple):
    formula: Formula
    left_out: dict[str, list[str]]  # by the reason, in words that follow "Left out as"
    faults: dict[Variable, Fault]


def check_response_apart(formula: Formula) -> None:
    response = set(formula.response.columns)
    if not response or not response <= formula.named:
        return
    for variable in formula.predictors:
        # As in offset(log(cases + controls)), an exposure may be a total that holds the response.
        is_total = variable in formula.offsets and response < set(variable.columns)
        if response.issubset(variable.columns) and not is_total:
            raise FormulaicSelectError(
                f"{variable.name} is on the right of ~, but holds the response "
                f"{formula.response.name}. Take it out of the predictors."
            )


def screen_predictors(
    formula: Formula,
    columns: Columns,
    tallies: Mapping[str, Tally],
    spared: Collection[str] = (),
    numbering: Collection[str] = (),
) -> Screened:
    """This comes before a row is dropped for a predictor, so that one that is left out costs none.

    A column that is among the `tallies` need only hold its different values. Those in `numbering`
    are a saved index, whatever their names.
    """
    formula, constant = without_constants(formula, columns, spared)
    # `. + factor(x)` says what x is.
    settled = set(chain.from_iterable(v.inputs for v in formula.computed))
    left_out, faults, unwanted = {CONSTANT: constant}, {}, []
    for variable, fault in _faults(formula, columns, tallies, numbering).items():
        if variable in formula.spelt_out:
            faults[variable] = fault
        elif variable.name in settled:
            unwanted.append(variable)
        elif fault.left_out_as:
            unwanted.append(variable)
            left_out.setdefault(fault.left_out_as, []).append(variable.name)
        else:
            faults[variable] = fault
    return Screened(formula.without(unwanted), left_out, faults)


def _faults(
    formula: Formula, columns: Columns, tallies: Mapping[str, Tally], numbering: Collection[str]
) -> dict[Variable, Fault]:
    found = {
        variable: fault
        for variable in not_numeric(formula, columns)
        if (fault := find_fault(variable, columns[variable.name], tallies.get(variable.name)))
    }
    for variable in (
        Variable(name) for name in (*INDEX_NAMES, *numbering) if name in formula.plain
    ):
        is_left_out = variable in found and found[variable].left_out_as
        if not is_left_out and variable not in formula.spelt_out:
            found[variable] = Fault("", left_out_as=SAVED_INDEX)
    return found


def row_numbers(formula: Formula, columns: Columns) -> list[str]:
    """A saved index under a name that a measurement may have too, so that its values must tell."""
    rows = len(columns.numbers)
    found: list[str] = []
    for name in "index", "level_0", "X":
        if name in columns.places and len(formula.plain) > 1:
            values = columns[name]
            if name == "X":  # R's read.csv after write.csv
                is_index = np.array_equal(values, np.arange(rows) + 1)
            else:  # reset_index(), perhaps after sorting, or dropping up to half of the rows
                is_index = values.is_unique and values.isin(np.arange(2 * rows)).all()
            found += [name] if is_index else []
    return found


def not_numeric(formula: Formula, columns: Columns) -> list[Variable]:
    """The predictors that are columns as they stand, but not of numbers."""
    return [Variable(name) for name in columns.others if name in formula.plain]


def without_constants(
    formula: Formula, columns: Columns, spared: Collection[str] = ()
) -> tuple[Formula, list[str]]:
    names = columns.constant().difference(formula.named, spared)
    if not formula.intercept:  # a column of ones may be there to stand in for it
        names = {name for name in names if name in columns.others or not columns[name].any()}
    if not names:
        return formula, []
    constant = [name for name in formula.plain if name in names]
    return formula.without(map(Variable, constant)), constant
