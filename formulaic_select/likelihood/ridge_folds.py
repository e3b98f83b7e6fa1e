"""Ridge on each training set of a cross-validation, from its fit to all the rows.

Where the rows are many for the columns, one step of Newton's method is as good as a refit, and it
needs only the validation rows: the Hessian is that of all the rows, less theirs. Elsewhere that
step flatters small penalties, and Newton's method is run to its end.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, padded
from .newton import Point, minimize
from .quadratic import DAMPING, TINY, Quadratic, along, mixed
from .ridge_path import GlmRidgePath, Squares

STACK_CELLS = 2**21  # of the folds that are handled at once
# One step is enough while it raises the validation rows' deviance by less than this share. Up to
# here tests/benchmarks/ridge_tuning.py finds no more regret than with refits.
SMALL_OPTIMISM = 0.15
ROUGHNESS = 1e-3
CONSTANT = 1e-10  # a variance below this share of that on all rows is rounding error


class RidgeFolds:
    """Arrays have a row for each validation set. The shorter ones are padded, at a weight of 0."""

    def __init__(self, path: GlmRidgePath, validation_sets: Sequence[Ints], rescale: bool) -> None:
        self.path, loss = path, path.loss
        self.rows, self.is_real = padded(validation_sets)
        self.y, self.weights = loss.y[self.rows], loss.weights[self.rows] * self.is_real
        self.axes = path.axes.take(self.rows, axis=1).swapaxes(0, 1)
        # These turn coordinates into scaled slopes.
        self.loadings = path.spectrum.combine(np.eye(len(path.axes))[path.columns.null.rank :])
        self.variances = self._variances() if rescale else np.ones((len(self.rows), 1))
        self._changes = np.zeros((len(self.rows), len(path.axes)))  # that the latest refits made

    @np.errstate(under="ignore")
    def held_out_deviances(self, penalty: float, low: Floats, high: Floats) -> Floats:
        """The mean of each validation set, with each row's η kept within these limits."""
        point = self.path.optimum(penalty)
        coordinates, eta, loss = point.coordinates[0], point.eta[0], self.path.loss

        def totals(changes: Floats) -> Floats:
            held_out = (eta[self.rows] + mixed(self.axes, changes)).clip(low, high)
            return (loss.family.deviances(self.y, held_out) * self.weights).sum(axis=1)

        found, weights = totals(self._first_steps(penalty, coordinates, eta)), self.weights.sum(1)
        if found.sum() / weights.sum() > (1 + SMALL_OPTIMISM) * point.deviance / loss.weights.sum():
            found = totals(self._refits(penalty, coordinates))
        return found / weights

    def _first_steps(self, penalty: float, coordinates: Floats, eta: Floats) -> Floats:
        scores, curvatures = self.path.loss.derivatives(eta)
        gradient, whole = self.path.axes @ scores, Quadratic(self.path.axes, curvatures).hessian
        whole += np.diag(DAMPING * whole.diagonal() + TINY)  # to outlast the subtraction
        scores, curvatures = scores[self.rows] * self.is_real, curvatures[self.rows] * self.is_real
        steps = np.empty_like(self._changes)
        for own in self._stacks(self.loadings.size + whole.size):
            axes, stiffness = self.axes[own], self._stiffness(penalty, own)
            hessians = whole - Quadratic(axes, curvatures[own]).hessian + stiffness
            gradients = gradient - along(axes, scores[own]) - stiffness @ coordinates
            steps[own] = np.linalg.solve(hessians, gradients[..., None])[..., 0]
        return steps

    def _refits(self, penalty: float, coordinates: Floats) -> Floats:
        axes = self.path.axes
        for own in self._stacks(self.loadings.size + axes.size):
            loss = replace(self.path.loss, weights=self._training_weights(own))
            start = coordinates + self._changes[own]
            eta = loss.offset + start @ axes
            stack = np.broadcast_to(axes, (len(start), *axes.shape))
            point, squares = (
                Point(start, eta, loss.deviance(eta)),
                Squares(self._stiffness(penalty, own)),
            )
            found = minimize(loss, stack, point, squares, roughness=ROUGHNESS)[0]
            self._changes[own] = found.coordinates - coordinates
        return self._changes

    def _stacks(self, cells_each: int) -> list[slice]:
        size = STACK_CELLS // (cells_each + 1) + 1
        return [slice(start, start + size) for start in range(0, len(self.rows), size)]

    def _stiffness(self, penalty: float, folds: slice) -> Floats:
        """The penalty on columns that are scaled anew in each training set."""
        return penalty * self.variances[folds, None] * self.loadings.T @ self.loadings

    def _training_weights(self, folds: slice) -> Floats:
        rows, is_real = self.rows[folds], self.is_real[folds]
        weights = np.tile(self.path.loss.weights, (len(rows), 1))
        weights[is_real.nonzero()[0], rows[is_real]] = 0.0
        return weights

    def _variances(self) -> Floats:
        """Of the scaled columns in each training set. One that is constant there keeps its 1."""
        values, weights = self.path.columns.values(), self.path.loss.weights
        values -= (values @ weights / weights.sum())[:, None]
        shares = self._training_weights(slice(None))
        shares /= shares.sum(axis=1, keepdims=True)
        variances = shares @ values.T**2 - (shares @ values.T) ** 2
        return np.where(variances > CONSTANT, variances, 1.0)
