"""What a report says of which rows are independent: in its header, and in its checks."""

import numpy as np

from ..data.design import Design
from ..data.plans import BlockFolds
from ..errors import counted

ENOUGH_GROUPS, ENOUGH_ROWS_OF_TRIALS = 10, 20


def units_in_header(design: Design) -> str:
    """The end of the header's sentence on rows, before its full stop."""
    source = design.source
    if source.unit_kind == "blocks":
        return f", in {source.unit_count:,} blocks of consecutive rows"
    return f", in {counted(source.unit_count, 'group')}" if design.is_grouped else ""


def unit_checks(design: Design, vcov: str | None) -> dict[str, str]:
    """Sentences by the name of their check. `vcov` is None where no errors are shown."""
    return {
        "copies": _copies(design),
        "order": _order(design, vcov),
        "few_groups": _few_groups(design) if vcov == "robust" else "",
    }


def _order(design: Design, vcov: str | None) -> str:
    if not (design.is_in_memory and (order := design.rows.dependence.order)):
        return ""
    seen = f"Neighbouring rows are alike (residual correlation {min(order.correlation, 0.99):.2f})"
    if order.is_near_random_walk:
        stars = "the stars cannot be trusted" if vcov == "ordinary" else "there are no stars"
        return (
            f"{seen}, as in a random walk, so {stars} and folds are too kind: fit data.diff(), "
            "with cv=TimeSeriesSplit(). For a panel name groups=, and shuffle rows that are only "
            "sorted."
        )
    unheeded = []
    if vcov == "ordinary":
        unheeded.append("ordinary errors are too small")
    if design.scheme and not isinstance(design.scheme, BlockFolds):
        unheeded.append("a cv that parts neighbours is too kind")
    effect = " and ".join(unheeded) or "errors and folds go by blocks of rows"
    return (
        f"{seen}, so {effect}: for a panel, name groups=, and to predict later rows, use "
        "cv=TimeSeriesSplit()."
    )


def _few_groups(design: Design) -> str:
    count = design.source.unit_count
    if design.family.has_trials and not design.is_grouped and count < ENOUGH_ROWS_OF_TRIALS:
        return (
            f"Each of the {count} rows counts as one unit, whatever its trials: if those are "
            "independent cases, give successes and failures rows of their own, and use counts=."
        )
    if not design.is_grouped or count >= ENOUGH_GROUPS:
        return ""
    return (
        f"The errors are clustered in only {counted(count, 'group')}, too few to measure them "
        "well: if only these groups matter, make them a factor in place of groups=."
    )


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
