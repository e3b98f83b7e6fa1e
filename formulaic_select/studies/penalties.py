"""Which resampling scheme picks the best ridge penalty on given data?"""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.design import build_design
from ..data.folds import Rows
from ..data.schemes import Bootstrap, KFold, LeaveOneOut, MonteCarlo, generator
from ..errors import FormulaicSelectError, check_count, check_share
from ..progress import progress
from ..resampling.tuning import Tuner
from .penalties_report import ResamplingStudy

FEWEST_TRAINING_UNITS, DEFAULT_TRAINING_UNITS = 20, 100

# A scheme, its fits for each repeat, and the numbers of repeats at which its choice is scored.
SCHEMES = {
    "5-fold": (KFold(5, repeats=2), 5, (1, 2)),
    "10-fold": (KFold(10, repeats=50), 10, (1, 2, 5, 10, 50)),
    "20-fold": (KFold(20), 20, (1,)),
    "Monte Carlo": (MonteCarlo(repeats=50), 1, (10, 50)),
    "Bootstrap": (Bootstrap(repeats=50), 1, (10, 50)),
}


def resampling_study(
    formula: str,
    data: Any,
    *,
    runs: int = 200,
    train: float | None = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> ResamplingStudy:
    """Let each scheme choose a ridge penalty on a sample, and score it on the rows not drawn.

    Parameters
    ----------
    formula : str
    data : DataFrame
    runs : int
        How many training samples to draw.
    train : int or float, optional
        The rows in each sample, or their share. The default is half of the rows, up to 100.
    weights, groups : str or array, optional
        With groups, whole groups are drawn, and `train` counts them.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    check_count("runs", runs, 2)
    rows, random = design.rows, generator(seed)
    units = rows.unit_count
    size = _training_size(train, units)
    tuner, regrets = Tuner(design), []
    for _ in progress(range(runs), "resampling study"):
        drawn = (random.permutation(units) < size)[rows.units]
        sample = rows.take(np.flatnonzero(drawn))
        path = tuner.path(sample.summary)
        penalties = path.grid()
        truth = tuner.errors(path, rows.summary_of(np.flatnonzero(~drawn)), penalties)
        curves = _curves(tuner, sample, penalties, int(random.integers(2**32)))
        regrets.append(
            {name: truth[curve.argmin()] / truth.min() - 1 for name, curve in curves.items()}
        )
    return ResamplingStudy(design, pd.DataFrame(regrets).rename_axis("run"), size)


def _training_size(train: Any, units: int) -> int:
    if train is None:
        train = max(min(units // 2, DEFAULT_TRAINING_UNITS), FEWEST_TRAINING_UNITS)
    if isinstance(train, float):
        check_share("train", train)
        train = round(train * units)
    check_count("train", train, FEWEST_TRAINING_UNITS)
    if train >= units:
        raise FormulaicSelectError(
            f"A training sample of {train} leaves none of the {units} rows or groups to score on. "
            f"train must be below {units}, and at least {FEWEST_TRAINING_UNITS}."
        )
    return int(train)


def _curves(tuner: Tuner, sample: Rows, penalties: Floats, seed: int) -> dict[str, Floats]:
    """Each scheme's error by penalty. Fewer repeats are the first of the many, which pairs them."""
    curves = {}
    for offset, (name, (scheme, fits, counts)) in enumerate(SCHEMES.items()):
        errors = tuner.fold_errors(sample.folds(scheme, seed + offset), penalties)
        for count in counts:
            curves[f"{name} ×{count}" if count > 1 else name] = errors[: count * fits].mean(axis=0)
    curves["Leave-one-out"] = tuner.curve(sample.folds(LeaveOneOut(), seed), penalties)[0]
    return curves
