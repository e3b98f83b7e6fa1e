"""Intervals for new rows, from the errors that a whole procedure makes in cross-validation.

Each error is divided by the size that the other rows' errors foretold for it. The interval is the
quantile of these ratios, as split conformal prediction takes it, times a new row's own size.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.folds import Subset
from ..data.source import Fold
from ..errors import FormulaicSelectError
from ..formula.design.new_rows import NewRows
from ..inference.fitted import Fitted
from ..inference.predictor import Predictor
from ..linalg.ridge_path import RidgePath
from ..linalg.summary import Summary
from ..procedures.procedure import linear_predictor
from ..progress import progress
from .error_sizes import Cases, ErrorSizes
from .scores import for_validation

SIZE_FOLDS = 5
MOST_ERRORS = 50_000  # more would hardly move a quantile
# Their rows are copied, so with many columns fewer are kept, down to this number.
MOST_CELLS, ENOUGH_ERRORS = 2**21, 2000
LEAST_NOISE = 0.05  # of the squared errors, however much the gaps seem to explain


@dataclass(frozen=True, eq=False)
class Calibration:
    fitted: Fitted
    leverages: "_Leverages"
    gaps: "_GapVariances"
    sizes: ErrorSizes
    ratios: Floats
    unit_count: int

    @classmethod
    def of(cls, fitted: Fitted, predictor: Predictor, weighted: bool) -> "Calibration":
        """`weighted` says whether the weights of the new rows will be known."""
        design = fitted.design
        if design.factors_within_groups(fitted.terms):  # it can only predict in the known groups
            design = design.without_groups()
        rows = design.source.in_memory("predict_interval")
        by_fold = [_held_out(fitted, fold) for fold in progress(design.folds, "calibrating")]
        every = [np.concatenate(values) for values in zip(*by_fold, strict=True)]
        own = design.spec.layout.columns(fitted.terms)
        most = np.clip(MOST_CELLS // max(len(own), 1), ENOUGH_ERRORS, MOST_ERRORS)
        step = math.ceil(len(every[0]) / most)
        positions, predictions, leverages, errors = (values[::step] for values in every)

        columns = rows.x[np.ix_(positions, own)]
        weights = (
            rows.weights_or_ones[positions] if weighted else _mean_weights(fitted, len(errors))
        )
        filled = None if design.sample.filled is None else design.sample.filled[positions]
        gaps = _GapVariances.of(predictor, filled, errors, weights)
        cases = Cases(columns, predictions, leverages, weights, gaps.at(filled, len(errors)))
        repeats = len(positions) / len(np.unique(positions))
        # Blocks of rows in order are too few for a quantile, and a new row is no new block.
        _, units = np.unique(rows.ignoring_order().units[positions], return_inverse=True)
        ratios = errors / _foretold_sizes(cases, errors, units, repeats)
        sizes = ErrorSizes.of(cases, errors, repeats)
        return cls(
            fitted, _Leverages.of(fitted, design.summary), gaps, sizes, ratios, units.max() + 1
        )

    def margins(
        self, rows: NewRows, predictions: Floats, weights: Floats | None, level: float
    ) -> Floats:
        """NaN for a row whose weight is not positive."""
        count = len(predictions)
        weights = _mean_weights(self.fitted, count) if weights is None else weights[rows.complete]
        weights = np.where(weights > 0, weights, np.nan)
        leverages, gaps = self.leverages.at(rows.x), self.gaps.at(rows.filled, count)
        sizes = self.sizes.at(Cases(rows.x, predictions, leverages, weights, gaps))
        return self._quantile(level) * sizes

    def _quantile(self, level: float) -> float:
        # A new error is as likely to take any place among those of the independent units.
        places = self.unit_count + 1
        place = math.ceil(round(level * places, 9))
        if place > self.unit_count:
            raise FormulaicSelectError(
                f"{self.unit_count} independent rows or groups are too few for the level "
                f"{level:g}, which takes {math.ceil(round(level / (1 - level), 9))}. Use a level "
                f"of {math.floor(100 * self.unit_count / places) / 100:g} or less."
            )
        return float(np.quantile(self.ratios, place / places, method="weibull"))


@dataclass(frozen=True, eq=False)
class _Leverages:
    """How far rows lie from those of a summary, in the columns of the fit's terms."""

    path: RidgePath
    penalty: float

    @classmethod
    def of(cls, fitted: Fitted, summary: Summary) -> "_Leverages":
        layout = fitted.design.spec.layout
        columns = layout.columns(fitted.terms)
        # A shrunken fit hardly follows the thin directions. This penalty suits an R² of a half.
        penalty = len(columns) * summary.weight / summary.count if fitted.is_penalized else 0.0
        path = RidgePath.of(summary.of_columns(columns), layout.intercept, True, penalty)
        return cls(path, penalty)

    def at(self, columns: Floats) -> Floats:
        path = self.path
        centre = path.summary.mean[path.used] if path.intercept else 0.0
        kept = path.kept(np.array([self.penalty]))[:, 0]
        scores = path.spectrum.scores((columns[:, path.used] - centre) / path.scales)
        return 1 / path.summary.weight + scores**2 @ kept


