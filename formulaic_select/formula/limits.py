"""The sizes past which a design is refused, before the memory is spent."""

from typing import NamedTuple

from ..errors import FormulaicSelectError

MOST_BYTES = 7e9  # leaves room for Python and its libraries on a machine of 8 GB
MOST_COLUMNS = 2_000_000
MOST_BASIS_COLUMNS = 1000  # of one spline or polynomial
MOST_LEVELS = 10_000
# Beyond these sizes, squares overflow or vanish.
LARGEST, SMALLEST = 1e140, 1e-140


class Footprint(NamedTuple):
    """The peak memory of some work: copies of the design, and squares of its shorter side."""

    copies: int
    squares: int


# These were measured, with printing. Work on tall data needs the squares, and on wide the copies.
ONE_FIT = Footprint(2, 10)
SELECTING_FROM_TALL, RESAMPLING_WIDE = Footprint(2, 33), Footprint(6, 10)


def check_size(rows: int, columns: int, extra_cells: int = 0, work: Footprint = ONE_FIT) -> None:
    cells = work.copies * rows * columns + work.squares * min(rows, columns) ** 2 + extra_cells
    if 8 * cells > MOST_BYTES or columns > MOST_COLUMNS:
        raise FormulaicSelectError(
            f"A design of {rows:,} rows and {columns:,} columns would need "
            f"{8 * cells / 1e9:,.1f} GB here. The limits are {MOST_BYTES / 1e9:g} GB and "
            f"{MOST_COLUMNS:,} columns. Use fewer terms, merge rare levels, fit a sample of the "
            "rows or, for many rows, pass a Dask DataFrame."
        )


def check_basis(rows: int, columns: float) -> None:
    if columns != int(columns) or not 1 <= columns <= MOST_BASIS_COLUMNS:
        raise ValueError(
            f"a spline or polynomial may have from 1 to {MOST_BASIS_COLUMNS:,} columns, "
            f"not {columns:,g}"
        )
    # Computing a basis takes about two more copies of it.
    check_size(rows, int(columns), extra_cells=2 * rows * int(columns))
