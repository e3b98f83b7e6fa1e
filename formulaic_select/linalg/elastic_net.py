"""The least of ½‖target − columns · β‖² + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²).

Coordinate descent is quick on columns that are far from collinear. On others it can need millions
of sweeps, and scikit-learn cannot cut it short without a warning. There the same problem goes to
an exact method. An elastic net with more columns in play than rows has its own.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .exact_net import ENTRY_MARGIN, is_too_wide, solve_exactly
from .roots import column_squares
from .wide_net import is_wide_net, solve_wide

# Descent's tolerances, as shares of the sum of squares that least squares leaves. Tuned.
TIGHT, LOOSE = 1e-10, 3e-3
# Rounding lets descent reach no tolerance below the first, as a share of the target's squares, nor
# below the second over the penalty's share of a column's largest product with the target. Tuned.
LEAST_TOLERANCE, LEAST_GAP = 1e-10, 1e-14
# Descent is used up to this condition number for each column. Tuned to where it is the faster.
CONDITION_PER_COLUMN = 100
# At one penalty, up to this many columns are solved exactly sooner than descent starts. Tuned.
FEW_COLUMNS = 50
MOST_SWEEPS = 10**8  # far more than such columns need
FEWEST_NEWCOMERS = 20
# An optimum may be missed by these shares of the penalty, the target, and the largest gradient.
NEAR_PENALTY, NEAR_TARGET, NEAR_ZERO = 1e-3, 1e-6, 1e-11


def solve_path(
    columns: Floats, target: Floats, penalties: Floats, l1_ratio: float, precision: float
) -> Floats:
    """One column of slopes for each of the penalties, which descend."""
    rows, width = columns.shape
    slopes = np.zeros(width)
    if 0 < width <= rows:
        found = _descend(columns, target, penalties, l1_ratio, precision, slopes)
        if found is not None:
            return found
    path = np.empty((width, len(penalties)))
    gradient = target @ columns
    for step, penalty in enumerate(penalties):
        # Few columns are in play at any penalty. The others need only be checked.
        chosen = slopes.nonzero()[0]
        entering = newcomers(gradient, chosen, penalty * l1_ratio, rows)
        while len(chosen := np.union1d(chosen, entering)):
            block = columns[:, chosen]
            slopes[chosen] = solve(block, target, penalty, l1_ratio, precision, slopes[chosen])
            gradient = (target - block @ slopes[chosen]) @ columns
            if not len(entering := newcomers(gradient, chosen, penalty * l1_ratio, rows)):
                break
        path[:, step] = slopes
    return path


def newcomers(gradient: Floats, chosen: Ints, threshold: float, rows: int) -> Ints:
    """The other columns whose products with the residuals most exceed the threshold."""
    strengths = np.abs(gradient)
    strengths[chosen] = 0.0
    strong = np.flatnonzero(strengths > threshold * (1 + ENTRY_MARGIN))
    # A lasso keeps no more columns than rows, so near that number it takes few more at a time.
    is_near = rows // 4 < len(chosen) <= 2 * rows
    count = FEWEST_NEWCOMERS + (rows // 4 if is_near else len(chosen))
    return strong[np.argsort(-strengths[strong], kind="stable")[:count]]


def solve(
    columns: Floats,
    target: Floats,
    penalty: float,
    l1_ratio: float,
    precision: float,
    guess: Floats,
) -> Floats:
    """The slopes at one penalty."""
    if not columns.size or not target.any():
        return np.zeros(len(guess))
    if len(guess) <= FEW_COLUMNS or (l1_ratio == 1 and len(guess) > len(target)):
        return solve_exactly(columns, target, penalty, l1_ratio, guess)
    if is_wide_net(columns, penalty * (1 - l1_ratio), guess):
        slopes = solve_wide(columns, target, penalty, l1_ratio, guess)
        if is_too_wide(columns) or is_optimal(columns, target, penalty, l1_ratio, slopes):
            return slopes
        return solve_exactly(columns, target, penalty, l1_ratio, guess)
    # Descent returns a close guess untouched, and close is not enough for a tight fit.
    start = np.zeros(len(guess)) if precision == TIGHT else guess.copy()
    found = _descend(columns, target, np.array([penalty]), l1_ratio, precision, start)
    if found is None:
        return solve_exactly(columns, target, penalty, l1_ratio, guess)
    return found[:, 0]


def is_optimal(
    columns: Floats, target: Floats, penalty: float, l1_ratio: float, slopes: Floats
) -> bool:
    """Whether the slopes meet the Karush-Kuhn-Tucker conditions, for a target all but this one."""
    threshold, lengths = penalty * l1_ratio, np.sqrt(column_squares(columns))
    wanted = threshold * np.sign(slopes) + penalty * (1 - l1_ratio) * slopes
    residuals, size = target - columns @ slopes, np.linalg.norm(target)
    if slopes.any():  # a long column magnifies the residuals' rounding, so that is taken out
        longest = np.argmax(lengths * (slopes != 0))
        axis = columns[:, longest] / lengths[longest]
        error = residuals @ axis - wanted[longest] / lengths[longest]
        residuals -= axis * np.clip(error, -NEAR_TARGET * size, NEAR_TARGET * size)
    misses = np.abs(residuals @ columns - wanted) - threshold * (slopes == 0)
    return bool((misses <= NEAR_PENALTY * penalty + NEAR_ZERO * size * lengths).all())


def _descend(
    columns: Floats,
    target: Floats,
    penalties: Floats,
    l1_ratio: float,
    precision: float,
    start: Floats,
) -> Floats | None:
    """The path by coordinate descent, or None where that is not sure to converge."""
    from sklearn.linear_model import enet_path

    gram, least = columns.T @ columns, penalties[-1]
    ridged, products = gram + least * (1 - l1_ratio) * np.eye(len(gram)), target @ columns
    if not target.any() or not _well_conditioned(ridged):
        return None
    # scikit-learn measures by the target, which would be far too coarse where noise is small.
    unexplained = 1 - products @ np.linalg.solve(ridged, products) / (target @ target)
    tolerance = max(precision * unexplained, LEAST_TOLERANCE)
    largest_product = np.sqrt(gram.diagonal().max() * (target @ target))
    if tolerance * least * l1_ratio <= LEAST_GAP * largest_product:
        return None
    return enet_path(
        columns,
        np.ascontiguousarray(target),
        l1_ratio=l1_ratio,
        alphas=penalties / len(target),
        precompute=gram,
        Xy=products,
        coef_init=start,
        check_input=False,
        tol=tolerance,
        max_iter=MOST_SWEEPS,
        random_state=0,  # it would otherwise draw from NumPy's global generator
    )[1]


def _well_conditioned(gram: Floats) -> bool:
    lengths = np.sqrt(gram.diagonal())
    if not lengths.all():
        return False
    correlations = gram / lengths / lengths[:, None]
    try:
        factor = np.linalg.cholesky(correlations).T
    except np.linalg.LinAlgError:
        return False
    norm = np.abs(correlations).sum(axis=0).max()
    return lapack.dpocon(factor, norm)[0] * CONDITION_PER_COLUMN * len(gram) > 1


def degrees_of_freedom(columns: Floats, ridge: float) -> float:
    """The trace of the hat matrix, from the columns whose slopes are not zero."""
    if not columns.size:
        return 0.0
    squares = np.linalg.svd(columns, compute_uv=False) ** 2
    return float(np.sum(squares / (squares + ridge)))
