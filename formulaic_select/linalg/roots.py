"""Triangular roots of cross-products: by Cholesky where that loses few digits, and else by QR.

Large products go through NumPy, because SciPy has its own pool of threads, and each change of pools
costs some tens of milliseconds.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import iadd

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints

# Cross-products are trusted up to this condition number: they then keep ten digits.
HARMLESS_CONDITION = 1e6
# A column is aliased if the cross-products leave it this share of its squares, and the rows
# themselves this share of its length.
NOTHING_LEFT = 1e-10
PANEL, SMALL_TRIANGLE = 64, 48  # tuned for speed


def column_squares(matrix: Floats) -> Floats:
    return np.einsum("ij,ij->j", matrix, matrix)


def triangular_factor(matrix: Floats) -> Floats:
    """The R of a QR."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def cross_products(blocks: Iterator[Floats]) -> Floats:
    """Of the blocks one above the other."""
    return reduce(iadd, (block.T @ block for block in blocks))


def stacked_factor(blocks: Iterable[Floats], width: int) -> Floats:
    """The R of a QR of all the blocks, one above the other."""
    triangle: Floats = np.empty((0, width))
    for block in blocks:
        triangle = triangular_factor(np.concatenate([triangle, block]))
    return triangle


def invert_triangle(triangle: Floats) -> Floats:
    """In place, by halves: NumPy has no such routine, and SciPy's would wake its threads."""
    if len(triangle) <= SMALL_TRIANGLE:
        triangle[:] = np.linalg.inv(np.triu(triangle))
        return triangle
    half = len(triangle) // 2
    first, second = invert_triangle(triangle[:half, :half]), invert_triangle(triangle[half:, half:])
    triangle[:half, half:] = first @ -(triangle[:half, half:] @ second)
    triangle[half:, :half] = 0.0
    return triangle


def harmless_cholesky(
    products: Floats, rows: Iterable[Floats], condition: float = HARMLESS_CONDITION
) -> Floats | None:
    """A root, with a row of zeros for each aliased column, or None if it would lose digits.

    The products are overwritten. The blocks of `rows` are read only to confirm an aliasing.
    """
    lengths = np.sqrt(products.diagonal())
    scales = 1 / np.where(lengths > 0, lengths, 1.0)
    correlations = products.T  # the same matrix, in LAPACK's order
    correlations *= scales
    correlations *= scales[:, None]
    np.fill_diagonal(correlations, 1.0)
    norm = lapack.dlange("1", correlations)
    factor, aliased = _cholesky(correlations, condition)
    if factor is None or lapack.dpocon(factor, norm)[0] * condition <= 1:
        return None
    if len(aliased):
        mixes = _vanishing_mixes(factor, aliased) * scales[:, None]
        leftovers = sum(column_squares(block @ mixes) for block in rows)
        if np.max(leftovers) > NOTHING_LEFT**2:
            return None
        factor[aliased] = 0.0
    factor *= lengths
    return factor


def _cholesky(correlations: Floats, condition: float) -> tuple[Floats | None, Ints]:
    """The upper factor, and the columns that seem aliased, for which it has a pivot of one."""
    with suppress(np.linalg.LinAlgError):
        factor = np.linalg.cholesky(correlations).T
        if factor.diagonal().min() ** 2 > NOTHING_LEFT:
            return factor, np.arange(0)
    return _cholesky_past_aliases(correlations, condition)


def _cholesky_past_aliases(matrix: Floats, condition: float) -> tuple[Floats | None, Ints]:
    size, aliased = len(matrix), np.zeros(len(matrix), dtype=bool)
    for start in range(0, size, PANEL):
        own, done = slice(start, start + PANEL), matrix[:start, start:]
        panel = np.ascontiguousarray(matrix[own, start:] - done[:, :PANEL].T @ done)
        for j, row in enumerate(panel):
            row[j:] -= panel[:j, j] @ panel[:j, j:]
            aliased[start + j] = abs(row[j]) < NOTHING_LEFT
            if aliased[start + j]:
                if start + j == size - 1:  # a response is held to a finer test, which needs QR
                    return None, np.arange(0)
                row[j] = 1.0
            if row[j] * condition < 1:
                return None, np.arange(0)
            row[j:] /= math.sqrt(row[j])
        matrix[own, :start], matrix[own, start:] = 0.0, np.triu(panel)
    return matrix, np.flatnonzero(aliased)


def _vanishing_mixes(factor: Floats, aliased: Ints) -> Floats:
    """Each aliased column, less its regression on the columns before it."""
    return invert_triangle(factor.copy())[:, aliased]
