"""The lasso and the elastic net, with the objective of scikit-learn's ElasticNet."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np

from ..arrays import Floats
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..likelihood.lasso_path import GlmLassoPath
from ..linalg.lasso_path import Fits, LassoPath
from .tuning import Path, Penalized, on_lattice

PENALTIES_PER_DECADE = 10  # tuned: twice as many lower the least error by next to nothing


@dataclass(frozen=True, eq=False)
class Lasso(Penalized):
    l1_ratio: float = 1.0
    selects = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.l1_ratio, Real) or not 0 < float(self.l1_ratio) <= 1:
            raise FormulaicSelectError(
                f"l1_ratio must be above 0 and at most 1, not {self.l1_ratio!r}. For 0, use ridge."
            )

    @property
    def title(self) -> str:
        return "Lasso" if self.l1_ratio == 1 else f"Elastic net, with l1_ratio {self.l1_ratio:g}"

    def path(self, data: Data, least: float = 0.0) -> Path:
        return _LassoPath(self, data, float(self.l1_ratio))


@dataclass(frozen=True, eq=False)
class _LassoPath(Path):
    l1_ratio: float

    @cached_property
    def engine(self) -> LassoPath | GlmLassoPath:
        lasso, spec = self.procedure, self.procedure.spec
        if not lasso.family.is_least_squares:
            return GlmLassoPath(
                self.likelihood(), lasso.standardize, self.l1_ratio, lasso.kept_columns
            )
        if self.partialled:
            return LassoPath.of(self.partialled.summary, True, False, self.l1_ratio)
        summary = spec.coding.summary(self.data.summary)
        return LassoPath.of(summary, spec.layout.intercept, lasso.standardize, self.l1_ratio)

    def grid(self) -> Floats:
        return on_lattice(self.engine.grid(), PENALTIES_PER_DECADE)

    def solve(self, penalties: Floats, precise: bool) -> Fits:
        fits = self.engine.fits(penalties, tight=precise)
        return self.partialled.restored(fits) if self.partialled else fits

    def effective_df(self, penalties: Floats) -> Floats:
        """A lasso's slopes that are not zero, or the trace of a net's hat matrix."""
        intercepts, slopes, _ = self.engine.fits(penalties, tight=True)
        found = np.count_nonzero(np.delete(slopes, self.procedure.kept_columns, 0), axis=0) * 1.0
        if self.l1_ratio < 1:
            for j in np.flatnonzero(penalties):
                found[j] = self.engine.degrees_of_freedom(penalties[j], intercepts[j], slopes[:, j])
        return found + self.unpenalized_rank
