"""The sizes past which a design is refused, before the memory is spent."""

from typing import NamedTuple

from .errors import FormulaicSelectError

MOST_BYTES = 28e9
COPIES, COPIES_IN_A_GLM = 3, 6  # of the design, as tests/benchmarks/memory.py finds them
MOST_COLUMNS = 2_000_000
MOST_BASIS_COLUMNS = 1000  # of one spline or polynomial
MOST_LEVELS = 10_000
# Beyond these sizes, squares overflow or vanish.
LARGEST, SMALLEST = 1e140, 1e-140


class Words(NamedTuple):
    subject: str
    way_out: str


OF_A_DESIGN = Words("A design", "Use fewer terms, merge rare levels or fit a sample of the rows.")
OF_A_PARTITION = Words("A partition", "Use more partitions or fewer terms, or merge rare levels.")
OF_NEW_ROWS = Words("New data", "Pass fewer rows at a time.")


def bytes_needed(rows: int, columns: int, copies: int = COPIES) -> float:
    """For a whole report: copies of the design and of its root, squares, vectors and names."""
    side = min(rows, columns)
    return 8 * ((copies * rows + 5 * side + 150) * columns + 24 * side**2 + 50 * rows)


def check_size(rows: int, columns: int, words: Words | None = None, copies: int = COPIES) -> None:
    needed = bytes_needed(rows, columns, copies)
    if needed > MOST_BYTES or columns > MOST_COLUMNS:
        subject, way_out = words or words_for(rows, columns)
        raise FormulaicSelectError(
            f"{subject} of {rows:,} rows and {columns:,} columns could need "
            f"{needed / 1e9:,.1f} GB. The limits are {MOST_BYTES / 1e9:g} GB and "
            f"{MOST_COLUMNS:,} columns. {way_out}"
        )


def words_for(rows: int, columns: int) -> Words:
    """Dask is offered only where the rows are what is too large."""
    if rows <= columns or bytes_needed(columns, columns) > MOST_BYTES:
        return OF_A_DESIGN
    dask = "For least squares, a Dask DataFrame can have any number of rows."
    return OF_A_DESIGN._replace(way_out=f"{OF_A_DESIGN.way_out} {dask}")


def check_basis(rows: int, columns: float) -> None:
    if columns != int(columns) or not 1 <= columns <= MOST_BASIS_COLUMNS:
        raise ValueError(
            f"a spline or polynomial may have from 1 to {MOST_BASIS_COLUMNS:,} columns, "
            f"not {columns:,g}"
        )
    check_size(rows, int(columns))
