"""Intervals for new rows, from the errors that a whole procedure makes in cross-validation.

The errors are divided by a simple fit of their size on the prediction. The interval is the quantile
of what is left, as split conformal prediction takes it, times the size that a new row's prediction
calls for.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from ..arrays import Floats
from ..data.design import Design
from ..errors import FormulaicSelectError
from ..procedures.procedure import Procedure, linear_predictor
from ..progress import progress
from .scores import for_validation

# Wild errors and predictions count as these quantiles when the size is fitted.
TAMED = 0.02, 0.98
LEAST_SIZE = 0.25  # of the mean size


@dataclass(frozen=True, eq=False)
class ErrorSizes:
    knots: Floats  # low, middle and high predictions
    weights: Floats  # of the shapes
    least: float

    @classmethod
    def of(cls, predictions: Floats, errors: Floats) -> "ErrorSizes":
        knots = np.quantile(predictions, [TAMED[0], 0.5, TAMED[1]])
        sizes = np.minimum(errors, np.quantile(errors, TAMED[1]))
        weights, _ = optimize.nnls(_shapes(predictions, knots), sizes)
        return cls(knots, weights, LEAST_SIZE * sizes.mean() or np.finfo(float).tiny)

    def at(self, predictions: Floats) -> Floats:
        return np.maximum(_shapes(predictions, self.knots) @ self.weights, self.least)


@dataclass(frozen=True, eq=False)
class Calibration:
    sizes: ErrorSizes
    scaled_errors: Floats
    units: int

    @classmethod
    def of(cls, procedure: Procedure, design: Design, weighted: bool) -> "Calibration":
        """If `weighted`, errors are those of a row of weight one."""
        design.source.in_memory("predict_interval")
        predictions, errors = [], []
        for fold in progress(design.folds, "calibrating"):
            if reason := procedure.obstacle(fold.train):
                raise FormulaicSelectError(
                    f"The rows are too few for prediction intervals: in cross-validation, "
                    f"{reason}. Use fewer terms, or ridge."
                )
            model, rows = for_validation(procedure, procedure.fit(fold.train), fold), fold.test.rows
            predicted = linear_predictor(model, rows)
            errors.append(
                np.abs(rows.y - predicted) * np.sqrt(rows.weights_or_ones if weighted else 1)
            )
            predictions.append(predicted + (0.0 if rows.offset is None else rows.offset))
        all_predictions, all_errors = np.concatenate(predictions), np.concatenate(errors)
        sizes = ErrorSizes.of(all_predictions, all_errors)
        units = min(design.source.unit_count, len(all_errors))
        return cls(sizes, all_errors / sizes.at(all_predictions), units)

    def margins(self, predictions: Floats, level: float) -> Floats:
        # A new error is as likely to take any place among those of the independent units.
        place = math.ceil(round(level * (self.units + 1), 9))
        if place > self.units:
            raise FormulaicSelectError(
                f"{self.units} independent rows or groups are too few for the level {level:g}, "
                f"which takes {math.ceil(round(level / (1 - level), 9))}. Use a level of "
                f"{math.floor(100 * self.units / (self.units + 1)) / 100:g} or less."
            )
        share = place / (self.units + 1)
        return np.quantile(self.scaled_errors, share, method="weibull") * self.sizes.at(predictions)


def _shapes(predictions: Floats, knots: Floats) -> Floats:
    """A level, and ramps whose sums rise, fall or dip in the middle. None is ever negative."""
    low, middle, high = knots
    scaled = (predictions - middle) / ((high - low) or 1.0)
    starts = (knots - middle) / ((high - low) or 1.0)
    scaled = np.clip(scaled, starts[0] - 1, starts[2] + 1)
    rising = [np.maximum(scaled - start, 0) for start in starts[:2]]
    falling = [np.maximum(start - scaled, 0) for start in starts[1:]]
    return np.column_stack([np.ones(len(scaled)), *rising, *falling])
