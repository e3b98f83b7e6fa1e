"""How a response varies about its mean, and how that mean follows the linear predictor η.

Each link is its family's canonical one, so the variance is also the slope of the mean in η.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from .arrays import Floats

# A rate beyond e to this power is as wrong as any, and its square must stay a float.
LARGEST_LOG_RATE = 200.0


class Family(ABC):
    name: str

    @abstractmethod
    def link(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def deviances(self, y: Floats, eta: Floats) -> Floats:
        """Each row's deviance, at a weight of one."""

    @property
    def is_gaussian(self) -> bool:
        """If so, a summary of the rows is all that a fit needs."""
        return isinstance(self, Gaussian)


class Gaussian(Family):
    name = "gaussian"

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return (y - eta) ** 2


class Binomial(Family):
    name = "binomial"

    def link(self, mean: Floats) -> Floats:
        return special.logit(mean)

    def mean(self, eta: Floats) -> Floats:
        return special.expit(eta)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * np.logaddexp(0, (1 - 2 * y) * eta)


class Poisson(Family):
    name = "poisson"

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, LARGEST_LOG_RATE))

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        eta = np.minimum(eta, LARGEST_LOG_RATE)
        return 2 * (special.xlogy(y, y) - y * eta - y + np.exp(eta))


GAUSSIAN, BINOMIAL, POISSON = Gaussian(), Binomial(), Poisson()
FAMILIES: dict[str, Family] = {family.name: family for family in (GAUSSIAN, BINOMIAL, POISSON)}
