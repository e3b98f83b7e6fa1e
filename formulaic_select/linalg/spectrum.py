"""The principal directions of a matrix, from its shorter side."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ..arrays import Floats
from .roots import column_squares, triangular_factor

# Eigenvalues of cross-products keep eight digits down to this share of the largest.
TRUSTED = 1e-8
# A singular value below this share of the largest, on columns of equal length, is zero.
NULL = 1e-11


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A = U diag(√values) Vᵀ, largest first and without the null directions.

    Only the smaller of U and V is held.
    """

    matrix: Floats
    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, matrix: Floats, cushion: float = 0.0) -> "Spectrum":
        """`cushion` is the least that the caller will add to the values: it hides their errors."""
        if not matrix.any():
            return cls(matrix, np.empty(0), np.empty((min(matrix.shape), 0)))
        upright = _upright(matrix)
        values, vectors = np.linalg.eigh(upright.T @ upright)
        doubtful = np.count_nonzero(values <= TRUSTED * values[-1])
        if values[0] + cushion > TRUSTED * values[-1]:
            doubtful = np.count_nonzero(values <= np.finfo(float).eps * values[-1])
        elif not _are_null(matrix, vectors[:, :doubtful]):
            return cls(matrix, *_by_svd(matrix))
        order = np.arange(doubtful, len(values))[::-1]
        return cls(matrix, values[order], vectors[:, order])

    @property
    def wide(self) -> bool:
        return len(self.matrix) <= self.matrix.shape[1]

    def left(self, vector: Floats) -> Floats:
        """Uᵀ vector."""
        if self.wide:
            return vector @ self.vectors
        return vector @ self.matrix @ self.vectors / np.sqrt(self.values)

    def scores(self, rows: Floats) -> Floats:
        """rows V diag(1/√values). For the matrix's own rows, that is U."""
        if self.wide:
            return rows @ self.matrix.T @ self.vectors / self.values
        return rows @ self.vectors / np.sqrt(self.values)

    def combine(self, weights: Floats) -> Floats:
        """V diag(1/√values) weights: the columns' coefficients that give U weights."""
        if self.wide:
            return self.matrix.T @ (self.vectors @ (weights.T / self.values).T)
        return self.vectors @ (weights.T / np.sqrt(self.values)).T


def _upright(matrix: Floats) -> Floats:
    return matrix.T if len(matrix) <= matrix.shape[1] else matrix


def _lengths(matrix: Floats) -> Floats:
    """Of the columns. A column of zeros counts as the longest."""
    lengths = np.sqrt(column_squares(matrix))
    return np.where(lengths > 0, lengths, lengths.max())


def _are_null(matrix: Floats, vectors: Floats) -> bool:
    """Whether the matrix itself, which has twice the digits, sends these directions to zero."""
    squares = column_squares(_upright(matrix) @ vectors)
    return bool(np.all(squares < (NULL * _lengths(matrix).min()) ** 2))


def _by_svd(matrix: Floats) -> tuple[Floats, Floats]:
    """The values and the vectors, for columns that are all but aliased or of unequal length."""
    square, lengths = triangular_factor(_upright(matrix)), _lengths(matrix)
    if lengths.max() <= 2 * lengths.min():
        _, singular, turned = np.linalg.svd(square)
        evened = singular
    else:  # small units need the slower driver, and must not pass for a null direction
        _, singular, turned = linalg.svd(square, lapack_driver="gesvd")
        evened = np.linalg.svd(_upright(matrix / lengths), compute_uv=False)
    rank = np.count_nonzero(evened > NULL * evened[0])
    return singular[:rank] ** 2, turned[:rank].T
