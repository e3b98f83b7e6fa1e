"""The one sample: the rows that every model of a formula is fitted to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ...arrays import Floats, Ints, Mask
from ...errors import FormulaicSelectError
from ..functions.dtypes import plain
from ..syntax.translate import column
from .columns import column_positions

HEAVIEST = 1e100


@dataclass(frozen=True, eq=False)
class Sample:
    """Which of the frame's rows are used, and why the others are not.

    For a frame in partitions, the fields with one value a row are empty.
    """

    complete: Mask
    index: pd.Index
    weights: Floats | None
    groups: np.ndarray | None  # the labels, as the user gave them
    missing: int  # rows
    weightless: int  # rows
    weights_column: str | None
    # For each column or expression, the rows that have a response but lack its value.
    gaps: dict[str, int]
    imputed: dict[str, int] = field(default_factory=dict)  # the cells filled, by column
    filled: Mask | None = None  # those cells, among the design's
    unseen: int = 0  # the rows of a held-out frame that have a new level
    # How often the design repeats each complete row. `index`, `weights` and `groups` follow it.
    counts: Ints | None = None
    counts_column: str | None = None

    def by_row(self, values: Any) -> Any:
        """A Series or DataFrame on the design's rows, without the repeats that `counts` made."""
        return values if self.counts is None else values.iloc[np.cumsum(self.counts) - 1]

    def label(self, row: int) -> str:
        """How the user can find a used row in the frame."""
        (label,) = self.index[[row]].tolist()
        if self.index.is_unique or self.counts is not None:
            return str(label)
        return f"{label} (position {np.flatnonzero(self.complete)[row]})"


def draw_sample(
    frame: pd.DataFrame, answered: Mask, gaps: Mapping[str, Mask], weights: Any, groups: Any
) -> Sample:
    """`answered` marks the rows that have a response, and `gaps` what the predictors lack."""
    row_weights = read_weights(weights, frame)
    labels = None if groups is None else group_labels(groups, frame)
    gaps = dict(gaps)
    for argument, values in ("weights=", row_weights), ("groups=", labels):
        if values is not None:
            gaps[argument] = np.asarray(pd.isna(values))
    present = answered & complete_rows(len(frame), gaps.values())
    complete = present if row_weights is None else present & (row_weights > 0)
    counts = {name: int(np.count_nonzero(gap & answered)) for name, gap in gaps.items()}
    return Sample(
        complete,
        frame.index[complete],
        weights=None if row_weights is None else row_weights[complete],
        groups=None if labels is None else labels[complete].to_numpy(),
        missing=int((~present).sum()),
        weightless=int((present & ~complete).sum()),
        weights_column=str(weights) if is_name(weights) else None,
        gaps={name: count for name, count in counts.items() if count},
    )


def complete_rows(count: int, gaps: Iterable[Mask]) -> Mask:
    complete = np.ones(count, dtype=bool)
    for gap in gaps:
        complete &= ~gap
    return complete


def read_weights(given: Any, frame: pd.DataFrame) -> Floats | None:
    if given is None:
        return None
    values = plain(per_row("weights", given, frame))
    if values.dtype.kind not in "fb":
        raise FormulaicSelectError(
            f"weights must be numbers, not values such as {[*values.dropna(), None][0]!r}."
        )
    weights = values.to_numpy(dtype=float, na_value=np.nan)
    if (bad := (weights < 0) | (weights > HEAVIEST)).any():
        raise FormulaicSelectError(
            f"weights must be from 0 to {HEAVIEST:g}, not {weights[bad][0]:g}."
        )
    return weights


def weights_if_present(column: str | None, frame: pd.DataFrame) -> Floats | None:
    """New rows need not have the training rows' column of weights."""
    return read_weights(column if str(column) in column_positions(frame) else None, frame)


def is_name(given: Any) -> bool:
    return np.isscalar(given)


def group_labels(given: Any, frame: pd.DataFrame) -> pd.Series:
    labels = per_row("groups", given, frame)
    if labels.dtype.kind in "iu" or infer_dtype(labels) == "integer":
        return labels  # as floats, long ids would merge
    return plain(labels)


def per_row(argument: str, given: Any, frame: pd.DataFrame) -> pd.Series:
    """A column's name, or an array, as one value a row."""
    if is_name(given):
        positions = column_positions(frame)
        try:
            position = positions[column(str(given), positions).name]
        except FormulaicSelectError as error:
            raise FormulaicSelectError(f"{argument}={given!r}: {error}") from None
        if position < 0:
            raise FormulaicSelectError(f"{argument}: more than one column is called {given!r}.")
        given = frame.iloc[:, position]
    if not hasattr(given, "ndim"):  # a list, or a Polars Series, whose array would round long ids
        given = np.array(given.to_list() if hasattr(given, "to_list") else given, dtype=object)
    if given.ndim != 1 or len(given) != len(frame):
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
    return pd.Series(given).set_axis(range(len(frame)))
