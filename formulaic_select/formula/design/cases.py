"""A table of counts, as one row a case."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, Mask
from ...errors import FormulaicSelectError
from ...limits import Words, check_size
from ..functions.dtypes import plain
from .sample import Sample, is_name, per_row

OF_CASES = Words(
    "With a row for each case that counts= stands for, a design",
    "For two classes, give each row cbind(successes, failures). Otherwise use weights=.",
)


@dataclass(frozen=True, eq=False)
class Cases:
    table: pd.DataFrame
    counts: Ints  # of each of its rows
    uncounted: int  # rows whose count is missing
    column: str | None

    @classmethod
    def of(cls, table: pd.DataFrame, given: Any) -> "Cases":
        values = _read_counts(given, table)
        check_size(int(np.nansum(values)), table.shape[1], OF_CASES)
        counts, uncounted = np.nan_to_num(values).astype(np.intp), int(np.isnan(values).sum())
        return cls(table, counts, uncounted, str(given) if is_name(given) else None)

    @property
    def rows(self) -> Ints:
        """Each case's position in the table."""
        return np.repeat(np.arange(len(self.table)), self.counts)

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.take(self.rows)

    @property
    def reserved(self) -> list[str]:
        """The columns that `.` leaves out."""
        return [self.column] if self.column else []

    def repeated(self, argument: str, given: Any) -> Any:
        """An option that has a value for each row, with one for each case."""
        if given is None or is_name(given):
            return given
        return per_row(argument, given, self.table).take(self.rows).array

    def on_table(self, sample: Sample) -> Sample:
        """A sample of the cases, told by the table's rows."""
        complete = np.zeros(len(self.table), dtype=bool)
        complete[self.rows[sample.complete]] = True
        return replace(
            sample,
            complete=complete,
            missing=sample.missing + self.uncounted,
            counts=self.counts[complete],
            counts_column=self.column,
        )


def _read_counts(given: Any, table: pd.DataFrame) -> Floats:
    values = plain(per_row("counts", given, table))
    if values.dtype.kind not in "fb":
        raise FormulaicSelectError(
            f"counts must be numbers, not values such as {[*values.dropna(), None][0]!r}."
        )
    counts = values.to_numpy(dtype=float, na_value=np.nan)
    if (bad := ~(np.isnan(counts) | are_counts(counts))).any():
        raise FormulaicSelectError(
            f"counts must be whole numbers, 0 or more, not {counts[bad][0]:g}. For numbers that "
            "only say how much each row matters, use weights=."
        )
    return counts.round()


def are_counts(values: Floats) -> Mask:
    """Which values are whole and not negative, but for rounding error, as in share × total."""
    nearest = values.round()
    return (nearest >= 0) & (nearest < 2**53) & np.isclose(values, nearest, rtol=1e-12, atol=1e-6)
