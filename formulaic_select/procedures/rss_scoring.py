"""A search's moves under least squares. All are scored from one span, without a fit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.source import Data, Fold
from ..formula.design.spec import Spec
from ..linalg.holdout import HeldOutRows
from ..linalg.moves import Blocks, gains, losses, moments
from ..linalg.problem import Problem
from ..linalg.solution import Solution
from ..linalg.span import Span
from ..linalg.summary import Summary
from .criteria import Criterion, FullModel
from .scoring import STAY, Moves, Options, Scorer, joined
from .unseen_levels import Averaging

_STAYING = np.array([STAY])
# An RSS below this share of the last is mostly the error of a subtraction.
NEARLY_PERFECT = 1e-8


@dataclass(frozen=True, eq=False)
class RssScorer(Scorer[Span]):
    means: Floats
    problem: Problem

    @classmethod
    def of(cls, spec: Spec, criterion: Criterion, summary: Summary) -> "RssScorer":
        intercept = spec.layout.intercept
        variance = Solution(summary, intercept).variance if criterion.needs_full_model else np.nan
        full = FullModel(summary.count, spec.width, variance)
        return cls(spec.layout, criterion, full, summary.mean, Problem.of(summary, intercept))

    def fit(self, columns: Ints, growing: bool) -> Span:
        return Span.of(self.problem, columns, growing)

    def fit_to(self, train: Data, columns: Ints, growing: bool) -> Span:
        return Span.of(Problem.of(train.summary, self.layout.intercept), columns, growing)

    def deviance(self, fit: Span) -> float:
        return fit.rss

    def coefficients(self, fit: Span) -> tuple[float, Floats]:
        slopes = fit.slopes
        intercept = self.means[-1] - self.means[fit.basis] @ slopes
        return float(intercept) if self.layout.intercept else 0.0, slopes

    def options(self, span: Span, moves: Moves) -> Options:
        rank = self.rank(span)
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

    def is_perfect(self, options: Options) -> Mask:
        return options.deviance <= self.problem.perfect_rss

    def costs(self, span: Span, options: Options) -> Floats:
        current = span.rss, self.rank(span)
        return self.criterion.rss_costs(options.deviance, options.rank, current, self.full)

    def held_out_errors(self, span: Span, fold: Fold, drops: Blocks, adds: Blocks) -> Floats:
        train, test = fold.train.summary, fold.test.summary
        averaging = Averaging(self.layout, train, test)
        rows = HeldOutRows(test.held_out_from(train, self.layout.intercept), averaging.of_span)
        errors = [np.array([rows.error(span)])]
        if len(drops[0]):
            plain = averaging.leaves_alone(span, drops[0])
            errors.append(rows.errors_after_dropping(span, *drops, plain))
        if len(adds[0]):
            plain = averaging.is_bystander(span, adds[0])
            errors.append(rows.errors_after_adding(span, *adds, plain))
        return np.concatenate(errors)

    def _additions(self, span: Span, terms: Ints, current: Floats) -> Options:
        gained = gains(span, *self.blocks(terms))
        adds = Options(terms, self.rank(span) + gained.rank, current - gained.moments)
        is_useful = (gained.rank > 0) & (adds.rank < self.full.rows)
        is_delicate = is_useful & (adds.deviance < NEARLY_PERFECT * span.rss)
        for move in is_delicate.nonzero()[0]:
            adds.deviance[move] = span.add(self.layout.columns([terms[move]])).rss
        return adds if is_useful.all() else adds.only(is_useful)
