"""How a response varies about its mean, and how that mean follows the linear predictor η.

Each link is its family's canonical one, so the variance is also the slope of the mean in η.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy import special

from .arrays import Floats

# Odds or a rate beyond e to this power are as extreme as any, and their square must stay a float.
LARGEST_LOG_RATE = 200.0


class Wording(NamedTuple):
    """What a family's measures of misfit are called."""

    misfit: str  # the column of its sum over the rows
    error: str  # the column of its mean on held-out rows
    error_heading: str
    error_words: str
    share_heading: str  # of the part that a model explains
    share_words: str


SQUARES = Wording("rss", "mse", "MSE", "mean squared error", "R²", "cross-validated R²")
DEVIANCES = Wording(
    "deviance", "deviance", "Deviance", "mean deviance", "Explained", "share of deviance explained"
)


class Family(ABC):
    name: str  # of the distribution, which a quasi family shares with its plain one
    title: str
    is_least_squares = False  # if so, a summary of the rows is all that a fit needs
    estimates_dispersion = False  # or else it is one
    has_classes = False  # whether each response is 0 or 1
    has_trials = False  # whether it is a share of trials, whose number is in the row's weight
    has_dispersion = False  # whether the variance can differ from the one that the mean implies
    wording = DEVIANCES

    @property
    def is_quasi(self) -> bool:
        return self.estimates_dispersion and not self.is_least_squares

    @property
    def full_name(self) -> str:
        return f"quasi{self.name}" if self.is_quasi else self.name

    @abstractmethod
    def link(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def deviances(self, y: Floats, eta: Floats) -> Floats:
        """Each row's deviance, at a weight of one."""

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's residual and variance: the log-likelihood's slope and curvature in η."""
        mean = self.mean(eta)
        return y - mean, self.variance(mean)

    @abstractmethod
    def open_sides(self, y: Floats) -> Floats:
        """For each row, the sign of the infinite η that fits it perfectly, or 0 if none does."""

    def saturated_log_likelihood(self, y: Floats, weights: Floats) -> float:
        """Where each row's mean is its response. The deviance is measured from there."""
        return 0.0


class Gaussian(Family):
    name, title = "gaussian", "Least squares"
    is_least_squares = estimates_dispersion = True
    wording = SQUARES

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return (y - eta) ** 2

    def open_sides(self, y: Floats) -> Floats:
        return np.zeros_like(y)


class Binomial(Family):
    name, title = "binomial", "Logistic regression"
    has_classes = True

    def link(self, mean: Floats) -> Floats:
        return special.logit(mean)

    def mean(self, eta: Floats) -> Floats:
        return special.expit(eta)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        against = (1 - 2 * y) * eta
        return 2 * np.maximum(np.log(1 + _bounded_exp(against)), against)  # log1p is much slower

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        # From the odds against the outcome, since 1 − mean has no digits near separation.
        odds = _bounded_exp((1 - 2 * y) * eta)
        hit = 1 / (1 + odds)
        miss = odds * hit
        return (2 * y - 1) * miss, hit * miss

    def open_sides(self, y: Floats) -> Floats:
        return 2 * y - 1


class Trials(Binomial):
    """The formulas for 0 and 1 take half the time of these."""

    has_classes, has_trials, has_dispersion = False, True, True

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        misfit = y * np.logaddexp(0, -eta) + (1 - y) * np.logaddexp(0, eta)
        return 2 * np.maximum(misfit - special.entr(y) - special.entr(1 - y), 0)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        odds = _bounded_exp(eta)
        failure = 1 / (1 + odds)
        success = odds * failure
        return y * failure - (1 - y) * success, success * failure

    def open_sides(self, y: Floats) -> Floats:
        return np.trunc(2 * y - 1)

    def saturated_log_likelihood(self, y: Floats, weights: Floats) -> float:
        ways = -np.log1p(weights) - special.betaln(1 + y * weights, 1 + (1 - y) * weights)
        return float(np.sum(ways - weights * (special.entr(y) + special.entr(1 - y))))


class QuasiBinomial(Trials):
    estimates_dispersion = True


class Poisson(Family):
    name, title = "poisson", "Poisson regression"
    has_dispersion = True

    def saturated_log_likelihood(self, y: Floats, weights: Floats) -> float:
        return float(weights @ (special.xlogy(y, y) - y - special.gammaln(y + 1)))

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.where(eta == -np.inf, 0.0, _bounded_exp(eta))  # no exposure, no events

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        # In terms of log(mean / y), large counts do not cancel.
        excess = np.minimum(eta, LARGEST_LOG_RATE) - np.log(np.where(y > 0, y, 1.0))
        return 2 * np.where(y > 0, y * (np.expm1(excess) - excess), self.mean(eta))

    def open_sides(self, y: Floats) -> Floats:
        return np.where(y > 0, 0.0, -1.0)


class QuasiPoisson(Poisson):
    estimates_dispersion = True


def _bounded_exp(eta: Floats) -> Floats:
    return np.exp(np.maximum(np.minimum(eta, LARGEST_LOG_RATE), -LARGEST_LOG_RATE))


GAUSSIAN, BINOMIAL, TRIALS, POISSON = Gaussian(), Binomial(), Trials(), Poisson()
FAMILIES: dict[str, Family] = {
    family.full_name: family
    for family in (GAUSSIAN, BINOMIAL, POISSON, QuasiBinomial(), QuasiPoisson())
}
