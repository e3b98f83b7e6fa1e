"""Penalised fits, and the choice of their penalty by resampling."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..data.error_bars import standard_error
from ..data.rows import likelihood_of
from ..data.source import Data, Fold
from ..errors import FormulaicSelectError, check_choice
from ..likelihood.optimum import Likelihood
from ..linalg.lasso_path import Fits
from ..linalg.solution import Solution
from ..progress import progress
from .fixed import on_design_columns
from .held_out import mean_deviances
from .partialled import Partialled
from .procedure import Model, Procedure
from .search import first_best

RULES = ("min", "1se")

ErrorFunction = Callable[[Floats], Floats]  # from penalties to the mean deviance at each


class Curve(NamedTuple):
    """The held-out error at each penalty, and its standard error."""

    error: Floats
    se: Floats


@dataclass(frozen=True, eq=False)
class Path(ABC):
    """A procedure's fits to one set of rows, at any penalty."""

    procedure: "Penalized"
    data: Data

    @abstractmethod
    def grid(self) -> Floats:
        """The default penalties, in rising order."""

    @abstractmethod
    def solve(self, penalties: Floats, precise: bool) -> Fits:
        """On the full model's own columns. Tuning has no need of a `precise` fit."""

    @abstractmethod
    def effective_df(self, penalties: Floats) -> Floats:
        """The intercept counts as one, and so does each kept column."""

    def likelihood(self) -> Likelihood:
        spec, family = self.procedure.spec, self.procedure.family
        return likelihood_of(self.data.rows.coded(spec.coding), family, spec.layout.intercept)

    @cached_property
    def partialled(self) -> Partialled | None:
        """For least squares with kept terms."""
        own, spec = self.procedure, self.procedure.spec
        if not (own.kept and own.family.is_least_squares):
            return None
        summary = spec.coding.summary(self.data.summary)
        return Partialled.of(summary, spec.layout.intercept, own.standardize, own.kept_columns)

    @property
    def unpenalized_rank(self) -> int:
        own, spec = self.procedure, self.procedure.spec
        if not own.kept:
            return int(spec.layout.intercept)
        summary = spec.coding.summary(self.data.summary).of_columns(own.kept_columns)
        return Solution(summary, spec.layout.intercept).rank

    def error_functions(self, tests: Sequence[Data], penalties: Floats) -> list[ErrorFunction]:
        """Exact at these penalties. Default grids lie on one lattice, so they share those."""
        spec, family = self.procedure.spec, self.procedure.family
        intercepts, slopes, _ = self.solve(penalties, precise=False)
        slopes = on_design_columns(spec, spec.coding, slopes)
        errors = [
            mean_deviances(family, intercepts, slopes, test, self.data.count) for test in tests
        ]
        return [partial(_interpolated, penalties, own) for own in errors]


@dataclass(frozen=True, eq=False)
class Shrunk(Model):
    path: Path
    penalties: Floats
    penalty: float
    known_curve: Curve | None
    own_slopes: Floats  # of the full model's columns
    converged: bool

    @cached_property
    def curve(self) -> Curve | None:
        """None if there was nothing to choose."""
        if self.known_curve or len(self.penalties) == 1:
            return self.known_curve
        return self.path.procedure.curve(self.path, self.penalties)


@dataclass(frozen=True, eq=False)
class Penalized(Procedure):
    penalties: Floats | None = None
    standardize: bool = True
    rule: str = "min"
    kept: tuple[int, ...] = field(default=(), kw_only=True)  # the terms that are not penalised

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)
        if not isinstance(self.standardize, bool | np.bool_):
            raise FormulaicSelectError(
                f"standardize must be True or False, not {self.standardize!r}."
            )

    @cached_property
    def kept_columns(self) -> Ints:
        """Among the full model's own."""
        return np.flatnonzero(np.isin(self.spec.coding.owners, self.kept))

    @abstractmethod
    def path(self, data: Data, least: float = 0.0) -> Path:
        """No penalty below `least` will be asked of it."""

    def fit(self, data: Data) -> Shrunk:
        path = self.path(data)
        penalties = path.grid() if self.penalties is None else self.penalties
        penalty, curve = self.tune(path, penalties) if len(penalties) > 1 else (penalties[0], None)
        intercepts, slopes, converged = path.solve(np.array([penalty]), precise=True)
        spec, own = self.spec, slopes[:, 0]
        terms = tuple(sorted({*spec.coding.owners[own != 0].tolist(), *self.kept}))
        return Shrunk(
            terms if self.selects else spec.all_terms,
            float(intercepts[0]),
            on_design_columns(spec, spec.coding, own),
            path,
            penalties,
            float(penalty),
            curve,
            own,
            converged,
        )

    def tune(self, path: Path, penalties: Floats) -> tuple[float, Curve | None]:
        """The penalty that the rule chooses, and the curve if that took all of it."""
        curve = self.curve(path, penalties)
        return self._choose(penalties, curve), curve

    def curve(self, path: Path, penalties: Floats) -> Curve:
        errors, ratios = [], []
        for fold in progress(path.data.folds, "tuning the penalty"):
            errors.append(self.fold_errors([fold], penalties)[0])
            ratios.append(fold.held_out_ratio)
        return Curve(np.mean(errors, axis=0), standard_error(np.array(errors), ratios))

    def fold_errors(self, folds: Iterable[Fold], penalties: Floats) -> Floats:
        """One row a fold, and one column a penalty."""

        def score(train: Data, tests: Sequence[Data]) -> list[ErrorFunction]:
            return self.path(train, penalties.min()).error_functions(tests, penalties)

        return np.array([fold.scored(self, score)(penalties) for fold in folds])

    def scales_once(self, data: Data) -> bool:
        """Whether tuning scales the columns on all the rows, and not in each training set."""
        return False

    def describe_resampling(self, data: Data) -> str:
        return data.folds.scheme.describe()

    def _choose(self, penalties: Floats, curve: Curve) -> float:
        best = int(first_best(curve.error))
        if self.rule == "min":
            return float(penalties[best])
        if np.isnan(curve.se[best]):
            raise FormulaicSelectError(
                "rule='1se' needs a standard error, and so several splits in cv."
            )
        return float(penalties[curve.error <= curve.error[best] + curve.se[best]].max())


def _interpolated(known: Floats, errors: Floats, penalties: Floats) -> Floats:
    return np.interp(penalties, known, errors)


def on_lattice(grid: Floats, per_decade: int) -> Floats:
    """The powers of 10^(1/per_decade) that cover a grid's range."""
    low, high = per_decade * np.log10([grid.min(), grid.max()])
    return 10 ** (np.arange(np.floor(low), np.ceil(high) + 1) / per_decade)
