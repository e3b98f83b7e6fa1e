"""Wald tests of whole terms, each given all the terms that do not contain it (type II).

With robust errors, the test is Pustejovsky and Tipton's (clubSandwich's "HTZ"): the estimated
covariance of a term's q effects is taken for a Wishart matrix of the same total variance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..data.rows import Rows
from ..data.source import Sums
from .covariance import LEAST_VARIANCE, MOST_UNSEEN, NORMAL_DF, Ordinary, Robust
from .hat import Hat, Units
from .regression import Regression

# The exact degrees of freedom need a square matrix of side q × rank for each term, and a product of
# that size for each unit. Past these, a lower bound stands in.
MOST_EXACT_SIDE, MOST_EXACT_WORK = 1500, 1e10


class _Test(NamedTuple):
    f_value: float
    df_denominator: float


NO_TEST = _Test(np.nan, np.nan)


class _JointSums(NamedTuple):
    """As `SandwichSums`, with q × q matrices for the first three."""

    variance: Floats
    seen: Floats
    pooled: Floats
    unseen: float
    bound: float
    diagonal: float
    products: Floats


def anova_table(regression: Regression) -> pd.DataFrame:
    directions = {term: _own_directions(regression, term) for term in regression.terms}
    asked = {term: _ask(regression, term, own) for term, own in directions.items()}
    rows = {}
    for term, test in asked.items():
        count, (statistic, df) = len(directions[term]), test()
        name = regression.design.spec.layout.names[term]
        shown_df = np.inf if df == NORMAL_DF else df
        rows[name] = count, shown_df, statistic, special.fdtrc(count, df, statistic)
    columns = ["df", "df_denominator", "f_value", "p_value"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def _own_directions(regression: Regression, term: int) -> Floats:
    """Orthonormal contrasts, in rows, for what the term adds to those that do not contain it."""
    layout, solution = regression.design.spec.layout, regression.solution
    owners = regression.coding.owners
    variables = set(layout.terms[term])
    containing = [t for t in regression.terms if variables <= set(layout.terms[t])]
    without = solution.span.drop(np.flatnonzero(np.isin(owners, containing)))
    directions = without.add(np.flatnonzero(owners == term)).axes[len(without.basis) :]
    return np.insert(directions, 0, 0.0, axis=1) if solution.intercept else directions


def _ask(regression: Regression, term: int, directions: Floats) -> Callable[[], _Test]:
    solution, covariance, count = regression.solution, regression.covariance, len(directions)
    separates = term in regression.coding.owners[regression.is_infinite[int(solution.intercept) :]]
    if separates or not (count and solution.variance > 0):
        return lambda: NO_TEST
    effects = directions @ solution.summary.about(0.0)[:, -1]
    if isinstance(covariance, Ordinary):
        return partial(_Test, float(effects @ effects) / count / covariance.variance, covariance.df)
    assert isinstance(covariance, Robust)
    if not covariance.is_possible:
        return lambda: NO_TEST
    source, side = covariance.design.source, count * solution.rank
    work = source.unit_count * side**2 * len(regression.terms)
    is_exact = side <= MOST_EXACT_SIDE and work <= MOST_EXACT_WORK
    contrasts = solution.on_axes(directions).T
    total = source.total(_JointSandwich(covariance.hat, contrasts, is_exact))
    return lambda: _hotelling(_JointSums(*total()), effects, covariance, is_exact)


def _hotelling(sums: _JointSums, effects: Floats, robust: Robust, is_exact: bool) -> _Test:
    count, noise = len(effects), robust.solution.variance
    covariance = sums.variance + noise * sums.pooled
    variances = np.linalg.eigvalsh(covariance)
    if sums.unseen > MOST_UNSEEN or variances[0] <= LEAST_VARIANCE * max(noise, variances[-1]):
        return NO_TEST
    wishart_df = _wishart_df(sums, robust.df, is_exact)
    df = wishart_df - count + 1
    if df <= 0:
        return NO_TEST
    wald = float(effects @ np.linalg.solve(covariance, effects))
    return _Test(wald * df / (wishart_df * count), df)


def _wishart_df(sums: _JointSums, df_resid: float, is_exact: bool) -> float:
    count, spread = len(sums.seen), sums.bound
    if is_exact:
        blocks = sums.products.reshape(count, -1, count, len(sums.products) // count)
        crossed = np.einsum("satb,sbta->", blocks, blocks)
        spread = min(sums.diagonal + np.sum(sums.products**2) + crossed, sums.bound)
    # The pooled part is a multiple of the residual variance, and shares its degrees of freedom.
    whole, seen = (np.trace(m) ** 2 + np.sum(m**2) for m in (sums.seen + sums.pooled, sums.seen))
    spread += (whole - seen) / df_resid
    return float(np.clip(whole / spread, 1, df_resid)) if spread > 0 else df_resid


@dataclass(frozen=True, eq=False)
class _JointSandwich:
    """As `Sandwich`, for contrasts that are tested together."""

    hat: Hat
    contrasts: Floats
    is_exact: bool

    def __call__(self, block: Rows) -> Sums:
        return self.hat.total(block, self._sums)

    def _sums(self, units: Units) -> _JointSums:
        eta = units.along(self.contrasts)
        lone, seen = eta[~units.has_residual], eta[units.has_residual]
        eta[~units.has_residual] = 0.0
        b = eta * units.inflation[..., None]
        scores = np.einsum("ijk,ij->ik", b, units.residuals)
        diagonal, products = 0.0, np.zeros((1, 1))
        if self.is_exact:
            u = (b.swapaxes(1, 2) @ units.q).reshape(len(b), -1)
            products = u.T @ u
            shrunk = b * np.sqrt(np.maximum(units.leverages, 0))[..., None]
            diagonal = _wishart_spread(eta, eta) - _wishart_spread(shrunk, shrunk)
        return _JointSums(
            variance=scores.T @ scores,
            seen=seen.T @ seen,
            pooled=units.pooled_share * lone.T @ lone,
            unseen=0.0 if units.pooled_share else float(np.sum(lone**2)),
            bound=_wishart_spread(eta, b),
            diagonal=diagonal,
            products=products,
        )


def _wishart_spread(left: Floats, right: Floats) -> float:
    """The sum over units of tr A · tr B + tr AB, for the A and B of these cross-products."""
    traces = np.sum(left**2, axis=(1, 2)) @ np.sum(right**2, axis=(1, 2))
    return float(traces + np.sum((left @ right.swapaxes(1, 2)) ** 2))
