"""The quadratic image of the deviance at an optimum, and the first step of every move from there.

In the image, a move is a least-squares projection. What it promises is the score statistic of an
addition, or the Wald statistic of a drop.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..linalg.views import pieces
from .axes import Axes, Reader, kept_if_small
from .loss import are_uneven, max_norm
from .newton import Optimum

# A row whose score and curvature are below this many tolerances is as good as perfectly fitted.
NEGLIGIBLE = 10
# If the least curvatures cost a step this many tolerances, they have shaped it. It bounds nothing.
FELT = 1e3


class Steps(NamedTuple):
    """For each move: what it adds to η, and the change in deviance that it promises."""

    shift: Reader
    promise: Floats


class Image:
    """Perfectly fitted rows are left out, since their long steps would void the bounds.

    That is safe: a model's least deviance on some rows is no more than on all.
    """

    def __init__(self, optimum: Optimum) -> None:
        self.optimum, loss = optimum, optimum.loss
        scores, curvatures = loss.derivatives(optimum.eta)
        self.tolerance = loss.tolerance(optimum.deviance)
        self.counted = np.abs(scores) + curvatures > NEGLIGIBLE * self.tolerance
        self.all_count = bool(self.counted.all())
        self.floors = loss.least_curvatures(optimum.eta, scores, optimum.deviance)
        self.scores = scores * self.counted
        self.curvatures = curvatures * self.counted + self.floors
        self.axes = optimum.axes
        self.root = self._whitening(self.axes)

    def outside(self, new: Reader, width: int) -> Reader:
        """What the model leaves of each of so many directions."""
        products = sum(
            (new(rows) * self.curvatures[rows]) @ self.axes.at(rows).T
            for rows in self._stretches(width)
        )
        inside = self.axes.mixes(products @ self.root.T @ self.root)
        return kept_if_small(lambda rows: new(rows) - inside(rows), width, len(self.scores))

    def adding_each(self, outside: Reader, width: int) -> Steps:
        products, squares = np.zeros((2, width))
        for rows in self._stretches(width):
            own = outside(rows)
            products += own @ self.scores[rows]
            squares += own**2 @ self.curvatures[rows]
        slopes = products / squares
        return Steps(lambda rows: slopes[:, None] * outside(rows), slopes * products)

    def growing_to(self, larger: Axes) -> Steps:
        root = self._whitening(larger)
        effects = root @ larger.along(self._scores_outside)
        return Steps(larger.mixes(effects[None] @ root), effects[None] @ effects)

    def dropping_each(self, positions: Ints) -> Steps:
        """`positions` are places in the basis."""
        normals = self.optimum.coefficient_map[1 + positions]
        normals = normals / max_norm(normals)[:, None]  # the columns' units could overflow
        directions = normals @ self.root.T
        lengths = np.linalg.norm(directions, axis=1)
        effects = normals @ self.optimum.coordinates / lengths
        return self._retreat(directions * (effects / lengths)[:, None], effects**2)

    def dropping_all(self, positions: Ints) -> Steps:
        normals, _ = np.linalg.qr(self.optimum.coefficient_map[1 + positions].T)
        directions, triangle = np.linalg.qr(self.root @ normals)
        effects = np.linalg.solve(triangle.T, self.optimum.coordinates @ normals)
        return self._retreat(effects[None] @ directions.T, effects[None] @ effects)

    def lengths(self, steps: Steps) -> Floats:
        """The farthest that each step moves any row that counts."""
        lengths, held_back = np.zeros((2, len(steps.promise)))
        for rows in self._stretches(len(lengths)):
            shift = steps.shift(rows)
            if not self.all_count:
                held_back += shift**2 @ self.floors[rows]
                shift *= self.counted[rows]
            np.maximum(lengths, max_norm(shift), out=lengths)
        return np.where(held_back > FELT * self.tolerance, np.inf, lengths)

    @cached_property
    def _scores_outside(self) -> Floats:
        """Without what is left of them along the model's axes, where a separated fit stopped."""
        step = self.root @ self.axes.along(self.scores) @ self.root
        return self.scores - self.curvatures * self.axes.times(step)

    def _stretches(self, width: int) -> Iterator[slice]:
        return pieces(len(self.scores), width + len(self.axes))

    def _whitening(self, axes: Axes) -> Floats:
        root = axes.whitening(self.curvatures)
        if are_uneven(self.curvatures, self.optimum.loss.weights):
            return axes.turned(root).whitening(self.curvatures) @ root
        return root

    def _retreat(self, lost: Floats, promise: Floats) -> Steps:
        return Steps(self.axes.mixes(-lost @ self.root), promise)
