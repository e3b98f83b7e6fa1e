"""p-values and intervals for a fit's coefficients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..data.folds import Subset
from ..data.schemes import MonteCarlo
from ..errors import FormulaicSelectError
from ..procedures.procedure import Procedure, passes_through_rows
from .aliasing import Aliasing, aliasing_between_terms
from .covariance import Errors
from .leaks import find_leak
from .regression import Regression

Tests = tuple[Floats, Floats, Floats]  # each coefficient's p-value, and the ends of its interval


@dataclass(frozen=True, eq=False)
class Inference(ABC):
    regression: Regression
    method: ClassVar[str]

    @abstractmethod
    def ask(self) -> None:
        """Ask the rows for what `tests` will need, so that one pass can serve several fits."""

    @abstractmethod
    def _tests(self, level: float) -> Tests: ...

    def tests(self, level: float) -> Tests:
        is_unidentified = self.aliasing.is_unidentified
        p_values, lower, upper = np.where(is_unidentified, np.nan, self._tests(level))
        return p_values, lower, upper

    @cached_property
    def aliasing(self) -> Aliasing:
        return aliasing_between_terms(self.regression)

    @cached_property
    def holds_leak(self) -> bool:
        return find_leak(self.regression.design) in self.regression.terms

    def obstacle(self) -> str:
        """Why its p-values would be false, or nothing if they would not."""
        regression = self.regression
        if not regression.converged:
            return "the fit did not converge"
        if passes_through_rows(regression.design.spec, regression.design, regression.terms):
            return "no residual degree of freedom is left"
        return "" if regression.deviance else "the fit is perfect"

    def table(self, level: float) -> pd.DataFrame:
        p_value, lower, upper = self.tests(level)
        columns = {"p_value": p_value, "lower": lower, "upper": upper}
        table = pd.DataFrame(columns, self.regression.coding.names)
        table.insert(0, "estimate", self.regression.coefficients)
        return table


class Wald(Inference):
    """For a model that was fixed before the rows were seen."""

    method = "naive"

    def ask(self) -> None:
        _ = self.regression.asked_errors

    def _tests(self, level: float) -> Tests:
        return t_tests(self.regression.coefficients, self.regression.errors, level)


class SplitSample(Wald):
    """For the model that one half of the rows selects, on the other half."""

    method = "split"

    @classmethod
    def of(cls, regression: Regression, procedure: Procedure, seed: int) -> "SplitSample":
        design, scheme = regression.design, MonteCarlo(train=0.5)
        rows = design.source.in_memory("Splitting the sample")
        selecting, testing = next(scheme.splits(rows.units, seed, rows.rare_units))
        half, other_half = Subset(rows, selecting, scheme, seed), rows.take(testing)
        if not procedure.obstacle(half):
            terms, tested = procedure.fit(half).terms, replace(design, source=other_half)
            if not passes_through_rows(design.spec, tested, terms):
                return cls(Regression.of(tested, terms, regression.vcov))
        raise FormulaicSelectError(
            f"Half of the rows, {len(testing)}, are too few for this search and its model. Use "
            "forward selection with a stricter criterion or with max_terms."
        )


def t_tests(estimates: Floats, errors: Errors, level: float) -> Tests:
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * special.stdtr(errors.df, -np.abs(estimates / errors.se))
    margins = special.stdtrit(errors.df, (1 + level) / 2) * errors.se
    return p_values, estimates - margins, estimates + margins
