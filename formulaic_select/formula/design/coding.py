"""One model's columns, as a function of the design's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays import Floats, Ints
from ...linalg.reflected import Reflected
from ...linalg.summarizing import summarize
from ...linalg.summary import Summary, rounding_of
from ...linalg.views import Matrix, View, is_large, pieces, select


@dataclass(frozen=True, eq=False)
class Coding:
    names: list[str]  # of its coefficients, with the intercept
    owners: Ints  # the term of each column
    firsts: Ints  # where the design's columns of that term start
    columns: Ints
    recoding: sparse.csr_matrix | None  # from those columns to the model's, where they differ

    def apply(self, matrix: Floats) -> Floats:
        """The model's columns of anything that has the design's columns."""
        chosen = matrix[..., self._chosen]
        return chosen if self.recoding is None else chosen @ self.recoding

    def of_rows(self, x: Matrix) -> Matrix:
        """As `apply`, without a copy of many rows where that can be helped."""
        chosen = select(x, columns=self._chosen)
        if self.recoding is None:
            return chosen
        recoded = np.empty((len(x), len(self.owners)), order="F")
        for rows in pieces(*chosen.shape):
            recoded[rows] = chosen[rows] @ self.recoding
        return recoded

    @cached_property
    def _chosen(self) -> Ints | slice:
        count = len(self.columns)
        return slice(count) if np.array_equal(self.columns, np.arange(count)) else self.columns

    def summary(self, of: Summary) -> Summary:
        is_whole = isinstance(self._chosen, slice) and len(self.columns) == len(of.mean) - 1
        if is_whole and self.recoding is None:
            return of
        rounding, root = rounding_of(of.rounding, self.firsts), of.root
        if isinstance(root, Reflected) and is_large(len(root), len(self.owners)):
            return summarize(self._view(root.stored), root.y, root.roots**2, None, rounding)
        mean, chosen = np.append(self.apply(of.mean), of.mean[-1]), root[:, self._chosen]
        chosen = chosen if self.recoding is None else chosen @ self.recoding
        return replace(
            of, mean=mean, root=np.column_stack([chosen, root[:, -1]]), rounding=rounding
        )

    def _view(self, x: View) -> View:
        chosen = x.part(columns=self.columns)
        if self.recoding is None:
            return chosen
        cells = np.arange(len(x)), np.arange(len(self.owners))
        return _Recoded(chosen, *cells, self.recoding.tocsc())


@dataclass(frozen=True, eq=False)
class _Recoded(View):
    """`stored` is a view of the design's columns."""

    recoding: sparse.csc_matrix

    def _read(self, rows: Ints, columns: Ints) -> Floats:
        own = self.recoding[:, columns]
        used = np.unique(own.indices)
        return np.asarray(self.stored[rows, used] @ own[used])
