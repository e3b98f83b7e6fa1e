"""One model's columns, as a function of the design's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays import Floats, Ints
from ...linalg.summary import Summary, rounding_of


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

    @cached_property
    def _chosen(self) -> Ints | slice:
        count = len(self.columns)
        return slice(count) if np.array_equal(self.columns, np.arange(count)) else self.columns

    def changes_nothing(self, width: int) -> bool:
        """Whether the model's columns are just those of a design of this width."""
        return self.recoding is None and np.array_equal(self.columns, np.arange(width))

    def summary(self, of: Summary) -> Summary:
        if self.changes_nothing(len(of.mean) - 1):
            return of
        mean = np.append(self.apply(of.mean), of.mean[-1])
        root = np.column_stack([self.apply(of.root), of.root[:, -1]])
        return replace(of, mean=mean, root=root, rounding=rounding_of(of.rounding, self.firsts))
