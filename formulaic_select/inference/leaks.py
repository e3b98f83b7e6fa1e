"""A column that is the response in other units: multiplied, shifted, logged or rounded."""

import numpy as np

from ..arrays import Floats
from ..data.design import Design

# Of the response's variance. The first leaves room for rounding to two or three digits.
MOST_LEFT, MOST_LEFT_WITHOUT_ROWS = 1e-3, 1e-9
FEWEST_ROWS = 20  # fewer can be in the same order by a close, honest fit
SUSPECTS = 3  # the columns that correlate most: a logarithm need not be the first


def find_leak(design: Design) -> int | None:
    """The term of such a column."""
    summary = design.summary
    lengths = np.sqrt(np.maximum(summary.squares, np.finfo(float).tiny))
    correlations = (summary.root[:, -1] / lengths[-1]) @ summary.root[:, :-1] / lengths[:-1]
    if design.count < FEWEST_ROWS:
        return None
    for column in np.argsort(-np.abs(correlations))[:SUSPECTS]:
        if 1 - correlations[column] ** 2 < MOST_LEFT_WITHOUT_ROWS or (
            design.is_in_memory and _is_conversion(design.rows.x[:, column], design.rows.y)
        ):
            return int(design.spec.coding.owners[column])
    return None


def _is_conversion(x: Floats, y: Floats) -> bool:
    """Rounding never turns the order of two rows, as the least noise soon does."""
    pairs = [(x, y)]
    if x.min() > 0:
        pairs.append((np.log(x), y))
    if y.min() > 0:
        pairs.append((x, np.log(y)))
    with np.errstate(all="ignore"):
        correlation = max((np.corrcoef(*pair)[0, 1] for pair in pairs), key=abs)
    if not 1 - correlation**2 < MOST_LEFT:
        return False
    rising = np.sign(correlation) * x
    return bool((np.diff(rising[np.lexsort([rising, y])]) >= 0).all())
