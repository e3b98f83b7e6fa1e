"""Labels that number sets of rows from 0, in order of first appearance."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Floats, Ints

Hashes = NDArray[np.uint64]

DROPPED_BITS = 12  # a matrix product can round the same row differently in two places
HASHED_CELLS = 2**16  # at a time, to stay in the cache


def numbered(values: NDArray[Any] | pd.Series) -> Ints:
    return pd.factorize(values, use_na_sentinel=False)[0]


def first_rows(labels: Ints) -> Ints:
    """Where each label first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def identical_rows(x: Floats, y: Floats) -> Ints:
    of_y = row_hashes(y[:, None], seed=1)
    labels = numbered(of_y)
    # Where every response differs, the columns need not be read.
    return labels if labels.max(initial=-1) + 1 == len(y) else numbered(row_hashes(x) + of_y)


def row_hashes(x: Floats, seed: int = 0) -> Hashes:
    """Equal for rows that are identical to twelve digits."""
    random = np.random.default_rng(seed)
    multipliers = random.integers(2**64, size=int(x.shape[1]), dtype=np.uint64) | 1
    hashes, step = np.zeros(len(x), np.uint64), 1 + HASHED_CELLS // (len(x) + 1)
    for start in range(0, x.shape[1], step):
        own = slice(start, start + step)
        bits = (x[:, own] + 0.0).view(np.uint64)  # adding zero makes -0 into 0
        bits += 2 ** (DROPPED_BITS - 1)
        bits >>= DROPPED_BITS
        bits ^= bits >> 32  # whole numbers differ only in their high bits
        hashes += np.einsum("ij,j->i", bits, multipliers[own])
    return hashes
