"""The principal directions of a matrix, from its shorter side."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from ..arrays import Floats
from .roots import LARGE_SQUARE, column_squares, stacked_factor
from .scaled import Scaled

# Eigenvalues of cross-products keep eight digits down to this share of the largest.
TRUSTED = 1e-8
# A singular value below this share of the largest, on columns of equal length, is zero.
NULL = 1e-11


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A = U diag(√values) Vᵀ, largest first and without the null directions.

    Only the smaller of U and V is held.
    """

    matrix: Scaled
    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, matrix: Floats | Scaled, cushion: float = 0.0) -> "Spectrum":
        """`cushion` is the least that the caller will add to the values: it hides their errors."""
        matrix = matrix if isinstance(matrix, Scaled) else Scaled.unscaled(matrix)
        if not len(matrix.source) or not matrix.lengths.any():
            return cls(matrix, np.empty(0), np.empty((matrix.shorter_side, 0)))
        values, vectors = _eigenpairs(matrix)
        doubtful = np.count_nonzero(values <= TRUSTED * values[-1])
        if values[0] + cushion > TRUSTED * values[-1]:
            doubtful = np.count_nonzero(values <= np.finfo(float).eps * values[-1])
        elif not _are_null(matrix, vectors[:, :doubtful]):
            del vectors  # the SVD needs their room
            return cls(matrix, *_by_svd(matrix))
        order = np.arange(doubtful, len(values))[::-1]
        return cls(matrix, values[order], vectors[:, order])

    @property
    def wide(self) -> bool:
        return self.matrix.wide

    def left(self, vector: Floats) -> Floats:
        """Uᵀ vector."""
        if self.wide:
            return vector @ self.vectors
        return self.matrix.transposed_times(vector) @ self.vectors / np.sqrt(self.values)

    def scores(self, rows: Floats) -> Floats:
        """rows V diag(1/√values). For the matrix's own rows, that is U."""
        if self.wide:
            return self.matrix.times(rows.T).T @ self.vectors / self.values
        return rows @ self.vectors / np.sqrt(self.values)

    def combine(self, weights: Floats) -> Floats:
        """V diag(1/√values) weights: the columns' coefficients that give U weights."""
        if self.wide:
            return self.matrix.transposed_times(self.vectors @ (weights.T / self.values).T)
        return self.vectors @ (weights.T / np.sqrt(self.values)).T


def _eigenpairs(matrix: Scaled) -> tuple[Floats, Floats]:
    """Of the cross-products on the shorter side, with the values rising."""
    products = matrix.products()
    if len(products) <= LARGE_SQUARE:
        return np.linalg.eigh(products)
    return linalg.eigh(products.T, overwrite_a=True, check_finite=False, driver="evd")


def _are_null(matrix: Scaled, vectors: Floats) -> bool:
    """Whether the matrix itself, which has twice the digits, sends these directions to zero."""
    squares = sum(column_squares(block @ vectors) for block in matrix.blocks())
    shortest = matrix.lengths[matrix.lengths > 0].min()
    return bool(np.all(squares < (NULL * shortest) ** 2))


def _by_svd(matrix: Scaled) -> tuple[Floats, Floats]:
    """The values and the vectors, for columns that are all but aliased or of unequal length."""
    square = stacked_factor(matrix.blocks(), matrix.shorter_side)
    lengths = np.where(matrix.lengths > 0, matrix.lengths, matrix.lengths.max())
    if lengths.max() <= 2 * lengths.min():
        _, singular, turned = np.linalg.svd(square)
        evened = singular
    else:  # small units need the slower driver, and must not pass for a null direction
        _, singular, turned = linalg.svd(square, lapack_driver="gesvd")
        even = replace(matrix, scales=matrix.scales * lengths)
        evened = np.linalg.svd(stacked_factor(even.blocks(), len(square)), compute_uv=False)
    rank = np.count_nonzero(evened > NULL * evened[0])
    return singular[:rank] ** 2, turned[:rank].T
