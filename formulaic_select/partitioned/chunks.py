"""The work that is done on each partition's rows, wherever that partition is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate

import numpy as np
import pandas as pd

from ..data.passes import Sums, added
from ..data.rows import Measure, Rows
from ..data.units import Dependence
from ..errors import FormulaicSelectError
from ..linalg.merging import merge
from ..linalg.summarizing import summarize
from ..linalg.summary import Summary
from .content import checksum, content_hashes
from .encoding import Chunk, Encoding
from .fold_assignment import FoldAssignment

FoldSummaries = dict[tuple[int, int], Summary]  # by repeat and fold

GROUP, CONTENT = "group", "content"


@dataclass(frozen=True, eq=False)
class ChunkReader:
    """It holds no rows, so it can travel to wherever they are."""

    encoding: Encoding
    sizes: Mapping[int, int]  # the rows used, by the number of their partition
    checksums: Mapping[int, int]

    @cached_property
    def starts(self) -> dict[int, int]:
        numbers = sorted(self.sizes)
        starts = accumulate((self.sizes[number] for number in numbers), initial=0)
        return dict(zip(numbers, starts, strict=False))

    def read(self, frame: pd.DataFrame, number: int) -> Chunk:
        content = content_hashes(frame)
        chunk = (
            self.encoding(frame, content) if checksum(content) == self.checksums[number] else None
        )
        if chunk is None or len(chunk.y) != self.sizes[number]:
            raise FormulaicSelectError(
                "The Dask DataFrame has other rows than when it was first read. Leave its files "
                "as they are, give any random step a seed, or use data.persist()."
            )
        return chunk

    def summary(self, frame: pd.DataFrame, number: int) -> Summary:
        x, y, weights, *_ = self.read(frame, number)
        return summarize(x, y, weights, None, self.encoding.spec.rounding)

    def fold_summaries(
        self, assignment: FoldAssignment, frame: pd.DataFrame, number: int
    ) -> FoldSummaries:
        chunk, rounding, found = self.read(frame, number), self.encoding.spec.rounding, {}
        for repeat in range(assignment.repeats):
            folds = assignment.folds(chunk, self.starts[number], repeat)
            # Gathered once, since each fold's rows are scattered through the whole partition.
            order = np.argsort(folds.astype(np.min_scalar_type(assignment.k)), kind="stable")
            x, y = chunk.x.T.take(order, axis=1).T, chunk.y[order]
            bounds = np.searchsorted(folds[order], np.arange(assignment.k + 1))
            for fold in np.flatnonzero(np.diff(bounds)).tolist():
                own = slice(bounds[fold], bounds[fold + 1])
                weights = None if chunk.weights is None else chunk.weights[order[own]]
                found[repeat, fold] = summarize(x[own], y[own], weights, None, rounding)
        return found

    def sums(self, measures: Sequence[Measure], frame: pd.DataFrame, number: int) -> list[Sums]:
        return self._measured(measures, self.read(frame, number))

    def table(self, frame: pd.DataFrame, number: int) -> pd.DataFrame:
        """The rows in a form that Dask can shuffle."""
        return self._tabulated(self.read(frame, number))

    def empty_table(self) -> pd.DataFrame:
        x, no_hashes = np.empty((0, self.encoding.spec.layout.bounds[-1])), np.empty(0, np.uint64)
        return self._tabulated(Chunk(x, np.empty(0), None, no_hashes, no_hashes))

    def sums_of_table(
        self, measures: Sequence[Measure], table: pd.DataFrame, _number: int
    ) -> list[Sums] | None:
        if table.empty:
            return None
        table = table.sort_values(CONTENT)  # a shuffle leaves the rows in any order
        numbers = table.drop(columns=[GROUP, CONTENT]).to_numpy()
        weights = None if self.encoding.weights is None else numbers[:, -1]
        hashes = table[GROUP].to_numpy(), table[CONTENT].to_numpy()
        chunk = Chunk(numbers[:, :-2], numbers[:, -2], weights, *hashes)
        return self._measured(measures, chunk)

    def _tabulated(self, chunk: Chunk) -> pd.DataFrame:
        weights = np.ones(len(chunk.y)) if chunk.weights is None else chunk.weights
        table = pd.DataFrame(np.column_stack([chunk.x, chunk.y, weights])).rename(columns=str)
        return table.assign(**{GROUP: chunk.groups, CONTENT: chunk.content})

    def _measured(self, measures: Sequence[Measure], chunk: Chunk) -> list[Sums]:
        x, y, weights, groups, *_ = chunk
        known = Dependence.declared(len(y), groups)
        rows = Rows(x, y, weights, groups, self.encoding.spec.rounding, known_dependence=known)
        return reduce(added, ([measure(own) for measure in measures] for own in rows.chunks()))


def merge_by_fold(parts: Sequence[FoldSummaries]) -> FoldSummaries:
    keys = sorted({key for part in parts for key in part})
    return {key: merge([part[key] for part in parts if key in part]) for key in keys}


def count_units(chunk: Rows) -> Sums:
    return (chunk.unit_count,)
