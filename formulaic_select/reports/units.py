"""What a report says of which rows are independent: in its header, and in its checks."""

import numpy as np

from ..data.design import Design
from ..data.plans import BlockFolds, GivenSplits
from ..errors import counted, listed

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
    is_walk, is_ordinary, scheme = order.is_near_random_walk, vcov == "ordinary", design.scheme
    if is_walk:
        seen += ", as in a random walk"
        effects = ["the stars cannot be trusted" if is_ordinary else "there are no stars"]
    else:
        effects = ["ordinary errors are too small" if is_ordinary else "errors go by blocks"]
    for_series = ["fit data.diff()"] if is_walk else []
    if not (isinstance(scheme, GivenSplits) and scheme.goes_forward):
        for_series.append("use cv=TimeSeriesSplit()")
        is_fair = not is_walk and (scheme is None or isinstance(scheme, BlockFolds))
        effects.append("folds keep blocks whole" if is_fair else "the folds may be too kind")
    series = f" for a series, {listed(for_series)};" if for_series else ""
    return (
        f"{seen}, so {listed(effects)}: for a panel, name groups=;{series} if the order means "
        "nothing, pass groups=range(len(data))."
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
        f"learnability: drop {them} if that is a mistake, or pass groups=range(len(data)) if all "
        "rows are separate cases."
    )
