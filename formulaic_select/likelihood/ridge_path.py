"""Ridge for logistic and Poisson models: the least deviance + penalty × Σβ², at many penalties.

The work is done on the principal directions of the scaled columns, as orthonormal axes. There are
no more of them than rows, and the penalty on one is the penalty over its eigenvalue.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..families import Family
from ..linalg.ridge_path import scaled_columns
from ..linalg.scaled import Scaled
from ..linalg.spectrum import Spectrum
from ..linalg.summarizing import summarize
from ..linalg.summary import ROUNDING, Summary
from ..linalg.views import Matrix, pieces
from .axes import Axes, Held, axes_of
from .descent import MOST_STEPS
from .loss import Loss, max_norm, modest_share

GRID_SIZE = 30
# A penalty this many times the greatest curvature leaves next to nothing of the slopes.
MARGIN = 300
# A fit takes one last step once that promises less than this share of the objective.
EXACT, ROUGH = 1e-17, 1e-6
# A rough path keeps its Hessian while each step's promise is below this share of the last. Tuned.
BRISK = 0.03
# A rise in the objective below this share of it is rounding error.
NOISE = 1e-12


class Coefficients(NamedTuple):
    """In the data's units, with one entry or column for each penalty."""

    intercepts: Floats
    slopes: Floats
    converged: Mask


class Point(NamedTuple):
    """A place on the axes, with what is known there whatever the penalty."""

    coordinates: Floats
    eta: Floats
    deviance: float
    score: Floats
    curvatures: Floats

    def objective(self, stiffness: Floats) -> float:
        return self.deviance + float(stiffness @ self.coordinates**2)


class LikelihoodPath:
    @np.errstate(under="ignore")
    def __init__(
        self,
        x: Matrix,
        y: Floats,
        weights: Floats | None,
        offset: Floats | None,
        intercept: bool,
        family: Family,
        standardize: bool,
        rounding: Floats | float = ROUNDING,
    ) -> None:
        summary = summarize(x, y, weights, rounding=rounding)
        self.x, self.loss, self.intercept = x, Loss.of(y, weights, offset, family), intercept
        self.used, self.scales = scaled_columns(summary, intercept, standardize)
        self.spectrum = Spectrum.of(Scaled(summary.rows(intercept), self.used, self.scales))
        self.centre = summary.mean[:-1] if intercept else np.zeros(x.shape[1])
        self.constant = 1 / np.sqrt(summary.weight)  # every entry of the intercept's axis
        self.axes = self._wide_axes() if self.spectrum.wide else self._tall_axes(summary)

    def grid(self) -> Floats:
        """Rising penalties, from as good as none to as good as infinite."""
        values, loss = self.spectrum.values, self.loss
        if not len(values):
            return np.ones(1)
        means = loss.family.mean(loss.nearly_saturated())
        mean = np.average(means, weights=loss.weights, keepdims=True)
        curvatures = values * loss.family.variance(mean).item()
        # A direction is best served by its curvature over its z², and z² seldom exceeds the rows.
        low = curvatures.min() / (10 * max(len(loss.y), 100))
        return np.geomspace(low, MARGIN * curvatures.max(), GRID_SIZE)

    @np.errstate(under="ignore")
    def coefficients(self, penalties: Floats, rough: bool = False) -> Coefficients:
        """`rough` is quicker, and good enough to compare penalties by."""
        order = np.argsort(-penalties)
        coordinates = np.empty((len(self.axes), len(penalties)))
        converged = np.empty(len(penalties), dtype=bool)
        for place, found in zip(order, self._follow(penalties[order], rough), strict=True):
            coordinates[:, place], converged[place] = found
        first = int(self.intercept)
        slopes = np.zeros((len(self.centre), len(penalties)))
        slopes[self.used] = self.spectrum.combine(coordinates[first:]) / self.scales[:, None]
        intercepts = self.constant * coordinates[:first].sum(axis=0) - self.centre @ slopes
        return Coefficients(intercepts, slopes, converged)

    @np.errstate(under="ignore")
    def degrees_of_freedom(self, penalties: Floats, coefficients: Coefficients) -> Floats:
        """The trace of the hat matrix at each penalty's fit, less one for an intercept."""
        traces = []
        fits = zip(penalties, coefficients.intercepts, coefficients.slopes.T, strict=True)
        for penalty, intercept, slopes in fits:
            eta = self.loss.offset + intercept + self.x @ slopes
            products = self.axes.hessian(self.loss.derivatives(eta)[1])
            kept = np.linalg.solve(products + np.diag(self._stiffness(penalty)), products)
            traces.append(kept.diagonal()[int(self.intercept) :].sum())
        return np.array(traces)

    def _tall_axes(self, summary: Summary) -> Axes:
        loadings = self.spectrum.scores(np.diag(1 / self.scales))
        return axes_of(self.x, summary, self.intercept, self.used, loadings)

    def _wide_axes(self) -> Axes:
        """They are a square of the rows, and their loadings would be as large as the design."""
        first = int(self.intercept)
        axes = np.full((first + len(self.spectrum.values), len(self.x)), self.constant)
        for rows in pieces(*self.x.shape):
            scaled = (self.x[rows, self.used] - self.centre[self.used]) / self.scales
            axes[first:, rows] = self.spectrum.scores(scaled).T
        return Held(axes)

    def _stiffness(self, penalty: float) -> Floats:
        """The penalty on each axis."""
        return np.concatenate([np.zeros(int(self.intercept)), penalty / self.spectrum.values])

    def _point(self, coordinates: Floats, eta: Floats) -> Point:
        scores, curvatures = self.loss.derivatives(eta)
        deviance = float(self.loss.deviance(eta))
        return Point(coordinates, eta, deviance, self.axes.along(scores), curvatures)

    def _follow(self, penalties: Floats, rough: bool) -> Iterator[tuple[Floats, bool]]:
        """The coordinates at each of falling penalties, and whether they settled."""
        loss, level = self.loss, self.loss.level(self.intercept)
        start = np.zeros(len(self.axes))
        start[: int(self.intercept)] = (level[0] - loss.offset[0]) / self.constant
        point = self._point(start, level)
        products = self.axes.hessian(point.curvatures)
        for penalty in penalties:
            stiffness, last_promise = self._stiffness(penalty), np.inf
            for _ in range(MOST_STEPS):
                step, promise = _newton_step(point, products, stiffness)
                if not rough or promise > BRISK * last_promise:
                    products = self.axes.hessian(point.curvatures)
                    step, promise = _newton_step(point, products, stiffness)
                objective = point.objective(stiffness)
                enough = (ROUGH if rough else EXACT) * (objective + loss.mean_weight)
                if promise <= enough:
                    yield point.coordinates + step, True
                    break
                point, last_promise = self._downhill(point, step, stiffness), promise
            else:
                yield point.coordinates, False

    def _downhill(self, point: Point, step: Floats, stiffness: Floats) -> Point:
        """The point after the step, which is halved until the objective does not rise."""
        shift, ceiling = self.axes.times(step), (1 + NOISE) * point.objective(stiffness)
        share = modest_share(point.eta, max_norm(shift))
        while True:
            moved = self._point(point.coordinates + share * step, point.eta + share * shift)
            if moved.objective(stiffness) <= ceiling or not share:
                return moved
            share = share / 2


def _newton_step(point: Point, products: Floats, stiffness: Floats) -> tuple[Floats, float]:
    """The step, and the fall in the objective that it promises."""
    score = point.score - stiffness * point.coordinates
    step = np.linalg.solve(products + np.diag(stiffness), score)
    return step, float(step @ score)
