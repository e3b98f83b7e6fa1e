"""What a search asks of a family: the fit after a move, and what each move would cost."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.source import Data, Fold
from ..formula.design.layout import Layout
from ..likelihood.optimum import Optimum
from ..linalg.moves import Blocks
from ..linalg.span import Span
from .criteria import Criterion, FullModel

Fitted = TypeVar("Fitted", Span, Optimum)

STAY = -1


class Moves(NamedTuple):
    """The terms that may leave or enter, and whether the search may stop instead."""

    may_stay: bool
    drops: Ints
    adds: Ints


class Options(NamedTuple):
    """For each move worth making: its term, and the rank and residuals' `moments` after it.

    Staying comes first, then drops, then additions, which is R's order among equals.
    """

    terms: Ints
    rank: Ints
    moments: Floats

    @property
    def deviance(self) -> Floats:
        return self.moments[:, 0]

    def only(self, moves: Ints | Mask) -> "Options":
        return Options(self.terms[moves], self.rank[moves], self.moments[moves])


@dataclass(frozen=True, eq=False)
class Scorer(ABC, Generic[Fitted]):
    layout: Layout
    criterion: Criterion
    full: FullModel

    @abstractmethod
    def fit(self, columns: Ints, growing: bool) -> Fitted: ...

    @abstractmethod
    def fit_to(self, train: Data, columns: Ints, growing: bool) -> Fitted: ...

    @abstractmethod
    def deviance(self, fit: Fitted) -> float: ...

    @abstractmethod
    def coefficients(self, fit: Fitted) -> tuple[float, Floats]:
        """The intercept, and the slopes of the fit's basis."""

    @abstractmethod
    def options(self, fit: Fitted, moves: Moves) -> Options: ...

    @abstractmethod
    def costs(self, fit: Fitted, options: Options) -> Floats:
        """By a criterion without folds."""

    @abstractmethod
    def held_out_errors(self, fit: Fitted, fold: Fold, drops: Blocks, adds: Blocks) -> Floats:
        """Of a fit to the fold's training rows, then after each drop, then after each addition."""

    def is_perfect(self, options: Options) -> Mask:
        """The options whose fit passes through every row, which no criterion can price."""
        return np.zeros(len(options.terms), dtype=bool)

    def moved(self, fit: Fitted, term: int, enters: bool) -> Fitted:
        columns = self.columns(term)
        return fit.add(columns) if enters else fit.drop(columns)

    def forget(self) -> None:
        """Let go of whatever was kept for the next move."""
        return

    def rank(self, fit: Fitted) -> int:
        return len(fit.basis) + self.layout.intercept

    def columns(self, term: int) -> Ints:
        return np.arange(self.layout.bounds[term], self.layout.bounds[term + 1])

    def blocks(self, terms: Ints) -> Blocks:
        return self.layout.bounds[terms], self.layout.bounds[1:][terms]


def joined(parts: Sequence[Options]) -> Options:
    return Options._make(map(np.concatenate, zip(*parts, strict=True)))
