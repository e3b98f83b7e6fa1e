"""All that least squares needs to know of a set of rows, in a form that can be merged.

With the response as the last column, a summary holds the weighted means and a *root*: any matrix
R with RᵀR equal to the centred cross-products. A regression on the rows of R has the slopes and
the RSS of the regression on the data, so later work costs the same whatever the number of rows.

With more rows than columns, R is triangular. With fewer, R is the rows themselves, reflected so
that the mean drops out, and no square matrix of the columns is ever formed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask
from .roots import column_squares

# A residual is rounding error below this share of its column's spread, plus ROUNDING of its size.
# ROUNDING allows for some arithmetic: it is four to eight times the gap between two floats.
ALIASED, PERFECT_FIT, ROUNDING = 1e-8, 1e-11, 4 * float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Summary:
    count: int
    weight: float
    mean: Floats
    root: Floats
    rounding: Floats | float  # the relative error with which each column was stored

    @cached_property
    def squares(self) -> Floats:
        """Each column's sum of squares about its mean."""
        return column_squares(self.root)

    @cached_property
    def tolerances(self) -> Floats:
        """For each column, the length below which its residual counts as zero."""
        shares = np.full(len(self.mean), ALIASED)
        shares[-1] = PERFECT_FIT
        spreads = np.sqrt(self.squares)
        sizes = spreads + np.sqrt(self.weight) * np.abs(self.mean)
        return shares * spreads + self.rounding * sizes

    @property
    def varies(self) -> Mask:
        return self.squares > self.tolerances**2

    @cached_property
    def products(self) -> Floats:
        """The centred cross-products, kept because a fold is merged many times."""
        return self.root.T @ self.root

    def about(self, origin: Floats | float, scale: float = 1.0) -> Floats:
        """A root of the cross-products about `origin`. Its first row carries the means."""
        first_row = np.sqrt(self.weight) * (self.mean - origin)
        rows = np.vstack([first_row, self.root])
        rows *= scale
        return rows

    def of_columns(self, columns: Ints, response: int = -1) -> "Summary":
        """For the regression of any one column on some others."""
        chosen = np.append(columns, response)
        rounding = rounding_of(self.rounding, columns, response)
        return Summary(self.count, self.weight, self.mean[chosen], self.root[:, chosen], rounding)

    def rows(self, intercept: bool) -> Floats:
        """The rows to regress on. An intercept takes up the means, and needs no column."""
        return self.root if intercept else self._about_zero

    @cached_property
    def _about_zero(self) -> Floats:
        return self.about(0.0)

    def total(self, centred: bool) -> float:
        """The response's sum of squares, about its mean or about zero."""
        return float(self.squares[-1] + (0.0 if centred else self.weight * self.mean[-1] ** 2))

    def intercepts(self, slopes: Floats, intercept: bool) -> Floats:
        """Those that go with each column of slopes, or zeros in a model without one."""
        means = self.mean * intercept
        return means[-1] - means[:-1] @ slopes

    def with_intercept(self, slopes: Floats, intercept: bool) -> Floats:
        """The slopes, after the intercept that goes with them if the model has one."""
        if not intercept:
            return slopes
        return np.concatenate([[self.mean[-1] - self.mean[:-1] @ np.nan_to_num(slopes)], slopes])

    def held_out_from(self, train: "Summary", intercept: bool) -> Floats:
        """Rows whose squared residuals, under slopes fitted to `train`, sum to the mean error."""
        return self.about(train.mean if intercept else 0.0, scale=self.weight**-0.5)


def rounding_of(rounding: Floats | float, columns: Ints, response: int = -1) -> Floats | float:
    """That of some columns and a response. A single number holds for them all."""
    return rounding[np.append(columns, response)] if isinstance(rounding, np.ndarray) else rounding
