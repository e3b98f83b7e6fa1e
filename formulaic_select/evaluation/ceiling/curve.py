"""The learning curve: tuned ridge's cross-validated R², by the number of training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.design import Design
from ...data.folds import split
from ...data.plans import GivenSplits
from ...data.schemes import KFold, generator, ten_fold
from ...families import GAUSSIAN
from ...procedures.fixed import Null
from ...procedures.ridge import Ridge
from ..validation import NULL, Validation, assess_folds

SHARES = (0.15, 0.3, 0.45, 0.6, 0.8, 1.0)
FEWEST_UNITS = 5
CURVE_REPEATS = 2


def learning_curve(design: Design) -> pd.DataFrame:
    """By least squares, whatever the family, since that is the R² whose ceiling is known."""
    units, random = design.source.in_memory("The learning curve").units, generator(design.seed, 1)
    design = replace(design, family=GAUSSIAN)
    procedures = {NULL: Null(design.spec, GAUSSIAN), "ridge": Ridge(design.spec, GAUSSIAN)}
    splits = list(KFold(ten_fold(units).k, CURVE_REPEATS).splits(units, design.seed))
    # Each smaller training set is part of the larger ones, which keeps the curve smooth.
    orders = [random.permutation(np.unique(units[train])) for train, _ in splits]
    points = {}
    largest = max(map(len, orders))
    for size in sorted({max(FEWEST_UNITS, round(share * largest)) for share in SHARES}):
        pairs = [
            (train[np.isin(units[train], order[:size])], test)
            for (train, test), order in zip(splits, orders, strict=True)
        ]
        folds = split(design.source, GivenSplits(tuple(pairs), "the learning curve"), design.seed)
        table = Validation(design, procedures, assess_folds(procedures, folds)).summary
        rows = round(np.mean([len(train) for train, _ in pairs]))
        points[rows] = table["r2"]["ridge"]
    return pd.Series(points, name="r2").rename_axis("rows").to_frame()
