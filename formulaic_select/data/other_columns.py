"""What the columns outside a formula say of rows that match in it.

Two cars can share an engine, and so every value of a short formula. Their other columns show that
they are two cars. Past a few thousand rows, such matches are too many to be mistaken for copies.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from .signatures import first_rows, numbered

MOST_ROWS, MOST_COLUMNS = 5000, 30
# A row that was entered again may have a new batch or date. It will not differ in more.
MOST_DIFFERENCES = 1


def other_measurements(frame: pd.DataFrame, used: Collection[str], rows: Mask) -> Floats | None:
    """The numeric columns that the formula does not use, apart from serial numbers."""
    if frame.shape[1] - len(used) <= MOST_DIFFERENCES:
        return None
    unused = frame.loc[:, [str(name) not in used for name in frame.columns]]
    numbers = unused.select_dtypes("number", exclude=["timedelta", "complex"]).iloc[
        :, :MOST_COLUMNS
    ]
    values = numbers.to_numpy(dtype=float, na_value=np.nan)[rows]
    is_whole = (values == np.floor(values)).all(axis=0)
    is_serial = is_whole & (np.diff(np.sort(values, axis=0), axis=0) > 0).all(axis=0)
    return values[:, ~is_serial]


def told_apart(copies: Ints, others: Floats) -> Ints:
    """The same labels, but a row of its own for each copy that differs from its original."""
    originals = first_rows(copies)[copies]
    is_same = np.isclose(others, others[originals], rtol=1e-6, atol=0, equal_nan=True)
    is_different = np.count_nonzero(~is_same, axis=1) > MOST_DIFFERENCES
    return numbered(np.where(is_different, np.arange(len(copies)), originals))
