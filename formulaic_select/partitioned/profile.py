"""What screening needs to know of each column."""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..errors import FormulaicSelectError
from ..formula.design.columns import Columns
from ..formula.syntax.translate import Variable
from .digests import Extent
from .level_counts import LevelCounts

Key = TypeVar("Key")
Item = TypeVar("Item")

TOP_ROWS = 8  # which show nearly every column of numbers to vary


def joined(
    first: Mapping[Key, Item],
    second: Mapping[Key, Item],
    add: Callable[[Any, Any], Item] = operator.add,
) -> dict[Key, Item]:
    """The items of both, with those under one key added."""
    shared = {key: add(item, second[key]) for key, item in first.items() if key in second}
    return {**first, **second, **shared}


def of_two_kinds(name: str) -> FormulaicSelectError:
    return FormulaicSelectError(
        f"{name!r} holds numbers in some partitions and other values in others. Give it one type, "
        "with astype() or dask.dataframe.to_numeric()."
    )


@dataclass(frozen=True, eq=False)
class Profile:
    names: list[str]
    extent: Extent  # two different numbers of each column that has them
    levels: dict[str, LevelCounts]
    gaps: Counter[str]
    narrow: set[str]

    @classmethod
    def of(cls, columns: Columns, names: list[str], counted: Collection[str]) -> "Profile":
        """Columns that are not `counted` give only their dtype."""
        own = Extent.of(columns.numbers[:TOP_ROWS]).ends
        for place in np.flatnonzero(~(own[0] < own[1])):
            own[:, [place]] = Extent.of(columns.numbers[:, [place]]).ends
        ends = np.full((2, len(names)), np.nan)
        ends[:, [name in columns.places for name in names]] = own
        levels = {
            name: LevelCounts.of(column if name in counted else column[:0])
            for name, column in columns.others.items()
        }
        gaps = Counter({name: int(gap.sum()) for name, gap in columns.gaps.items()})
        return cls(names, Extent(ends), levels, gaps, columns.narrow)

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(
            self.names,
            self.extent + other.extent,
            joined(self.levels, other.levels),
            self.gaps + other.gaps,
            self.narrow | other.narrow,
        )

    @cached_property
    def columns(self) -> Columns:
        """In place of the real ones: each has only its different values, or two of them."""
        ends = self.extent.ends
        for name, low in zip(self.names, ends[0], strict=True):
            if name in self.levels and not np.isnan(low):
                raise of_two_kinds(name)
        numeric = [name for name in self.names if name not in self.levels]
        numbers = ends[:, [name not in self.levels for name in self.names]]
        others = {name: self.levels[name].levels for name in self.names if name in self.levels}
        return Columns(numbers, {name: j for j, name in enumerate(numeric)}, others, self.narrow)

    def dtypes_of(self, variable: Variable) -> dict[str, Any]:
        return {
            name: self.levels[name].dtype if name in self.levels else np.dtype(float)
            for name in variable.columns
        }
