"""One model, fitted to each fold's training rows, for a search by cross-validated error.

The fits follow the search from move to move if they take little room. Otherwise they are made
anew at each step, one at a time. Either way the columns enter a fit in the same order, which
settles the one that counts where some alias each other.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from ..arrays import Floats, Ints
from ..data.source import Fold, Folds
from ..linalg.span import NO_COLUMNS
from ..progress import progress
from .rss_scoring import RssScorer
from .scoring import Fitted, Scorer

MOST_KEPT_CELLS = 2**25  # 268 MB


@dataclass(eq=False)
class FoldFits(Generic[Fitted]):
    scorer: Scorer[Fitted]
    folds: Folds
    columns: Ints  # in order of entry
    growing: bool
    _kept: list[tuple[Fold, Fitted]] = field(default_factory=list)
    _error: float | None = None

    def moved(self, columns: Ints, enters: bool) -> "FoldFits[Fitted]":
        others = self.columns[~np.isin(self.columns, columns)]
        chosen = np.concatenate([others, columns]) if enters else others
        kept = [
            (fold, fit.add(columns) if enters else fit.drop(columns)) for fold, fit in self._kept
        ]
        return FoldFits(self.scorer, self.folds, chosen, self.growing, kept)

    def errors(self, drops: Ints, adds: Ints) -> Floats:
        """The model's mean error on held-out rows, then that after each of these terms moves."""
        blocks = self.scorer.blocks(drops), self.scorer.blocks(adds)
        total = np.zeros(1 + len(drops) + len(adds))
        for fold, fit in self._each():
            total += self.scorer.held_out_errors(fit, fold, *blocks)
        errors = total / len(self.folds)
        self._error = float(errors[0])
        return errors

    @property
    def error(self) -> float:
        if self._error is None:
            return float(self.errors(NO_COLUMNS, NO_COLUMNS)[0])
        return self._error

    @property
    def _is_small(self) -> bool:
        rows, width = self.scorer.full.rows, self.scorer.full.columns
        height = min(rows, width) if isinstance(self.scorer, RssScorer) else rows
        return 3 * len(self.folds) * height * width <= MOST_KEPT_CELLS

    def _each(self) -> Iterable[tuple[Fold, Fitted]]:
        if not self._is_small:
            return map(self._fitted, progress(self.folds, "folds"))
        self._kept = self._kept or list(map(self._fitted, self.folds))
        return self._kept

    def _fitted(self, fold: Fold) -> tuple[Fold, Fitted]:
        return fold, self.scorer.fit_to(fold.train, self.columns, self.growing)
