"""Rows in the partitions of a Dask DataFrame. Only their summaries and sums come back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import Any, NoReturn

from ..data.folds import folds_of_parts, split
from ..data.labels import Hashes
from ..data.passes import Passes, Sums, added
from ..data.rows import Measure
from ..data.schemes import KFold, Scheme
from ..data.source import Data, Fold, Folds
from ..data.units import UnitKind
from ..errors import FormulaicSelectError
from ..linalg.merging import merge
from ..linalg.summary import Summary
from .chunks import GROUP, ChunkReader, FoldSummaries, count_units, merge_by_fold
from .fold_assignment import FoldAssignment
from .partitions import Partitions
from .used_rows import MOST_COUNTED_GROUPS

FEWEST_FOLDS = 3  # so that a model can be tuned on those of a training set


def refuse(purpose: str) -> NoReturn:
    raise FormulaicSelectError(
        f"{purpose} needs the rows in memory, not in a Dask DataFrame: pass data.compute(), or "
        "data.sample(frac=0.01).compute() if they do not fit."
    )


@dataclass(eq=False)
class PartitionedRows:
    """A unit is a group or else one row. Order is not examined, and mass copying is refused."""

    partitions: Partitions | None  # None once it has been pickled
    reader: ChunkReader
    total_log_weight: float = 0.0
    group_count: int = 0  # counted up to one past MOST_COUNTED_GROUPS
    few_groups: Hashes | None = None
    unseen: int = 0  # the rows of a held-out frame that have a new level
    splits: list["_Split"] = field(default_factory=list)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"partitions": None}  # Dask's graph may hold the rows

    @cached_property
    def count(self) -> int:
        return sum(self.reader.sizes.values())

    @property
    def distinct(self) -> int:
        return self.count

    @cached_property
    def unit_count(self) -> int:
        if self.group_count > MOST_COUNTED_GROUPS:
            return self.total(count_units)()[0]
        return self.group_count or self.count

    @cached_property
    def summary(self) -> Summary:
        """From the folds' pass, if they have been asked for by now."""
        if self.splits:
            found = merge([part.summary for part in self.splits[0].parts[0]])
        else:
            found = self.read(self.reader.summary, merge)
        if self.reader.encoding.spec.offsets and not found.squares[-1]:
            raise FormulaicSelectError("The response is constant once the offset is taken off.")
        return found

    @property
    def log_weight(self) -> float:
        return self.total_log_weight

    @property
    def unit_kind(self) -> UnitKind:
        return "groups" if self.group_count else "rows"

    def has_more_rows_than(self, count: int) -> bool:
        return self.count > count

    def in_memory(self, purpose: str) -> NoReturn:
        refuse(purpose)

    def total(self, measure: Measure) -> Callable[[], Sums]:
        return self._passes.ask(measure, self._measured)

    def split(self, scheme: Scheme, seed: int) -> Folds:
        if not isinstance(scheme, KFold):
            refuse("A cv that is not a number or KFold")
        units, noun = self.group_count or self.count, "groups" if self.group_count else "rows"
        if units < max(scheme.k, FEWEST_FOLDS):
            raise FormulaicSelectError(
                f"Cross-validation needs at least {max(scheme.k, FEWEST_FOLDS)} {noun} here, and "
                f"there are {units}. Ask for fewer folds, or use data.compute()."
            )
        if scheme.k < FEWEST_FOLDS:
            raise FormulaicSelectError(
                f"With a Dask DataFrame, cv needs at least {FEWEST_FOLDS} folds, so that a model "
                "can be tuned on those of a training set."
            )
        seed = seed if scheme.seed is None else scheme.seed
        self.splits.append(
            _Split(self, scheme, FoldAssignment(scheme.k, scheme.repeats, seed, self.few_groups))
        )
        return Folds(scheme, scheme.k * scheme.repeats, self.splits[-1].folds)

    def read(self, measure: Callable[..., Any], merge: Callable[..., Any]) -> Any:
        return self._partitions().reduce(measure, merge)

    def _partitions(self) -> Partitions:
        if self.partitions is None:
            raise FormulaicSelectError(
                "This needs another pass over the Dask DataFrame, which a pickled result does not "
                "keep. Fit the model again, or pickle the answer in place of the fit."
            )
        return self.partitions

    @cached_property
    def _passes(self) -> Passes:
        return Passes()

    def _measured(self, measures: Sequence[Measure]) -> Sequence[Sums]:
        reader, add = self.reader, partial(reduce, added)
        if not self.group_count:
            return self.read(partial(reader.sums, measures), add)
        by_group = self._partitions().shuffled(reader.table, reader.empty_table(), on=GROUP)
        return by_group.reduce(partial(reader.sums_of_table, measures), add) or []


split.register(PartitionedRows, PartitionedRows.split)


@dataclass(frozen=True, eq=False)
class _Summarised(Data):
    """One fold."""

    known_summary: Summary

    @property
    def count(self) -> int:
        return self.known_summary.count

    @property
    def distinct(self) -> int:
        return self.count

    @property
    def summary(self) -> Summary:
        return self.known_summary

    @property
    def rows(self) -> NoReturn:
        refuse("Scoring a fold row by row")

    @property
    def folds(self) -> NoReturn:
        refuse("Splitting a fold again")


@dataclass(frozen=True, eq=False)
class _Split:
    """A scheme's folds. One pass summarises them all, when the first is needed."""

    source: PartitionedRows
    scheme: KFold
    assignment: FoldAssignment

    @cached_property
    def parts(self) -> list[list[Data]]:
        """For each repeat."""
        measure = partial(self.source.reader.fold_summaries, self.assignment)
        found: FoldSummaries = self.source.read(measure, merge_by_fold)
        folds, repeats = range(self.scheme.k), range(self.scheme.repeats)
        if len(found) < len(folds) * len(repeats):
            raise FormulaicSelectError("Some folds were dealt no group. Ask for fewer folds.")
        return [[_Summarised(found[repeat, fold]) for fold in folds] for repeat in repeats]

    def folds(self) -> Iterator[Fold]:
        for parts in self.parts:
            yield from folds_of_parts(parts, self.scheme)
