"""Wald tests of whole terms, each given all the terms that do not contain it (type II).

With robust errors, the test is Pustejovsky and Tipton's (clubSandwich's "HTZ"): the estimated
covariance of a term's q effects is taken for a Wishart matrix of the same total variance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..data.rows import Rows
from ..data.source import Sums
from .covariance import MOST_UNSEEN, Ordinary, Robust
from .hat import Hat, Units, on_axes
from .regression import Regression

# The exact degrees of freedom need a square matrix of side q × rank, and a product of that size for
# each unit. Past these, a lower bound stands in.
MOST_EXACT_SIDE, MOST_EXACT_WORK = 1500, 5e9

Test = tuple[float, float]  # F, and its denominator's degrees of freedom


def anova_table(regression: Regression) -> pd.DataFrame:
    directions = {term: _own_directions(regression, term) for term in regression.terms}
    asked = {term: _ask(regression, term, own) for term, own in directions.items()}
    rows = {}
    for term, test in asked.items():
        count, (statistic, df) = len(directions[term]), test()
        name = regression.design.spec.layout.names[term]
        rows[name] = count, df, statistic, special.fdtrc(count, df, statistic)
    columns = ["df", "df_denominator", "f_value", "p_value"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def _own_directions(regression: Regression, term: int) -> Floats:
    """Orthonormal contrasts, in rows, for what the term adds to those that do not contain it."""
    layout, owners, solution = (
        regression.design.spec.layout,
        regression.coding.owners,
        regression.solution,
    )
    variables = set(layout.terms[term])
    containing = [t for t in regression.terms if variables <= set(layout.terms[t])]
    without = solution.span.drop(np.flatnonzero(np.isin(owners, containing)))
    directions = without.add(np.flatnonzero(owners == term)).axes[len(without.basis) :]
    return np.insert(directions, 0, 0.0, axis=1) if solution.intercept else directions


def _ask(regression: Regression, term: int, directions: Floats) -> Callable[[], Test]:
    solution, covariance, count = regression.solution, regression.covariance, len(directions)
    slopes_are_infinite = regression.is_infinite[int(solution.intercept) :]
    if (
        not (count and solution.variance > 0)
        or term in regression.coding.owners[slopes_are_infinite]
    ):
        return lambda: (np.nan, np.nan)
    effects = directions @ solution.summary.about(0.0)[:, -1]
    if isinstance(covariance, Ordinary):
        return lambda: (float(effects @ effects) / count / covariance.variance, covariance.df)
    assert isinstance(covariance, Robust)
    source, side = covariance.design.source, count * solution.rank
    is_exact = side <= MOST_EXACT_SIDE and source.unit_count * side**2 <= MOST_EXACT_WORK
    total = source.total(_JointSandwich(covariance.hat, on_axes(solution, directions), is_exact))
    return partial(_hotelling, total, effects, solution.variance, covariance.df, is_exact)


def _hotelling(
    total: Callable[[], Sums], effects: Floats, noise: float, most_df: float, is_exact: bool
) -> Test:
    meat, pooled, unseen, bound, diagonal, products = total()
    count, spread = len(effects), bound
    if is_exact:
        blocks = products.reshape(count, -1, count, len(products) // count)
        crossed = np.einsum("satb,sbta->", blocks, blocks)
        spread = min(diagonal + np.sum(products**2) + crossed, bound)
    wishart_df = min(count * (count + 1) / spread, most_df) if spread > 0 else most_df
    df, covariance = wishart_df - count + 1, meat + noise * pooled
    if unseen > MOST_UNSEEN or df <= 0 or np.linalg.matrix_rank(covariance) < count:
        return np.nan, np.nan
    return float(effects @ np.linalg.solve(covariance, effects)) * df / (wishart_df * count), df


@dataclass(frozen=True, eq=False)
class _JointSandwich:
    """As `Sandwich`, for contrasts that are tested together."""

    hat: Hat
    contrasts: Floats
    is_exact: bool

    def __call__(self, block: Rows) -> Sums:
        parts = [self._sums(units, block.groups is not None) for units in self.hat.units(block)]
        return tuple(map(sum, zip(*parts, strict=True)))

    def _sums(self, units: Units, in_groups: bool) -> Sums:
        eta = units.along(self.contrasts)
        lone = eta[~units.has_residual]
        passed_through = lone.T @ lone
        eta[~units.has_residual] = 0.0
        b = eta * units.inflation[..., None]
        scores = np.einsum("ijk,ij->ik", b, units.residuals)
        diagonal, products = 0.0, np.zeros((1, 1))
        if self.is_exact:
            images = (b.swapaxes(1, 2) @ units.places).reshape(len(b), -1)
            products = images.T @ images
            shrunk = b * np.sqrt(np.maximum(units.leverages, 0))[..., None]
            diagonal = _wishart_spread(eta, eta) - _wishart_spread(shrunk, shrunk)
        can_pool = units.size == 1 or not in_groups
        pooled = units.size * passed_through * can_pool
        unseen = 0.0 if can_pool else np.trace(passed_through)
        return scores.T @ scores, pooled, unseen, _wishart_spread(eta, b), diagonal, products


def _wishart_spread(left: Floats, right: Floats) -> float:
    """The sum over units of tr A · tr B + tr AB, for the A and B of these cross-products."""
    traces = np.sum(left**2, axis=(1, 2)) @ np.sum(right**2, axis=(1, 2))
    return float(traces + np.sum((left @ right.swapaxes(1, 2)) ** 2))
