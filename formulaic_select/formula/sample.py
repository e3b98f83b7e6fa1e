"""The one sample: the rows and columns that every model of a formula is fitted to."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..errors import FormulaicSelectError, listed
from .columns import Columns, column_positions, plain
from .encoders import LARGEST, SMALLEST, checked_numbers
from .parser import Formula, parse
from .translate import Variable, column

MOST_CELLS = 1_000_000_000
MOST_COLUMNS = 2_000_000
HEAVIEST = 1e100


@dataclass(frozen=True, eq=False)
class Sample:
    """Which of the frame's rows are used, and what was left out."""

    complete: Mask
    index: pd.Index
    weights: Floats | None
    groups: Ints | None
    missing: int  # rows
    weightless: int  # rows
    unusable: tuple[str, ...]  # empty or constant columns under `.`
    weights_column: str | None
    gaps: dict[str, int]  # for each column, the rows that have a response but lack its value


def draw_sample(
    text: str, frame: pd.DataFrame, weights: Any, groups: Any
) -> tuple[Formula, Columns, Sample]:
    positions = column_positions(frame)
    reserved = [str(given) for given in (weights, groups) if _is_name(given)]
    formula = parse(text, positions, reserved)
    _check_response(formula)
    names = used_columns(formula)
    check_size(len(frame), len(names))
    columns = Columns.read(frame, names, positions)
    row_weights = read_weights(weights, frame)
    labels = None if groups is None else _per_row("groups", groups, frame, exact=True)

    # Once before rows are dropped, so that such a column costs none, and again on the rows left.
    formula, unusable = _without_constants(formula, columns)
    needed = set(used_columns(formula)) if unusable else set(names)
    gaps = {name: gap for name, gap in columns.gaps.items() if name in needed}
    for argument, values in ("weights", row_weights), ("groups", labels):
        if values is not None:
            gaps[f"{argument}="] = np.asarray(pd.isna(values))
    present = complete_rows(len(frame), gaps)
    complete = present if row_weights is None else present & (row_weights > 0)
    if complete.sum() < 2:
        raise _too_few_rows(complete, gaps)
    if not complete.all():
        columns = columns.take(complete)
        formula, more = _without_constants(formula, columns)
        unusable += more
    check_finite(columns, needed)
    sample = Sample(
        complete,
        frame.index[complete],
        weights=None if row_weights is None else row_weights[complete],
        groups=None if labels is None else pd.factorize(labels[complete])[0],
        missing=int((~present).sum()),
        weightless=int((present & ~complete).sum()),
        unusable=tuple(unusable),
        weights_column=str(weights) if _is_name(weights) else None,
        gaps=_gap_counts(gaps, formula.response, len(frame)),
    )
    return formula, columns, sample


def _gap_counts(gaps: dict[str, Mask], response: Variable, rows: int) -> dict[str, int]:
    answered = complete_rows(rows, {name: gaps[name] for name in response.columns if name in gaps})
    counts = {name: int(np.count_nonzero(gap & answered)) for name, gap in gaps.items()}
    return {name: count for name, count in counts.items() if count}


def used_columns(formula: Formula) -> list[str]:
    """The predictors' columns come first and in order, so that they can be the design uncopied."""
    variables = [*chain.from_iterable(formula.terms), *formula.offsets, formula.response]
    return list(dict.fromkeys(chain.from_iterable(variable.columns for variable in variables)))


def complete_rows(count: int, gaps: dict[str, Mask]) -> Mask:
    complete = np.ones(count, dtype=bool)
    for gap in gaps.values():
        complete &= ~gap
    return complete


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        raise FormulaicSelectError(
            f"The design would have {rows:,} rows and {columns:,} columns. The limits are "
            f"{MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns. Use fewer terms, levels or rows."
        )


def check_finite(columns: Columns, needed: set[str]) -> None:
    names = list(columns.places)
    for place in np.flatnonzero(~(columns.squares < LARGEST**2) | (columns.squares < SMALLEST**2)):
        if (name := names[place]) in needed:
            checked_numbers(Variable(name), columns[name], columns)


def read_weights(given: Any, frame: pd.DataFrame) -> Floats | None:
    if given is None:
        return None
    values = _per_row("weights", given, frame)
    if values.dtype not in (float, bool):
        raise FormulaicSelectError(
            f"weights must be numbers, not values such as {[*values.dropna(), None][0]!r}."
        )
    weights = values.to_numpy(dtype=float)
    if (bad := (weights < 0) | (weights > HEAVIEST)).any():
        raise FormulaicSelectError(
            f"weights must be from 0 to {HEAVIEST:g}, not {weights[bad][0]:g}."
        )
    return weights


def _is_name(given: Any) -> bool:
    return np.isscalar(given)


def _per_row(argument: str, given: Any, frame: pd.DataFrame, exact: bool = False) -> pd.Series:
    """A column, or an array, as one value a row. `exact` keeps long integers from rounding."""
    if _is_name(given):
        positions = column_positions(frame)
        try:
            position = positions[column(str(given), positions).name]
        except FormulaicSelectError as error:
            raise FormulaicSelectError(f"{argument}={given!r}: {error}") from None
        if position < 0:
            raise FormulaicSelectError(f"{argument}: more than one column is called {given!r}.")
        given = frame.iloc[:, position]
    cells = given if hasattr(given, "ndim") else np.asarray(given, dtype=object)
    if cells.ndim != 1 or len(cells) != len(frame):
        raise FormulaicSelectError(
            f"{argument} must be a column's name, or one value for each of the {len(frame)} rows."
        )
    if isinstance(given, pd.Series) and not given.index.equals(frame.index):
        if not (given.index.is_unique and frame.index.isin(given.index).all()):
            raise FormulaicSelectError(
                f"The index of {argument} is not the data's. To match by position, pass "
                ".to_numpy()."
            )
        given = given.loc[frame.index]
    values = given if isinstance(given, pd.Series) else pd.Series(cells).infer_objects()
    return values.reset_index(drop=True) if exact and values.dtype.kind in "iu" else plain(values)


def _check_response(formula: Formula) -> None:
    response = set(formula.response.columns)
    if not response <= formula.named:
        return
    for variable in [*chain.from_iterable(formula.terms), *formula.offsets]:
        if response and response.issubset(variable.columns):
            raise FormulaicSelectError(
                f"{variable.name} is on the right of ~, but holds the response "
                f"{formula.response.name}. Take it out of the predictors."
            )


def _without_constants(formula: Formula, columns: Columns) -> tuple[Formula, list[str]]:
    constant = columns.constant() - formula.named - set(formula.response.columns)
    if not formula.intercept:  # a column of ones may be there to stand in for it
        constant = {name for name in constant if name in columns.others or not columns[name].any()}
    if not constant:
        return formula, []
    terms = [term for term in formula.terms if all(constant.isdisjoint(v.columns) for v in term)]
    left_out = [name for name in used_columns(formula) if name in constant]
    return replace(formula, terms=tuple(terms)), left_out


def _too_few_rows(complete: Mask, gaps: dict[str, Mask]) -> FormulaicSelectError:
    worst = sorted((name for name in gaps if gaps[name].any()), key=lambda n: -gaps[n].sum())
    costs = [f"{name} ({gaps[name].sum():,} rows)" for name in worst]
    advice = f" Values are missing in {listed(costs)}. Fill them in, or leave those out."
    return FormulaicSelectError(
        f"A fit needs at least 2 complete rows of positive weight, and {complete.sum()} of "
        f"{len(complete):,} are.{advice if costs else ''}"
    )
