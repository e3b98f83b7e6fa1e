"""Models whose terms are given: the mean alone, the full model, or a user's own."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data.design import Design
from ..data.rows import likelihood_of
from ..data.source import Data
from ..families import Family
from ..formula.design.coding import Coding
from ..formula.design.spec import Spec
from ..linalg.solution import Solution
from ..linalg.span import NO_COLUMNS
from .full_model import no_full_model
from .procedure import Model, Procedure, passes_through_rows


@dataclass(frozen=True, eq=False)
class Null(Procedure):
    """The training mean, even where the formula has no intercept."""

    title = "The mean"

    def fit(self, data: Data) -> Model:
        slopes = np.zeros(self.spec.layout.bounds[-1])
        if self.family.is_least_squares:
            return Model((), float(data.summary.mean[-1]), slopes)
        optimum = likelihood_of(data.rows, self.family, intercept=True).fit(NO_COLUMNS)
        return Model((), optimum.intercept, slopes)


@dataclass(frozen=True, eq=False)
class Fixed(Procedure):
    terms: tuple[int, ...]

    @property
    def title(self) -> str:
        return self.family.title

    def obstacle(self, data: Data) -> str:
        if not passes_through_rows(self.spec, data, self.terms):
            return ""
        return f"it leaves no residual degree of freedom in {data.distinct:,} rows"

    def fit(self, data: Data) -> Model:
        return fit_terms(self.spec, self.family, data, self.terms)


@dataclass(frozen=True, eq=False)
class Full(Fixed):
    """All the terms, as the model that a report sets the others against."""

    absence: str  # why the design has none

    @classmethod
    def of(cls, design: Design) -> "Full":
        return cls(design.spec, design.family, design.spec.all_terms, no_full_model(design))

    def obstacle(self, data: Data) -> str:
        return self.absence or super().obstacle(data)


def fit_terms(spec: Spec, family: Family, data: Data, terms: tuple[int, ...]) -> Model:
    layout, coding = spec.layout, spec.coding_of(terms)
    solution = None
    if family.is_least_squares:
        solution = Solution(coding.summary(data.summary), layout.intercept)
        basis, estimates = solution.span.basis, solution.span.slopes
        means = solution.summary.mean
        intercept = means[-1] - means[basis] @ estimates if layout.intercept else 0.0
    else:
        likelihood = likelihood_of(data.rows.coded(coding), family, layout.intercept)
        optimum = likelihood.fit(np.arange(len(coding.owners)))
        basis, estimates, intercept = optimum.basis, optimum.slopes, optimum.intercept
    slopes = np.zeros(len(coding.owners))
    slopes[basis] = estimates
    null_space = None
    if len(basis) < len(slopes) and any(map(layout.has_factor, terms)):
        solution = solution or Solution(coding.summary(data.summary), layout.intercept)
        null_space = on_design_columns(spec, coding, solution.span.null_space())
    on_design = on_design_columns(spec, coding, slopes)
    return Model(terms, float(intercept), on_design, null_space=null_space)


def on_design_columns(spec: Spec, coding: Coding, slopes: Floats) -> Floats:
    """Slopes of a model's own columns, as slopes of the design's."""
    placed = np.zeros((spec.layout.bounds[-1], *slopes.shape[1:]))
    placed[coding.columns] = slopes if coding.recoding is None else coding.recoding @ slopes
    return placed