@dataclass(frozen=True, eq=False)
class _GapVariances:
    """What the values that a row lacks add to the variance of its error, in units of σ²."""

    predictor: Predictor
    noise: float  # σ²

    @classmethod
    def of(
        cls, predictor: Predictor, filled: Mask | None, errors: Floats, weights: Floats
    ) -> "_GapVariances":
        total = np.mean(weights * errors**2)
        of_gaps = np.mean(weights * cls(predictor, 1.0).at(filled, len(errors)))
        return cls(predictor, float(max(total - of_gaps, LEAST_NOISE * total)) or 1.0)

    def at(self, filled: Mask | None, count: int) -> Floats:
        imputer = self.predictor.spec.imputer
        if imputer is None or filled is None:
            return np.zeros(count)
        return imputer.variances(filled, self.predictor.slopes) / self.noise


def _held_out(fitted: Fitted, fold: Fold) -> tuple[Ints, Floats, Floats, Floats]:
    """The positions, predictions, leverages and absolute errors of a fold's validation rows."""
    procedure, rows = fitted.procedure, fold.test.rows
    if reason := procedure.obstacle(fold.train):
        raise FormulaicSelectError(
            f"The rows are too few for prediction intervals: in cross-validation, {reason}. Use "
            "fewer terms, or ridge."
        )
    predicted = linear_predictor(for_validation(procedure, procedure.fit(fold.train), fold), rows)
    columns = rows.x[:, procedure.spec.layout.columns(fitted.terms)]
    leverages = _Leverages.of(fitted, fold.train.summary).at(columns)
    assert isinstance(fold.test, Subset)  # as it is for all rows in memory
    errors = np.abs(rows.y - predicted)
    return fold.test.positions, predicted + rows.offset_or_zero, leverages, errors


def _foretold_sizes(cases: Cases, errors: Floats, units: Ints, repeats: float) -> Floats:
    """Each from the errors of other units: a size that had seen its error would flatter it."""
    if not units.any():
        raise FormulaicSelectError(
            "Prediction intervals need errors from several rows or groups, but this cv validates "
            "on only one. Use another cv."
        )
    parts, sizes = units % SIZE_FOLDS, np.empty(len(errors))
    for part in np.unique(parts):
        own, others = np.flatnonzero(parts == part), np.flatnonzero(parts != part)
        sizes[own] = ErrorSizes.of(cases.take(others), errors[others], repeats).at(cases.take(own))
    return sizes


def _mean_weights(fitted: Fitted, count: int) -> Floats:
    return np.full(count, fitted.design.summary.weight / fitted.design.count)
