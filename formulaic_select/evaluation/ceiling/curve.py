"""The learning curve: the cross-validated R² of ridge at its best penalty, by training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.design import Design
from ...data.folds import split
from ...data.plans import GivenSplits
from ...data.schemes import KFold, generator, ten_fold
from ...families import GAUSSIAN
from ...procedures.ridge import Ridge
from ...progress import progress

SHARES = (0.15, 0.3, 0.45, 0.6, 0.8, 1.0)
FEWEST_UNITS = 5
CURVE_REPEATS = 2


def learning_curve(design: Design) -> pd.DataFrame:
    """By least squares, whatever the family, since that is the R² whose ceiling is known."""
    units, random = design.source.in_memory("The learning curve").units, generator(design.seed, 1)
    ridge = Ridge(design.spec, GAUSSIAN)
    penalties = ridge.path(replace(design, family=GAUSSIAN)).grid()
    splits = list(KFold(ten_fold(units).k, CURVE_REPEATS).splits(units, design.seed))
    # Each smaller training set is part of the larger ones, which keeps the curve smooth.
    orders = [random.permutation(np.unique(units[train])) for train, _ in splits]
    points = {}
    largest = max(map(len, orders))
    sizes = sorted({max(FEWEST_UNITS, round(share * largest)) for share in SHARES})
    for size in progress(sizes, "learning curve"):
        pairs = [
            (train[np.isin(units[train], order[:size])], test)
            for (train, test), order in zip(splits, orders, strict=True)
        ]
        folds = split(design.source, GivenSplits(tuple(pairs), "the learning curve"), design.seed)
        errors = ridge.fold_errors(folds, penalties).mean(axis=0)
        rows = round(np.mean([len(train) for train, _ in pairs]))
        points[rows] = 1 - errors.min() / errors[-1]  # the last penalty leaves only the mean
    return pd.Series(points, name="r2").rename_axis("rows").to_frame()
