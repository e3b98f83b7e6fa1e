"""The few directions of a symmetric matrix G that one vector v needs (Lanczos, 1950).

For every penalty at once, (G + penalty)⁻¹v lies in the space of v, Gv, G²v and so on. Where the
eigenvalues are bunched, as those of a factor's dummies are, a few dozen steps span it to rounding
error. Each costs one product with G, which is never formed.
"""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats

TOLERANCE = 1e-13  # of what G⁻¹v leaves of v, as a share of v
# Both are tuned for speed: the steps, as a share of G's side, that cost less than all its
# eigenvectors, and how far behind a steady pace towards the tolerance they may fall.
MOST_STEPS, MOST_LAG = 0.25, 1e4


def needed_eigenpairs(
    times: Callable[[Floats], Floats], vector: Floats
) -> tuple[Floats, Floats] | None:
    """Rising values, and vectors in columns, of G within that space. None if it is not small."""
    most_steps, length = int(MOST_STEPS * len(vector)), math.sqrt(vector @ vector)
    axes, within = np.empty((most_steps, len(vector))), np.zeros((most_steps, most_steps))
    left, pivot, link = 1.0, math.inf, 0.0
    for step in range(most_steps if length else 0):
        axes[step] = vector / length
        known, vector = axes[: step + 1], times(axes[step])
        within[step, : step + 1] = known @ vector
        vector -= within[step, : step + 1] @ known
        vector -= known @ vector @ known  # Gram-Schmidt, done twice
        # G is tridiagonal on these axes, so its Cholesky pivots give the share of v that is left.
        pivot = within[step, step] - link**2 / pivot
        if pivot <= 0:
            break
        length = link = math.sqrt(vector @ vector)
        left *= link / pivot
        if left < TOLERANCE:
            values, turns = np.linalg.eigh(within[: step + 1, : step + 1])
            return values, known.T @ turns
        if left > MOST_LAG * TOLERANCE ** (step / most_steps):
            break
    return None
