"""The standard error of a mean over splits."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats


def standard_error(errors: Floats, held_out_ratios: Sequence[float]) -> Floats:
    """Nadeau and Bengio's, for errors with one row a split. NaN if there is only one.

    Splits share rows, so their errors are correlated and 1/splits understates the variance of the
    mean. Adding the ratio of validation to training rows keeps it from vanishing with repeats.
    """
    if len(errors) < 2:
        return np.full(errors.shape[1:], np.nan)
    unit = np.maximum(np.abs(errors).max(axis=0), np.finfo(float).tiny)  # or squares may overflow
    spread = unit * (errors / unit).std(axis=0, ddof=1)
    return spread * np.sqrt(1 / len(errors) + np.mean(held_out_ratios))
