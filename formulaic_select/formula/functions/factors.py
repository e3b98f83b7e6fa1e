"""R's functions that make factors. All but `C` and `interaction` learn from the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import listed
from ...limits import MOST_BASIS_COLUMNS
from .levels import (
    Declared,
    categorical,
    find_levels,
    flattened,
    is_categorical,
    level_codes,
    r_text,
    tidy,
    undeclared,
    with_levels,
)
from .operators import floats, observed


@dataclass(frozen=True)
class FoundLevels:
    """The levels that the training rows had. A new row may bring another."""

    levels: list[Any]
    ordered: bool = False

    def __call__(self, x: Any, *_: Any) -> Declared:
        return Declared(with_levels(x, self.levels, self.ordered))


@dataclass(frozen=True)
class GivenLevels:
    """The levels or labels that the formula gave. Any other value has none."""

    levels: list[Any]
    labels: list[Any]
    ordered: bool = False

    def __call__(self, x: Any, *_: Any) -> Declared:
        return Declared(categorical(level_codes(x, self.levels), self.labels, self.ordered))


def factor(
    x: Any, levels: Any = None, labels: Any = None, *, ordered: bool | None = None
) -> FoundLevels | GivenLevels:
    found = [tidy(level) for level in find_levels(x)[1]]
    if any(isinstance(level, int) and abs(level) > 2**53 for level in found):
        raise ValueError("its numbers are too long to tell apart. Convert them with astype(str)")
    if ordered is None:
        ordered = is_ordered(x)
    if levels is None and labels is None:
        return FoundLevels(found, bool(ordered))
    levels = found if levels is None else flattened(levels)
    labels = levels if labels is None else flattened(labels)
    if len(set(map(r_text, levels))) < len(levels) or pd.isna([*levels, *labels]).any():
        raise ValueError("its levels must all differ, and no level or label may be NA")
    if len(labels) != len(levels):
        raise ValueError(f"it needs one label for each of its {len(levels)} levels")
    return GivenLevels(levels, labels, bool(ordered))


def ordered(x: Any, levels: Any = None, labels: Any = None) -> FoundLevels | GivenLevels:
    return factor(x, levels, labels, ordered=True)


def as_factor(x: Any) -> FoundLevels:
    """Unlike `factor`, this keeps the levels that no row has."""
    values = undeclared(x)
    levels = values.cat.categories if is_categorical(values) else factor(x).levels
    return FoundLevels([tidy(level) for level in levels], is_ordered(x))


def with_contrast(x: Any, contrast: Any = None, levels: Any = None) -> Declared:
    """patsy's C(), which is R's too."""
    if contrast is None and isinstance(x, Declared):
        contrast = x.contrast
    make_factor = as_factor(x) if levels is None else factor(x, levels)
    return Declared(make_factor(x).values, contrast)


def relevel(x: Any, ref: Any) -> FoundLevels:
    """To R, a number is a position. Many mean a level by it, so both must agree if both can be."""
    levels = as_factor(x).levels
    readings = set(level_codes([ref], levels).tolist()) - {-1}
    if isinstance(ref, int | float) and ref in range(1, len(levels) + 1):
        readings.add(int(ref) - 1)
    choices = f"Give one of {listed([str(level) for level in levels])}, in quotes"
    if not readings:
        raise ValueError(f"it has no level {r_text(ref)!r}. {choices}")
    if len(readings) > 1:
        raise ValueError(f"it could mean a position or the level {r_text(ref)!r}. {choices}")
    reference = levels.pop(readings.pop())
    return FoundLevels([reference, *levels])


def interaction(*factors: Any, sep: str = ".", drop: bool = True) -> Declared:
    """The first factor varies fastest. Combinations that no row has are always dropped."""
    codes, levels = zip(*(find_levels(x) for x in reversed(factors)), strict=True)
    table = np.column_stack(codes)
    present = (table >= 0).all(axis=1)
    combinations, places = np.unique(table[present], axis=0, return_inverse=True)
    labels = []
    for combination in combinations:
        parts = [r_text(own[code]) for own, code in zip(levels, combination, strict=True)]
        labels.append(sep.join(reversed(parts)))
    joined = np.full(len(table), -1)
    joined[present] = places.ravel()
    return Declared(categorical(joined, labels))


@dataclass(frozen=True)
class Bins:
    edges: Floats
    labels: list[Any] | None  # None numbers the bins from 1
    include_lowest: bool
    right: bool
    ordered: bool

    def __call__(self, x: Any, *_: Any) -> Declared | Floats:
        x, last = floats(x), len(self.edges) - 2
        codes = np.searchsorted(self.edges, x, "left" if self.right else "right") - 1
        if self.include_lowest:
            codes[x == self.edges[0]] = 0
            codes[x == self.edges[-1]] = last
        codes[codes > last] = -1
        if self.labels is None:
            return np.where(codes < 0, np.nan, codes + 1)
        return Declared(categorical(codes, self.labels, self.ordered))


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Bins:
    if pd.Series(undeclared(x)).dtype.kind in "mM":
        raise TypeError("it cuts numbers. For dates, use as.numeric(), or a part such as .dt.year")
    edges = np.sort(floats(breaks), axis=None)
    if len(edges) == 1:
        edges = _even_edges(observed(x), edges[0])
    if not (edges[1:] > edges[:-1]).all():
        raise ValueError("its breaks must all differ")
    if labels is False:
        return Bins(edges, None, include_lowest, right, ordered_result)
    if labels is None:
        labels = _interval_labels(edges, include_lowest, right, dig_lab)
    if len(flattened(labels)) != len(edges) - 1:
        raise ValueError(f"it needs one label for each of its {len(edges) - 1} intervals")
    return Bins(edges, flattened(labels), include_lowest, right, ordered_result)


def is_ordered(x: Any) -> bool:
    return is_categorical(undeclared(x)) and undeclared(x).cat.ordered


def _even_edges(x: Floats, count: float) -> Floats:
    if not 2 <= count <= MOST_BASIS_COLUMNS:
        raise ValueError(f"it may make from 2 to {MOST_BASIS_COLUMNS:,} intervals")
    edges = np.linspace(x.min(), x.max(), int(count) + 1)
    margin = np.ptp(x) / 1000
    edges[[0, -1]] += [-margin, margin]
    return edges


def _interval_labels(edges: Floats, include_lowest: bool, right: bool, digits: int) -> list[str]:
    for precision in range(min(int(digits), 17), 18):
        ends = [f"{edge + 0:.{precision}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    opening, closing = "(]" if right else "[)"
    labels = [f"{opening}{ends[j]},{ends[j + 1]}{closing}" for j in range(len(ends) - 1)]
    if include_lowest and right:
        labels[0] = "[" + labels[0][1:]
    elif include_lowest:
        labels[-1] = labels[-1][:-1] + "]"
    return labels
