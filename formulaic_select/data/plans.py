"""Whatever a user passes as ``cv=``, as a scheme that is checked against the rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import FormulaicSelectError
from .schemes import KFold, Scheme, Split

FOLDS, REPEATS = 10, 5


@dataclass(frozen=True, eq=False)
class GivenSplits(Scheme):
    """Splits that were made elsewhere."""

    pairs: tuple[Split, ...]
    source: str

    def count(self, units: Ints) -> int:
        return len(self.pairs)

    def splits(self, units: Ints, seed: int) -> Iterator[Split]:
        return iter(self.pairs)

    def describe(self) -> str:
        return f"{len(self.pairs)} splits from {self.source}"


def ten_fold(units: Ints, repeats: int = 1) -> KFold:
    """Ten folds, or as many as the units allow."""
    return KFold(int(np.clip(units.max() + 1, 2, FOLDS)), repeats)


def resolve_scheme(cv: Any, y: Floats, groups: Ints | None, complete: Mask) -> Scheme:
    """The scheme that `cv` stands for. `complete` marks the frame's rows that are in use."""
    units = np.arange(len(y)) if groups is None else groups
    if cv is None:
        return ten_fold(units, REPEATS)
    if isinstance(cv, Scheme):
        return cv
    if isinstance(cv, Integral):
        return KFold(int(cv))
    if isinstance(cv, str | bytes | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise FormulaicSelectError(
            "cv must be a number of folds, a scheme such as KFold(10), a scikit-learn splitter "
            f"or (training, validation) pairs of row numbers, not {cv!r}."
        )
    if hasattr(cv, "split"):
        pairs, source = _ask_splitter(cv, y, groups), type(cv).__name__
        complete = np.ones(len(y), dtype=bool)
    else:
        pairs, source = list(cv), "the given pairs"
    if not pairs:
        raise FormulaicSelectError("cv holds no splits. Was it a generator that is used up?")
    return GivenSplits(tuple(_checked(pair, complete, units) for pair in pairs), source)


def _ask_splitter(splitter: Any, y: Floats, groups: Ints | None) -> list[Any]:
    try:
        return list(splitter.split(np.zeros((len(y), 1)), y, groups))
    except ValueError as error:
        raise FormulaicSelectError(f"cv={splitter!r} cannot split these rows: {error}") from error


def _checked(pair: Any, complete: Mask, units: Ints) -> Split:
    if not isinstance(pair, Iterable) or len(sides := list(pair)) != 2:
        raise FormulaicSelectError("Each split in cv must be a (training, validation) pair.")
    train, test = _rows(sides[0], "training", complete), _rows(sides[1], "validation", complete)
    if len(shared := np.intersect1d(train, test)):
        raise FormulaicSelectError(
            f"The training and validation sets of a split in cv overlap: both hold row "
            f"{np.flatnonzero(complete)[shared[0]]}. Keep each row on one side."
        )
    if np.isin(units[test], units[train]).any():
        raise FormulaicSelectError(
            "A split in cv has one of the groups on both sides. Use a scheme that keeps groups "
            "whole: any of this package's, or scikit-learn's GroupKFold."
        )
    return train, test


def _rows(given: Any, side: str, complete: Mask) -> Ints:
    """Positions in the user's frame, as positions among its complete rows."""
    rows = np.asarray(given)
    if rows.size and (
        rows.ndim != 1
        or rows.dtype.kind not in "iu"
        or rows.min() < 0
        or rows.max() >= len(complete)
    ):
        raise FormulaicSelectError(
            f"A {side} set in cv must hold row numbers from 0 to {len(complete) - 1}, as for iloc."
        )
    rows = rows.astype(np.intp)
    if not complete[rows].any():
        raise FormulaicSelectError(f"A {side} set in cv is empty, or has no complete row.")
    return (np.cumsum(complete) - 1)[rows[complete[rows]]]
