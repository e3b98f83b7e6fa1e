"""A formula that takes its writer's names along, through `clone` and to other processes."""

import re
from collections.abc import Mapping
from typing import Any

import cloudpickle

from ..formula.functions.caller import callers_names

# What stands on the stack between a user's code and an estimator, in any worker.
GO_BETWEENS = ("sklearn", "joblib", "multiprocessing", "threading", "runpy")


class Formula(str):
    """A formula that remembers the functions and values that it names, as one in R does.

    An estimator makes one of any text that it is given. Make your own only for a grid of formulas
    that call your functions in other processes.

    Parameters
    ----------
    text : str
    names : dict, optional
        Values for the names that are not defined where the formula is made.

    Examples
    --------
    >>> from formulaic_select.sklearn import Formula
    >>> Formula("~ poly(hp, degree)", {"degree": 2}).names["degree"]
    2
    """

    names: dict[str, Any]

    def __new__(cls, text: str, names: Mapping[str, Any] | None = None) -> "Formula":
        formula = super().__new__(cls, text)
        scope = {**(names or {}), **callers_names(GO_BETWEENS)}
        # Outside calls and brackets, a name can only be a column.
        code = "".join(re.findall(r"[\w.]*[(\[].*[)\]]", text, re.DOTALL))
        wanted = ["__name__", *re.findall(r"\w+", code)]
        formula.names = {name: scope[name] for name in wanted if name in scope}
        return formula

    def __deepcopy__(self, memo: dict[int, Any]) -> "Formula":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle carries the user's functions, which another process could not import.
        return str.__new__, (type(self), str(self)), cloudpickle.dumps(self.names)

    def __setstate__(self, names: bytes) -> None:
        self.names = cloudpickle.loads(names)
