"""Directions in which η can move, one a row, with an entry for each of the data's rows.

A model's axes are as large as its columns. So large ones are not held, but computed from the
columns a stretch of rows at a time. Small ones may be a stack, of several models at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..linalg.roots import cross_products, harmless_cholesky
from ..linalg.shifted import Shifted, origin_for
from ..linalg.summary import Summary
from ..linalg.views import Matrix, View, is_large, pieces

# This share of a Hessian's diagonal outweighs its rounding error, and keeps it positive definite.
DAMPING = 1e-12
TINY = 1e-150
# Up to this condition number, cross-products keep the five digits that Newton's method needs.
WORKABLE = 1e10

Reader = Callable[[slice], Floats]  # some directions, at a stretch of the data's rows


class Axes(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def at(self, rows: slice) -> Floats: ...

    @abstractmethod
    def along(self, values: Floats) -> Floats:
        """The axes' products with a value for each row."""

    @abstractmethod
    def times(self, coordinates: Floats) -> Floats:
        """The mix of the axes that has these coordinates."""

    @abstractmethod
    def mixes(self, coordinates: Floats) -> Reader:
        """Several mixes, one for each row of the coordinates."""

    @abstractmethod
    def turned(self, turn: Floats) -> "Axes":
        """As `mixes`, for further work on them."""

    def products(self, weights: Floats) -> Floats:
        return cross_products(self._blocks(weights))

    def only(self, models: Mask) -> "Axes":
        """Some of a stack."""
        return self

    def hessian(self, curvatures: Floats) -> Floats:
        """Half the deviance's second derivatives along the axes. It is damped."""
        products = self.products(curvatures)
        diagonal = np.einsum("...ii->...i", products)  # a view
        diagonal += DAMPING * diagonal + TINY
        return products

    def whitening(self, curvatures: Floats) -> Floats:
        """The turn that makes the Hessian the identity."""
        return np.linalg.inv(np.linalg.cholesky(self.hessian(curvatures)))

    def newton_shift(self, curvatures: Floats, scores: Floats) -> Floats:
        """What a step of Newton's method adds to η."""
        step = np.linalg.solve(self.hessian(curvatures), self.along(scores)[..., None])
        return self.times(step[..., 0])

    def _blocks(self, weights: Floats) -> Iterator[Floats]:
        """With the data's rows in rows, each times the root of its weight."""
        for rows in pieces(weights.shape[-1], len(self), len(self) // 2 + 1):
            yield (self.at(rows) * np.sqrt(weights[..., None, rows])).swapaxes(-1, -2)


@dataclass(frozen=True, eq=False)
class Held(Axes):
    array: Floats

    def __len__(self) -> int:
        return self.array.shape[-2]

    def at(self, rows: slice) -> Floats:
        return self.array[..., rows]

    def along(self, values: Floats) -> Floats:
        return (self.array @ values[..., None])[..., 0]

    def times(self, coordinates: Floats) -> Floats:
        return (coordinates[..., None, :] @ self.array)[..., 0, :]

    def mixes(self, coordinates: Floats) -> Reader:
        return lambda rows: coordinates @ self.array[:, rows]

    def turned(self, turn: Floats) -> Axes:
        return Held(turn @ self.array)

    def only(self, models: Mask) -> Axes:
        return self if models.all() else Held(self.array[models])


@dataclass(frozen=True, eq=False)
class Computed(Axes):
    """Of one model. Where they can be, the loadings are applied to small results, not to rows."""

    columns: Shifted
    loadings: Floats  # of each axis, in columns, on the ones and the shifted columns

    def __len__(self) -> int:
        return self.loadings.shape[1]

    def at(self, rows: slice) -> Floats:
        return self.columns.rows(rows).times(self.loadings).T

    def along(self, values: Floats) -> Floats:
        products = self.columns.transposed_times(values.ravel()) @ self.loadings
        return products.reshape(*values.shape[:-1], -1)

    def times(self, coordinates: Floats) -> Floats:
        mix = self.columns.times(self.loadings @ coordinates.ravel())
        return mix.reshape(*coordinates.shape[:-1], -1)

    def mixes(self, coordinates: Floats) -> Reader:
        return self.turned(coordinates).at

    def turned(self, turn: Floats) -> Axes:
        return Computed(self.columns, self.loadings @ turn.reshape(turn.shape[-2:]).T)

    def products(self, weights: Floats) -> Floats:
        weights, columns = weights.ravel(), self.columns
        root = harmless_cholesky(columns.products(weights), columns.blocks(weights), WORKABLE)
        if root is None:
            return super().products(weights)
        root = root @ self.loadings
        return root.T @ root


def axes_of(x: Matrix, summary: Summary, intercept: bool, columns: Ints, loadings: Floats) -> Axes:
    """The intercept's, and then the centred columns times the loadings."""
    first, centre = int(intercept), summary.mean[:-1] * intercept
    rank, constant = first + loadings.shape[1], 1 / np.sqrt(summary.weight)
    if not is_large(len(x), rank):
        axes = np.empty((rank, len(x)))
        axes[:first] = constant
        for rows in pieces(len(x), len(columns)):
            np.matmul(loadings.T, (x[rows, columns] - centre[columns]).T, out=axes[first:, rows])
        return Held(axes)
    origin = origin_for(summary.mean[:-1], constant * np.sqrt(summary.squares[:-1]))[columns]
    with_ones = np.zeros((1 + len(columns), rank))
    with_ones[0, :first] = constant
    with_ones[0, first:] = (origin - centre[columns]) @ loadings
    with_ones[1:, first:] = loadings
    return Computed(Shifted(View.of(x).part(columns=columns), origin), with_ones)


def kept_if_small(read: Reader, width: int, count: int) -> Reader:
    return read if is_large(width, count) else Held(gathered(read, width, count)).at


def gathered(read: Reader, width: int, count: int) -> Floats:
    """All the stretches, side by side."""
    return np.concatenate([read(rows) for rows in pieces(count, width)], axis=-1)
