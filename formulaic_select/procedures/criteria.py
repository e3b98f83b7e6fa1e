"""What a search minimises.

For least squares, most criteria rank models as ``scale · RSS + shift`` does, with a scale and a
shift that depend on the model's rank alone. Searches compare in that form. It is quadratic in the
response, which is what exact inference after selection needs.

For a GLM they rank models as ``deviance + dispersion · shift`` does. Where no full model can give
the dispersion, each model's deviance stands in for it, as the RSS does for least squares.
"""

import copy
import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats, Ints
from ..data.rows import Rows
from ..families import Family
from ..formula.design.spec import Spec
from .dispersion import default_dispersion, full_dispersion


class FullModel(NamedTuple):
    """What criteria need to know besides a model's deviance and rank."""

    rows: int
    columns: int
    variance: float  # NaN unless the criterion asks for it


class Step(NamedTuple):
    """A model on a search's path, with all that any criterion prints."""

    rank: int
    deviance: float
    minus_twice_log_likelihood: float
    adjusted_r2: float
    p_value: float = np.nan  # of the move that led here
    held_out_error: float = np.nan


class Criterion(ABC):
    name: str
    kind: ClassVar[str] = "score"  # how it is printed: "score", "share", "p_value" or "number"
    sign: ClassVar[int] = 1  # −1 if more is better, and 0 if it scores moves and not models
    needs_full_model: ClassVar[bool] = False
    needs_folds: ClassVar[bool] = False
    needs_least_squares: ClassVar[bool] = False
    drops_first: ClassVar[bool] = False
    orders_by_rss: ClassVar[bool] = True  # whether of two models of one rank it prefers the closer
    is_default = False  # whether the user left it to us
    dispersion = 1.0  # of a GLM; NaN for each model's own

    @abstractmethod
    def value(self, step: Step, full: FullModel) -> float:
        """The criterion as it is usually printed. A search compares an equivalent."""

    def describe(self, family: Family) -> str:
        return self.name

    @property
    def ignores_dispersion(self) -> bool:
        """As a named criterion does, but for the quasi families."""
        return not (self.is_default or self.needs_folds)

    def on(self, spec: Spec, family: Family, rows: Rows) -> "Criterion":
        """The criterion for a search of these rows, with their dispersion if it uses one."""
        if family.is_quasi and not self.needs_folds:
            return self.changed(dispersion=full_dispersion(spec, family, rows).value)
        if family.has_dispersion and self.is_default:
            return self.changed(dispersion=default_dispersion(spec, family, rows))
        return self

    def changed(self, **attributes: object) -> "Criterion":
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    @property
    def at_dispersion(self) -> str:
        """The words that follow its description."""
        if math.isnan(self.dispersion):
            return " at each model's own dispersion"
        is_one = math.isclose(self.dispersion, 1)
        return "" if is_one else f" at a dispersion of {self.dispersion:.3g}"

    def is_quadratic(self, widest_term: int) -> bool:
        """Whether `weights` gives its choices, so that inference can be conditional on them."""
        return not self.needs_folds

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, Floats | float]:
        """The scale and shift of models of each rank, as seen from a model of rank `current`."""
        raise NotImplementedError

    def deviance_shift(self, rank: Ints, current: int, full: FullModel) -> Floats:
        """The same for a GLM's deviance, whose scale is one."""
        raise NotImplementedError

    def rss_costs(
        self, rss: Floats, rank: Ints, current: tuple[float, int], full: FullModel
    ) -> Floats:
        scale, shift = self.weights(rank, current[1], full)
        return scale * rss + shift

    def deviance_costs(
        self, deviance: Floats, rank: Ints, current: tuple[float, int], full: FullModel
    ) -> Floats:
        if math.isnan(self.dispersion):
            return self.rss_costs(deviance, rank, current, full)
        return deviance + self.deviance_shift(rank, current[1], full)


class Information(Criterion):
    """Minus twice the log-likelihood, plus a penalty on the rank."""

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"{'Q' if self.at_dispersion else ''}{type(self).__name__}"

    def describe(self, family: Family) -> str:
        plain = type(self).__name__
        return f"{self.name} ({plain}{self.at_dispersion})" if self.at_dispersion else plain

    @abstractmethod
    def penalty(self, rank: Ints, full: FullModel) -> Floats: ...

    def value(self, step: Step, full: FullModel) -> float:
        misfit = step.minus_twice_log_likelihood
        if math.isnan(self.dispersion):
            misfit = special.xlogy(full.rows, step.deviance / full.rows)
        elif self.at_dispersion:
            misfit = step.deviance / self.dispersion
        if misfit == -np.inf:
            return -np.inf
        return misfit + float(self.penalty(np.array(step.rank), full))

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, float]:
        penalties = self.penalty(np.arange(rank.max(initial=0) + 1), full)  # few ranks differ
        return np.exp(np.minimum(penalties / full.rows, 200.0))[rank], 0.0

    def deviance_shift(self, rank: Ints, current: int, full: FullModel) -> Floats:
        return self.dispersion * np.minimum(self.penalty(rank, full), 1e100)


class AIC(Information):
    def penalty(self, rank: Ints, full: FullModel) -> Floats:
        return 2.0 * rank


class AICc(Information):
    def penalty(self, rank: Ints, full: FullModel) -> Floats:
        spare = full.rows - rank - 1
        return np.where(spare >= 1, 2 * rank * full.rows / np.maximum(spare, 1), np.inf)


class BIC(Information):
    def penalty(self, rank: Ints, full: FullModel) -> Floats:
        return math.log(full.rows) * rank


class EBIC(Information):
    def penalty(self, rank: Ints, full: FullModel) -> Floats:
        return math.log(full.rows * max(full.columns, 1) ** 2) * rank

    def describe(self, family: Family) -> str:
        return f"{self.name} (BIC{self.at_dispersion} with a further 2 log p for each coefficient)"


class MallowsCp(Criterion):
    name = "Cp"
    needs_full_model = needs_least_squares = True

    def value(self, step: Step, full: FullModel) -> float:
        if not full.variance:
            return np.nan
        return step.deviance / full.variance - full.rows + 2 * step.rank

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, Floats]:
        return np.ones(len(rank)), 2 * full.variance * rank


class AdjustedR2(Criterion):
    name, kind, sign = "Adjusted R²", "share", -1
    needs_least_squares = True

    def value(self, step: Step, full: FullModel) -> float:
        return step.adjusted_r2

    def weights(self, rank: Ints, current: int, full: FullModel) -> tuple[Floats, float]:
        return 1 / (full.rows - rank), 0.0


class CrossValidated(Criterion):
    """A search's scorer computes these costs, since they need the folds."""

    name, kind = "CV error", "number"
    needs_folds, orders_by_rss = True, False

    def value(self, step: Step, full: FullModel) -> float:
        return step.held_out_error

    def describe(self, family: Family) -> str:
        return f"cross-validated {'mean squared error' if family.is_least_squares else 'deviance'}"
