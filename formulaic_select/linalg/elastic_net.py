"""The least of ½‖target − columns · β‖² + penalty · (l1_ratio Σ|β| + (1 − l1_ratio)/2 Σβ²).

Coordinate descent is quick on columns that are far from collinear. On others it can need millions
of sweeps, and scikit-learn cannot cut it short without a warning. There the same problem goes to
SciPy's non-negative least squares, which ends in finitely many steps at the exact answer.
In SciPy 1.12 to 1.14 that routine can fail on dependent columns.

An elastic net can keep far more columns than there are rows. It is then solved for its residuals.
"""

import numpy as np
from scipy import linalg, optimize
from scipy.linalg import lapack

from ..arrays import Floats, Ints
from .roots import column_squares
from .scaled import Scaled

# Descent's tolerances, as shares of the sum of squares that least squares leaves. Tuned.
TIGHT, LOOSE = 1e-10, 3e-3
# Rounding lets descent reach no tolerance below the first, as a share of the target's squares, nor
# below the second over the penalty's share of a column's largest product with the target. Tuned.
LEAST_TOLERANCE, ROUNDING = 1e-10, 1e-14
# Descent is used up to this condition number for each column. Tuned to where it is the faster.
CONDITION_PER_COLUMN = 100
# At one penalty, up to this many columns are solved exactly sooner than descent starts. Tuned.
FEW_COLUMNS = 50
MOST_SWEEPS = 10**8  # far more than such columns need
FEWEST_NEWCOMERS = 20
# Below this share of a column's squares, the ridge is too small for that: it divides the slopes.
LEAST_RIDGE = 1e-12
LEAST_STEP, STEADY_STEPS = 1e-12, 4
# A column enters only if it pulls harder than the penalty by more than rounding error.
ENTRY_MARGIN = 1e-9


def solve_path(
    columns: Scaled, target: Floats, penalties: Floats, l1_ratio: float, precision: float
) -> Floats:
    """One column of slopes for each of the penalties, which descend."""
    rows, width = len(target), len(columns.used)
    slopes = np.zeros(width)
    if 0 < width <= rows:
        found = _descend(columns.dense(), target, penalties, l1_ratio, precision, slopes)
        if found is not None:
            return found
    path = np.empty((width, len(penalties)))
    pulls = columns.transposed_times(target)
    for step, penalty in enumerate(penalties):
        # Few columns are in play at any penalty. The others need only be checked.
        chosen = slopes.nonzero()[0]
        entering = newcomers(pulls, chosen, penalty * l1_ratio, rows)
        while len(chosen := np.union1d(chosen, entering)):
            block = columns.dense(chosen)
            slopes[chosen] = solve(block, target, penalty, l1_ratio, precision, slopes[chosen])
            pulls = columns.transposed_times(target - block @ slopes[chosen])
            if not len(entering := newcomers(pulls, chosen, penalty * l1_ratio, rows)):
                break
        path[:, step] = slopes
    return path


def newcomers(pulls: Floats, chosen: Ints, threshold: float, rows: int) -> Ints:
    """The other columns whose products with the residuals most exceed the threshold."""
    strengths = np.abs(pulls)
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
    ridge, are_many = penalty * (1 - l1_ratio), len(guess) > max(len(target), FEW_COLUMNS)
    if are_many and ridge > LEAST_RIDGE * column_squares(columns).max():
        return _by_residuals(columns, target, penalty * l1_ratio, ridge, guess)
    if len(guess) <= FEW_COLUMNS or (l1_ratio == 1 and len(guess) > len(target)):
        return _exactly(columns, target, penalty, l1_ratio, guess)
    # Descent returns a close guess untouched, and close is not enough for a tight fit.
    start = np.zeros(len(guess)) if precision == TIGHT else guess.copy()
    found = _descend(columns, target, np.array([penalty]), l1_ratio, precision, start)
    return _exactly(columns, target, penalty, l1_ratio, guess) if found is None else found[:, 0]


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
    if tolerance * least * l1_ratio <= ROUNDING * largest_product:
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
    factor, failed = lapack.dpotrf(correlations)
    norm = np.abs(correlations).sum(axis=0).max()
    return not failed and lapack.dpocon(factor, norm)[0] * CONDITION_PER_COLUMN * len(gram) > 1


