"""Functions that learn from the training rows: scaling, polynomials and summaries.

Each takes the training values, with the options, and returns a frozen record of plain numbers.
Called with any rows' values, the record transforms them. Missing values stay missing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...limits import check_basis
from .operators import floats, number, observed


@dataclass(frozen=True)
class Scaling:
    centre: Floats | float
    divisor: Floats | float

    def __call__(self, x: Any, *_: Any) -> Floats:
        return (floats(x) - self.centre) / self.divisor


def scale(x: Any, center: Any = True, scale: Any = True) -> Scaling:
    """R's: without centring, the divisor is the root mean square."""
    centre = _by_column(np.mean, x) if center is True else floats(center)
    if scale is True:
        return Scaling(centre, _by_column(_root_mean_square, floats(x) - centre))
    return Scaling(centre, 1.0 if scale is False else floats(scale))


def center(x: Any) -> Scaling:
    return Scaling(_by_column(np.mean, x), 1.0)


def standardize(x: Any, center: bool = True, rescale: bool = True, ddof: int = 0) -> Scaling:
    """patsy's: the divisor is always the standard deviation."""
    centre = _by_column(np.mean, x) if center else 0.0
    divisor = _by_column(lambda column: column.std(ddof=ddof), x) if rescale else 1.0
    return Scaling(centre, divisor)


@dataclass(frozen=True)
class Recurrence:
    """Orthonormal polynomials in u = x - origin.

    lengths[k + 1] p[k + 1] = (u - centres[k]) p[k] - lengths[k] p[k - 1], from p[0] = 1/lengths[0].
    """

    origin: float
    centres: list[float]
    lengths: list[float]

    @classmethod
    def learn(cls, x: Floats, degree: int) -> "Recurrence":
        if degree >= len(np.unique(x)):
            raise ValueError("the degree must be below the count of distinct values")
        origin, centres, lengths = float(x.mean()), [], [len(x) ** 0.5]
        shifted = x - origin
        previous, current = np.zeros(len(x)), np.full(len(x), 1 / lengths[0])
        for _ in range(degree):
            centres.append(float(shifted @ current**2))
            following = (shifted - centres[-1]) * current - lengths[-1] * previous
            lengths.append(float(np.linalg.norm(following)))
            previous, current = current, following / lengths[-1]
        return cls(origin, centres, lengths)

    def __call__(self, x: Floats) -> list[Floats]:
        columns = [np.zeros(len(x)), np.full(len(x), 1 / self.lengths[0])]
        for k, centre in enumerate(self.centres):
            following = (x - self.origin - centre) * columns[-1] - self.lengths[k] * columns[-2]
            columns.append(following / self.lengths[k + 1])
        return columns[2:]


@dataclass(frozen=True)
class Polynomial:
    degree: int
    recurrences: list[Recurrence] | None  # one for each variable; None for raw powers

    def __call__(self, *arguments: Any) -> Floats:
        variables = variables_of(arguments)
        if self.recurrences is None:
            bases = [[x**k for k in range(1, self.degree + 1)] for x in variables]
        else:
            bases = [basis(x) for basis, x in zip(self.recurrences, variables, strict=True)]
        exponents = _exponents(len(variables), self.degree)
        columns = np.ones((len(variables[0]), len(exponents)), order="F")
        for j, powers in enumerate(exponents):
            for basis, power in zip(bases, powers, strict=True):
                if power:
                    columns[:, j] *= basis[power - 1]
        return columns


def poly(*arguments: Any, degree: float = 1, raw: bool = False) -> Polynomial:
    """R's polynomials in one variable or several. A lone number after them is the degree."""
    numbers = [argument for argument in arguments if not np.ndim(argument)]
    if len(numbers) > 1:
        raise TypeError("its options need their names, as in poly(x, degree = 2, raw = TRUE)")
    degree = numbers[0] if numbers else degree
    variables = variables_of(arguments)
    rows = len(variables[0])
    check_basis(rows, degree)
    degree = int(degree)
    check_basis(rows, comb(len(variables) + degree, degree) - 1)
    if raw:
        return Polynomial(degree, None)
    return Polynomial(degree, [Recurrence.learn(observed(x), degree) for x in variables])


@dataclass(frozen=True)
class Statistic:
    """A summary such as the mean: new rows get the training rows' value."""

    value: Any

    def __call__(self, *_: Any) -> Any:
        return self.value


def statistic(name: str) -> Callable[..., Statistic]:
    """pandas' method of this name, which knows dates too and divides variances as R does."""

    def learn(x: Any, *others: Any, na_rm: bool = True) -> Statistic:
        if others:
            raise TypeError("it summarises one column. To work row by row, use pmin, pmax or +")
        return Statistic(getattr(summarised(x, na_rm), name)())

    return learn


def quantile(x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = True) -> Statistic:
    found = np.quantile(observed(summarised(x, na_rm)), floats(probs))
    return Statistic(found.item() if found.size == 1 else found)


def summarised(x: Any, na_rm: bool) -> pd.Series:
    values = pd.Series(number(x))
    if values.dtype.kind not in "mM":
        values = pd.Series(floats(values))
    if not na_rm and values.isna().any():
        raise ValueError("it is given missing values, so it needs na.rm = TRUE")
    return values.dropna()


def _by_column(summary: Callable[[Floats], Any], x: Any) -> Floats:
    return np.apply_along_axis(lambda column: summary(observed(column)), 0, floats(x))


def _root_mean_square(x: Floats) -> float:
    return float(np.sqrt(x @ x / max(1, len(x) - 1)))


def variables_of(arguments: tuple[Any, ...]) -> list[Floats]:
    arrays = [array for array in map(floats, arguments) if array.ndim]
    return list(np.column_stack(arrays).T)


def _exponents(variables: int, degree: int) -> list[list[int]]:
    """Each variable's power in each column, in R's order: the first variable's varies fastest."""
    exponents = []
    for total in range(1, degree + 1):
        for chosen in combinations_with_replacement(range(variables), total):
            exponents.append([chosen.count(variable) for variable in range(variables)])
    return sorted(exponents, key=lambda powers: powers[::-1])
