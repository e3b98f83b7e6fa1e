"""The lasso and the elastic net, with the objective of scikit-learn's ElasticNet."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..arrays import Floats
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..likelihood.lasso_path import GlmLassoPath
from ..linalg.lasso_path import Fits, LassoPath
from .procedure import likelihood_of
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

    def engine(self) -> LassoPath | GlmLassoPath:
        """Made anew each time, as it can be the size of the rows."""
        spec, family = self.procedure.spec, self.procedure.family
        intercept, standardize = spec.layout.intercept, self.procedure.standardize
        if family.is_least_squares:
            summary = spec.coding.summary(self.data.summary)
            return LassoPath.of(summary, intercept, standardize, self.l1_ratio)
        likelihood = likelihood_of(self.data.rows.coded(spec.coding), family, intercept)
        return GlmLassoPath(likelihood, standardize, self.l1_ratio)

    def grid(self) -> Floats:
        return on_lattice(self.engine().grid(), PENALTIES_PER_DECADE)

    def solve(self, penalties: Floats, precise: bool) -> Fits:
        return self.engine().fits(penalties, tight=precise)

    def effective_df(self, penalties: Floats) -> Floats:
        """The intercept, and a lasso's slopes that are not zero or the trace of a net's hat."""
        intercepts, slopes, _ = self.solve(penalties, precise=True)
        found = np.count_nonzero(slopes, axis=0).astype(float)
        if self.l1_ratio < 1:
            engine = self.engine()
            for j in np.flatnonzero(penalties):
                found[j] = engine.degrees_of_freedom(penalties[j], intercepts[j], slopes[:, j])
        return found + self.procedure.spec.layout.intercept
