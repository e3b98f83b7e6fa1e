"""The R² of tuned ridge on any number of rows, in each population that could have given the pilot.

Let the columns' correlations have eigenvalues e, and the signal have variance s along each. On N
rows, ridge acts like a fit to the population that keeps k = e / (e + κ) of each direction, and errs
by (noise + Σ s (1 − k)²) / (1 − Σ k² / N). Tuning picks the best κ.

The noise and s are unknown. So a grid of scenarios, with s ∝ e^(1 + tilt), is weighed by each one's
likelihood. REML is the scenario of no tilt. Real signal mostly leans to the strong directions, and
so is learnt sooner.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ...arrays import Floats
from .pilot import Pilot

# The tilts and the prior were chosen on real data: see docs/methods/learnability.md.
TILTS = (0.0, 0.5, 1.0)
NO_SIGNAL = 0.2  # the rest of the prior is even over R²
SIGNAL_SHARES = np.append(0.0, special.expit(np.linspace(-4, 9, 40)))
KAPPAS = np.geomspace(1e-12, 1e8, 201)


@dataclass(frozen=True, eq=False)
class RidgeRisk:
    """The arrays have a row for each scenario, and a column for each κ."""

    rows: float  # of the pilot
    chances: Floats
    errors: Floats  # as a share of the response's variance, on unlimited rows
    overfit: Floats  # Σ k²

    @classmethod
    def of(cls, pilot: Pilot) -> "RidgeRisk":
        values = pilot.population_values
        kept = values[:, None] / (values[:, None] + KAPPAS)
        likelihoods, errors = [], []
        for tilt in TILTS:
            shape = values ** (1 + tilt) / np.sum(values ** (1 + tilt))
            likelihood, scales = _fit(pilot, shape / values)
            likelihoods.append(likelihood)
            missed = np.outer(SIGNAL_SHARES, shape @ (1 - kept) ** 2)
            errors.append(scales[:, None] * (1 - SIGNAL_SHARES[:, None] + missed))
        spacing = SIGNAL_SHARES[1:] * (1 - SIGNAL_SHARES[1:])
        prior = np.append(NO_SIGNAL, (1 - NO_SIGNAL) * spacing / spacing.sum())
        chances = special.softmax(likelihoods + np.log(prior)).ravel()
        return cls(pilot.m + 1, chances, np.vstack(errors), np.sum(kept**2, axis=0))

    def r2(self, multiple: float) -> Floats:
        """In each scenario, on this many times the pilot's rows."""
        rows = multiple * self.rows
        slack = 1 - self.overfit / (rows - 1)
        best = np.min(self.errors[:, slack > 0] / slack[slack > 0], axis=1)
        return 1 - best * (1 + 1 / rows)  # the mean is estimated too


def _fit(pilot: Pilot, slope_variances: Floats) -> tuple[Floats, Floats]:
    """For each share of signal, the log-likelihood, and the total variance that fits best."""
    signal = pilot.values * pilot.directions * slope_variances[: len(pilot.values)]
    noise = 1 - SIGNAL_SHARES
    along = noise[:, None] + np.outer(SIGNAL_SHARES, signal)
    scale = (np.sum(pilot.effects**2 / along, axis=1) + pilot.rss / noise) / pilot.m
    deviance = np.log(along).sum(axis=1) + pilot.free * np.log(noise) + pilot.m * np.log(scale)
    return -deviance / 2, scale
