"""What a search minimises.

Most criteria rank models as ``scale · RSS + shift`` does, with a scale and a shift that depend on
the model's rank alone. Searches compare in that form. It is quadratic in the response, which is
what exact inference after selection needs.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError, check_choice, check_share

ROWS_PER_COLUMN_FOR_AIC = 2


class Facts(NamedTuple):
    """What criteria need to know besides a model's RSS and rank."""

    rows: int
    columns: int
    full_variance: float  # NaN unless the criterion asks for it


class Criterion(ABC):
    name: str
    needs_full_model: ClassVar[bool] = False
    drops_first: ClassVar[bool] = False

    def describe(self) -> str:
        return self.name


class Quadratic(Criterion):
    @abstractmethod
    def weights(self, rank: Ints, current: int, facts: Facts) -> tuple[Floats, Floats | float]:
        """The scale and shift of models of each rank, as seen from a model of rank `current`."""

    def costs(self, rss: Floats, rank: Ints, current: tuple[float, int], facts: Facts) -> Floats:
        scale, shift = self.weights(rank, current[1], facts)
        return scale * rss + shift


@dataclass(frozen=True)
class Information(Quadratic):
    """Minus twice the log-likelihood, plus a penalty on the rank."""

    name: str

    def penalty(self, rank: Ints | int, facts: Facts) -> Floats:
        rows = facts.rows
        if self.name == "AICc":
            spare = np.maximum(rows - rank - 1, 0.5)
            return np.where(spare >= 1, 2 * rank * rows / spare, np.inf)
        candidates = max(facts.columns, 1) if self.name == "EBIC" else 1
        return np.multiply(2.0 if self.name == "AIC" else math.log(rows * candidates**2), rank)

    def weights(self, rank: Ints, current: int, facts: Facts) -> tuple[Floats, float]:
        penalties = self.penalty(np.arange(rank.max() + 1), facts)  # most options share a rank
        return np.exp(np.minimum(penalties / facts.rows, 200.0))[rank], 0.0

    def describe(self) -> str:
        return (
            "EBIC (BIC with a further 2 log p for each coefficient)"
            if self.name == "EBIC"
            else self.name
        )


class MallowsCp(Quadratic):
    name, needs_full_model = "Cp", True

    def weights(self, rank: Ints, current: int, facts: Facts) -> tuple[Floats, Floats]:
        return np.ones(len(rank)), 2 * facts.full_variance * rank


class AdjustedR2(Quadratic):
    name = "Adjusted R²"

    def weights(self, rank: Ints, current: int, facts: Facts) -> tuple[Floats, float]:
        return 1 / (facts.rows - rank), 0.0


@dataclass(frozen=True)
class PValue(Quadratic):
    """Select by the partial F test, as SAS, SPSS and Stata do.

    The term with the least p-value enters if that is below `enter`. The term with the greatest
    leaves if that is above `leave`. A stepwise search makes every removal before the next entry.
    """

    enter: float = 0.05
    leave: float = 0.10
    name = "p-value"
    drops_first = True

    def __post_init__(self) -> None:
        check_share("enter", self.enter)
        check_share("leave", self.leave)
        if self.enter > self.leave:
            raise FormulaicSelectError(
                f"With enter={self.enter} above leave={self.leave}, a term could enter and leave "
                "for ever. Set leave at least as high as enter."
            )

    def weights(self, rank: Ints, current: int, facts: Facts) -> tuple[Floats, float]:
        """Right only while every move changes the rank by one."""
        entering = rank > current
        df = facts.rows - np.maximum(rank, current)
        ratio = 1 + special.stdtrit(df, np.where(entering, self.enter, self.leave) / 2) ** 2 / df
        return ratio ** np.sign(rank - current), 0.0

    def costs(self, rss: Floats, rank: Ints, current: tuple[float, int], facts: Facts) -> Floats:
        log_p = partial_f_log_p(rss, rank, current, facts.rows)
        costs = np.where(rank > current[1], log_p - np.log(self.enter), np.log(self.leave) - log_p)
        return np.where(rank == current[1], 0.0, costs)

    def describe(self) -> str:
        return f"partial F test, p < {self.enter:g} to enter and p > {self.leave:g} to leave"


class CrossValidated(Criterion):
    """The search itself computes these costs, since they need the folds."""

    name = "CV error"

    def describe(self) -> str:
        return "cross-validated mean squared error"


CRITERIA: dict[str, Criterion] = {
    "aic": Information("AIC"),
    "aicc": Information("AICc"),
    "bic": Information("BIC"),
    "ebic": Information("EBIC"),
    "cp": MallowsCp(),
    "adj_r2": AdjustedR2(),
    "p_value": PValue(),
    "cv": CrossValidated(),
}


def resolve_criterion(given: str | Criterion | None, rows: int, columns: int) -> Criterion:
    if isinstance(given, Criterion):
        return given
    if given is None:
        given = "aic" if rows >= ROWS_PER_COLUMN_FOR_AIC * columns else "ebic"
    key = given.lower() if isinstance(given, str) else given
    check_choice("criterion", key, CRITERIA)
    return CRITERIA[key]


def partial_f_log_p(rss: Floats, rank: Ints, current: tuple[float, int], rows: int) -> Floats:
    """The log p-value of the step from the current model to each smaller or larger one."""
    a, b = (rows - np.maximum(rank, current[1])) / 2, np.maximum(np.abs(rank - current[1]), 1) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        kept = np.minimum(rss, current[0]) / np.maximum(rss, current[0])
        p_values = special.betainc(a, b, kept)
        # Where p underflows, the first term of its series still orders the candidates.
        tail = a * np.log(kept) + (b - 1) * np.log1p(-kept) - np.log(a) - special.betaln(a, b)
        return np.where(p_values > 1e-290, np.log(p_values), tail)
