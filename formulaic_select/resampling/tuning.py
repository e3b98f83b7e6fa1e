"""Ridge's error at each penalty, under any scheme."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data.design import Design
from ..data.folds import Fold, Folds, Rows
from ..data.schemes import LeaveOneOut
from ..linalg.ridge_path import RidgePath
from ..linalg.summary import Summary
from ..progress import progress
from .error_bars import standard_error

CLOSED_FORM_CELLS = 2**21
MOST_RESCALED_ROWS, MOST_RESCALED_FLOPS = 1000, 2e9


@dataclass(frozen=True, eq=False)
class Tuner:
    """Ridge on a design's full model, for any of its rows."""

    design: Design
    standardize: bool = True

    def path(self, summary: Summary, least: float = 0.0) -> RidgePath:
        coded = self.design.spec.coding.summary(summary)
        return RidgePath.of(coded, self.design.spec.layout.intercept, self.standardize, least)

    def errors(self, path: RidgePath, test: Summary, penalties: Floats) -> Floats:
        return path.errors(self.design.spec.coding.summary(test), penalties)

    def fold_errors(self, folds: Iterable[Fold], penalties: Floats) -> Floats:
        """One row a fold, and one column a penalty."""
        least = penalties.min()
        return np.array([self.errors(self.path(f.train, least), f.test, penalties) for f in folds])

    def curve(self, folds: Folds | None, penalties: Floats) -> tuple[Floats, Floats]:
        """The mean error and its standard error. No folds means generalized cross-validation."""
        if folds is None:
            return self._closed_form(self.design.rows, penalties, generalized=True)
        if self.has_closed_form(folds):
            return self._closed_form(folds.rows, penalties, generalized=False)
        errors, ratios = [], []
        for fold in progress(folds, "tuning ridge"):
            errors.append(self.fold_errors([fold], penalties)[0])
            ratios.append(fold.test.count / fold.distinct)
        return np.mean(errors, axis=0), standard_error(np.array(errors), ratios)

    def has_closed_form(self, folds: Folds | None) -> bool:
        """It cannot redo the scaling without each row, so small data does without it."""
        if folds is None:
            return True
        if not isinstance(folds.scheme, LeaveOneOut) or self.design.sample.groups is not None:
            return False
        rows, columns = len(folds), self.design.spec.width
        flops = rows * columns * min(rows, columns) ** 2
        small = rows <= MOST_RESCALED_ROWS and flops <= MOST_RESCALED_FLOPS
        return not (self.standardize and small)

    def _closed_form(
        self, rows: Rows, penalties: Floats, generalized: bool
    ) -> tuple[Floats, Floats]:
        path, count = self.path(rows.summary), len(rows.y)
        x, weights = self.design.spec.coding.apply(rows.x), rows.weights
        errors = np.empty((count, len(penalties)))
        step = max(1, CLOSED_FORM_CELLS // (len(penalties) + x.shape[1]))
        for start in range(0, count, step):
            part = slice(start, start + step)
            own = None if weights is None else weights[part]
            errors[part] = path.own_errors(x[part], rows.y[part], own, penalties, generalized)
        return errors.mean(axis=0), standard_error(errors, [1 / (count - 1)])
