"""Ways to split rows into training and validation sets. They know row numbers and no model.

Each scheme deals out *units*: the rows themselves, or whole groups of them. Where some units are
marked as `rare`, every training set gets its share of those.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask, positions_by_label
from ..errors import FormulaicSelectError, check_count, check_share, counted
from .labels import numbered
from .rows import Rows

Split = tuple[Ints, Ints]

FOLDS = 10
MOST_REPEATS = 100_000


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
    return numbered(pd.Series(groups))


class Scheme(ABC):
    """A splitter, as scikit-learn's are."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """The row numbers of each training set and its validation set."""
        return self.splits(units_of(np.shape(X)[0], groups), seed=0)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many splits `split` yields."""
        return self.count(np.arange(0) if X is None else units_of(np.shape(X)[0], groups))

    def get_metadata_routing(self) -> Any:
        """Ask scikit-learn for `groups`, where it routes metadata."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.split.add_request(param="groups", alias=True)
        return request

    def within(self, rows: Rows, positions: Ints) -> "Scheme":
        """The scheme that tunes a model on the rows of a training set, from these positions."""
        return ten_fold(rows.units)

    @abstractmethod
    def count(self, units: Ints) -> int: ...

    @abstractmethod
    def splits(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[Split]:
        """The splits of rows with these units. A seed of the scheme's own overrides `seed`."""

    @abstractmethod
    def describe(self) -> str:
        """The scheme in words, for reports."""


class Partitioning(Scheme):
    """A scheme whose training sets are unions of its validation sets."""

    @abstractmethod
    def partitions(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[list[Ints]]:
        """For each repeat, the rows of each fold."""

    def splits(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[Split]:
        rows = np.arange(len(units))
        for folds in self.partitions(units, seed, rare):
            for fold in folds:
                yield np.delete(rows, fold), fold


@dataclass(frozen=True)
class KFold(Partitioning):
    """Shuffle the rows into folds, and validate on each in turn.

    Parameters
    ----------
    k : int
        The number of folds.
    repeats : int
        How many times to shuffle.
    seed : int, optional
        Overrides the seed of the call that uses the scheme.

    Examples
    --------
    >>> [len(test) for train, test in fs.KFold(4).split(cars)]
    [8, 8, 8, 8]
    """

    k: int = 10
    repeats: int = 1
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_count("k", self.k, 2)
        _check_repeats(self.repeats)

    def count(self, units: Ints) -> int:
        return self.k * self.repeats

    def partitions(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[list[Ints]]:
        count = _count(units, self.k, f"Cross-validation with k={self.k}")
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            ranks = _rare_first(random.permutation(count), rare)
            yield positions_by_label((ranks % self.k)[units], self.k)

    def describe(self) -> str:
        return f"{self.k}-fold" + (f", repeated {self.repeats} times" if self.repeats > 1 else "")


@dataclass(frozen=True)
class LeaveOneOut(Partitioning):
    """Validate on each row in turn or, with groups, on each group.

    Examples
    --------
    >>> [len(test) for train, test in fs.LeaveOneOut().split(cars, groups=cars["cyl"])]
    [7, 11, 14]
    """

    def count(self, units: Ints) -> int:
        return _count(units, 2, "Leave-one-out")

    def partitions(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[list[Ints]]:
        yield positions_by_label(units, self.count(units))

    def describe(self) -> str:
        return "leave-one-out"


@dataclass(frozen=True)
class MonteCarlo(Scheme):
    """Train on a share of the rows, drawn without replacement, and validate on the rest.

    Parameters
    ----------
    train : float
        The share to train on.
    repeats : int
        The number of draws.
    seed : int, optional
        Overrides the seed of the call that uses the scheme.

    Examples
    --------
    >>> [len(train) for train, test in fs.MonteCarlo(repeats=2).split(cars)]
    [24, 24]
    """

    train: float = 0.75
    repeats: int = 50
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_share("train", self.train)
        _check_repeats(self.repeats)

    def count(self, units: Ints) -> int:
        return self.repeats

    def splits(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[Split]:
        count = _count(units, 2, "Monte Carlo validation")
        size = round(self.train * count)
        if size in (0, count):
            raise FormulaicSelectError(
                f"train={self.train} of {count} leaves the {'validation' if size else 'training'} "
                "set empty. Choose a share nearer 0.5."
            )
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            ranks = _rare_first(random.permutation(count), rare)
            rare_count = rare_drawn = 0 if rare is None else int(rare.sum())
            if rare_count:  # rounding at random lets even two rare units be validated
                rare_drawn = int(np.clip(self.train * rare_count + random.random(), 1, size))
            # The draw starts among the rare units, and takes the rest from the others.
            drawn = ((ranks - rare_count + rare_drawn) % count < size)[units]
            yield np.flatnonzero(drawn), np.flatnonzero(~drawn)

    def describe(self) -> str:
        return f"Monte Carlo, {counted(self.repeats, 'draw')} of {self.train:.0%}"


@dataclass(frozen=True)
class Bootstrap(Scheme):
    """Train on n rows drawn with replacement, and validate on the rows left out.

    Parameters
    ----------
    repeats : int
        The number of draws.
    seed : int, optional
        Overrides the seed of the call that uses the scheme.

    Examples
    --------
    >>> [len(train) for train, test in fs.Bootstrap(repeats=2).split(cars)]
    [32, 32]
    """

    repeats: int = 50
    seed: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_repeats(self.repeats)

    def count(self, units: Ints) -> int:
        return self.repeats

    def splits(self, units: Ints, seed: int, rare: Mask | None = None) -> Iterator[Split]:
        count = _count(units, 2, "The bootstrap")
        random = _own_generator(self.seed, seed)
        for _ in range(self.repeats):
            times = np.ones(count, dtype=np.intp)
            # A draw that leaves nothing out cannot be validated.
            while times.all() or (rare is not None and rare.any() and not times[rare].any()):
                times = np.bincount(random.integers(count, size=count), minlength=count)
            copies = times[units]
            yield np.repeat(np.arange(len(units)), copies), np.flatnonzero(copies == 0)

    def describe(self) -> str:
        return f"bootstrap, {counted(self.repeats, 'draw')} validated out of bag"


def ten_fold(units: Ints) -> KFold:
    """Ten folds, or as many as the units allow."""
    return KFold(int(np.clip(units.max() + 1, 2, FOLDS)))


def _check_repeats(repeats: int) -> None:
    check_count("repeats", repeats, 1)
    if repeats > MOST_REPEATS:
        raise FormulaicSelectError(
            f"repeats={repeats:,} is past the limit of {MOST_REPEATS:,}. A few hundred are enough "
            "to steady an error."
        )


def _rare_first(ranks: Ints, rare: Mask | None) -> Ints:
    """The ranks again, with the rare units ahead of all others."""
    if rare is None:
        return ranks
    return np.argsort(np.lexsort([ranks, ~rare]))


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
