"""Independent rows, where several may share a unit: a group, a block, or a row and its copies."""

import math
from collections.abc import Iterator, Sequence
from statistics import mode

import numpy as np

from ...arrays import Ints
from ...data.design import Design
from ...data.rows import Rows
from ...data.schemes import generator
from ...errors import FormulaicSelectError
from .bounds import Estimate

MOST_DRAWS = 16  # which leave a quarter of the noise of a single draw


def independent_draws(design: Design, seed: int) -> Iterator[Rows]:
    """Sets of independent rows, in the full model's columns."""
    purpose = "Learnability with groups, covariance, unlabeled or method='kong_valiant'"
    rows = design.source.in_memory(purpose)
    if design.spec.coding.recoding is not None:
        rows = rows.coded(design.spec.coding)
    if rows.unit_count == len(rows.y):
        yield rows
        return
    draws = _thinned(rows) if rows.unit_kind == "blocks" else _one_row_a_unit(rows, seed)
    varied = [draw for draw in draws if np.ptp(rows.y[draw]) > 0]
    if not varied:
        raise FormulaicSelectError(
            "The response is constant in the rows drawn, one from each group. Try another seed."
        )
    yield from map(rows.take, varied)


def _one_row_a_unit(rows: Rows, seed: int) -> list[Ints]:
    """A unit's rows take turns."""
    shuffled = generator(seed).permutation(rows.count)
    by_unit = shuffled[np.argsort(rows.units[shuffled], kind="stable")]
    sizes = np.bincount(rows.units)
    starts = np.cumsum(sizes) - sizes
    return [by_unit[starts + turn % sizes] for turn in range(min(round(sizes.mean()), MOST_DRAWS))]


def _thinned(rows: Rows) -> list[Ints]:
    """Rows in order, far enough apart to be all but independent. A block holds several."""
    step = math.ceil(rows.count / max(rows.dependence.effective_rows or 0, rows.unit_count))
    return [np.arange(first, rows.count, step) for first in range(min(step, MOST_DRAWS))]


def averaged(estimates: Sequence[Estimate]) -> Estimate:
    """The mean varies less than any one draw, so the mean of their bounds is on the safe side."""
    if len(estimates) == 1:
        return estimates[0]
    value = np.mean([estimate.value for estimate in estimates])
    # No draw's endless bound may swamp the others. A cut at 0 would let one lucky draw lift noise.
    bounds = np.clip([(each.low, each.high, each.floor) for each in estimates], -1, 1)
    low, high, floor = bounds.mean(axis=0)
    method = mode(estimate.method for estimate in estimates)
    return Estimate(method, float(value), low, high, floor)
