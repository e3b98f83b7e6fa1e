"""A procedure turns rows into a model. Cross-validation and the reports know no more of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints
from ..data.rows import Rows
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..families import Family
from ..formula.design.spec import Spec
from ..likelihood.optimum import Likelihood
from ..linalg.solution import Solution


@dataclass(frozen=True, eq=False)
class Model:
    """A linear predictor on the design's columns. A column that it leaves out has the slope 0."""

    terms: tuple[int, ...]
    intercept: float
    slopes: Floats
    # Changes of the slopes that its rows could not tell apart, one a column, if it has factors.
    null_space: Floats | None = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False)
class Procedure(ABC):
    spec: Spec
    family: Family
    selects: ClassVar[bool] = False  # whether its models' terms depend on the rows

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def fit(self, data: Data) -> Model: ...

    def obstacle(self, data: Data) -> str:
        """Why it cannot run on these rows, or nothing if it can."""
        return ""

    def by_size(self, data: Data) -> dict[int, Model]:
        """Its model of each number of terms."""
        raise FormulaicSelectError(
            f"{self.title} has no one model of each size. Use forward, backward or best_subset."
        )


def no_full_model(spec: Spec, data: Data) -> str:
    """Why the full model cannot estimate the noise, or nothing if it can."""
    if not passes_through_rows(spec, data, spec.all_terms):
        return ""
    rows = "rows" if data.distinct == data.count else "distinct rows"
    return (
        f"its {spec.width:,} columns leave no residual degree of freedom in "
        f"{data.distinct:,} {rows}"
    )


def passes_through_rows(spec: Spec, data: Data, terms: tuple[int, ...]) -> bool:
    layout = spec.layout
    columns = layout.columns(terms)
    if data.has_more_rows_than(len(columns) + layout.intercept):
        return False

    def spans_rows(chosen: Ints) -> bool:
        return Solution(data.summary.of_columns(chosen), layout.intercept).rank >= data.distinct

    # Where the columns far outnumber the rows, the first of them nearly always settle it.
    first = columns[: 2 * data.count]
    if len(first) < len(columns) and spans_rows(first):
        return True
    return spans_rows(columns)


def likelihood_of(rows: Rows, family: Family, intercept: bool) -> Likelihood:
    """Every procedure on these rows shares it, and so the fits that it remembers."""

    def make(own: Rows) -> Likelihood:
        return Likelihood(own.x, own.y, own.weights, own.offset, intercept, family, own.rounding)

    return rows.shared((Likelihood, family, intercept), make)


def linear_predictor(model: Model, rows: Rows) -> Floats:
    """Without the offset."""
    return model.intercept + rows.x @ model.slopes


def mean_deviances(family: Family, intercepts: Floats, slopes: Floats, data: Data) -> Floats:
    """The weighted mean deviance, which for least squares is the MSE, of each column of slopes."""
    if family.is_least_squares:
        summary = data.summary
        about_mean = summary.root[:, -1:] - summary.root[:, :-1] @ slopes
        at_mean = summary.mean[-1] - intercepts - summary.mean[:-1] @ slopes
        return np.sum(about_mean**2, axis=0) / summary.weight + at_mean**2
    rows, weights = data.rows, data.rows.weights_or_ones
    eta = intercepts + rows.x @ slopes
    if rows.offset is not None:
        eta += rows.offset[:, None]
    return weights @ family.deviances(rows.y[:, None], eta) / weights.sum()


def total_deviance(family: Family, model: Model, data: Data) -> float:
    means = mean_deviances(family, np.array([model.intercept]), model.slopes[:, None], data)
    return float(means[0] * data.summary.weight)
