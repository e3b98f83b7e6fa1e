"""The maximum-likelihood fit, under its former name."""

from .optimum import Likelihood, Optimum

__all__ = ["Likelihood", "Optimum"]
