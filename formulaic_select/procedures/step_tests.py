"""The log p-value of the step from the current model, a deviance and a rank, to each other one."""

import numpy as np
from scipy import special

from ..arrays import Floats, Ints

# Below this a p-value underflows, but the first term of its series still orders the candidates.
LEAST_P = 1e-290


def partial_f_log_p(rss: Floats, rank: Ints, current: tuple[float, int], rows: int) -> Floats:
    current_rss, current_rank = current
    a = (rows - np.maximum(rank, current_rank)) / 2
    b = np.maximum(np.abs(rank - current_rank), 1) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        kept = np.minimum(rss, current_rss) / np.maximum(rss, current_rss)
        p_values = special.betainc(a, b, kept)
        tail = a * np.log(kept) + (b - 1) * np.log1p(-kept) - np.log(a) - special.betaln(a, b)
        return np.where(p_values > LEAST_P, np.log(p_values), tail)


def likelihood_ratio_log_p(deviance: Floats, rank: Ints, current: tuple[float, int]) -> Floats:
    current_deviance, current_rank = current
    half_df = np.maximum(np.abs(rank - current_rank), 1) / 2
    gain = np.where(rank > current_rank, current_deviance - deviance, deviance - current_deviance)
    half_gain = np.clip(gain, 0, 1e300) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = special.gammaincc(half_df, half_gain)
        tail = (half_df - 1) * np.log(half_gain) - half_gain - special.gammaln(half_df)
        return np.where(p_values > LEAST_P, np.log(p_values), tail)
