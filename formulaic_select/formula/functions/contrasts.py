"""The columns that stand for a factor's levels. Sparse, since a factor may have thousands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import patsy
from scipy import sparse

MOST_DENSE_LEVELS = 2000  # patsy's contrasts are full matrices of levels by levels


class Contrast(NamedTuple):
    matrix: sparse.csr_matrix  # a row for each level
    suffixes: list[str]

    def in_terms_of(self, basis: "Contrast") -> sparse.csr_matrix:
        """The combinations of a square contrast's columns that give this one's."""
        if not (basis.matrix - identity(basis.matrix.shape[0])).count_nonzero():
            return self.matrix
        return sparse.csr_matrix(np.linalg.solve(basis.matrix.toarray(), self.matrix.toarray()))


class Contrasts(NamedTuple):
    full: Contrast  # a column for each level, which together span the intercept
    reduced: Contrast  # one column fewer


@dataclass(frozen=True)
class RContrast:
    """One of R's contr.* functions. Called, it takes the number of levels, and not a level."""

    kind: str
    size: int | None = None
    base: int = 1

    def __call__(self, n: int, base: int = 1) -> "RContrast":
        if not isinstance(n, int | float):
            raise TypeError(f"contr.{self.kind} takes the number of levels")
        if base != 1 and self.kind != "treatment":
            raise TypeError(f"contr.{self.kind} has no base")
        return replace(self, size=n, base=base)


PATSYS = {"sum": patsy.Sum, "helmert": patsy.Helmert, "poly": patsy.Poly}
CONTRASTS = {
    **{name: getattr(patsy, name) for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")},
    **{f"contr_{kind}": RContrast(kind) for kind in ("treatment", *PATSYS)},
}


@lru_cache(maxsize=64)  # a sparse matrix is slow to make, and each name of a term asks for one
def identity(size: int) -> sparse.csr_matrix:
    return sparse.identity(size, format="csr")


def code_levels(labels: Sequence[Any], contrast: Any) -> Contrasts:
    size = len(labels)
    if size == 1:  # a column of zeros, which shows as aliased
        return Contrasts(Contrast(identity(size), [""]), Contrast(sparse.csr_matrix((1, 1)), [""]))
    dummies = Contrast(identity(size), [f"[{label}]" for label in labels])
    if contrast is None or contrast is patsy.Treatment:
        contrast = RContrast("treatment")
    if isinstance(contrast, RContrast):
        return Contrasts(dummies, _as_in_r(labels, contrast))
    if isinstance(contrast, type):
        contrast = contrast()
    if hasattr(contrast, "code_without_intercept"):
        _check_dense(size)
        full = _sparse(contrast.code_with_intercept(list(labels)), size, size)
        reduced = _sparse(contrast.code_without_intercept(list(labels)), size, size - 1)
        return Contrasts(full, reduced)
    if not isinstance(contrast, patsy.ContrastMatrix):
        matrix = np.asarray(contrast, dtype=float).reshape(len(contrast), -1)
        contrast = patsy.ContrastMatrix(matrix, [f"[custom{j}]" for j in range(matrix.shape[1])])
    return Contrasts(dummies, _sparse(contrast, size, size - 1))


def _as_in_r(labels: Sequence[Any], contrast: RContrast) -> Contrast:
    size = len(labels)
    if contrast.size not in (None, size):
        raise ValueError(f"the rows used have {size} levels, not {contrast.size}")
    if contrast.kind != "treatment":
        _check_dense(size)
        return _sparse(PATSYS[contrast.kind]().code_without_intercept(list(labels)), size, size - 1)
    if contrast.base not in range(1, size + 1):
        raise ValueError(f"its base must be a position from 1 to {size}")
    others = [level for level in range(size) if level != contrast.base - 1]
    matrix = identity(size)[:, others]
    return Contrast(matrix, [f"[T.{labels[level]}]" for level in others])


def _check_dense(size: int) -> None:
    if size > MOST_DENSE_LEVELS:
        raise ValueError(f"past {MOST_DENSE_LEVELS:,} levels, use the default or relevel()")


def _sparse(coded: patsy.ContrastMatrix, rows: int, columns: int) -> Contrast:
    if coded.matrix.shape != (rows, columns) or not np.isfinite(coded.matrix).all():
        raise ValueError(f"the contrast must have {rows} rows and {columns} columns of numbers")
    return Contrast(sparse.csr_matrix(coded.matrix), coded.column_suffixes)
