"""Whole procedures, repeated on each training set and scored on its validation set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.design import Design
from ..data.error_bars import standard_error
from ..data.source import Fold, Folds
from ..procedures.procedure import Model, Procedure
from ..progress import progress
from .held_out_rows import HeldOut, calibration, dominant_rows, mean_predictions
from .scores import for_validation, held_out_scores

NULL = "null"
CLEAR_DIFFERENCE = 1.96  # standard errors
# A model that loses this share of at least this many splits is worse, whatever its error bar.
NEARLY_ALL, ENOUGH_SPLITS = 0.9, 5
# Past these shares explained, a wild row is no news: for a rival, and for the leader.
GOOD, NEARLY_PERFECT = 0.9, 0.99
EVEN_WEIGHTS = 0.25  # the spread of the splits' mean weights, as a share of their mean


class Assessment(NamedTuple):
    """Of the procedures that could run on one training set."""

    scores: dict[str, dict[str, float]]
    terms: dict[str, tuple[int, ...]]
    rows: int  # in the validation set
    held_out_ratio: float
    mean_weight: float
    held_out: HeldOut | None = None  # where the rows are in memory


def assess(
    procedures: Mapping[str, Procedure], models: Mapping[str, Model], fold: Fold
) -> Assessment:
    models = {name: for_validation(procedures[name], own, fold) for name, own in models.items()}
    family = procedures[NULL].family
    scores = {name: held_out_scores(family, own, fold) for name, own in models.items()}
    terms = {name: model.terms for name, model in models.items()}
    rows, mean_weight = fold.test.count, fold.test.summary.weight / fold.test.count
    held_out = HeldOut.of(family, models, fold)
    return Assessment(scores, terms, rows, fold.held_out_ratio, mean_weight, held_out)


def assess_folds(procedures: Mapping[str, Procedure], folds: Folds) -> list[Assessment]:
    possible, splits = dict(procedures), []
    for fold in progress(folds, "cross-validating"):
        possible = {name: own for name, own in possible.items() if not own.obstacle(fold.train)}
        models = {name: procedure.fit(fold.train) for name, procedure in possible.items()}
        splits.append(assess(possible, models, fold))
        models.clear()  # they hold their training set, which the next one should not stand beside
    return splits


@dataclass(frozen=True, eq=False)
class Validation:
    design: Design
    procedures: Mapping[str, Procedure]  # the null model first
    splits: Sequence[Assessment]
    test: Assessment | None = None
    unseen_in_test: int = 0  # its rows with a new level

    @property
    def measure(self) -> str:
        return self.design.family.wording.error

    @property
    def names(self) -> list[str]:
        """The procedures that could run on every training set."""
        return list(self.splits[-1].scores)

    @cached_property
    def errors(self) -> pd.DataFrame:
        return self._by_split("error")

    @cached_property
    def summary(self) -> pd.DataFrame:
        errors, measure = self.errors, self.measure
        ratios = [split.held_out_ratio for split in self.splits]
        table = errors.mean().to_frame(measure)
        table["se"] = standard_error(errors.to_numpy(), ratios)
        if measure == "mse":
            table["rmse"] = np.sqrt(table["mse"])
        table["r2"] = explained(table[measure])
        table["difference"] = self._excess.mean()
        table["difference_se"] = standard_error(self._excess.to_numpy(), ratios)
        others = [score for score in self.splits[0].scores[NULL] if score != "error"]
        for score in others:
            table[score] = self._by_split(score).mean()
        if "auc" in table:
            table = table.join(calibration(self.design, self.predictions))
            table.loc[NULL, "calibration_slope"] = np.nan  # its predictions vary by chance alone
        if self.test:
            tested = pd.DataFrame(self.test.scores).T
            table[f"test_{measure}"] = tested["error"]
            table["test_r2"] = explained(tested["error"])
            for score in others:
                table[f"test_{score}"] = tested[score]
        return table

    @cached_property
    def predictions(self) -> pd.DataFrame:
        self.design.source.in_memory("A table of held-out predictions")
        return mean_predictions(self.design, self._held_out, self.names)

    @cached_property
    def dominant_rows(self) -> dict[str, list[int]]:
        """For each model whose error comes mostly from a row or two, their positions."""
        if not self._held_out:
            return {}
        names = [
            name
            for name, share in self.summary["r2"].drop(NULL).items()
            if share < (NEARLY_PERFECT if name == self.leader else GOOD)
        ]
        found = {name: dominant_rows(self.design, self._held_out, name) for name in names}
        return {name: rows for name, rows in found.items() if rows}

    def typical_size(self, name: str) -> float:
        """How many terms a model had in the training sets."""
        return float(np.median([len(split.terms[name]) for split in self.splits]))

    @property
    def leader(self) -> str:
        """The model with the least error, apart from the mean."""
        means = self.errors.mean().drop(NULL)
        return str(means.idxmin()) if self.best == NULL and len(means) else self.best

    @cached_property
    def selection_frequency(self) -> pd.DataFrame:
        terms, shares = self.design.spec.layout.names, {}
        for name in (name for name in self.names if self.procedures[name].selects):
            chosen = [term for split in self.splits for term in split.terms[name]]
            counts = np.bincount(np.array(chosen, dtype=np.intp), minlength=len(terms))
            shares[name] = counts / len(self.splits)
        return pd.DataFrame(shares, terms)

    @cached_property
    def best(self) -> str:
        means = self.errors.mean()
        return str(means.index[means <= means.min() + self._rounding][0])

    @cached_property
    def identical(self) -> tuple[str, ...]:
        """The other models whose error is the best one's in every split."""
        is_identical = (self._excess == 0).all().drop(self.best)
        return tuple(is_identical.index[is_identical])

    @cached_property
    def tied(self) -> tuple[str, ...]:
        """The other models that cannot be told apart from the best."""
        table = self.summary
        # A model as steady as the best has at most this bar. Its own wild errors earn it no more.
        bars = table["difference_se"].clip(upper=2 * table["se"][self.best])
        is_worse = table["difference"] > CLEAR_DIFFERENCE * bars
        if len(self.splits) >= ENOUGH_SPLITS:
            is_worse |= (self._excess > 0).mean() >= NEARLY_ALL
        if self.best != NULL and is_worse[NULL]:
            is_worse |= table["difference"] >= table["difference"][NULL]
        is_worse &= table["difference"] > table["difference"][~is_worse].max()
        return tuple(table.index[~is_worse].drop(self.best))

    @property
    def worse_within_error(self) -> tuple[str, ...]:
        """The models that count as worse, although their own error bars would excuse them."""
        table = self.summary.drop([self.best, *self.tied])
        return tuple(table.index[table["difference"] <= CLEAR_DIFFERENCE * table["difference_se"]])

    @property
    def beats_the_mean(self) -> bool:
        return self.best != NULL and NULL not in self.tied

    @property
    def weighs_rows_alike(self) -> bool:
        """Whether counting the splits equally comes close to counting each row by its weight."""
        weights = [split.mean_weight for split in self.splits]
        return float(np.std(weights)) <= EVEN_WEIGHTS * float(np.mean(weights))

    def scores_with_errors(self) -> tuple[pd.Series, pd.Series]:
        """Each model's accuracy or, without classes, its R², and their standard errors."""
        table = self.summary
        if "accuracy" not in table:
            return table["r2"], table["se"].fillna(0.0) / table[self.measure][NULL]
        ratios = [split.held_out_ratio for split in self.splits]
        errors = standard_error(self._by_split("accuracy").to_numpy(), ratios)
        return table["accuracy"], pd.Series(errors, table.index).fillna(0.0)

    @property
    def _held_out(self) -> list[HeldOut]:
        return [split.held_out for split in self.splits if split.held_out]

    def _by_split(self, score: str) -> pd.DataFrame:
        columns = {
            name: [split.scores[name][score] for split in self.splits] for name in self.names
        }
        return pd.DataFrame(columns).rename_axis("split")

    @cached_property
    def _excess(self) -> pd.DataFrame:
        excess = self.errors.sub(self.errors[self.best], axis=0)
        return excess.mask(excess.abs() <= self._rounding, 0.0)

    @property
    def _rounding(self) -> float:
        """Two searches that reach one model by different paths differ in error by less."""
        means = self.errors.mean()
        if self.design.family.is_least_squares:
            return 1e-9 * means.min() + 1e-20 * means[NULL]
        return 1e-6 * means[NULL]  # a likelihood is maximised only to a tolerance


def explained(errors: pd.Series) -> pd.Series:
    """The package's one R² for held-out rows: the share of the null model's error that is gone."""
    return 1 - errors / (errors[NULL] or np.nan)
