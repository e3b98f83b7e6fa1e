"""Passes over the partitions of a Dask DataFrame. No other module imports Dask."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from dask.dataframe import DataFrame, Series
    from dask.delayed import Delayed

Result = TypeVar("Result")

BRANCHES = 8  # of the tree of merges
MAPPED = "__mapped__"


def without_rows(frame: "DataFrame") -> pd.DataFrame:
    from dask.dataframe.utils import make_meta

    return make_meta(frame)


def mapped(frame: "DataFrame", function: Callable[[pd.DataFrame], pd.Series]) -> "Series":
    """Lazily, but with the refusals that the columns' names alone call for.

    The values come as a column beside the frame's own. Otherwise Dask may read a Parquet file's
    other columns in fewer partitions, which then do not line up with them.
    """
    empty = without_rows(frame)
    values = function(empty)
    beside = frame.map_partitions(partial(_beside, function), meta=empty.assign(**{MAPPED: values}))
    return beside[MAPPED].rename(values.name)


def _beside(function: Callable[[pd.DataFrame], pd.Series], part: pd.DataFrame) -> pd.DataFrame:
    return part.assign(**{MAPPED: _run(function, part).array})


@dataclass(frozen=True, eq=False)
class Partitions:
    parts: Mapping[int, "Delayed"]  # by their numbers

    @classmethod
    def of(cls, frame: "DataFrame", columns: Collection[str] | None = None) -> "Partitions":
        """With `columns`, a Parquet file's others are not even read."""
        wanted = [label for label in frame.columns if columns is None or str(label) in columns]
        if len(wanted) < len(frame.columns):
            frame = frame[wanted]
        return cls(dict(enumerate(frame.to_delayed())))

    def only(self, numbers: Collection[int]) -> "Partitions":
        return Partitions({n: part for n, part in self.parts.items() if n in numbers})

    def reduce(
        self,
        measure: Callable[[pd.DataFrame, int], Result | None],
        merge: Callable[[Sequence[Result]], Result],
        finish: Callable[[Result], Result] | None = None,
    ) -> Result | None:
        """One pass. The tree is fixed, so that sums round alike on any scheduler.

        `measure` is given each partition with its number, and may find nothing there. `finish`
        runs before the result leaves the workers.
        """
        measuring, merging = _task(measure, "measure"), _task(partial(_merged, merge), "merge")
        level = [measuring(part, number) for number, part in self.parts.items()]
        while len(level) > 1:
            level = [merging(*level[j : j + BRANCHES]) for j in range(0, len(level), BRANCHES)]
        return _task(partial(_finished, finish), "finish")(level[0]).compute()

    def shuffled(
        self, tabulate: Callable[[pd.DataFrame, int], pd.DataFrame], empty: pd.DataFrame, on: str
    ) -> "Partitions":
        """A table like `empty` from each, regrouped so that rows alike in a column are together."""
        import dask.dataframe as dd

        tabulating = _task(tabulate, "tabulate")
        tables = [tabulating(part, number) for number, part in self.parts.items()]
        return Partitions.of(dd.from_delayed(tables, meta=empty).shuffle(on, ignore_index=True))


def _task(function: Callable[..., Any], name: str) -> Callable[..., "Delayed"]:
    from dask import delayed

    return delayed(partial(_run, function), name=f"{name}-{uuid4().hex}", pure=False)


def _run(function: Callable[..., Result], *arguments: Any) -> Result:
    with np.errstate(all="warn", under="ignore"):  # as in entry.py, which holds for one thread
        return function(*arguments)


def _merged(merge: Callable[[Sequence[Result]], Result], *results: Result | None) -> Result | None:
    found = [result for result in results if result is not None]
    return merge(found) if found else None


def _finished(finish: Callable[[Result], Result] | None, result: Result | None) -> Result | None:
    return result if finish is None or result is None else finish(result)
