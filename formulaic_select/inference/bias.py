"""How leaving terms out shifts the coefficients that stay.

The short model's coefficients are the long model's plus, for each omitted column, its coefficient
times its own regression on the short model's columns. That holds exactly, in the sample.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..data.design import Design
from ..formula.design.coding import Coding
from ..linalg.solution import Solution
from .aliasing import needed_for
from .covariance import Errors
from .regression import Regression

# A shift below this share of its coefficient is rounding error.
NO_SHIFT = 1e-10


@dataclass(frozen=True, eq=False)
class Omission:
    """Under least squares, from the design's full model to the model of some of its terms."""

    regression: Regression

    @property
    def design(self) -> Design:
        return self.regression.design

    @property
    def coding(self) -> Coding:
        return self.regression.coding

    @property
    def short(self) -> Solution:
        return self.regression.solution

    @cached_property
    def omitted(self) -> Ints:
        """The full model's estimable columns that the short one lacks."""
        basis = self.design.full.span.basis
        return basis[~np.isin(self.design.spec.coding.owners[basis], self.regression.terms)]

    @cached_property
    def leakage(self) -> Floats:
        """Each omitted column's regression on the short model."""
        columns = self.design.full.summary.about(0.0)[:, self.omitted]
        return self.short.regress(columns)

    @property
    def total(self) -> pd.Series:
        """NaN where the full model has no coefficient of the same meaning."""
        shift = self.leakage @ self.design.full.coefficients[self.omitted + self.short.intercept]
        is_shared = _means_the_same(self.short, self.coding, self.design)
        return pd.Series(shift, self.coding.names).where(is_shared)

    @property
    def parts(self) -> pd.DataFrame:
        design, spec = self.design, self.design.spec
        by_column = self.leakage * design.full.coefficients[self.omitted + self.short.intercept]
        terms = np.setdiff1d(spec.all_terms, self.regression.terms).astype(np.intp)
        by_term = by_column @ (spec.coding.owners[self.omitted, None] == terms)
        return pd.DataFrame(by_term, self.coding.names, [spec.layout.names[t] for t in terms])

    @property
    def coefficient_map(self) -> Floats:
        """The shifts, on the full model's axes. An aliased coefficient's is zero."""
        full = self.design.full
        is_omitted = np.isin(full.estimable, self.omitted + full.intercept)
        return np.nan_to_num(self.leakage) @ full.coefficient_map[is_omitted]


@dataclass(frozen=True, eq=False)
class Shift:
    """How far a short model's coefficients are from the full model's, in any family.

    Only under least squares is the shift given an error.
    """

    short: Regression
    full: Regression

    @cached_property
    def omission(self) -> Omission:
        return Omission(self.short)

    @cached_property
    def asked_errors(self) -> Callable[[], Errors] | None:
        if not (self.short.design.family.is_least_squares and len(self.omission.omitted)):
            return None
        return self.full.covariance.ask(self.omission.coefficient_map, with_df=False)

    @cached_property
    def total(self) -> pd.Series:
        if self.short.design.family.is_least_squares:
            return self.omission.total
        short, full = (
            pd.Series(fit.coefficients, fit.coding.names).mask(fit.is_infinite)
            for fit in (self.short, self.full)
        )
        is_shared = _means_the_same(self.short.solution, self.short.coding, self.short.design)
        return (short - full.reindex(short.index)).where(is_shared)

    @cached_property
    def causes(self) -> pd.Series:
        """The omitted term that pushes each coefficient furthest in the direction of its shift.

        A GLM's pushes are those of least squares on the full model's working rows.
        """
        omission = self.omission
        if not self.short.design.family.is_least_squares:
            omission = Omission(Regression.of(self.full.working, self.short.terms, "ordinary"))
        if not len(omission.omitted):
            return pd.Series(None, self.short.coding.names, dtype=object)
        pushes = omission.parts.mul(np.sign(self.total), axis=0).fillna(0.0)
        return pushes.idxmax(axis=1).astype(object).where(self._is_real, None)

    @property
    def _is_real(self) -> Mask:
        return np.abs(self.total.to_numpy()) > NO_SHIFT * np.abs(self.short.coefficients)

    def table(self) -> pd.DataFrame:
        estimates, shift, is_real = self.short.coefficients, self.total.to_numpy(), self._is_real
        errors = np.zeros(len(shift)) if self.short.design.family.is_least_squares else np.nan
        if self.asked_errors:
            errors = np.where(is_real, self.asked_errors().se, 0.0)
        columns = {
            "estimate": estimates,
            "full": estimates - shift,
            "shift": shift,
            "se": np.where(np.isnan(shift), np.nan, errors),
            "main_cause": self.causes,
            "sign_flip": is_real & (estimates * (estimates - shift) < -NO_SHIFT * estimates**2),
        }
        return pd.DataFrame(columns, self.short.coding.names)


def _means_the_same(short: Solution, coding: Coding, design: Design) -> Mask:
    """For each of a short model's coefficients, whether the full model estimates the same thing.

    It does not if that is aliased or coded otherwise. Nor if it is tied to a column that the full
    model aliases and the short one does not: the two then differ even where their fits are equal.
    """
    full, names = design.full, pd.Index(design.spec.coding.names)
    is_estimated = ~np.isnan(short.coefficients)
    aliased = full.span.aliased
    freed = aliased[names[aliased + full.intercept].isin(np.array(coding.names)[is_estimated])]
    is_tied = needed_for(full, freed).any(axis=1)
    shared = names[~np.isnan(full.coefficients) & ~is_tied]
    return is_estimated & pd.Index(coding.names).isin(shared)


def stand_ins(design: Design, own: Sequence[int], other: Sequence[int]) -> pd.DataFrame:
    """For each term that only `own` has, the most correlated of those that only `other` has.

    Between terms of several columns, the correlation is the strongest of any two columns.
    """
    layout, summary = design.spec.layout, design.summary
    terms, rivals = [t for t in own if t not in other], [t for t in other if t not in own]
    owners = np.repeat(rivals, np.diff(layout.bounds)[rivals])

    def directions(chosen: Sequence[int]) -> Floats:
        columns = layout.columns(chosen)
        return summary.root[:, columns] / np.sqrt(np.maximum(summary.squares[columns], 1e-300))

    rival_directions = directions(rivals)

    def nearest(term: int) -> tuple[str | None, float]:
        if not rivals:
            return None, np.nan
        correlations = directions([term]).T @ rival_directions
        row, column = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
        return layout.names[owners[column]], correlations[row, column]

    index = pd.Index([layout.names[t] for t in terms], name="term")
    table = pd.DataFrame(map(nearest, terms), index, ["stand_in", "correlation"])
    return table.astype({"stand_in": object, "correlation": float})
