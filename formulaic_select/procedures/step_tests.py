"""Selection by p-values: of the step from the current model, a deviance and a rank, to others."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError, check_share
from ..families import Family
from .criteria import Criterion, FullModel, Step

# Below this a p-value underflows, but the first term of its series still orders the candidates.
LEAST_P = 1e-290


@dataclass(frozen=True)
class PValue(Criterion):
    """Select by the partial F test or, for a GLM, the likelihood-ratio test, as SAS and Stata do.

    A stepwise search makes every removal before the next entry.

    Parameters
    ----------
    enter : float
        The term with the least p-value enters if that is below this.
    leave : float
        The term with the greatest p-value leaves if that is above this.

    Examples
    --------
    >>> fs.stepwise("mpg ~ .", cars, criterion=fs.PValue(enter=0.15, leave=0.15)).terms
    ('wt', 'cyl', 'hp')
    """

    enter: float = 0.05
    leave: float = 0.10
    name, kind, sign = "p-value", "p_value", 0
    drops_first, orders_by_rss = True, False

    def __post_init__(self) -> None:
        check_share("enter", self.enter)
        check_share("leave", self.leave)
        if self.enter > self.leave:
            raise FormulaicSelectError(
                f"With enter={self.enter} above leave={self.leave}, a term could enter and leave "
                "for ever. Set leave at least as high as enter."
            )

    def value(self, step: Step, full: FullModel) -> float:
        return step.p_value

    def describe(self, family: Family) -> str:
        test = "partial F test" if family.is_least_squares else "likelihood-ratio test"
        levels = f"p < {self.enter:g} to enter and p > {self.leave:g} to leave"
        return f"{test}{self.at_dispersion}, {levels}"

    def is_quadratic(self, widest_term: int) -> bool:
        return widest_term == 1

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, float]:
        """Right only while every move changes the rank by one."""
        df = full.rows - np.maximum(rank, current)
        ratio = 1 + special.stdtrit(df, self._levels(rank, current) / 2) ** 2 / df
        return ratio ** np.sign(rank - current), 0.0

    def deviance_shift(self, rank: Ints, current: int, full: FullModel) -> Floats:
        """Right only while every move changes the rank by one."""
        critical = special.chdtri(1, self._levels(rank, current))
        return self.dispersion * critical * np.sign(rank - current)

    def rss_costs(
        self, rss: Floats, rank: Ints, current: tuple[float, int], full: FullModel
    ) -> Floats:
        return self._costs(partial_f_log_p(rss, rank, current, full.rows), rank, current[1])

    def deviance_costs(
        self, deviance: Floats, rank: Ints, current: tuple[float, int], full: FullModel
    ) -> Floats:
        return self._costs(self.deviance_log_p(deviance, rank, current, full), rank, current[1])

    def deviance_log_p(
        self, deviance: Floats, rank: Ints, current: tuple[float, int], full: FullModel
    ) -> Floats:
        if math.isnan(self.dispersion):
            return partial_f_log_p(deviance, rank, current, full.rows)
        scaled = current[0] / self.dispersion, current[1]
        return likelihood_ratio_log_p(deviance / self.dispersion, rank, scaled)

    def _levels(self, rank: Ints, current: int) -> Floats:
        return np.where(rank > current, self.enter, self.leave)

    def _costs(self, log_p: Floats, rank: Ints, current: int) -> Floats:
        costs = np.where(rank > current, log_p - np.log(self.enter), np.log(self.leave) - log_p)
        return np.where(rank == current, 0.0, costs)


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
