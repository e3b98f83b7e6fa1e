"""Cross-validation row by row: each row's prediction, and its part of the error."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats, Ints
from ..data.design import Design
from ..data.folds import Subset
from ..data.rows import Rows, likelihood_of
from ..data.source import Fold
from ..families import Family
from ..procedures.held_out import row_deviances
from ..procedures.procedure import Model, linear_predictor

# Among few rows, chance gives two of them half of the error. It seldom makes one's loss so many
# times the others' mean, which is a residual of five standard deviations.
MOST_DOMINANT, WILD_LOSS = 2, 25
NEAREST_CERTAINTY = 1e-12


class HeldOut(NamedTuple):
    """One split's validation rows, with each model's mean and loss for them."""

    positions: Ints
    means: dict[str, Floats]
    losses: dict[str, Floats]

    @classmethod
    def of(cls, family: Family, models: Mapping[str, Model], fold: Fold) -> "HeldOut | None":
        if not isinstance(fold.test, Subset):
            return None
        rows, means, losses = fold.test.rows, {}, {}
        for name, model in models.items():
            linear = linear_predictor(model, rows)
            eta = linear + rows.offset_or_zero
            means[name] = family.mean(eta)
            if family.is_least_squares:  # which has taken the offset off the response
                eta = linear
            losses[name] = row_deviances(family, rows.y, eta, fold.train.count)
        return cls(fold.test.positions, means, losses)


def mean_predictions(design: Design, splits: Sequence[HeldOut], names: list[str]) -> pd.DataFrame:
    columns = {name: _by_row(design, splits, [own.means[name] for own in splits]) for name in names}
    return pd.DataFrame(columns, design.sample.index)


def dominant_rows(design: Design, splits: Sequence[HeldOut], name: str) -> list[int]:
    """The row or two that make most of a model's held-out error, if any do."""
    losses = _by_row(design, splits, [own.losses[name] for own in splits])
    losses = pd.Series(losses * design.rows.weights_or_ones).dropna()
    worst = losses.nlargest(MOST_DOMINANT)
    others = losses.drop(worst.index)
    wild = worst[worst > WILD_LOSS * others.mean()]
    if not wild.sum() > losses.sum() / 2:
        return []
    # Beside a mistyped value, the next worst row is as a rule of no account.
    return list(wild.index[:1] if wild.iloc[0] > losses.sum() / 2 else sorted(wild.index))


def calibration(design: Design, predictions: pd.DataFrame) -> pd.DataFrame:
    """Each model's `brier` score and `calibration_slope`, for two classes."""
    seen = np.flatnonzero(predictions.notna().all(axis=1))
    rows, found = design.rows, {}
    y, weights = rows.y[seen], rows.weights_or_ones[seen]
    for name, column in predictions.items():
        chances = column.to_numpy()[seen]
        # A share of trials stands for so many ones and zeros.
        brier = np.average((chances - y) ** 2 + y * (1 - y), weights=weights)
        found[name] = brier, _calibration_slope(design.family, chances, y, weights)
    return pd.DataFrame(found, ["brier", "calibration_slope"]).T


def _calibration_slope(family: Family, chances: Floats, y: Floats, weights: Floats) -> float:
    """Of the logistic regression of the response on the predicted log-odds."""
    log_odds = special.logit(chances.clip(NEAREST_CERTAINTY, 1 - NEAREST_CERTAINTY))
    ones, zeros = log_odds[y > 0], log_odds[y < 1]
    if not (len(ones) and len(zeros) and ones.min() < zeros.max() and zeros.min() < ones.max()):
        return np.nan  # the classes do not overlap, so the slope is infinite
    optimum = likelihood_of(Rows(log_odds[:, None], y, weights), family, True).fit(np.arange(1))
    return float(optimum.slopes[0]) if len(optimum.slopes) else np.nan


def _by_row(design: Design, splits: Sequence[HeldOut], values: Sequence[Floats]) -> Floats:
    """Averaged over the splits that held the row out, and NaN if none did."""
    positions = np.concatenate([split.positions for split in splits])
    times = np.bincount(positions, minlength=design.count)
    sums = np.bincount(positions, np.concatenate(values), design.count)
    return sums / np.where(times, times, np.nan)
