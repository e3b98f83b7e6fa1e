"""The learning curve: tuned ridge's cross-validated R², by the number of training rows."""

import numpy as np
import pandas as pd

from ...data.design import Design
from ...data.plans import GivenSplits, ten_fold
from ...data.schemes import generator
from ...resampling.validation import validate

SHARES = (0.15, 0.3, 0.45, 0.6, 0.8, 1.0)
FEWEST_UNITS = 5
REPEATS = 2


def learning_curve(design: Design, seed: int) -> pd.DataFrame:
    units, random = design.rows.units, generator(seed, 1)
    splits = list(ten_fold(units, REPEATS).splits(units, seed))
    # Each smaller training set is part of the larger ones, which keeps the curve smooth.
    orders = [random.permutation(np.unique(units[train])) for train, _ in splits]
    points = {}
    largest = max(map(len, orders))
    for size in sorted({max(FEWEST_UNITS, round(share * largest)) for share in SHARES}):
        pairs = [
            (train[np.isin(units[train], order[:size])], test)
            for (train, test), order in zip(splits, orders, strict=True)
        ]
        folds = design.rows.folds(GivenSplits(tuple(pairs), "the learning curve"), seed)
        table = validate(design, ["null", "ridge"], {}, folds).summary
        rows = round(np.mean([len(train) for train, _ in pairs]))
        points[rows] = table["r2"]["ridge"]
    return pd.Series(points, name="r2").rename_axis("rows").to_frame()
