"""A search's moves under a binomial or Poisson likelihood. Only those that could win are fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.rows import Rows
from ..data.source import Fold
from ..families import Family
from ..formula.spec import Spec
from ..likelihood.loss import Loss
from ..likelihood.newton import Likelihood, Optimum
from ..likelihood.refits import Refits
from ..linalg.views import Matrix
from .criteria import Criterion, FullModel
from .procedure import likelihood_of
from .scoring import STAY, Moves, Options, Scorer
from .step_tests import likelihood_ratio_log_p


@dataclass(frozen=True, eq=False)
class DevianceScorer(Scorer[Optimum]):
    likelihoods: Sequence[Likelihood]
    held_out: Sequence[tuple[Matrix, Loss]]
    # The refits behind the latest options, with their terms. The winner's is the next state's.
    _latest: list[tuple[Refits, list[int]]] = field(default_factory=list)

    @classmethod
    def of(
        cls, spec: Spec, family: Family, criterion: Criterion, rows: Rows, folds: Sequence[Fold]
    ) -> "DevianceScorer":
        trains, tests = [fold.train.rows for fold in folds], [fold.test.rows for fold in folds]
        likelihoods = [likelihood_of(own, family, spec.layout.intercept) for own in [rows, *trains]]
        held_out = [(own.x, Loss.of(own.y, own.weights, own.offset, family)) for own in tests]
        full = FullModel(rows.count, spec.width, np.nan)
        return cls(spec.layout, criterion, full, likelihoods, held_out)

    def fit(self, columns: Ints, growing: bool) -> list[Optimum]:
        return [likelihood.fit(columns) for likelihood in self.likelihoods]

    def deviance(self, fit: Optimum) -> float:
        return fit.deviance

    def coefficients(self, fit: Optimum) -> tuple[float, Floats]:
        return fit.intercept, fit.slopes

    def options(self, fits: Sequence[Optimum], moves: Moves) -> Options:
        fit = fits[0]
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

    def costs(self, fits: Sequence[Optimum], options: Options, is_drop: Mask) -> Floats:
        if not self.criterion.needs_folds:
            return self._costs(fits[0], options.deviance, options.rank)
        is_move = options.terms != STAY
        blocks = self.blocks(options.terms[is_drop]), self.blocks(options.terms[is_move & ~is_drop])
        by_fold = [
            Refits(fit, *blocks).held_out_deviances(x, loss) / loss.weights.sum()
            for fit, (x, loss) in zip(fits[1:], self.held_out, strict=True)
        ]
        errors = np.full(len(is_move), self.held_out_error(fits))
        errors[is_move] = np.mean(by_fold, axis=0)
        return errors

    def held_out_error(self, fits: Sequence[Optimum]) -> float:
        errors = [
            loss.deviance(fit.predict(x, loss.offset)) / loss.weights.sum()
            for fit, (x, loss) in zip(fits[1:], self.held_out, strict=True)
        ]
        return float(np.mean(errors))

    def log_p(self, before: tuple[float, int], after: tuple[float, int]) -> float:
        deviance, rank = map(np.array, after)
        return float(likelihood_ratio_log_p(deviance, rank, before))

    def moved(self, fits: Sequence[Optimum], term: int, enters: bool) -> list[Optimum]:
        for refits, terms in self._latest:
            if refits.optimum is fits[0] and term in terms:
                return [refits.after(terms.index(term)), *super().moved(fits[1:], term, enters)]
        return super().moved(fits, term, enters)

    def forget(self) -> None:
        self._latest.clear()

    def _costs(self, fit: Optimum, deviance: Floats, rank: Ints) -> Floats:
        return self.criterion.deviance_costs(deviance, rank, (fit.deviance, fit.rank), self.full)
