"""A search's moves under a binomial or Poisson likelihood. Only those that could win are fitted."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..data.rows import Rows, likelihood_of
from ..data.source import Data, Fold
from ..families import Family
from ..formula.design.spec import Spec
from ..likelihood.optimum import Likelihood, Optimum
from ..likelihood.refits import Refits
from ..linalg.moves import Blocks
from .criteria import Criterion, FullModel
from .held_out import row_deviances
from .scoring import STAY, Moves, Options, Scorer
from .unseen_levels import Averaging


@dataclass(frozen=True, eq=False)
class DevianceScorer(Scorer[Optimum]):
    likelihood: Likelihood
    # The refits behind the latest options, with their terms. The winner's is the next state's.
    _latest: list[tuple[Refits, list[int]]] = field(default_factory=list)

    @classmethod
    def of(cls, spec: Spec, family: Family, criterion: Criterion, rows: Rows) -> "DevianceScorer":
        full = FullModel(rows.count, spec.width, np.nan)
        criterion = criterion.on(spec, family, rows)
        return cls(spec.layout, criterion, full, likelihood_of(rows, family, spec.layout.intercept))

    def fit(self, columns: Ints, growing: bool) -> Optimum:
        return self.likelihood.fit(columns)

    def fit_to(self, train: Data, columns: Ints, growing: bool) -> Optimum:
        family = self.likelihood.loss.family
        return likelihood_of(train.rows, family, self.layout.intercept).fit(columns)

    def deviance(self, fit: Optimum) -> float:
        return fit.deviance

    def coefficients(self, fit: Optimum) -> tuple[float, Floats]:
        return fit.intercept, fit.slopes

    def options(self, fit: Optimum, moves: Moves) -> Options:
        adds = moves.adds if fit.deviance else moves.adds[:0]
        refits = Refits(fit, self.blocks(moves.drops), self.blocks(adds))
        terms = np.concatenate([moves.drops, adds])
        self._latest[:] = [(refits, terms.tolist())]
        adds_no_rank = refits.rank == fit.rank
        if len(redundant := np.flatnonzero(adds_no_rank[: len(moves.drops)])):
            # What adds no rank goes first, and the last such term first.
            return Options(terms[redundant[-1:]], np.array([fit.rank]), np.array([[fit.deviance]]))
        if self.criterion.needs_folds:
            deviances = np.full(len(terms), np.nan)
        else:
            deviances = refits.deviances(lambda *model: self._costs(fit, *model), moves.may_stay)
        is_useful = ~adds_no_rank & (refits.rank < self.full.rows) & ~np.isinf(deviances)
        options = Options(
            np.append(STAY, terms),
            np.append(fit.rank, refits.rank),
            np.append(fit.deviance, deviances)[:, None],
        )
        return options.only(np.append(moves.may_stay, is_useful))

    def costs(self, fit: Optimum, options: Options) -> Floats:
        return self._costs(fit, options.deviance, options.rank)

    def held_out_errors(self, fit: Optimum, fold: Fold, drops: Blocks, adds: Blocks) -> Floats:
        rows, family = fold.test.rows, self.likelihood.loss.family
        averaging = Averaging(self.layout, fit.likelihood.summary, fold.test.summary)

        def error(optimum: Optimum) -> float:
            columns, slopes = averaging.of_span(optimum.span, optimum.slopes[:, None])
            centre = optimum.likelihood.centre  # the fit there stays as it is
            intercept = optimum.intercept + centre[optimum.basis] @ optimum.slopes
            eta = rows.x[:, columns] @ slopes[:, 0] - centre[columns] @ slopes[:, 0]
            eta += intercept + rows.offset_or_zero
            losses = row_deviances(family, rows.y, eta, fold.train.count)
            return float(np.average(losses, weights=rows.weights))

        return np.append(error(fit), Refits(fit, drops, adds).measured(error))

    def moved(self, fit: Optimum, term: int, enters: bool) -> Optimum:
        for refits, terms in self._latest:
            if refits.optimum is fit and term in terms:
                return refits.after(terms.index(term))
        return super().moved(fit, term, enters)

    def forget(self) -> None:
        self._latest.clear()

    def _costs(self, fit: Optimum, deviance: Floats, rank: Ints) -> Floats:
        return self.criterion.deviance_costs(deviance, rank, (fit.deviance, fit.rank), self.full)
