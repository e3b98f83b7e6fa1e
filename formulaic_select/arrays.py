"""Names for the kinds of array that pass between modules, and ways to group positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def positions_by_label(labels: Ints, count: int) -> list[Ints]:
    # NumPy sorts narrow integers by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])


def padded(sets: Sequence[Ints]) -> tuple[Ints, Mask]:
    """Sets of positions, one a row, filled out with zeros. The mask marks the real ones."""
    sizes = np.array([len(own) for own in sets])
    is_real = np.arange(sizes.max()) < sizes[:, None]
    positions = np.zeros(is_real.shape, dtype=np.intp)
    positions[is_real] = np.concatenate(sets)
    return positions, is_real
