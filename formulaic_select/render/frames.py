"""A DataFrame as a table."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from .document import Cell, Row, Table

# A heading, the frame's column or index level, and how to write a value of it.
Column = tuple[str, str, Callable[[Any], Cell]]


def tabulated(frame: pd.DataFrame, columns: Sequence[Column], stubs: int = 1) -> Table:
    return Table([heading for heading, _, _ in columns], [_rows(frame, columns)], stubs)


def grouped(frame: pd.DataFrame, columns: Sequence[Column]) -> Table:
    """With one group of rows for each value of the first column, which is written once."""
    groups = []
    for _, part in frame.groupby(columns[0][1], sort=False):
        first, *rest = _rows(part, columns)
        groups.append([first, *(["", *row[1:]] for row in rest)])
    return Table([heading for heading, _, _ in columns], groups, stubs=2)


def _rows(frame: pd.DataFrame, columns: Sequence[Column]) -> list[Row]:
    frame = frame.reset_index()
    cells = [
        ["" if pd.isna(value) else write(value) for value in frame[key].tolist()]
        for _, key, write in columns
    ]
    return [list(row) for row in zip(*cells, strict=True)]
