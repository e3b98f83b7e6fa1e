"""The elastic net by non-negative least squares, which is exact after finitely many steps.

In SciPy 1.12 to 1.14 that routine can fail on dependent columns.
"""

import numpy as np
from scipy import optimize

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError
from .roots import column_squares

# A column enters only if its gradient passes the penalty by more than rounding error.
ENTRY_MARGIN = 1e-9
# The method holds several squares of the columns, so it takes few for each row, or this many.
FEW_FOR_EACH_ROW, MOST_EXACT_COLUMNS = 3, 1500


def is_too_wide(columns: Floats) -> bool:
    rows, width = columns.shape
    return width > max(FEW_FOR_EACH_ROW * rows, MOST_EXACT_COLUMNS)


def solve_exactly(
    columns: Floats, target: Floats, penalty: float, l1_ratio: float, guess: Floats
) -> Floats:
    """The slopes, as the multipliers of the dual problem.

    That asks for the shortest fit at which no column's gradient passes the penalty, which
    Lawson and Hanson (1974, chapter 23) turn into non-negative least squares. Each column takes
    part with the sign that the guess suggests, and with the other only if that proves wrong.
    """
    width, threshold = len(guess), penalty * l1_ratio
    if is_too_wide(columns):
        raise FormulaicSelectError(
            "The penalty is so small beside the columns that rounding error would choose among "
            "them. Use a larger penalty, or use ridge."
        )
    if l1_ratio < 1:
        columns = np.vstack([columns, np.sqrt(penalty * (1 - l1_ratio)) * np.eye(width)])
        target = np.append(target, np.zeros(width))
    signs, length = np.repeat([1.0, -1.0], width), np.linalg.norm(target)
    excess = (signs * np.tile(target @ columns, 2) - threshold) / length
    negative = np.where(guess == 0, (target - columns @ guess) @ columns, guess) < 0
    chosen = np.concatenate([~negative, negative])
    while True:
        own, parts = np.flatnonzero(chosen), np.zeros(2 * width)
        parts[own] = _nearest_to_last_axis(columns, own % width, signs[own], excess[own])
        parts *= length / (1 - excess @ parts)
        slopes = parts[:width] - parts[width:]
        gradient = signs * np.tile((target - columns @ slopes) @ columns, 2)
        if not (missed := ~chosen & (gradient > threshold * (1 + ENTRY_MARGIN))).any():
            return slopes
        chosen |= missed


def _nearest_to_last_axis(columns: Floats, chosen: Ints, signs: Floats, last_row: Floats) -> Floats:
    """The non-negative mix of signed columns, above a last row, that is nearest (0, …, 0, 1)."""
    # SciPy 1.15 can be wrong unless there are more rows than columns. Rows of zeros do no harm.
    rows, width = len(columns), len(chosen)
    system = np.zeros((max(rows, width) + 1, width))
    np.multiply(columns[:, chosen], signs, out=system[:rows])
    system[rows] = last_row
    scales = np.sqrt(column_squares(system))
    scales[scales == 0] = 1.0
    system /= scales
    axis = np.where(np.arange(len(system)) == rows, 1.0, 0.0)
    return optimize.nnls(system, axis, maxiter=100 * width)[0] / scales
