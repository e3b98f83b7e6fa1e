"""Ridge: the least deviance + penalty × Σβ², with a free intercept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..data.error_bars import share_of_spread, standard_error
from ..data.folds import Subset, Union
from ..data.schemes import LeaveOneOut
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..linalg.lasso_path import Fits
from ..linalg.ridge_path import PENALTIES_PER_DECADE, RidgePath
from ..linalg.roots import column_squares
from ..linalg.summarizing import summarize
from .ridge_likelihood import LikelihoodPath
from .tuning import Curve, ErrorFunction, Path, Penalized, on_lattice

# Leave-one-out redoes the scaling without each row, up to these sizes.
MOST_RESCALED_ROWS, MOST_RESCALED_FLOPS = 1000, 2e9
# Both are tuned for speed. Past the first, tuning within a training set keeps that set's scaling.
# Past the second, tall data's grid lies on the lattice, so that folds keep only their errors.
VERY_WIDE, MANY_COLUMNS = 2000, 200


@dataclass(frozen=True, eq=False)
class Ridge(Penalized):
    generalized: bool = False  # tune by GCV, in place of the folds
    title = "Ridge regression"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.generalized and self.kept:
            raise FormulaicSelectError("cv='gcv' cannot be used with keep. Use a number of folds.")

    def path(self, data: Data, least: float = 0.0) -> Path:
        if self.family.is_least_squares:
            return _LeastSquaresPath(self, data, least)
        return LikelihoodPath(self, data)

    def tune(self, path: Path, penalties: Floats) -> tuple[float, Curve | None]:
        if isinstance(path, LikelihoodPath) and path.has_defaults and self.rule == "min":
            return path.quick_optimum(penalties), None
        return super().tune(path, penalties)

    def curve(self, path: Path, penalties: Floats) -> Curve:
        if isinstance(path, LikelihoodPath) and path.has_defaults:
            return path.quick_curve(penalties)
        if isinstance(path, _LeastSquaresPath) and not self.kept:
            data = path.data
            if self._has_closed_form(data):
                return path.closed_form_curve(penalties, self.generalized)
            fewest_columns = max(VERY_WIDE, 4 * data.count)
            if len(path.engine.used) > fewest_columns and (parts := _parts_in_memory(data)):
                return path.inner_curve(parts, penalties)
        return super().curve(path, penalties)

    def scales_once(self, data: Data) -> bool:
        return self.standardize and self._has_closed_form(data)

    def describe_resampling(self, data: Data) -> str:
        return "GCV" if self.generalized else super().describe_resampling(data)

    def _has_closed_form(self, data: Data) -> bool:
        """It cannot redo the scaling without each row, so small data does without it."""
        if self.generalized or self.kept:
            return self.generalized
        rows, columns = data.count, self.spec.width
        leaves_rows_out = isinstance(data.folds.scheme, LeaveOneOut) and len(data.folds) == rows
        flops = rows * columns * min(rows, columns) ** 2
        is_small = rows <= MOST_RESCALED_ROWS and flops <= MOST_RESCALED_FLOPS
        return (
            self.family.is_least_squares and leaves_rows_out and not (self.standardize and is_small)
        )


@dataclass(frozen=True, eq=False)
class _LeastSquaresPath(Path):
    least: float

    @cached_property
    def engine(self) -> RidgePath:
        if self.partialled:
            return RidgePath.of(self.partialled.summary, True, False, self.least)
        spec, standardize = self.procedure.spec, self.procedure.standardize
        summary = spec.coding.summary(self.data.summary)
        return RidgePath.of(summary, spec.layout.intercept, standardize, self.least)

    @property
    def is_on_lattice(self) -> bool:
        is_large = MANY_COLUMNS < self.procedure.spec.width < self.data.count
        return is_large or bool(self.procedure.kept)

    def grid(self) -> Floats:
        grid = self.engine.grid()
        return on_lattice(grid, PENALTIES_PER_DECADE) if self.is_on_lattice else grid

    def solve(self, penalties: Floats, precise: bool) -> Fits:
        slopes, summary = self.engine.slopes(penalties), self.engine.summary
        fits = Fits(summary.intercepts(slopes, self.engine.intercept), slopes, True)
        return self.partialled.restored(fits) if self.partialled else fits

    def effective_df(self, penalties: Floats) -> Floats:
        return self.engine.kept(penalties).sum(axis=0) + self.unpenalized_rank

    def error_functions(self, tests: Sequence[Data], penalties: Floats) -> list[ErrorFunction]:
        if self.is_on_lattice:
            return super().error_functions(tests, penalties)
        coding = self.procedure.spec.coding
        return [self.engine.held_out(coding.summary(test.summary)) for test in tests]

    def inner_curve(self, parts: Sequence[Subset], penalties: Floats) -> Curve:
        """By validation on each of the parts that make up these rows."""
        source, positions = parts[0].source, np.sort(np.concatenate([p.positions for p in parts]))
        y, weights = source.y[positions], source.weights_or_ones[positions]
        x = np.asfortranarray(self.engine.on_directions(weights))
        errors, intercept = [], self.engine.intercept
        for part in parts:
            is_held_out = np.isin(positions, part.positions)
            train = summarize(x, y, weights, np.flatnonzero(~is_held_out))
            test = summarize(x, y, weights, np.flatnonzero(is_held_out))
            path = RidgePath.of(train, intercept, False, penalties.min())
            errors.append(path.errors(test, penalties))
        return Curve(
            np.mean(errors, axis=0), standard_error(np.array(errors), [1 / (len(errors) - 1)])
        )

    def closed_form_curve(self, penalties: Floats, generalized: bool) -> Curve:
        coding, engine, count = self.procedure.spec.coding, self.engine, self.data.count
        unit = engine.summary.total(engine.intercept) / engine.summary.weight or 1.0
        means, mean_squares = np.zeros((2, len(penalties)))
        for block in self.data.rows.stretches(extra_columns=len(penalties)):
            x = coding.apply(block.x)
            errors = engine.own_errors(x, block.y, block.weights, penalties, generalized)
            errors /= unit  # or their squares may overflow
            means += errors.sum(axis=0) / count
            mean_squares += column_squares(errors) / count
        spread = np.sqrt(np.maximum(mean_squares - means**2, 0) * count / (count - 1))
        return Curve(unit * means, unit * spread * share_of_spread(count, [1 / (count - 1)]))


def _parts_in_memory(data: Data) -> list[Subset]:
    parts = data.parts if isinstance(data, Union) else []
    return [part for part in parts if isinstance(part, Subset)]
