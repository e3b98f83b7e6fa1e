"""The sizes past which a design is refused, before the memory is spent."""

from ..errors import FormulaicSelectError

MOST_BYTES = 7e9  # leaves room for Python and its libraries on a machine of 8 GB
MOST_COLUMNS = 2_000_000
MOST_BASIS_COLUMNS = 1000  # of one spline or polynomial
MOST_LEVELS = 10_000
# Beyond these sizes, squares overflow or vanish.
LARGEST, SMALLEST = 1e140, 1e-140


def check_size(rows: int, columns: int, extra_cells: int = 0) -> None:
    """A fit holds up to two copies of the design, and about six squares of its shorter side."""
    needed = 8 * (2 * rows * columns + 6 * min(rows, columns) ** 2 + extra_cells)
    if needed > MOST_BYTES or columns > MOST_COLUMNS:
        raise FormulaicSelectError(
            f"A design of {rows:,} rows and {columns:,} columns would need {needed / 1e9:,.1f} GB. "
            f"The limits are {MOST_BYTES / 1e9:g} GB and {MOST_COLUMNS:,} columns. Use fewer "
            "terms, merge rare levels, or fit a sample of the rows."
        )


def check_basis(rows: int, columns: float) -> None:
    if columns != int(columns) or not 1 <= columns <= MOST_BASIS_COLUMNS:
        raise ValueError(
            f"a spline or polynomial may have from 1 to {MOST_BASIS_COLUMNS:,} columns, "
            f"not {columns:,g}"
        )
    # Computing a basis takes about two more copies of it.
    check_size(rows, int(columns), extra_cells=2 * rows * int(columns))
