"""Ridge for a logistic or Poisson model, and its quick tuning on the default folds."""

from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from ..arrays import Floats
from ..data.error_bars import standard_error
from ..data.folds import Subset
from ..data.plans import BlockFolds, DefaultScheme
from ..likelihood.ridge_folds import RidgeFolds
from ..likelihood.ridge_path import GlmRidgePath
from ..linalg.lasso_path import Fits
from .held_out import supported_range
from .tuning import Curve, Path, on_lattice

PENALTIES_PER_DECADE = 4


class LikelihoodPath(Path):
    @cached_property
    def engine(self) -> GlmRidgePath:
        ridge = self.procedure
        return GlmRidgePath(self.likelihood(), ridge.standardize, ridge.kept_columns)

    def grid(self) -> Floats:
        return on_lattice(self.engine.limits(), PENALTIES_PER_DECADE)

    def solve(self, penalties: Floats, precise: bool) -> Fits:
        return self.engine.fits(penalties, tight=precise)

    def effective_df(self, penalties: Floats) -> Floats:
        intercepts, slopes, _ = self.solve(penalties, precise=True)
        traces = map(self.engine.degrees_of_freedom, penalties, intercepts, slopes.T)
        return np.fromiter(traces, float) + self.unpenalized_rank

    @property
    def has_defaults(self) -> bool:
        """Penalties or a scheme that the user gives are followed by refitting."""
        is_default = isinstance(self.data.folds.scheme, DefaultScheme | BlockFolds)
        return is_default and self.procedure.penalties is None

    def quick_curve(self, penalties: Floats) -> Curve:
        falling = map(self._quick_errors(), penalties[::-1].tolist())
        errors = np.column_stack(list(falling)[::-1])
        ratios = [fold.held_out_ratio for fold in self.data.folds]
        return Curve(errors.mean(axis=0), standard_error(errors, ratios))

    def quick_optimum(self, penalties: Floats) -> float:
        """The penalty at the foot of that curve, from a few of its points."""
        errors = self._quick_errors()
        error = cache(lambda place: errors(float(penalties[place])).mean())
        foot = _downhill(error, self.engine.first_guess(penalties), len(penalties))
        return float(penalties[foot])

    def _quick_errors(self) -> Callable[[float], Floats]:
        """From a penalty to each validation set's mean deviance."""
        parts = [fold.test.positions for fold in self.data.folds if isinstance(fold.test, Subset)]
        # The parts number the rows of the whole table, of which these may be only some.
        places = np.cumsum(np.bincount(np.concatenate(parts)) > 0) - 1
        sets = [places[own] for own in parts]
        folds = RidgeFolds(self.engine, sets, rescale=self.procedure.standardize)
        training_rows = self.data.count - folds.is_real.sum(axis=1, keepdims=True)
        low, high = supported_range(self.procedure.family, folds.y, training_rows)
        return partial(folds.held_out_deviances, low=low, high=high)


def _downhill(error: Callable[[int], float], place: int, count: int) -> int:
    """A place below `count` whose neighbours are no lower. The stride doubles while it gains."""
    stride = -1
    while True:
        ahead, behind = (min(max(place + own, 0), count - 1) for own in (stride, -stride))
        if error(place) > error(ahead):
            place, stride = ahead, 2 * stride
        elif abs(stride) > 1:
            stride //= abs(stride)
        elif error(place) > error(behind):
            place, stride = behind, -2 * stride
        else:
            return place
