"""Ways to split rows into training and validation sets. They know row numbers and no model.

Each scheme deals out *units*: the rows themselves, or whole groups of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import FormulaicSelectError, check_count, check_share

Split = tuple[Ints, Ints]


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Random numbers for a seed. Different streams of one seed are independent."""
    check_count("seed", seed, 0)
    return np.random.default_rng(np.random.SeedSequence(int(seed), spawn_key=stream))


def units_of(rows: int, groups: Any = None) -> Ints:
    """Each row's unit, numbered from 0 in order of first appearance."""
    if groups is None:
        return np.arange(rows)
    if len(groups) != rows:
        raise FormulaicSelectError(f"groups has {len(groups)} values for {rows} rows.")
    return pd.factorize(pd.Series(groups), use_na_sentinel=False)[0]


class Scheme(ABC):
    """A splitter, as scikit-learn's are."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """The row numbers of each training set and its validation set."""
        return self.splits(units_of(np.shape(X)[0], groups), seed=0)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many splits `split` yields."""
        return self.count(np.arange(0) if X is None else units_of(np.shape(X)[0], groups))

    @abstractmethod
    def count(self, units: Ints) -> int: ...

    @abstractmethod
    def splits(self, units: Ints, seed: int) -> Iterator[Split]:
        """The splits of rows with these units. A seed of the scheme's own overrides `seed`."""

    @abstractmethod
    def describe(self) -> str:
        """The scheme in words, for reports."""


class Partitioning(Scheme):
    """A scheme whose training sets are unions of its validation sets."""

    @abstractmethod
    def partitions(self, units: Ints, seed: int) -> Iterator[list[Ints]]:
        """For each repeat, the rows of each fold."""

    def splits(self, units: Ints, seed: int) -> Iterator[Split]:
        rows = np.arange(len(units))
        for folds in self.partitions(units, seed):
            for fold in folds:
                yield np.delete(rows, fold), fold


@dataclass(frozen=True)
class KFold(Partitioning):
    """Shuffle the rows into `k` folds and validate on each in turn, `repeats` times over."""

    k: int = 10
    repeats: int = 1
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_count("k", self.k, 2)
        check_count("repeats", self.repeats, 1)

    def count(self, units: Ints) -> int:
        return self.k * self.repeats

    def partitions(self, units: Ints, seed: int) -> Iterator[list[Ints]]:
        count = _count(units, self.k, f"Cross-validation with k={self.k}")
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            yield _rows_by_label((random.permutation(count) % self.k)[units], self.k)

    def describe(self) -> str:
        return f"{self.k}-fold" + (f", repeated {self.repeats} times" if self.repeats > 1 else "")


@dataclass(frozen=True)
class LeaveOneOut(Partitioning):
    """Validate on each row in turn or, with groups, on each group."""

    def count(self, units: Ints) -> int:
        return _count(units, 2, "Leave-one-out")

    def partitions(self, units: Ints, seed: int) -> Iterator[list[Ints]]:
        yield _rows_by_label(units, self.count(units))

    def describe(self) -> str:
        return "leave-one-out"


@dataclass(frozen=True)
class MonteCarlo(Scheme):
    """Train on a share of the rows, drawn without replacement, and validate on the rest."""

    train: float = 0.75
    repeats: int = 50
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_share("train", self.train)
        check_count("repeats", self.repeats, 1)

    def count(self, units: Ints) -> int:
        return self.repeats

    def splits(self, units: Ints, seed: int) -> Iterator[Split]:
        count = _count(units, 2, "Monte Carlo validation")
        size = round(self.train * count)
        if size in (0, count):
            raise FormulaicSelectError(
                f"train={self.train} of {count} leaves the {'validation' if size else 'training'} "
                "set empty. Choose a share nearer 0.5."
            )
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            drawn = (random.permutation(count) < size)[units]
            yield np.flatnonzero(drawn), np.flatnonzero(~drawn)

    def describe(self) -> str:
        return f"Monte Carlo, {self.repeats} draws of {self.train:.0%}"


@dataclass(frozen=True)
class Bootstrap(Scheme):
    """Train on n rows drawn with replacement, and validate on the rows left out."""

    repeats: int = 50
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_count("repeats", self.repeats, 1)

    def count(self, units: Ints) -> int:
        return self.repeats

    def splits(self, units: Ints, seed: int) -> Iterator[Split]:
        count = _count(units, 2, "The bootstrap")
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            copies = np.ones(len(units), dtype=np.intp)
            while copies.all():  # a draw that leaves nothing out cannot be validated
                copies = np.bincount(random.integers(count, size=count), minlength=count)[units]
            yield np.repeat(np.arange(len(units)), copies), np.flatnonzero(copies == 0)

    def describe(self) -> str:
        return f"bootstrap, {self.repeats} draws validated out of bag"


def _own_generator(own: int | None, seed: int) -> np.random.Generator:
    return generator(seed if own is None else own)


def _count(units: Ints, least: int, what: str) -> int:
    count = int(units.max(initial=-1)) + 1
    if count < least:
        noun = "rows" if count == len(units) else "groups"
        raise FormulaicSelectError(
            f"{what} needs at least {least} {noun}, and there are {count}. "
            f"Ask for fewer folds, or bring more {noun}."
        )
    return count


def _rows_by_label(labels: Ints, count: int) -> list[Ints]:
    # NumPy sorts narrow integers by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=count))[:-1])
