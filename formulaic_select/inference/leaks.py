"""A column that is the response in other units: multiplied, shifted, logged, rounded or cut."""

import numpy as np

from ..arrays import Floats
from ..data.design import Design

# Of the response's variance. The first leaves room for rounding to two or three digits.
MOST_LEFT, MOST_LEFT_WITHOUT_ROWS = 1e-3, 1e-9
FEWEST_ROWS = 20  # fewer can be in the same order by a close, honest fit
SUSPECTS = 3  # the columns that correlate most: a logarithm need not be the first


def find_leak(design: Design) -> int | None:
    """The term of such a column."""
    if design.count < FEWEST_ROWS:
        return None
    summary = design.summary
    lengths = np.sqrt(np.maximum(summary.squares, np.finfo(float).tiny))
    correlations = (summary.root[:, -1] / lengths[-1]) @ summary.root[:, :-1] / lengths[:-1]
    suspects, owners = np.argsort(-np.abs(correlations))[:SUSPECTS], design.spec.coding.owners
    if len(suspects) and 1 - correlations[suspects[0]] ** 2 < MOST_LEFT_WITHOUT_ROWS:
        return int(owners[suspects[0]])
    if not design.is_in_memory:
        return None
    rows, has_classes = design.rows, design.family.has_classes
    is_leak = _is_cut if has_classes else _is_conversion
    terms = [int(owners[column]) for column in suspects if is_leak(rows.x[:, column], rows.y)]
    # Classes that several terms each part are just far apart, as two tissues are in many genes.
    are_far_apart = has_classes and len(set(terms)) > 1
    return terms[0] if terms and not are_far_apart else None


def _is_cut(x: Floats, classes: Floats) -> bool:
    """Whether one threshold parts two classes that are too large for that to be luck."""
    first, second = x[classes == 0], x[classes == 1]
    if min(len(first), len(second)) < FEWEST_ROWS:
        return False
    return bool(first.max() < second.min() or second.max() < first.min())


def _is_conversion(x: Floats, y: Floats) -> bool:
    if not _is_monotone(x[:FEWEST_ROWS], y[:FEWEST_ROWS]):  # which settles it nearly always
        return False
    with np.errstate(all="ignore"):  # a logarithm that does not exist correlates as NaN
        pairs = (x, y), (np.log(x), y), (x, np.log(y))
        is_linear = any(1 - np.corrcoef(*pair)[0, 1] ** 2 < MOST_LEFT for pair in pairs)
    return is_linear and _is_monotone(x, y)


def _is_monotone(x: Floats, y: Floats) -> bool:
    """Rounding never reverses the order of two rows, as the least noise soon does."""
    return any((np.diff(own[np.lexsort([own, y])]) >= 0).all() for own in (x, -x))
