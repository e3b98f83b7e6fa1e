"""HC2 and CR2 variances, with Bell and McCaffrey's degrees of freedom, from sums over units.

The variance of ηᵀy is Σ (bᵀe)² over the units, for b = (I − H_gg)^(−1/2) η. Were the noise equal
and independent, that would be a mix of χ² with the eigenvalues of Γ = diag(‖b‖²) − UUᵀ, where U has
the rows Qᵀb. The degrees of freedom are (tr Γ)² / tr Γ².
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.rows import Rows
from ..data.source import Sums
from .hat import Hat, Units


class SandwichSums(NamedTuple):
    """One entry for each contrast."""

    variance: Floats
    seen: Floats  # tr Γ: the part of ‖η‖² that has residuals
    pooled: Floats  # the part on lone rows that the fit passes through, times their copies
    unseen: Floats  # the part on groups that the fit passes through
    bound: Floats  # never below tr Γ², and close to it where units are many
    diagonal: Floats  # tr Γ², less the squares of UᵀU
    products: Floats  # UᵀU, if it was asked for


@dataclass(frozen=True, eq=False)
class Sandwich:
    """A measure of blocks of rows."""

    hat: Hat
    contrasts: Floats  # axes × contrasts
    exact_df: bool

    def __call__(self, block: Rows) -> Sums:
        return self.hat.total(block, self._sums)

    def _sums(self, units: Units) -> SandwichSums:
        eta = units.along(self.contrasts)
        passed_through = np.sum(eta[~units.has_residual] ** 2, axis=0)
        eta[~units.has_residual] = 0.0
        b = eta * units.inflation[..., None]
        scores = np.einsum("ijk,ij->ik", b, units.residuals)
        seen, inflated = np.einsum("ijk,ijk->ik", eta, eta), np.einsum("ijk,ijk->ik", b, b)
        nothing = np.zeros_like(passed_through)
        diagonal, products = nothing, nothing[:, None, None]
        if self.exact_df:
            diagonal = np.sum(seen**2 - (inflated - seen) ** 2, axis=0)
            factors = (np.einsum("ijk,ij->ik", units.q, own) for own in np.moveaxis(b, 2, 0))
            products = np.array([u.T @ u for u in factors])
        return SandwichSums(
            variance=np.einsum("ik,ik->k", scores, scores),
            seen=seen.sum(axis=0),
            pooled=units.pooled_share * passed_through,
            unseen=nothing if units.pooled_share else passed_through,
            bound=np.einsum("ik,ik->k", seen, inflated),
            diagonal=diagonal,
            products=products,
        )
