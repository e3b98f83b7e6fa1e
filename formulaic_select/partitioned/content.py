"""Hashes of the rows' content, since Dask does not promise their order after a merge or shuffle."""

import numpy as np
import pandas as pd

from ..data.labels import Hashes

DROPPED_BITS = 29  # to single precision, since a sum in another order rounds differently
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, and so it loses nothing


def content_hashes(frame: pd.DataFrame) -> Hashes:
    hashes = np.zeros(len(frame), np.uint64)
    for _, column in frame.items():
        hashes += _codes(column)
        hashes ^= hashes >> 32
        hashes *= MULTIPLIER
    return pd.util.hash_array(hashes)


def checksum(hashes: Hashes) -> int:
    """The same for the same rows in any order."""
    return int(hashes.sum())


def _codes(column: pd.Series) -> Hashes:
    if column.dtype == np.float64:
        return (column.to_numpy().view(np.uint64) + 2 ** (DROPPED_BITS - 1)) >> DROPPED_BITS
    values = column.astype(str) if column.dtype == object else column  # it may hold lists
    return pd.util.hash_pandas_object(values, index=False).to_numpy()
