"""Whatever a user passes as ``cv=``, as a scheme that is checked against the rows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Ints, Mask
from ..errors import FormulaicSelectError
from ..formula.design.sample import Sample
from .rows import Rows
from .schemes import FOLDS, KFold, Scheme, Split
from .source import Source

# Repeats steady the error of small data. Past these sizes they only cost time.
REPEATS, MOST_REPEATED_ROWS, MOST_REPEATED_CELLS = 5, 1000, 50_000
ORDERED_SPLITS = 4


class Splitter(Protocol):
    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[Any]: ...


Resampling = int | Scheme | Splitter | Iterable[tuple[ArrayLike, ArrayLike]] | None


@dataclass(frozen=True)
class DefaultScheme(KFold):
    def describe(self) -> str:
        if self.repeats > 1:
            return super().describe()
        return (
            f"{super().describe()}, not repeated, as by default past {MOST_REPEATED_ROWS:,} rows "
            f"or {MOST_REPEATED_CELLS:,} cells"
        )


@dataclass(frozen=True)
class BlockFolds(KFold):
    """Of rows in order. Any other scheme is the user's own, and splits them as they are."""

    def describe(self) -> str:
        return f"{super().describe()}, by blocks of consecutive rows"


@dataclass(frozen=True, eq=False)
class GivenSplits(Scheme):
    """Splits that were made elsewhere."""

    pairs: tuple[Split, ...]
    source: str
    splitter: Splitter | None = None

    @property
    def goes_forward(self) -> bool:
        """Whether each split validates on later rows than it trains on."""
        return all(train.max() < test.min() for train, test in self.pairs)

    def count(self, units: Ints) -> int:
        return len(self.pairs)

    def splits(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[Split]:
        return iter(self.pairs)

    def describe(self) -> str:
        return f"{len(self.pairs)} splits from {self.source}"

    def within(self, rows: Rows, positions: Ints) -> Scheme:
        if self.splitter is not None:
            with suppress(FormulaicSelectError):  # a training set may be too small for it
                return _from_splitter(self.splitter, rows)
        if len(self.pairs) > 1 and self.goes_forward:
            return _in_time_order(rows.units)
        return super().within(rows, positions)


class PredefinedSplits(GivenSplits):
    """Whatever the folds keep apart stays apart in tuning, which validates on the other folds."""

    def within(self, rows: Rows, positions: Ints) -> Scheme:
        inner = [
            (np.flatnonzero(np.isin(positions, train)), np.flatnonzero(np.isin(positions, test)))
            for train, test in self.pairs
        ]
        pairs = tuple((train, test) for train, test in inner if len(train) and len(test))
        return GivenSplits(pairs, self.source) if pairs else super().within(rows, positions)


def default_scheme(source: Source, columns: int) -> KFold:
    if source.unit_kind == "blocks":
        return BlockFolds(min(source.unit_count, FOLDS))
    is_small = source.count <= MOST_REPEATED_ROWS and source.count * columns <= MOST_REPEATED_CELLS
    folds = int(np.clip(source.unit_count, 2, FOLDS))
    return DefaultScheme(folds, REPEATS if is_small else 1)


def resolve_scheme(cv: Any, source: Source, sample: Sample) -> Scheme:
    """The scheme that `cv` stands for."""
    if isinstance(cv, Scheme):
        return cv
    if isinstance(cv, Integral):
        has_blocks = source.unit_kind == "blocks" and int(cv) <= source.unit_count
        return BlockFolds(int(cv)) if has_blocks else KFold(int(cv))
    if isinstance(cv, str | bytes | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise FormulaicSelectError(
            "cv must be a number of folds, a scheme such as KFold(10), a scikit-learn splitter "
            f"or (training, validation) pairs of row numbers, not {cv!r}."
        )
    rows = source.in_memory("A cv that is not a number or KFold").ignoring_order()
    if hasattr(cv, "test_fold"):  # scikit-learn's PredefinedSplit numbers the frame's own rows
        return PredefinedSplits(_checked(list(cv.split()), sample, rows), type(cv).__name__)
    if hasattr(cv, "split"):
        return _from_splitter(cv, rows)
    return GivenSplits(_checked(list(cv), sample, rows), "the given pairs")


def _from_splitter(splitter: Splitter, rows: Rows) -> GivenSplits:
    try:
        pairs = list(splitter.split(np.zeros((rows.count, 1)), rows.y, rows.groups))
    except ValueError as error:
        raise FormulaicSelectError(f"cv={splitter!r} cannot split these rows: {error}") from error
    checked = _checked(pairs, None, rows)
    return GivenSplits(checked, type(splitter).__name__, splitter)


def _in_time_order(units: Ints) -> GivenSplits:
    """Each stretch of the units is validated by those before it."""
    stretches = np.array_split(np.unique(units), min(ORDERED_SPLITS + 1, units.max() + 1))
    pairs = tuple(
        (np.flatnonzero(units < stretch[0]), np.flatnonzero(np.isin(units, stretch)))
        for stretch in stretches[1:]
    )
    return GivenSplits(pairs, "the rows' order")


def _checked(pairs: list[Any], sample: Sample | None, rows: Rows) -> tuple[Split, ...]:
    """With a `sample`, the pairs number the rows of the user's frame."""
    if not pairs:
        raise FormulaicSelectError("cv holds no splits. Was it a generator that is used up?")
    complete = sample.complete if sample else np.ones(rows.count, dtype=bool)
    splits = [_sides(pair, complete) for pair in pairs]
    if sample and sample.counts is not None:  # a row brings all its cases
        cases = np.split(np.arange(rows.count), np.cumsum(sample.counts)[:-1])
        splits = [(_gathered(cases, train), _gathered(cases, test)) for train, test in splits]
    return tuple(_without_leak(train, test, rows) for train, test in splits)


def _gathered(cases: Sequence[Ints], rows: Ints) -> Ints:
    return np.concatenate([cases[row] for row in rows])


def _sides(pair: Any, complete: Mask) -> Split:
    if not isinstance(pair, Iterable) or len(sides := list(pair)) != 2:
        raise FormulaicSelectError("Each split in cv must be a (training, validation) pair.")
    train, test = (
        _positions(sides[0], "training", complete),
        _positions(sides[1], "validation", complete),
    )
    if len(shared := np.intersect1d(train, test)):
        raise FormulaicSelectError(
            f"The training and validation sets of a split in cv overlap: both hold row "
            f"{np.flatnonzero(complete)[shared[0]]}. Keep each row on one side."
        )
    return train, test


def _without_leak(train: Ints, test: Ints, rows: Rows) -> Split:
    """A parted group is the user's mistake. A copy of a validation row just leaves the training."""
    leaks = np.isin(rows.units[train], rows.units[test])
    if rows.groups is not None and leaks.any():
        raise FormulaicSelectError(
            "A split in cv has one of the groups on both sides. Use a scheme that keeps groups "
            "whole: any of this package's, or scikit-learn's GroupKFold."
        )
    if leaks.all():
        raise FormulaicSelectError(
            "A training set in cv holds only copies of its validation rows. Drop the copies, or "
            "use one of this package's schemes, which keep them together."
        )
    return train[~leaks], test


def _positions(given: Any, side: str, complete: Mask) -> Ints:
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
