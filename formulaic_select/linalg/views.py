"""Large matrices that are read a piece at a time, so that no whole copy of them is made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints

PIECE_CELLS, FEWEST_IN_PIECE, GATHERING_COST = 2**18, 128, 4  # tuned for speed
MOST_COPIED_CELLS = 2**21  # up to 16 MB, copies do no harm, and are quicker to read than views
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class View:
    """Some rows and columns of an array or a sparse matrix. Indexing gives a new array.

    Two arrays of positions pick a rectangle, as they do in NumPy only through `np.ix_`.
    """

    stored: Any
    rows: Ints
    columns: Ints
    __array_ufunc__ = None  # so that NumPy leaves `array @ view` to the view

    @classmethod
    def of(cls, matrix: Any) -> "View":
        if isinstance(matrix, View):
            return matrix
        return cls(matrix, np.arange(matrix.shape[0]), np.arange(matrix.shape[1]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: Any) -> Floats:
        row_key, column_key = key if isinstance(key, tuple) else (key, ALL)
        rows, columns = self.rows[row_key], self.columns[column_key]
        block = self._read(rows.ravel(), columns.ravel())
        return block[ALL if rows.ndim else 0, ALL if columns.ndim else 0]

    def part(self, rows: Ints | slice = ALL, columns: Ints | slice = ALL) -> "View":
        return replace(self, rows=self.rows[rows], columns=self.columns[columns])

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.stored))

    def sparse(self) -> Any:
        """Its cells, if they are stored so."""
        own = self.stored[_as_slice(self.rows) or self.rows]
        return own if _as_slice(self.columns) == slice(0, own.shape[1]) else own[:, self.columns]

    def __matmul__(self, block: Floats) -> Floats:
        if self.is_sparse and block.ndim > 1:
            return np.asarray(self.sparse() @ block)
        if self._is_most_of_stored and block.ndim == 1:
            placed = np.bincount(self.columns, block, self.stored.shape[1])
            return np.asarray(self.stored @ placed)[self.rows]
        if len(self.rows) < len(self.columns):
            panels = pieces(len(self.columns), len(self.rows))
            return reduce(np.add, (self[:, own] @ block[own] for own in panels))
        return np.concatenate([self[own] @ block for own in pieces(*self.shape)])

    def __rmatmul__(self, block: Floats) -> Floats:
        if self._is_most_of_stored and block.ndim == 1:
            placed = np.bincount(self.rows, block, self.stored.shape[0])
            return np.asarray(placed @ self.stored)[self.columns]
        if len(self.rows) < len(self.columns):
            return by_columns(lambda panel: block @ panel, self)
        return reduce(np.add, (block[..., own] @ self[own] for own in pieces(*self.shape)))

    @property
    def _is_most_of_stored(self) -> bool:
        """If so, a product with all that is stored is quicker than to gather these cells."""
        if isinstance(self.stored, View):  # its cells are computed, and not stored
            return False
        return cells_held(self) <= GATHERING_COST * len(self.rows) * len(self.columns)

    def _read(self, rows: Ints, columns: Ints) -> Floats:
        if self.is_sparse:
            return np.asarray(View(self.stored, rows, columns).sparse().toarray(order="F"))
        by_column, row_run, column_run = self.stored.T, _as_slice(rows), _as_slice(columns)
        if row_run:
            return by_column[columns, row_run].T
        if column_run:
            return by_column[column_run].take(rows, axis=1).T
        if len(rows) and np.ptp(rows) < 2 * len(rows):  # quicker, though it reads rows in between
            first = rows.min()
            return by_column[columns, first : rows.max() + 1].take(rows - first, axis=1).T
        return by_column[np.ix_(columns, rows)].T


Matrix: TypeAlias = Floats | View


def select(matrix: Matrix, rows: Ints | slice = ALL, columns: Ints | slice = ALL) -> Matrix:
    """A view if the matrix is large and NumPy has none to give, and else an array."""
    if isinstance(matrix, View) or not (isinstance(rows, slice) and isinstance(columns, slice)):
        chosen = View.of(matrix).part(rows, columns)
        is_computed = isinstance(chosen.stored, View)
        return chosen if is_computed or is_large(*chosen.stored.shape) else chosen[:]
    return matrix[rows, columns]


def is_large(rows: int, columns: int) -> bool:
    return rows * columns > MOST_COPIED_CELLS


def pieces(count: int, width: int, fewest: int = FEWEST_IN_PIECE) -> Iterator[slice]:
    """Stretches of `count` rows of this width, or of columns of this height. At least one."""
    step = max(fewest, PIECE_CELLS // max(width, 1))
    return (slice(start, start + step) for start in range(0, max(count, 1), step))


def by_columns(measure: Callable[[Floats], np.ndarray], matrix: Matrix) -> np.ndarray:
    """A measure of each column, along the last axis, taken on a few columns at a time."""
    rows, columns = matrix.shape
    return np.concatenate([measure(matrix[:, own]) for own in pieces(columns, rows)], axis=-1)


def cells_held(matrix: Matrix) -> float:
    """Its memory, in numbers of 8 bytes."""
    stored: Any = matrix.stored if isinstance(matrix, View) else matrix
    return 1.5 * stored.nnz if sparse.issparse(stored) else stored.size


def _as_slice(positions: Ints) -> slice | None:
    """Neighbours are far quicker to read."""
    if not len(positions) or (np.diff(positions) != 1).any():
        return None
    return slice(int(positions[0]), int(positions[-1]) + 1)
