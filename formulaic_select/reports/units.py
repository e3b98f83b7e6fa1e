"""What a report says of which rows are independent: in its header, and in its checks."""

import numpy as np

from ..data.design import Design
from ..errors import counted


def units_in_header(design: Design) -> str:
    """The end of the header's sentence on rows, before its full stop."""
    return f", in {counted(design.source.unit_count, 'group')}" if design.is_grouped else ""


def unit_checks(design: Design, vcov: str | None) -> dict[str, str]:
    """Sentences by the name of their check. `vcov` is None where no errors are shown."""
    return {"copies": _copies(design)}


def _copies(design: Design) -> str:
    if not (count := design.count - design.distinct):
        return ""
    copies, label = design.rows.copies, design.sample.label
    copy = int(np.argmax(copies != np.arange(len(copies))))  # up to it, every row is an original
    first, second = copies[copy], copy
    is_exact = np.array_equal(design.rows.x[first], design.rows.x[second])
    identical = "identical" if is_exact else "nearly identical"
    if count == 1:
        seen, them = f"Row {label(second)} is {identical} to row {label(first)}", "it"
        seen += " in the formula's columns, and counts"
    else:
        seen, them = f"{count:,} rows are {identical} to an earlier one", "them"
        seen += f" in the formula's columns, as row {label(second)} is to row {label(first)},"
        seen += " and count"
    return (
        f"{seen} in the coefficients but not as new evidence in splits, robust errors or "
        f"learnability: if that is a mistake in the data, drop {them}."
    )
