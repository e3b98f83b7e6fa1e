"""Summaries from other summaries: of several sets of rows together, and of one without another."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Floats, Ints
from .centring import centre
from .roots import LARGE_SQUARE, harmless_cholesky, stacked_factor
from .summarizing import CHEAP_QR_FLOPS
from .summary import Summary
from .views import pieces

# A subtraction that leaves less than this share of a column's squares has lost too many digits.
LEAST_REMAINDER = 1e-2


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of all the parts' rows together."""
    if len(parts) == 1:
        return parts[0]
    origin, weights = parts[0].mean, np.array([part.weight for part in parts])
    mean, between = centre(np.array([part.mean - origin for part in parts]), weights)
    count = sum(part.count for part in parts)
    return Summary(
        count, weights.sum(), origin + mean, _merged_root(between, parts), parts[0].rounding
    )


def without(whole: Summary, part: Summary, read: Callable[[Ints], Floats]) -> Summary | None:
    """The summary of the rows outside a part, by subtraction, or None if that would lose digits.

    `read` gives those rows' predictors in some columns, to tell which are constant there.
    """
    weight = whole.weight - part.weight
    if weight < LEAST_REMAINDER * whole.weight:
        return None
    gap = whole.mean - part.mean
    between = gap * np.sqrt(whole.weight * part.weight / weight)
    left = whole.squares - part.squares - between**2
    is_emptied = left <= LEAST_REMAINDER * whole.squares
    emptied = np.flatnonzero(is_emptied[:-1])
    values = read(emptied)
    if is_emptied[-1] or (values != values[0]).any():
        return None
    root = part.root[:]
    products = root.T @ root
    np.subtract(whole.products, products, out=products)
    for own in pieces(*products.shape):
        products[own] -= np.outer(between[own], between)
    products[emptied] = products[:, emptied] = 0.0
    if (factor := harmless_cholesky(products, [whole.root[:]])) is None:
        return None
    mean = whole.mean + gap * (part.weight / weight)
    mean[emptied] = values[0]
    return Summary(whole.count - part.count, weight, mean, factor, whole.rounding)


def _merged_root(between: Floats, parts: Sequence[Summary]) -> Floats:
    roots = [between, *(part.root[:] for part in parts)]
    height, width = sum(map(len, roots)), between.shape[1]
    if height <= width:
        return np.concatenate(roots)
    if height * width**2 > CHEAP_QR_FLOPS:
        factor = harmless_cholesky(_merged_products(between, parts), roots)
        if factor is not None:
            return factor
    return stacked_factor(roots if width > LARGE_SQUARE else [np.concatenate(roots)], width)


def _merged_products(between: Floats, parts: Sequence[Summary]) -> Floats:
    width = between.shape[1]
    short = [part for part in parts if 8 * len(part.root) < width]  # far smaller than their squares
    stacked = np.concatenate([between, *(part.root[:] for part in short)])
    products = stacked.T @ stacked
    for part in parts:
        if part not in short:
            products += part.products
    return products
