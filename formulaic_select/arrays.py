"""Names for the kinds of array that pass between modules, and a way to group by one."""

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
