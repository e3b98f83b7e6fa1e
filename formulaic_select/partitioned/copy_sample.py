"""Mass copying, from a sample of the different rows.

Those with the least hashes are a random sample, in which every partition keeps the same rows. So
their counts are exact, and the rule for rows in memory can judge them.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.copies import TRIED_COLUMNS, common_divisor, repeat_beyond_chance
from ..data.labels import Hashes
from ..errors import FormulaicSelectError
from .content import content_hashes

SAMPLED_ROWS = 4000
MOST_COPIES = 0.2  # a share of the rows, which shrinks a standard error by about 15%


@dataclass(frozen=True, eq=False)
class CopySample:
    hashes: Hashes  # sorted
    counts: Ints
    table: Floats  # codes of a few columns' values, after one for all the other columns

    @classmethod
    def of(cls, frame: pd.DataFrame, hashes: Hashes, rows: Ints) -> "CopySample":
        """Of some of the frame's rows. `hashes` are those of all."""
        least, firsts, counts = _least(hashes[rows], np.ones(len(rows)))
        sample = frame.iloc[rows[firsts]]
        tried = sample.columns[:: 1 + frame.shape[1] // TRIED_COLUMNS]
        parts = [sample.drop(columns=tried), *(sample[[name]] for name in tried)]
        codes = np.column_stack([content_hashes(part) >> 24 for part in parts])  # floats hold them
        return cls(least, counts, codes.astype(float))

    def __add__(self, other: "CopySample") -> "CopySample":
        least, firsts, counts = _least(
            np.append(self.hashes, other.hashes), np.append(self.counts, other.counts)
        )
        return CopySample(least, counts, np.vstack([self.table, other.table])[firsts])

    def check(self) -> None:
        sampled = float(self.hashes[-1]) / 2**64 if len(self.hashes) == SAMPLED_ROWS else 1.0
        share = 1 - 1 / common_divisor(self.counts)
        if repeat_beyond_chance(self.table, self.counts, sampled):
            share = 1 - 1 / self.counts.mean()
        if share > MOST_COPIES:
            raise FormulaicSelectError(
                f"About {share:.0%} of the rows are identical to another in the formula's columns, "
                "and a Dask DataFrame would count them as new evidence: use "
                "data.drop_duplicates(), or name the column of independent cases as groups=."
            )


def _least(hashes: Hashes, counts: np.ndarray) -> tuple[Hashes, Ints, Ints]:
    """The least different hashes, with a position and the total count of each."""
    least, firsts, labels = np.unique(hashes, return_index=True, return_inverse=True)
    totals = np.bincount(labels, counts).astype(np.intp)
    return least[:SAMPLED_ROWS], firsts[:SAMPLED_ROWS], totals[:SAMPLED_ROWS]
