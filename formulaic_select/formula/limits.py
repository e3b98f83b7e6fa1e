"""The sizes past which a design is refused, before the memory is spent."""

import operator
from dataclasses import astuple, dataclass
from typing import NamedTuple

from ..errors import FormulaicSelectError

MOST_BYTES = 7e9  # leaves room for Python and its libraries on a machine of 8 GB
MOST_COLUMNS = 2_000_000
MOST_BASIS_COLUMNS = 1000  # of one spline or polynomial
MOST_LEVELS = 10_000
# Beyond these sizes, squares overflow or vanish.
LARGEST, SMALLEST = 1e140, 1e-140


@dataclass(frozen=True)
class Footprint:
    """The peak memory of some work, as a count of arrays of each size."""

    designs: float = 0
    roots: float = 0  # a summary's: a square if the design is tall, and its own size if it is wide
    squares: float = 0  # of the design's shorter side
    vectors: float = 0  # of one number a row

    def __add__(self, other: "Footprint") -> "Footprint":
        return Footprint(*map(operator.add, astuple(self), astuple(other)))

    def cells(self, rows: int, columns: int) -> float:
        side = min(rows, columns)
        sizes = rows * columns, side * columns, side**2, rows
        return sum(map(operator.mul, astuple(self), sizes))


# Each covers the most that tests/benchmarks/memory.py finds. These two are for making the design,
READING, COMPUTING = Footprint(designs=2, vectors=10), Footprint(designs=3, vectors=10)
# these are beside the design as it is held,
ONE_FIT = Footprint(roots=2, squares=8, vectors=30)
SEARCH = ONE_FIT + Footprint(squares=9)
TUNING = ONE_FIT + Footprint(squares=5)
LASSO = TUNING + Footprint(squares=10)
STATSMODELS = ONE_FIT + Footprint(designs=4)
# and these come on top of those.
VALIDATION, LIKELIHOOD = Footprint(roots=1, squares=6), Footprint(designs=1, squares=6, vectors=25)
FOLD_FITS = Footprint(roots=1, squares=8, vectors=30)  # of a search by cross-validation
PARTITIONS = Footprint(squares=20)  # the roots and cross-products of a Dask frame's folds
CELLS_A_NAME = 150  # for each column's place in tables
BLOCK_BYTES = 1e8  # for the pieces in which rows are read


class Words(NamedTuple):
    subject: str
    way_out: str
    work: str = "here"


OF_A_DESIGN = Words("A design", "Use fewer terms, merge rare levels or fit a sample of the rows.")
OF_A_PARTITION = Words("A partition", "Use more partitions or fewer terms, or merge rare levels.")
OF_NEW_ROWS = Words("New data", "Pass fewer rows at a time.")
OF_STATSMODELS = Words(
    "statsmodels' copy", "The fit's own inference(), predict() and diagnostics need far less."
)


def bytes_needed(rows: int, columns: int, work: Footprint, held_cells: float) -> float:
    return BLOCK_BYTES + 8 * (held_cells + work.cells(rows, columns) + CELLS_A_NAME * columns)


def check_size(
    rows: int, columns: int, work: Footprint, held_cells: float = 0, words: Words = OF_A_DESIGN
) -> None:
    needed = bytes_needed(rows, columns, work, held_cells)
    if needed > MOST_BYTES or columns > MOST_COLUMNS:
        raise FormulaicSelectError(
            f"{words.subject} of {rows:,} rows and {columns:,} columns could need "
            f"{needed / 1e9:,.1f} GB {words.work}. The limits are {MOST_BYTES / 1e9:g} GB and "
            f"{MOST_COLUMNS:,} columns. {words.way_out}"
        )


def words_for(rows: int, columns: int) -> Words:
    """Dask is offered only where the rows are what is too large."""
    squares_fit = bytes_needed(columns, columns, SEARCH + VALIDATION + PARTITIONS, 0) <= MOST_BYTES
    if not (rows > columns and squares_fit):
        return OF_A_DESIGN
    dask = "For least squares, a Dask DataFrame can have any number of rows."
    return OF_A_DESIGN._replace(way_out=f"{OF_A_DESIGN.way_out} {dask}")


def check_basis(rows: int, columns: float) -> None:
    if columns != int(columns) or not 1 <= columns <= MOST_BASIS_COLUMNS:
        raise ValueError(
            f"a spline or polynomial may have from 1 to {MOST_BASIS_COLUMNS:,} columns, "
            f"not {columns:,g}"
        )
    check_size(rows, int(columns), COMPUTING)
