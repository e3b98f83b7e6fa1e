"""Which resampling scheme picks the best ridge penalty on given data?"""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from ...arrays import Floats
from ...data.design import Design
from ...data.folds import split
from ...data.schemes import Bootstrap, KFold, LeaveOneOut, MonteCarlo, Scheme, generator
from ...errors import FormulaicSelectError, check_count, check_share
from ...procedures.ridge import Ridge
from ...progress import progress
from .stacked_ridge import stacked_errors

GOOD, POOR = 0.01, 0.05  # regret
FEWEST_TRAINING_UNITS, DEFAULT_TRAINING_UNITS = 20, 100
# Stacking was 4.5 times as quick on 100 rows of 19 columns, and still twice at these sizes.
MOST_STACKED_ROWS, MOST_STACKED_COLUMNS = 200, 40

# A scheme, its fits for each repeat, and the numbers of repeats at which its choice is scored.
SCHEMES = {
    "5-fold": (KFold(5, repeats=2), 5, (1, 2)),
    "10-fold": (KFold(10, repeats=50), 10, (1, 2, 5, 10, 50)),
    "20-fold": (KFold(20), 20, (1,)),
    "Monte Carlo": (MonteCarlo(repeats=50), 1, (10, 50)),
    "Bootstrap": (Bootstrap(repeats=50), 1, (10, 50)),
}


def simulate_regrets(design: Design, size: int, runs: int, seed: int) -> pd.DataFrame:
    """Let each scheme choose a penalty on a sample, and score it on the rows not drawn."""
    rows, random = design.source.in_memory("resampling_study"), generator(seed)
    ridge, regrets = Ridge(design.spec, design.family), []
    for _ in progress(range(runs), "resampling study"):
        is_drawn = (random.permutation(rows.unit_count) < size)[rows.units]
        sample, rest = (
            replace(design, source=rows.take(np.flatnonzero(own))) for own in (is_drawn, ~is_drawn)
        )
        path = ridge.path(sample)
        penalties = path.grid()
        truth = path.error_functions([rest], penalties)[0](penalties)
        curves = _curves(ridge, sample, penalties, int(random.integers(2**32)))
        regrets.append(
            {name: truth[curve.argmin()] / truth.min() - 1 for name, curve in curves.items()}
        )
    return pd.DataFrame(regrets).rename_axis("run")


def regret_summary(regrets: pd.DataFrame) -> pd.DataFrame:
    outcomes = {
        "regret": regrets,
        "good": regrets <= GOOD,
        "average": (regrets > GOOD) & (regrets <= POOR),
        "poor": regrets > POOR,
    }
    columns: dict[str, pd.Series] = {}
    for name, outcome in outcomes.items():
        columns |= {name: outcome.mean(), f"{name}_se": outcome.sem()}
    return pd.DataFrame(columns).assign(median_regret=regrets.median())


def paired_differences(
    regrets: pd.DataFrame, questions: dict[str, list[list[str]]]
) -> pd.DataFrame:
    """Each question sets some schemes against each other, at the 5% level in all."""
    rows = []
    for question, contests in questions.items():
        pairs = [pair for contest in contests for pair in combinations(contest, 2)]
        threshold = special.stdtrit(len(regrets) - 1, 1 - 0.025 / len(pairs))
        for pair in pairs:
            better, worse = regrets[list(pair)].mean().sort_values(kind="stable").index
            gaps = regrets[worse] - regrets[better]
            mean, error = gaps.mean(), gaps.sem()
            rows.append((question, better, worse, mean, error, mean > threshold * error))
    return pd.DataFrame(rows, columns=["question", "better", "worse", "difference", "se", "clear"])


def training_size(train: float | None, units: int) -> int:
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


def _curves(ridge: Ridge, sample: Design, penalties: Floats, seed: int) -> dict[str, Floats]:
    """Each scheme's error by penalty. Fewer repeats are the first of the many, which pairs them."""
    curves = {}
    for offset, (name, (scheme, fits, counts)) in enumerate(SCHEMES.items()):
        errors = _split_errors(ridge, sample, scheme, seed + offset, penalties)
        for count in counts:
            curves[f"{name} ×{count}" if count > 1 else name] = errors[: count * fits].mean(axis=0)
    if _is_small(sample):
        each = _split_errors(ridge, sample, LeaveOneOut(), seed, penalties)
        return curves | {"Leave-one-out": each.mean(axis=0)}
    one_at_a_time = ridge.path(sample.resampled(LeaveOneOut(), seed))  # it may have a closed form
    return curves | {"Leave-one-out": ridge.curve(one_at_a_time, penalties).error}


def _split_errors(
    ridge: Ridge, sample: Design, scheme: Scheme, seed: int, penalties: Floats
) -> Floats:
    if not _is_small(sample):
        return ridge.fold_errors(split(sample.source, scheme, seed), penalties)
    rows, spec = sample.rows, sample.spec
    splits = list(scheme.splits(rows.units, seed))
    return stacked_errors(rows.coded(spec.coding), spec.layout.intercept, splits, penalties)


def _is_small(sample: Design) -> bool:
    return sample.count <= MOST_STACKED_ROWS and sample.spec.width <= MOST_STACKED_COLUMNS
