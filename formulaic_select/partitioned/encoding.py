"""A partition's used rows, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.labels import Hashes
from ..formula.design.columns import Columns, column_positions
from ..formula.design.new_rows import encode
from ..formula.design.sample import draw_sample, read_weights
from ..formula.design.spec import Spec
from .used_rows import group_hashes


class Chunk(NamedTuple):
    x: Floats
    y: Floats  # with any offset taken off
    weights: Floats | None
    groups: Hashes | None
    content: Hashes  # which orders the rows, whatever order they came in
    unseen: int = 0  # the rows with a level that the training rows lacked


@dataclass(frozen=True, eq=False)
class Encoding:
    spec: Spec
    weights: str | None
    groups: str | None = None
    required: Sequence[str] = ()  # columns that are no terms, but whose gaps still drop rows
    unseen: str = "error"

    def __call__(self, frame: pd.DataFrame, content: Hashes) -> Chunk | None:
        """None if no row is used. `content` has a hash for each row of the frame."""
        if not len(frame):
            return None
        # These rows go first, since they may hold levels that the Spec lacks.
        gaps = Columns.read(frame, list(self.required), column_positions(frame)).gaps
        everywhere = np.ones(len(frame), dtype=bool)
        wanted = draw_sample(frame, everywhere, gaps, self.weights, self.groups).complete
        if not wanted.all():
            frame = frame.loc[wanted]
        new = encode(self.spec, frame, self.spec.all_terms, with_response=True, unseen=self.unseen)
        if new.y is None:
            return None
        weights = read_weights(self.weights, frame)
        return Chunk(
            new.x,
            new.y - new.offset,
            None if weights is None else weights[new.complete],
            None if self.groups is None else group_hashes(self.groups, frame)[new.complete],
            content[wanted][new.complete],
            int(new.unseen.sum()),
        )
