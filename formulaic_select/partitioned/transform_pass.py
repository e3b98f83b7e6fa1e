"""One pass, which learns the transforms whose arguments can be computed by now."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..errors import FormulaicSelectError
from ..formula.design.faults import noting
from ..formula.functions.expression import Expression, Transform
from ..formula.functions.factors import Bins
from ..formula.syntax.translate import Variable
from .digests import Extent
from .level_counts import LevelCounts
from .request import Request
from .scan import Scan, Scanner
from .transform_state import TransformState
from .used_rows import UsedRows

# It makes one pass, and gives the sum of the scans, or None if every partition is empty.
Read = Callable[[Scanner], Scan | None]


def make_pass(request: Request, read: Read) -> tuple[Scan, bool]:
    """The scan, and whether its used rows hold the expressions' final values."""
    orders = request.orders
    steps = [(v, step) for v, order in orders.items() for step in order.next_steps()]
    unfinished = {variable for variable, order in orders.items() if not order.is_finished}
    scanner = Scanner(request.formula, steps, request.weights, request.groups)
    scan = read(scanner)
    if scan is None or scan.rows < 2:
        rows = 0 if scan is None else scan.rows
        raise FormulaicSelectError(
            f"A fit needs at least 2 complete rows, and the data has {rows}."
        )
    is_final = scanner.counts_rows
    for variable, step in steps:
        if variable in scan.faults or variable not in unfinished:
            continue
        code = step.variable.code
        state = scan.states.get((variable, code))
        with noting(scan.faults, variable):
            transform = _learnt(replace(step, dtypes=scan.profile.dtypes_of(variable)), state)
            orders[variable].learnt[code] = transform
            if is_final and state and state.digests:
                used_rows = scan.used_rows.values()
                is_final = all(_restate(used, variable, transform) for used in used_rows)
    return scan, is_final


def _learnt(step: Expression, state: TransformState | None) -> Transform:
    try:
        if state is None:
            raise ValueError("what it is given is missing in all rows")
        with np.errstate(all="ignore"):
            return state.transform()
    except Exception as error:  # the options are the user's, and may be anything
        raise step.failure(error) from error


def _restate(used: UsedRows, variable: Variable, transform: Transform) -> bool:
    """Put the transform's values in place of its placeholder's, if they follow from those.

    Where they are at fault, the next pass finds a row to show in the refusal.
    """
    if variable in used.faults or isinstance(transform, Bins):
        return False
    seen = used.seen[variable]
    if isinstance(seen, LevelCounts):
        declared = transform(seen.values)
        used.seen[variable] = LevelCounts.of(declared, seen.repeats)
        return not declared.values.hasnans
    try:
        with np.errstate(all="ignore"):
            values = np.reshape(transform(seen.values), (2, -1))
    except ValueError:
        return False
    used.seen[variable] = Extent.of(values)
    return bool(np.isfinite(values).all())
