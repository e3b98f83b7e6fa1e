"""From a Dask DataFrame to a Source."""

from functools import partial, reduce
from operator import add, or_
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import FormulaicSelectError
from ..formula.design.sample import Sample
from ..formula.design.spec import Spec
from .chunks import ChunkReader
from .construction import learn_from_partitions
from .content import checksum, content_hashes
from .encoding import Encoding
from .fold_assignment import MOST_DEALT_GROUPS
from .partitions import Partitions, without_rows
from .request import read_request
from .rows import PartitionedRows
from .scan import Scan

if TYPE_CHECKING:
    from dask.dataframe import DataFrame


def learn_source(
    formula: str,
    frame: "DataFrame",
    weights: Any,
    groups: Any,
    allow_classes: bool,
    hierarchical: bool,
) -> tuple[Spec, Sample, PartitionedRows]:
    request = read_request(formula, without_rows(frame), weights, groups)
    partitions = Partitions.of(frame, set(request.columns))
    read = partial(partitions.reduce, merge=partial(reduce, add), finish=Scan.without_rows)
    encoding, sample, used = learn_from_partitions(request, read, allow_classes, hierarchical)
    source = PartitionedRows(
        partitions.only(used.sizes),
        ChunkReader(encoding, used.sizes, used.checksums),
        used.log_weight,
        len(used.groups),
        used.groups if len(used.groups) <= MOST_DEALT_GROUPS else None,
    )
    # With the intercept and the response. The summary of fewer rows would be those rows.
    if source.count <= (columns := encoding.spec.layout.bounds[-1] + 2):
        raise FormulaicSelectError(
            f"A Dask DataFrame needs more than {columns:,} rows for this formula, and has "
            f"{source.count:,}: pass data.compute()."
        )
    if request.groups is None:
        used.copies.check()
    return encoding.spec, sample, source


def held_out_source(spec: Spec, frame: "DataFrame", weights: str | None) -> PartitionedRows:
    encoding, partitions = Encoding(spec, weights, unseen="average"), Partitions.of(frame)
    found = partitions.reduce(partial(_tally, encoding), partial(reduce, or_))
    if found is None:
        raise FormulaicSelectError("test has no complete row of positive weight.")
    sizes, checksums, unseen = (
        dict(zip(found, own, strict=True)) for own in zip(*found.values(), strict=True)
    )
    reader = ChunkReader(encoding, sizes, checksums)
    return PartitionedRows(partitions.only(sizes), reader, unseen=sum(unseen.values()))


def _tally(
    encoding: Encoding, frame: pd.DataFrame, number: int
) -> dict[int, tuple[int, ...]] | None:
    """The rows used, the checksum, and the rows with a new level."""
    content = content_hashes(frame)
    chunk = encoding(frame, content)
    return None if chunk is None else {number: (len(chunk.y), checksum(content), chunk.unseen)}
