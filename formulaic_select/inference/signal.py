"""Is any candidate term related to the response? Two tests of the kept terms' residuals.

A unit's score is the product of its residuals with each column. If no column is related to the
response, a score is as likely to have the other sign. So the scores' total is compared with the
totals that random signs give. That needs no full model, nor equal noise.

Signs cannot show much where a few units hold all the signal. There the F test does.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from ..arrays import Floats
from ..data.design import Design
from ..data.rows import Rows
from ..data.source import Sums
from ..linalg.problem import Problem
from ..linalg.roots import column_squares
from ..linalg.solution import Solution
from ..procedures.full_model import has_full_model
from .covariance import Errors, Ordinary
from .hat import NO_SLACK, Hat
from .regression import Regression

SIGNAL_LEVEL = 0.05  # below which a report claims signal
FLIPS, FLIPS_AT_ONCE = 2000, 250
# Units are pooled, and a pool flips as one. More pools than this add time, and hardly any power.
POOLS = 128
FEWEST_UNITS = 6  # the signs of five cannot be rarer than one in twenty
SAME_SURPRISE = 1e-4  # in standard deviations over the flips
F_TEST_SHARE = 0.5  # it mostly rejects where the signs do too, so it adds little to their error

PValue = Callable[[], float]


def ask_signal(design: Design, kept: tuple[int, ...] = (), vcov: str = "robust") -> PValue:
    """Calling the answer reads the rows. It gives NaN where they can support no claim."""
    units = design.source.unit_count
    if design.is_near_random_walk or units < FEWEST_UNITS:
        return _Answer()
    # Ordinary errors would find signal in what a unit's rows share, and in overdispersion.
    can_be_ordinary = units == design.count and design.family.is_least_squares
    null = Regression.of(design, kept, vcov if can_be_ordinary else "robust")
    # Columns that span a constant are no signal for fitting the mean.
    fit = Solution(null.coding.summary(null.working.summary), design.has_constant)
    if not fit.variance > 0:
        return _Answer()
    if not has_full_model(design.spec, design.family, design):
        return _Answer(_ask_flips(null, fit, None))
    if null.working.full.rank == fit.rank:
        return _Answer()
    if null.vcov == "ordinary":
        return _ask_f_test(null, fit)
    return _Answer(_ask_flips(null, fit, null.working.full), _ask_f_test(null, fit))


@dataclass(frozen=True, eq=False)
class _Answer:
    """The least of the p-values that were asked for. A report reads it many times."""

    flips: PValue | None = None
    f_test: PValue | None = None

    def __call__(self) -> float:
        return self._p_value

    @cached_property
    def _p_value(self) -> float:
        flips, f_test = (test() if test else np.nan for test in (self.flips, self.f_test))
        return float(np.fmin(flips, f_test / F_TEST_SHARE))


def _ask_f_test(null: Regression, fit: Solution) -> PValue:
    """For a GLM it is a score test. Robust errors are taken along what the candidates fit."""
    covariance, full = null.full_covariance, null.working.full
    residuals = np.append([0.0] * fit.intercept, fit.span.residuals)  # about zero
    effects = full.on_axes(residuals[None])
    length = float(np.linalg.norm(effects))
    if not (length and full.variance):
        return partial(float, not length)
    least_error = 0.0 if isinstance(covariance, Ordinary) else np.sqrt(full.variance)
    asked = covariance.ask(effects / length)
    return partial(_f_test, length, full.rank - fit.rank, asked, least_error)


def _f_test(length: float, count: int, asked: Callable[[], Errors], least_error: float) -> float:
    errors = asked()
    error, df = errors.se[0], errors.df[0]
    return float(special.fdtrc(count, df, (length / np.maximum(error, least_error)) ** 2 / count))


class _Pools(NamedTuple):
    """The products of each pool's residuals with the columns, with Q, and with themselves."""

    scores: Floats
    along_q: Floats
    squares: Floats


@dataclass(frozen=True, eq=False)
class _PooledScores:
    """A measure of blocks of rows. It gives a list, so that adding blocks joins their pools."""

    hat: Hat
    centre: Floats
    unit_count: int

    def __call__(self, block: Rows) -> Sums:
        q, residuals = self.hat.rows(block)
        count = min(block.unit_count, math.ceil(POOLS * block.unit_count / self.unit_count))
        pooled = sparse.csr_matrix((residuals, (block.units % count, np.arange(block.count))))
        columns = (block.x - self.centre) * np.sqrt(block.weights_or_ones)[:, None]
        return ([_Pools(pooled @ columns, pooled @ q, pooled @ residuals)],)


def _ask_flips(null: Regression, fit: Solution, full: Solution | None) -> PValue:
    summary, source = null.working.summary, null.working.source
    centre = summary.mean[:-1] * fit.intercept
    total = source.total(_PooledScores(Hat.of(fit, null.coding), centre, source.unit_count))
    return partial(
        _flip_test, total, Problem.of(summary, fit.intercept), fit, full, null.design.seed
    )


def _flip_test(
    total: Callable[[], Sums], problem: Problem, fit: Solution, full: Solution | None, seed: int
) -> float:
    pools = _Pools(*map(np.concatenate, zip(*total()[0], strict=True)))
    # Only the part of a column that the kept terms do not span is a candidate.
    loadings = fit.span.on_axes(problem.columns.T)
    lengths = np.sqrt(column_squares(problem.columns - fit.span.from_axes(loadings).T))
    scores = pools.scores - pools.along_q[:, int(fit.intercept) :] @ loadings.T
    if not (is_candidate := lengths > problem.tolerances).any():
        return np.nan
    # A robust error alone would inflate a rare level whose rows happen to share one outcome.
    errors = np.maximum(lengths * np.sqrt(fit.variance), np.sqrt(column_squares(scores)))
    signs = _signs(pools, seed)
    sizes = _sizes(signs, scores[:, is_candidate] / errors[is_candidate])
    if full is not None:
        whitened = scores[:, full.span.basis] @ full.span.inverse
        sizes = np.vstack([sizes, np.linalg.norm(signs @ whitened, axis=1)])
    spreads = np.maximum(sizes.std(axis=1, keepdims=True), np.finfo(float).tiny)
    surprise = ((sizes - sizes.mean(axis=1, keepdims=True)) / spreads).max(axis=0)
    return float(np.mean(surprise >= surprise[0] - SAME_SURPRISE))


def _signs(pools: _Pools, seed: int) -> Floats:
    """One row a flip, after those observed. Residuals fall short of the noise by their leverage."""
    leverages = column_squares(pools.along_q.T) / np.maximum(pools.squares, np.finfo(float).tiny)
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (FLIPS, len(leverages)))
    signs /= np.sqrt(np.maximum(1 - leverages, NO_SLACK))
    signs[0] = 1.0
    return signs


def _sizes(signs: Floats, scores: Floats) -> Floats:
    """Each flip's total: its length finds many weak columns, and its largest entry one strong."""
    signs, scores = signs.astype(np.float32), scores.astype(np.float32)  # for speed
    totals = (own @ scores for own in np.split(signs, FLIPS // FLIPS_AT_ONCE))
    return np.hstack([[np.linalg.norm(own, axis=1), np.abs(own).max(axis=1)] for own in totals])
