"""The principal directions of a matrix, from its shorter side."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import svd

from ..arrays import Floats
from .summary import column_squares, triangular_factor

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
        wide = len(matrix) <= matrix.shape[1]
        if not matrix.any():
            return cls(matrix, np.empty(0), np.empty((min(matrix.shape), 0)))
        values, vectors = np.linalg.eigh(matrix @ matrix.T if wide else matrix.T @ matrix)
        if values[0] + cushion > TRUSTED * values[-1]:
            order = np.flatnonzero(values > np.finfo(float).eps * values[-1])[::-1]
            return cls(matrix, values[order], vectors[:, order])
        singular, turned, rank = _careful_svd(matrix, wide)
        return cls(matrix, singular[:rank] ** 2, turned[:rank].T)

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
        return rows @ (self.vectors / np.sqrt(self.values))

    def combine(self, weights: Floats) -> Floats:
        """V diag(1/√values) weights: the columns' coefficients that give U weights."""
        if self.wide:
            return self.matrix.T @ (self.vectors / self.values @ weights)
        return self.vectors / np.sqrt(self.values) @ weights


def _careful_svd(matrix: Floats, wide: bool) -> tuple[Floats, Floats, int]:
    """The singular values, the vectors on the shorter side in rows, and the rank."""
    square = triangular_factor(matrix.T if wide else matrix)
    lengths = np.sqrt(column_squares(matrix))
    lengths = np.where(lengths > 0, lengths, lengths.max())
    if lengths.max() <= 2 * lengths.min():
        _, singular, turned = np.linalg.svd(square)
        evened = singular
    else:  # small units need the slower driver, and must not pass for a null direction
        _, singular, turned = svd(square, lapack_driver="gesvd")
        evened = np.linalg.svd(matrix / lengths, compute_uv=False)
    return singular, turned, int(np.count_nonzero(evened > NULL * evened[0]))
