"""The summary of several sets of rows together, from theirs."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .centring import centre
from .roots import harmless_cholesky, triangular_factor
from .summarizing import CHEAP_QR_FLOPS
from .summary import Summary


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


def _merged_root(between: Floats, parts: Sequence[Summary]) -> Floats:
    roots = [between, *(part.root for part in parts)]
    height, width = sum(map(len, roots)), between.shape[1]
    if height <= width:
        return np.concatenate(roots)
    if height * width**2 > CHEAP_QR_FLOPS:
        factor = harmless_cholesky(_merged_products(between, parts), roots)
        if factor is not None:
            return factor
    return triangular_factor(np.concatenate(roots))


def _merged_products(between: Floats, parts: Sequence[Summary]) -> Floats:
    width = between.shape[1]
    short = [part for part in parts if 8 * len(part.root) < width]  # far smaller than their squares
    stacked = np.concatenate([between, *(part.root for part in short)])
    products = stacked.T @ stacked
    for part in parts:
        if part not in short:
            products += part.products
    return products
