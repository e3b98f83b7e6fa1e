"""Each gap in a design as its conditional mean, given the row's other columns.

EM estimates the columns' mean m and covariance. With P its inverse, a row's missing columns M have
the covariance C = (P[M, M])⁻¹ and the mean m[M] - C P[M, O] (x[O] - m[O]), given the others, O.
That is their regression on the others, so what it misses is uncorrelated with what the row has,
and slopes stay consistent. The response is never read.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, Mask, positions_by_label

# The prior is this many rows of uncorrelated values for each column.
PRIOR_ROWS = 0.25
MOST_ROUNDS, TOLERANCE = 50, 0.003  # on the change of any correlation
# A round takes the cube of the columns. A wider design is filled in blocks of neighbours, as wide
# as it has rows, within these limits.
BLOCK_WIDTHS = 300, 1000
BATCH_CELLS = 2**22


def is_common(count: Any, rows: int) -> Any:
    """Whether so many rows make a level or value fit to impute.

    No gap may get a trace of a rare one: a training set that lacked its few rows would fit a huge
    slope to the traces.
    """
    return count >= min(5, rows / 10)


@dataclass(frozen=True, eq=False)
class Imputer:
    blocks: tuple["_Block", ...]

    @classmethod
    def learn(cls, x: Floats) -> "Imputer":
        rows, width = x.shape
        count = math.ceil(width / np.clip(rows, *BLOCK_WIDTHS))
        columns = np.array_split(np.arange(width), count) if width else []
        return cls(tuple(_Block.learn(x, own) for own in columns))

    def fill(self, x: Floats) -> Floats:
        filled = np.array(x, order="F")
        for block in self.blocks:
            rows = np.flatnonzero(np.isnan(x[:, block.columns]).any(axis=1))
            cells = np.ix_(rows, block.columns)
            filled[cells] = block.fill(x[cells])
        return filled

    def variances(self, is_gap: Mask, slopes: Floats) -> Floats:
        """Of each row's prediction from these slopes, given what the row has."""
        variances = np.zeros(len(is_gap))
        for block in self.blocks:
            scaled = slopes[block.columns] * block.scales
            for batch in _batches(is_gap[:, block.columns]):
                own, covariances = scaled[batch.columns], batch.covariances(block.precision)
                variances[batch.rows] += np.einsum("ki,kij,kj->k", own, covariances, own)[:, None]
        return variances


@dataclass(frozen=True, eq=False)
class _Block:
    columns: Ints
    means: Floats
    scales: Floats  # zero for a column that hardly varies: it gets its median, and tells nothing
    precision: Floats  # of the scaled columns

    @classmethod
    def learn(cls, x: Floats, columns: Ints) -> "_Block":
        observed = pd.DataFrame(x[:, columns])
        medians = observed.median().fillna(0.0)
        varies = is_common((observed.ne(medians) & observed.notna()).sum(), len(x))
        centres = observed.mean().where(varies, medians).to_numpy()
        scales = observed.std(ddof=0).where(varies, 0.0).to_numpy()
        mean, covariance = _estimate_moments(_scaled(observed.to_numpy(), centres, scales))
        return cls(columns, centres + scales * mean, scales, np.linalg.inv(covariance))

    def fill(self, x: Floats) -> Floats:
        is_gap = np.isnan(x)
        batches = list(_batches(is_gap))
        expected, _ = _expect(_scaled(x, self.means, self.scales), batches, self.precision)
        return np.where(is_gap, self.means + self.scales * expected, x)


class _Batch(NamedTuple):
    """Patterns of gaps, one in each row of both arrays, that can be solved in one call."""

    rows: Ints
    columns: Ints

    @property
    def squares(self) -> tuple[Ints, Ints]:
        return self.columns[:, :, None], self.columns[:, None, :]

    @property
    def cells(self) -> tuple[Ints, Ints]:
        return self.rows[:, :, None], self.columns[:, None, :]

    def covariances(self, precision: Floats) -> Floats:
        return np.linalg.inv(precision[self.squares])


def _batches(is_gap: Mask) -> Iterator[_Batch]:
    """The patterns of a batch have as many rows, and as many gaps, as each other."""
    partial = np.flatnonzero(is_gap.any(axis=1))
    if not len(partial):
        return
    patterns = np.array([row.tobytes() for row in np.packbits(is_gap[partial], axis=1)], object)
    labels, distinct = pd.factorize(patterns)
    alike: dict[tuple[int, int], list[Ints]] = {}
    for positions in positions_by_label(labels, len(distinct)):
        rows = partial[positions]
        alike.setdefault((len(rows), int(is_gap[rows[0]].sum())), []).append(rows)
    for (_, gaps), members in alike.items():
        step = math.ceil(BATCH_CELLS / gaps**2)
        for start in range(0, len(members), step):
            rows = np.array(members[start : start + step])
            yield _Batch(rows, is_gap[rows[:, 0]].nonzero()[1].reshape(-1, gaps))


def _scaled(x: Floats, centres: Floats, scales: Floats) -> Floats:
    return (x - centres) / np.where(scales > 0, scales, np.inf)


def _expect(centred: Floats, batches: list[_Batch], precision: Floats) -> tuple[Floats, Floats]:
    """The rows with their gaps filled, and the sum of their conditional covariances."""
    filled = np.where(np.isnan(centred), 0.0, centred)
    gradients, spread = filled @ precision, np.zeros_like(precision)
    for batch in batches:
        covariances = batch.covariances(precision)
        filled[batch.cells] = -gradients[batch.cells] @ covariances
        np.add.at(spread, batch.squares, batch.rows.shape[1] * covariances)
    return filled, spread


def _estimate_moments(scaled: Floats) -> tuple[Floats, Floats]:
    rows, width = scaled.shape
    is_complete = ~np.isnan(scaled).any(axis=1)
    complete, partial = scaled[is_complete], scaled[~is_complete]
    batches, prior = list(_batches(np.isnan(partial))), PRIOR_ROWS * width
    known_sums, known_products = complete.sum(axis=0), complete.T @ complete + prior * np.eye(width)
    mean, covariance = np.zeros(width), np.eye(width)
    for _ in range(MOST_ROUNDS):
        filled, spread = _expect(partial - mean, batches, np.linalg.inv(covariance))
        filled += mean
        mean = (known_sums + filled.sum(axis=0)) / rows
        scatter = known_products + filled.T @ filled + spread - rows * np.outer(mean, mean)
        previous, covariance = covariance, scatter / (rows + prior)
        if np.abs(covariance - previous).max() < TOLERANCE:
            break
    return mean, covariance
