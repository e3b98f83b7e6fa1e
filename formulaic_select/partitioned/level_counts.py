"""How often each level occurs, in a record of bounded size.

Past the most levels that a factor may have, only those with the least hashes are kept. They are a
random sample of the levels, with exact counts, and the greatest kept hash tells how many there are
in all, to about 1% (Bar-Yossef and others, 2002).
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..data.labels import Hashes
from ..formula.design.ambiguity import Tally
from ..formula.functions.dtypes import plain
from ..formula.functions.levels import Declared, is_categorical, tidy, undeclared
from ..limits import MOST_LEVELS

KEPT_LEVELS = MOST_LEVELS + 1


def hashes_of(levels: Iterable[Any]) -> Hashes:
    """The same in every process, and whether a partition holds 4 or 4.0."""
    texts = np.array([str(tidy(level)) for level in levels], dtype=object)
    return pd.util.hash_array(texts, categorize=False)


@dataclass(frozen=True, eq=False)
class LevelCounts:
    counts: Counter[Any]
    rows: int  # that have a value
    dtype: Any
    is_declared: bool = False
    contrast: Any = None

    @classmethod
    def of(cls, given: pd.Series | Declared, repeats: Ints | None = None) -> "LevelCounts":
        """Each value stands for one row, or for `repeats`."""
        values = undeclared(given)
        codes, levels = pd.factorize(values)
        present = codes >= 0
        times = np.bincount(codes[present], None if repeats is None else repeats[present])
        counts = _thinned(list(levels), times.astype(int).tolist())
        dtype = values.dtype
        if is_categorical(values) and len(dtype.categories) > KEPT_LEVELS:
            kept = dtype.categories[dtype.categories.isin(list(counts))]
            dtype = pd.CategoricalDtype(kept, dtype.ordered)
        contrast = given.contrast if isinstance(given, Declared) else None
        return cls(counts, int(times.sum()), dtype, isinstance(given, Declared), contrast)

    def __add__(self, other: "LevelCounts") -> "LevelCounts":
        if bool(self.rows) != bool(other.rows):  # the dtype of missing values means nothing
            return self if self.rows else other
        both = self.counts + other.counts
        counts = _thinned(list(both), list(both.values()))
        dtype = _common_dtype(self.dtype, other.dtype)
        if isinstance(dtype, pd.CategoricalDtype) and len(counts) < len(both):
            kept = dtype.categories[dtype.categories.isin(list(counts))]
            dtype = pd.CategoricalDtype(kept, dtype.ordered)
        return LevelCounts(counts, self.rows + other.rows, dtype, self.is_declared, self.contrast)

    @property
    def is_sample(self) -> bool:
        return len(self.counts) == KEPT_LEVELS

    @property
    def levels(self) -> pd.Series:
        """Each once, as a column would hold them."""
        return plain(pd.Series(list(self.counts), dtype=object).astype(self.dtype))

    @property
    def values(self) -> pd.Series | Declared:
        return Declared(self.levels, self.contrast) if self.is_declared else self.levels

    @property
    def repeats(self) -> Ints:
        return np.array(list(self.counts.values()), dtype=np.intp)

    def tally(self) -> Tally:
        tally = Tally.of(self.levels)
        counts = np.array([self.counts[level] for level in tally.levels], dtype=np.intp)
        distinct = len(counts)
        if self.is_sample:
            estimate = round((KEPT_LEVELS - 1) * 2.0**64 / float(hashes_of(self.counts).max()))
            distinct = int(np.clip(estimate, KEPT_LEVELS, self.rows))
        return tally._replace(counts=counts, rows=self.rows, distinct=distinct)


def _thinned(levels: list[Any], counts: list[int]) -> Counter[Any]:
    if len(levels) <= KEPT_LEVELS:
        return Counter(dict(zip(levels, counts, strict=True)))
    kept = np.argsort(hashes_of(levels))[:KEPT_LEVELS]
    return Counter({levels[j]: counts[j] for j in kept})


def _common_dtype(first: Any, second: Any) -> Any:
    if isinstance(first, pd.CategoricalDtype) and isinstance(second, pd.CategoricalDtype):
        categories = _all_categories(first.categories, second.categories)
        return pd.CategoricalDtype(categories, bool(first.ordered and second.ordered))
    return pd.concat([pd.Series(dtype=first), pd.Series(dtype=second)]).dtype


def _all_categories(first: pd.Index, second: pd.Index) -> pd.Index:
    """In the order of one that has them all, or sorted if both are, or else as they appear."""
    both = first.append(second).unique()
    for categories in (first, second):
        if len(categories) == len(both):
            return categories
    are_sorted = first.is_monotonic_increasing and second.is_monotonic_increasing
    return first.union(second) if are_sorted else both
