"""A search's moves under least squares. All are scored from one span, without a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.source import Fold
from ..formula.spec import Spec
from ..linalg.changes import gains, losses, moments
from ..linalg.holdout import errors_after_adding, errors_after_dropping, held_out_error
from ..linalg.problem import Problem
from ..linalg.solution import Solution
from ..linalg.span import Span
from ..linalg.summary import Summary
from ..linalg.views import Matrix
from .criteria import Criterion, FullModel
from .scoring import STAY, Moves, Options, Scorer, joined
from .step_tests import partial_f_log_p

_STAYING = np.array([STAY])
# An RSS below this share of the last is mostly the error of a subtraction.
NEARLY_PERFECT = 1e-8


@dataclass(frozen=True, eq=False)
class RssScorer(Scorer[Span]):
    means: Floats
    problems: Sequence[Problem]
    held_out: Sequence[Matrix]

    @classmethod
    def of(
        cls, spec: Spec, criterion: Criterion, summary: Summary, folds: Sequence[Fold] = ()
    ) -> "RssScorer":
        intercept = spec.layout.intercept
        variance = Solution(summary, intercept).variance if criterion.needs_full_model else np.nan
        trains = [fold.train.summary for fold in folds]
        problems = [Problem.of(part, intercept) for part in [summary, *trains]]
        held_out = [f.test.summary.held_out_from(f.train.summary, intercept) for f in folds]
        full = FullModel(summary.count, spec.width, variance)
        return cls(spec.layout, criterion, full, summary.mean, problems, held_out)

    def fit(self, columns: Ints, growing: bool) -> list[Span]:
        return [Span.of(problem, columns, growing) for problem in self.problems]

    def deviance(self, fit: Span) -> float:
        return fit.rss

    def coefficients(self, fit: Span) -> tuple[float, Floats]:
        slopes = fit.slopes
        intercept = self.means[-1] - self.means[fit.basis] @ slopes
        return float(intercept) if self.layout.intercept else 0.0, slopes

    def options(self, fits: Sequence[Span], moves: Moves) -> Options:
        span, rank = fits[0], self.rank(fits[0])
        current = moments(span.residuals).sum(axis=0, keepdims=True)
        staying = Options(_STAYING, np.array([rank]), current)
        found = [staying] if moves.may_stay else [staying.only(_STAYING[:0])]
        if len(moves.drops):
            lost = losses(span, *self.blocks(moves.drops))
            drops = Options(moves.drops, rank - lost.rank, current + lost.moments)
            if not lost.rank.all():  # what adds no rank goes first, and the last such term first
                return drops.only(np.flatnonzero(lost.rank == 0)[-1:])
            found.append(drops)
        if len(moves.adds) and span.rss:
            found.append(self._additions(span, moves.adds, current))
        return joined(found)

    def costs(self, fits: Sequence[Span], options: Options, is_drop: Mask) -> Floats:
        span, rss = fits[0], options.deviance
        is_perfect = rss <= span.problem.perfect_rss
        if is_perfect.any():  # the smallest perfect fit wins
            return np.where(is_perfect, options.rank, self.full.rows + 1.0)
        if self.criterion.needs_folds:
            return self._held_out_errors(fits, options.terms, is_drop)
        return self.criterion.rss_costs(rss, options.rank, (span.rss, self.rank(span)), self.full)

    def held_out_error(self, fits: Sequence[Span]) -> float:
        return float(np.mean(list(map(held_out_error, fits[1:], self.held_out))))

    def log_p(self, before: tuple[float, int], after: tuple[float, int]) -> float:
        rss, rank = map(np.array, after)
        return float(partial_f_log_p(rss, rank, before, self.full.rows))

    def _additions(self, span: Span, terms: Ints, current: Floats) -> Options:
        gained = gains(span, *self.blocks(terms))
        adds = Options(terms, self.rank(span) + gained.rank, current - gained.moments)
        is_useful = (gained.rank > 0) & (adds.rank < self.full.rows)
        is_delicate = is_useful & (adds.deviance < NEARLY_PERFECT * span.rss)
        for move in is_delicate.nonzero()[0]:
            adds.deviance[move] = span.add(self.layout.columns([terms[move]])).rss
        return adds if is_useful.all() else adds.only(is_useful)

    def _held_out_errors(self, fits: Sequence[Span], terms: Ints, is_drop: Mask) -> Floats:
        errors = np.full(len(terms), self.held_out_error(fits))
        folds = list(zip(fits[1:], self.held_out, strict=True))
        is_add = (terms != STAY) & ~is_drop
        for moves, errors_after in (is_drop, errors_after_dropping), (is_add, errors_after_adding):
            if moves.any():
                blocks = self.blocks(terms[moves])
                errors[moves] = np.mean([errors_after(*fold, *blocks) for fold in folds], axis=0)
        return errors
