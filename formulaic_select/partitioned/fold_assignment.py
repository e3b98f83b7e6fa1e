"""Which fold each row of a partition falls in, with no look at the other partitions.

Rows are dealt in the order of their content, not of their position. Identical rows are dealt one by
one like any others, so those of a survey do not pile up in one fold.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..data.labels import Hashes
from ..data.schemes import generator
from .encoding import Chunk

# Up to this many groups are dealt out in turn, since chance alone might leave a fold without any.
MOST_DEALT_GROUPS = 1000


@dataclass(frozen=True, eq=False)
class FoldAssignment:
    k: int
    repeats: int
    seed: int
    groups: Hashes | None  # all of them, sorted, if they are few

    def folds(self, chunk: Chunk, start: int, repeat: int) -> Ints:
        """`start` counts the rows of earlier partitions. The deal goes on from where they ended."""
        if chunk.groups is None:
            ranks = generator(self.seed, repeat, start).permutation(len(chunk.y))
            folds = np.empty_like(ranks)
            folds[np.argsort(chunk.content)] = (start + ranks) % self.k
            return folds
        random = generator(self.seed, repeat)
        if self.groups is not None:
            ranks = random.permutation(len(self.groups))
            return ranks[np.searchsorted(self.groups, chunk.groups)] % self.k
        salt = random.integers(2**64, dtype=np.uint64)
        return (pd.util.hash_array(chunk.groups ^ salt) % np.uint64(self.k)).astype(np.intp)
