"""A few numbers that stand for a column of any length. Those of two partitions add up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh_tridiagonal

from ..arrays import Floats
from ..formula.functions.transforms import Recurrence


@dataclass(frozen=True, eq=False)
class Extent:
    """A low and a high value of each column, in two rows. NaN where a column has none."""

    ends: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "Extent":
        return cls(np.array([np.fmin.reduce(matrix), np.fmax.reduce(matrix)]))

    def __add__(self, other: "Extent") -> "Extent":
        return Extent.of(np.concatenate([self.ends, other.ends]))

    @property
    def values(self) -> pd.Series | Floats:
        return pd.Series(self.ends[:, 0]) if self.ends.shape[1] == 1 else self.ends


@dataclass(frozen=True, eq=False)
class Ends:
    """The least and the greatest of some numbers or dates."""

    values: pd.Series

    @classmethod
    def of(cls, values: pd.Series) -> "Ends":
        return cls(pd.Series([values.min(), values.max()]).dropna())

    def __add__(self, other: "Ends") -> "Ends":
        if self.values.empty or other.values.empty:
            return other if self.values.empty else self
        return Ends.of(pd.concat([self.values, other.values]))


@dataclass(frozen=True, eq=False)
class Moments:
    """Of each column's observed values."""

    count: Floats
    total: Floats
    squares: Floats  # about the mean

    @classmethod
    def of(cls, x: Floats) -> "Moments":
        count, total = np.sum(~np.isnan(x), axis=0, dtype=float), np.nansum(x, axis=0)
        return cls(count, total, np.nansum((x - total / np.maximum(count, 1)) ** 2, axis=0))

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        with np.errstate(all="ignore"):  # what is not finite is refused when it is learnt
            spread = (self.mean - other.mean) ** 2 * self.count * other.count
            squares = self.squares + other.squares + spread / np.maximum(count, 1)
            return Moments(count, self.total + other.total, squares)

    @property
    def mean(self) -> Floats:
        return self.total / np.maximum(self.count, 1)

    def variance(self, ddof: int = 1) -> Floats:
        return self.squares / (self.count - ddof)


@dataclass(frozen=True, eq=False)
class Quadrature:
    """Gauss's rule: degree + 1 weighted points with the column's moments up to 2 × degree + 1.

    Those moments fix the orthogonal polynomials, and the points keep digits that they would lose.
    """

    points: Floats
    weights: Floats
    degree: int

    @classmethod
    def of(cls, values: Floats, weights: Floats, degree: int) -> "Quadrature":
        points, places = np.unique(values, return_inverse=True)
        whole = cls(points, np.bincount(places, weights).astype(float), degree)
        if len(points) <= degree + 1:
            return whole
        found = whole.recurrence(degree + 1)
        shifts, vectors = eigh_tridiagonal(found.centres, found.lengths[1:-1])
        return cls(found.origin + shifts, weights.sum() * vectors[0] ** 2, degree)

    def __add__(self, other: "Quadrature") -> "Quadrature":
        points = np.concatenate([self.points, other.points])
        return Quadrature.of(points, np.concatenate([self.weights, other.weights]), self.degree)

    def recurrence(self, degree: int) -> Recurrence:
        """By Lanczos's method. With so few points, rounding must be swept out at every step."""
        if degree >= len(self.points):
            raise ValueError("the degree must be below the count of distinct values")
        origin = float(np.average(self.points, weights=self.weights))
        shifted, centres, lengths = self.points - origin, [], [float(self.weights.sum()) ** 0.5]
        basis = np.empty((degree + 1, len(shifted)))
        basis[0] = np.sqrt(self.weights) / lengths[0]
        for k in range(degree):
            following, earlier = shifted * basis[k], basis[: k + 1]
            centres.append(float(following @ basis[k]))
            for _ in range(2):
                following -= earlier @ following @ earlier
            lengths.append(float(np.linalg.norm(following)))
            basis[k + 1] = following / lengths[-1]
        return Recurrence(origin, centres, lengths)
