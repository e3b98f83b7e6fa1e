"""The standard error of a mean over splits."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats


def standard_error(errors: Floats, held_out_ratios: Sequence[float]) -> Floats:
    """For errors with one row a split. NaN if there is only one."""
    if len(errors) < 2:
        return np.full(errors.shape[1:], np.nan)
    unit = np.maximum(np.abs(errors).max(axis=0), np.finfo(float).tiny)  # or squares may overflow
    spread = unit * (errors / unit).std(axis=0, ddof=1)
    return spread * share_of_spread(len(errors), held_out_ratios)


def share_of_spread(splits: int, held_out_ratios: Sequence[float]) -> float:
    """Nadeau and Bengio's standard error, over the standard deviation of the splits' errors.

    Splits share rows, so their errors are correlated and 1/splits understates the variance of the
    mean. Adding the ratio of validation to training rows keeps it from vanishing with repeats.
    """
    return float(np.sqrt(1 / splits + np.mean(held_out_ratios)))
