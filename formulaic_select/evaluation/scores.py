"""How well a model predicts rows that it was not fitted to."""

import numpy as np

from ..arrays import Floats
from ..data.source import Fold
from ..families import BINOMIAL, Family
from ..procedures.held_out import mean_deviances
from ..procedures.procedure import Model, Procedure, linear_predictor
from ..procedures.unseen_levels import Averaging


def for_validation(procedure: Procedure, model: Model, fold: Fold) -> Model:
    if model.null_space is None:
        return model
    return Averaging(procedure.spec.layout, fold.train.summary, fold.test.summary).of_model(model)


def held_out_scores(family: Family, model: Model, fold: Fold) -> dict[str, float]:
    """The mean deviance, as `error`, and for two classes the `accuracy` and the `auc`.

    The model must have been through `for_validation`.
    """
    intercepts, slopes = np.array([model.intercept]), model.slopes[:, None]
    errors = mean_deviances(family, intercepts, slopes, fold.test, fold.train.count)
    scores = {"error": float(errors[0])}
    if family.name == BINOMIAL.name:
        rows = fold.test.rows
        eta = linear_predictor(model, rows) + rows.offset_or_zero
        hits = np.where(eta > 0, rows.y, 1 - rows.y)
        scores["accuracy"] = float(np.average(hits, weights=rows.weights))
        scores["auc"] = _auc(eta, rows.y, rows.weights_or_ones)
    return scores


def _auc(eta: Floats, y: Floats, weights: Floats) -> float:
    """The chance that a row of class 1 ranks above one of class 0. NaN if a class is absent."""
    _, ranks = np.unique(eta.round(10), return_inverse=True)
    ones, zeros = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    pairs = ones.sum() * zeros.sum()
    return float(ones @ (np.cumsum(zeros) - zeros / 2) / pairs) if pairs else np.nan
