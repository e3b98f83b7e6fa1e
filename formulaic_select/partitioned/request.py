"""A formula and its options, read against the names of a frame's columns."""

from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd

from ..errors import FormulaicSelectError
from ..formula.design.columns import Columns, column_positions
from ..formula.design.construction import check_is_text
from ..formula.design.faults import Fault, noting
from ..formula.design.sample import is_name
from ..formula.design.screening import check_response_apart
from ..formula.functions.caller import borrowed, callers_names
from ..formula.syntax.expanded import Formula
from ..formula.syntax.parser import parse
from ..formula.syntax.translate import Variable, column
from .transform_order import TransformOrder


class Request(NamedTuple):
    """What is asked of a frame, as far as its columns' names can tell."""

    formula: Formula
    orders: dict[Variable, TransformOrder]
    weights: str | None
    groups: str | None

    @property
    def columns(self) -> list[str]:
        reserved = [name for name in (self.weights, self.groups) if name is not None]
        return [*self.formula.columns(), *reserved]

    def narrowed_to(self, formula: Formula) -> "Request":
        wanted = {formula.response, *formula.computed}
        orders = {v: order for v, order in self.orders.items() if v in wanted}
        return self._replace(formula=formula, orders=orders)


def read_request(text: str, empty: pd.DataFrame, weights: Any, groups: Any) -> Request:
    """`empty` has the frame's columns. This must run in the caller's process, for their names."""
    check_is_text(text)
    positions = column_positions(empty)
    weights, groups = _name("weights", weights, positions), _name("groups", groups, positions)
    formula = parse(text, positions, [name for name in (weights, groups) if name is not None])
    check_response_apart(formula)
    Columns.read(empty, formula.columns(), positions)  # refuses a repeated name
    caller, response = callers_names(), formula.response
    orders, faults = {}, dict[Variable, Fault]()
    if response.code:
        orders[response] = TransformOrder(response, borrowed(response, caller, empty))
    for variable in formula.expressions:
        with noting(faults, variable):
            names = borrowed(variable, caller, empty)
            if variable in formula.computed:
                orders[variable] = TransformOrder(variable, names)
    if faults:  # with no formula to paste, since no row has been read to try one on
        raise FormulaicSelectError("\n".join(fault.sentence for fault in faults.values()))
    return Request(formula, orders, weights, groups)


def _name(argument: str, given: Any, columns: Collection[str]) -> str | None:
    if given is None:
        return None
    if not is_name(given):
        raise FormulaicSelectError(
            f"With a Dask DataFrame, {argument} must be a column's name. Add it with assign()."
        )
    try:
        return column(str(given), columns).name
    except FormulaicSelectError as error:
        raise FormulaicSelectError(f"{argument}={given!r}: {error}") from None
