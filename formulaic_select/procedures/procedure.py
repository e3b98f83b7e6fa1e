"""A procedure turns rows into a model. Cross-validation and the reports know no more of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from ..arrays import Floats, Ints
from ..data.rows import Rows
from ..data.source import Data
from ..errors import FormulaicSelectError
from ..families import Family
from ..formula.design.spec import Spec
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


def linear_predictor(model: Model, rows: Rows) -> Floats:
    """Without the offset."""
    return model.intercept + rows.x @ model.slopes
