"""How leaving terms out shifts the coefficients that stay.

The short model's coefficients are the long model's plus, for each omitted column, its coefficient
times its own regression on the short model's columns. That holds exactly, in the sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.design import Design, build_design
from ..errors import FormulaicSelectError
from ..formula.coding import Coding
from ..formula.columns import as_frame, column_positions
from ..formula.parser import parse
from ..formula.terms import term_name
from ..linalg.solution import Solution
from .scope import no_full_model


def omitted_variable_bias(short: str, long: str, data: Any, *, weights: Any = None) -> pd.DataFrame:
    """Split the shift in each coefficient of a short model by the term whose omission causes it.

    Both formulas are fitted to the rows that are complete in the long one.

    Returns
    -------
    DataFrame
        One row a coefficient of the short model, and one column an omitted term. Each row sums to
        the short model's estimate minus the long model's. Where the two code a term differently,
        the long model's estimate is first expressed in the short one's coding.
    """
    design = build_design(long, data, weights, hierarchical=False)
    if reason := no_full_model(design):
        raise FormulaicSelectError(
            f"The long model cannot be estimated: {reason}. Use fewer terms."
        )
    return Shift(design, _nested_terms(short, design, as_frame(data))).parts


@dataclass(frozen=True, eq=False)
class Shift:
    """From the design's full model to the model of some of its terms."""

    design: Design
    terms: Sequence[int]

    @cached_property
    def coding(self) -> Coding:
        return self.design.spec.layout.coding(self.terms)

    @cached_property
    def short(self) -> Solution:
        return self.design.solve(self.coding)

    @cached_property
    def omitted(self) -> Ints:
        """The full model's estimable columns that the short one lacks."""
        basis = self.design.full.span.basis
        return basis[~np.isin(self.design.spec.coding.owners[basis], self.terms)]

    @cached_property
    def leakage(self) -> Floats:
        """Each omitted column's regression on the short model."""
        columns = self.design.full.summary.about(0.0)[:, self.omitted]
        return self.short.padded(self.short.estimator @ columns)

    @property
    def total(self) -> pd.Series:
        """NaN where the full model has no such coefficient: it is aliased, or coded otherwise."""
        full = pd.Series(self.design.full.coefficients, self.design.spec.coding.names)
        shift = self.leakage @ full.to_numpy()[self.omitted + self.short.intercept]
        shared = full.reindex(self.coding.names).notna() & ~np.isnan(self.short.unit_errors)
        return pd.Series(shift, self.coding.names).where(shared)

    @property
    def parts(self) -> pd.DataFrame:
        design, owners = self.design, self.design.spec.coding.owners[self.omitted]
        by_column = self.leakage * design.full.coefficients[self.omitted + self.short.intercept]
        terms = np.setdiff1d(design.spec.all_terms, self.terms).astype(np.intp)
        by_term = by_column @ (owners[:, None] == terms)
        return pd.DataFrame(
            by_term, self.coding.names, [design.spec.layout.names[t] for t in terms]
        )

    def table(self) -> pd.DataFrame:
        full, estimates, parts = self.design.full, self.short.coefficients, self.parts
        shift = self.total.to_numpy()
        omitted_estimator = full.padded(full.estimator)[self.omitted + full.intercept]
        errors = np.sqrt(full.variance) * np.linalg.norm(self.leakage @ omitted_estimator, axis=1)
        # The term that pushes furthest in the direction of the whole shift.
        pushes = parts.mul(np.sign(shift), axis=0).fillna(0.0)
        real = np.abs(shift) > 1e-10 * np.abs(estimates)
        columns = {
            "estimate": estimates,
            "full": estimates - shift,
            "shift": shift,
            "se": np.where(np.isnan(shift), np.nan, errors),
            "main_cause": pushes.idxmax(axis=1).where(real) if parts.size else None,
            "sign_flip": real & (estimates * (estimates - shift) < -1e-10 * estimates**2),
        }
        return pd.DataFrame(columns, self.coding.names)


def stand_ins(design: Design, own: Sequence[int], other: Sequence[int]) -> pd.DataFrame:
    """For each term that only `own` has, the most correlated of those that only `other` has.

    Between terms of several columns, the correlation is the strongest of any two columns.
    """
    layout, summary = design.spec.layout, design.rows.summary
    terms, rivals = [t for t in own if t not in other], [t for t in other if t not in own]
    owners = np.repeat(rivals, np.diff(layout.bounds)[rivals])

    def directions(chosen: Sequence[int]) -> Floats:
        columns = layout.columns(chosen)
        return summary.root[:, columns] / np.sqrt(np.maximum(summary.squares[columns], 1e-300))

    def nearest(term: int) -> tuple[str | None, float]:
        if not rivals:
            return None, np.nan
        correlations = directions([term]).T @ directions(rivals)
        row, column = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
        return layout.names[owners[column]], correlations[row, column]

    index = pd.Index([layout.names[t] for t in terms], name="term")
    table = pd.DataFrame(map(nearest, terms), index, ["stand_in", "correlation"])
    return table.astype({"stand_in": object, "correlation": float})


def _nested_terms(short: str, design: Design, frame: pd.DataFrame) -> list[int]:
    layout, sample = design.spec.layout, design.sample
    parsed = parse(short, column_positions(frame), [*sample.unusable, sample.weights_column or ""])
    indices = [layout.index(term) for term in parsed.terms]
    response = design.spec.response.variable
    differences = {
        "their responses differ": (parsed.response.code, parsed.response.columns)
        != (response.code, response.columns),
        "only one has an intercept": parsed.intercept != layout.intercept,
        "their offsets differ": {v.code for v in parsed.offsets}
        != {o.variable.code for o in design.spec.offsets},
    }
    for term, index in zip(parsed.terms, indices, strict=True):
        differences[f"the long one lacks {term_name(term)}"] = index is None
    if causes := [cause for cause, holds in differences.items() if holds]:
        raise FormulaicSelectError(
            f"The short model must be nested in the long one, but {causes[0]}. Write the long "
            "formula as the short one with more terms."
        )
    return [index for index in indices if index is not None]
