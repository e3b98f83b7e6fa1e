"""What becomes of the gaps in the predictors: whether to impute, and what cannot be imputed."""

from collections.abc import Collection, Mapping

import numpy as np

from ...arrays import Mask
from ..syntax.expanded import Formula
from ..syntax.translate import Variable
from .columns import Columns, is_mostly_empty
from .encoders import GAP, Encoder, Factor
from .imputer import is_common
from .sample import complete_rows
from .values import Reading

WAYS = ("drop", "impute")
MOSTLY_EMPTY = "mostly empty"


def loses_most_rows(eligible: Mask, gaps: Mapping[str, Mask]) -> bool:
    kept = eligible & complete_rows(len(eligible), gaps.values())
    return bool(2 * kept.sum() < eligible.sum())


def gaps_by_name(
    plain: Collection[str], readings: list[Reading], columns: Columns
) -> dict[str, Mask]:
    """Where these columns and expressions lack a value."""
    gaps = {name: gap for name, gap in columns.gaps.items() if name in plain}
    for reading in readings:
        gaps |= reading.gaps(columns)
    return gaps


def unfillable(
    formula: Formula,
    readings: list[Reading],
    columns: Columns,
    eligible: Mask,
    observed: Collection[Variable],
) -> dict[str, Mask]:
    """The gaps that cost rows: of offsets, `observed` and named, mostly empty numbers."""
    named = formula.named.intersection(formula.plain, columns.places, columns.gaps)
    plain = {name for name in named if is_mostly_empty(columns.gaps[name][eligible])}
    plain |= {variable.name for variable in observed if not variable.code}
    computed = [
        reading
        for reading in readings
        if reading.variable in (*formula.offsets, *observed)
        or (reading.is_numeric and is_mostly_empty(reading.missing[eligible]))
    ]
    return gaps_by_name(plain, computed, columns)


def empty_numbers(formula: Formula, columns: Columns) -> list[str]:
    """The numeric columns that only `.` brings in, and that have too few values to be filled."""
    unnamed = (name for name in formula.plain if name not in formula.named)
    with_gaps = (name for name in unnamed if name in columns.places and name in columns.gaps)
    return [name for name in with_gaps if is_mostly_empty(columns.gaps[name])]


def ticks(columns: Columns) -> set[str]:
    """The factors that are mostly empty, but not wholly. With the gaps, one value is two levels."""
    gaps = {name: columns.gaps[name] for name in columns.others if name in columns.gaps}
    return {name for name, gap in gaps.items() if is_mostly_empty(gap) and not gap.all()}


def imputed_cells(formula: Formula, readings: list[Reading], columns: Columns) -> dict[str, int]:
    filled = [
        reading
        for reading in readings
        if reading.is_numeric or not is_mostly_empty(reading.missing)
    ]
    numbers = columns.places.keys() & set(formula.plain)
    return {name: int(gap.sum()) for name, gap in gaps_by_name(numbers, filled, columns).items()}


def typical_rows(
    encoders: Mapping[Variable, Encoder], encoded: Mapping[Variable, np.ndarray], count: int
) -> Mask:
    """The rows to learn from: those without a rare level of a factor that has gaps.

    The imputer sees for itself which columns are rare, but a reference level has no column.
    At least half of the rows always remain.
    """
    typical = np.ones(count, dtype=bool)
    for variable, factor in encoders.items():
        if isinstance(factor, Factor) and (is_gap := encoded[variable] == GAP).any():
            counts = np.array(factor.counts)[encoded[variable]]
            remaining = typical & (is_gap | is_common(counts, count))
            if 2 * remaining.sum() >= count:
                typical = remaining
    return typical
