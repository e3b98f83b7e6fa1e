"""What the encoders need to know of the rows that are used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.labels import Hashes
from ..errors import FormulaicSelectError
from ..formula.design.columns import Columns
from ..formula.design.faults import Fault, noting
from ..formula.design.sample import group_labels
from ..formula.design.values import Reading
from ..formula.syntax.translate import Variable
from .copy_sample import CopySample
from .digests import Extent
from .level_counts import LevelCounts, hashes_of
from .profile import Profile, joined, of_two_kinds

Values = Extent | LevelCounts

MOST_COUNTED_GROUPS = 250_000  # whose hashes take 2 MB


def group_hashes(groups: str, frame: pd.DataFrame) -> Hashes:
    """One for each row. Those of missing labels mean nothing."""
    codes, labels = pd.factorize(group_labels(groups, frame))
    return hashes_of([*labels, ""])[codes]


@dataclass(frozen=True, eq=False)
class UsedRows:
    sizes: dict[int, int]  # the rows used, by the number of their partition
    checksums: dict[int, int]  # of all their rows
    log_weight: float
    groups: Hashes  # sorted, and cut off one past MOST_COUNTED_GROUPS
    copies: CopySample
    profile: Profile
    seen: dict[Variable, Values]  # the values of the response and of each expression
    faults: dict[Variable, Fault]

    def __add__(self, other: "UsedRows") -> "UsedRows":
        faults = other.faults | self.faults
        for variable in self.seen.keys() & other.seen.keys():
            if _width(self.seen[variable]) != _width(other.seen[variable]):
                faults.setdefault(variable, Fault(str(of_two_kinds(variable.name))))
        sound = {v: seen for v, seen in self.seen.items() if v not in faults}
        return UsedRows(
            self.sizes | other.sizes,
            self.checksums | other.checksums,
            self.log_weight + other.log_weight,
            distinct_groups(np.concatenate([self.groups, other.groups])),
            self.copies + other.copies,
            self.profile + other.profile,
            joined(sound, other.seen),
            faults,
        )


def distinct_groups(hashes: Hashes) -> Hashes:
    return np.sort(pd.unique(hashes))[: MOST_COUNTED_GROUPS + 1]


def values_seen(
    readings: Sequence[Reading], columns: Columns, faults: dict[Variable, Fault]
) -> dict[Variable, Values]:
    seen: dict[Variable, Values] = {}
    for reading in readings:
        with noting(faults, reading.variable):
            seen[reading.variable] = _seen(reading, columns)
    return seen


def _seen(reading: Reading, columns: Columns) -> Values:
    if reading.is_numeric:
        return Extent.of(reading.numbers(columns))
    reading.check_present(columns)
    try:
        return LevelCounts.of(reading.values)
    except TypeError as error:
        raise FormulaicSelectError(
            f"{reading.variable.name!r} holds values that are not levels: {error}."
        ) from error


def _width(seen: Values) -> int | None:
    return seen.ends.shape[1] if isinstance(seen, Extent) else None
