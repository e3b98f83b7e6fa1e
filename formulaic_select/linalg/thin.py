"""Products with rows that are nearly all zeros, as those of a large factor are."""

import math
from typing import Any, TypeGuard

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from .views import ALL, Matrix, View, pieces

# Both are tuned for speed: the share of cells that are not zero, and the rows in one product.
THIN, FEW_ROWS = 0.05, 128
# Centring that leaves less than this share of a column's squares has lost too many digits.
LEAST_CENTRED = 0.1


def is_thin(x: Matrix) -> TypeGuard[View]:
    return isinstance(x, View) and x.is_sparse and x.stored.nnz <= THIN * math.prod(x.stored.shape)


def sparse_products(rows: Any, origin: Floats, weights: Floats) -> Floats:
    """Of a column of ones, and then of the columns less an origin that is mostly zero."""
    ones = sparse.csr_matrix(np.ones((len(weights), 1)))
    shifted = sparse.hstack([ones, rows - ones @ sparse.csr_matrix(origin)], format="csr")
    shifted = sparse.diags(np.sqrt(weights)) @ shifted
    return np.asarray((shifted.T @ shifted).toarray(order="C"))


def products_about_mean(
    x: View, y: Floats, weights: Floats | None, chosen: Ints | None, near_mean: Floats
) -> tuple[Floats, Floats] | None:
    """The means of x and y, and `sparse_products` about those. None if that would lose digits."""
    part = ALL if chosen is None else chosen
    x, y = x.part(part), y[part]
    rows = sparse.hstack([x.sparse(), sparse.csr_matrix(y[:, None])], format="csr")
    origin = np.where(2 * rows.getnnz(axis=0) > len(y), near_mean, 0.0)
    products = sparse_products(rows, origin, np.ones(len(y)) if weights is None else weights[part])
    weight, sums, squares = products[0, 0], products[0].copy(), products.diagonal().copy()
    for own in pieces(*products.shape):
        products[own] -= np.outer(sums[own], sums / weight)
    products[0] = products[:, 0] = 0.0
    products[0, 0] = weight
    if (products.diagonal() < LEAST_CENTRED * squares).any():
        return None
    return origin + sums[1:] / weight, products


def centred_times(x: Matrix, centre: Floats, block: Floats, out: Floats) -> None:
    """Write (x − centre) @ block."""
    if not is_thin(x):
        for rows in pieces(*x.shape):
            np.matmul(x[rows] - centre, block, out=out[rows])
        return
    # The columns that a few rows leave empty add the same to each of them.
    for start in range(0, len(x), FEW_ROWS):
        rows = slice(start, start + FEW_ROWS)
        own = x.part(rows).sparse()
        used = np.unique(own.indices)
        of_others = np.where(np.isin(np.arange(len(centre)), used), 0.0, centre) @ block
        out[rows] = (own[:, used].toarray() - centre[used]) @ block[used] - of_others