def _exactly(
    columns: Floats, target: Floats, penalty: float, l1_ratio: float, guess: Floats
) -> Floats:
    """The slopes, as the multipliers of the dual problem.

    That asks for the shortest fit whose residuals pull no column harder than the penalty, which
    Lawson and Hanson (1974, chapter 23) turn into non-negative least squares. Each column takes
    part with the sign that the guess suggests, and with the other only if that proves wrong.
    """
    width, threshold = len(guess), penalty * l1_ratio
    if l1_ratio < 1:
        columns = np.vstack([columns, np.sqrt(penalty * (1 - l1_ratio)) * np.eye(width)])
        target = np.append(target, np.zeros(width))
    signed, length = np.hstack([columns, -columns]), np.linalg.norm(target)
    excess = (target @ signed - threshold) / length
    system = np.vstack([signed, excess])
    negative = np.where(guess == 0, (target - columns @ guess) @ columns, guess) < 0
    chosen = np.concatenate([~negative, negative])
    while True:
        parts = np.zeros(2 * width)
        parts[chosen] = _nearest_to_last_axis(system[:, chosen])
        parts *= length / (1 - excess @ parts)
        missed = ~chosen & ((target - signed @ parts) @ signed > threshold * (1 + ENTRY_MARGIN))
        if not missed.any():
            return parts[:width] - parts[width:]
        chosen |= missed


def _by_residuals(
    columns: Floats, target: Floats, threshold: float, ridge: float, guess: Floats
) -> Floats:
    """The slopes, by Newton's method on the dual problem, which has an unknown for each row.

    A slope is its column's pull beyond the threshold, over the ridge. The dual is quadratic while
    no slope changes its sign, so a whole step that changes none is exact but for rounding.
    """

    def at(residuals: Floats, pulls: Floats) -> tuple[Floats, float]:
        slopes = (pulls - np.clip(pulls, -threshold, threshold)) / ridge
        return slopes, float(residuals @ (residuals / 2 - target) + ridge * slopes @ slopes / 2)

    residuals, steady = target - columns @ guess, 0
    pulls = residuals @ columns  # these move by steps, so that each step mends their rounding
    slopes, value = at(residuals, pulls)
    while steady < STEADY_STEPS:
        if not steady:
            active = columns[:, slopes != 0]
            factor = linalg.lu_factor(np.eye(len(target)) + active @ active.T / ridge)
        step, share = linalg.lu_solve(factor, target - columns @ slopes - residuals), 1.0
        moves = step @ columns
        moved, after = at(residuals + step, pulls + moves)
        steady = steady + 1 if np.array_equal(np.sign(moved), np.sign(slopes)) else 0
        while not steady and after >= value:
            if (share := share / 2) < LEAST_STEP:  # only rounding error is left
                return slopes
            moved, after = at(residuals + share * step, pulls + share * moves)
        residuals, pulls = residuals + share * step, pulls + share * moves
        slopes, value = moved, after
    return slopes


def degrees_of_freedom(columns: Floats, ridge: float) -> float:
    """The trace of the hat matrix, from the columns whose slopes are not zero."""
    squares = linalg.svdvals(columns) ** 2 if columns.size else np.empty(0)
    return float(np.sum(squares / (squares + ridge)))


def _nearest_to_last_axis(system: Floats) -> Floats:
    """The non-negative combination of the columns that is nearest to (0, …, 0, 1)."""
    scales = np.sqrt(column_squares(system))
    scales[scales == 0] = 1.0
    # SciPy 1.15 can be wrong unless there are more rows than columns. Rows of zeros do no harm.
    rows, width = system.shape
    padded = np.vstack([system / scales, np.zeros((max(width + 1 - rows, 0), width))])
    axis = np.where(np.arange(len(padded)) == rows - 1, 1.0, 0.0)
    return optimize.nnls(padded, axis, maxiter=100 * width)[0] / scales
