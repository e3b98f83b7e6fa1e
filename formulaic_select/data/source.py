"""What the rest of the package may ask of rows, wherever they are kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ..linalg.summary import Summary
from .passes import Sums
from .rows import Measure, Rows
from .schemes import Scheme
from .units import UnitKind

Score = TypeVar("Score")


class Data(ABC):
    """Rows that a model can be fitted to or scored on. Each part is made on first use."""

    @property
    @abstractmethod
    def count(self) -> int: ...

    @property
    @abstractmethod
    def distinct(self) -> int:
        """How many rows there are, if copies count once."""

    @property
    @abstractmethod
    def summary(self) -> Summary: ...

    @property
    @abstractmethod
    def rows(self) -> Rows:
        """The rows themselves. This refuses where they are not in memory."""

    @property
    @abstractmethod
    def folds(self) -> "Folds":
        """Splits of these rows alone, on which a model may be tuned."""

    def has_more_rows_than(self, count: int) -> bool:
        return self.distinct > count


class Source(Protocol):
    """All the rows of a design, in memory or in partitions. `folds.split` splits either."""

    @property
    def count(self) -> int: ...

    @property
    def distinct(self) -> int: ...

    @property
    def unit_count(self) -> int: ...

    @property
    def unit_kind(self) -> UnitKind: ...

    @property
    def summary(self) -> Summary: ...

    @property
    def log_weight(self) -> float:
        """The sum of the weights' logarithms, which a Gaussian likelihood holds."""

    def has_more_rows_than(self, count: int) -> bool:
        """Whether it has, if copies count once."""

    def in_memory(self, purpose: str) -> Rows:
        """The rows, or a refusal that names the purpose that needs them."""

    def total(self, measure: Measure) -> Callable[[], Sums]:
        """Ask for the sums of a measure over chunks of whole units.

        Calling the result reads them. All that was asked by then is measured in that one pass.
        """


@dataclass(frozen=True, eq=False)
class Fold:
    train: Data
    test: Data

    @property
    def held_out_ratio(self) -> float:
        return self.test.distinct / self.train.distinct

    def scored(
        self, model: Hashable, score: Callable[[Data, Sequence[Data]], Sequence[Score]]
    ) -> Score:
        """`score` fits `model` to a training set, and scores it on each of some validation sets."""
        return score(self.train, [self.test])[0]


@dataclass(frozen=True, eq=False)
class Folds:
    """A scheme's folds, made one at a time, as often as they are gone through."""

    scheme: Scheme
    count: int
    make: Callable[[], Iterator[Fold]]

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Fold]:
        return self.make()
