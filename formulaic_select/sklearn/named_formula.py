"""A formula that takes its writer's names along, through `clone` and to other processes.

A search gives an estimator its formulas in a worker, where no code of the user's is on the stack.
A name that is missing there is refused, which is safe, unless the package has that name too. So
every definition that hides one of ours travels with a formula, whether or not it names it.
"""

import inspect
import os
import re
from collections.abc import Mapping
from operator import length_hint
from types import FrameType
from typing import Any

import cloudpickle
import numpy as np

from ..formula.functions.caller import ARRAYS, calling_frames, names_in, package_of
from ..formula.functions.namespace import FUNCTIONS

MOST_OPTION_VALUES = 1000  # more are data, and not knots or levels
QUOTED = re.compile(r"`[^`]*`|'[^']*'|\"[^\"]*\"")
VARIABLE = re.compile(r"(?<![\w.])\w+(?![\w.]*\s*=[^=]|\w)")  # no attribute, no argument's name
INSTALLED = re.compile(
    rf"(site|dist)-packages|^<frozen |^{re.escape(os.path.dirname(os.__file__) + os.sep)}"
)


class Formula(str):
    """A formula that remembers the functions and values that it names, as one in R does.

    An estimator makes one of any text that it is given. Make your own only for a grid of formulas
    that call your functions in other processes or threads.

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
    _hiding: dict[str, Any]  # for the formulas that may take its place
    _home: str  # the writer's package

    def __new__(cls, text: str, names: Mapping[str, Any] | None = None) -> "Formula":
        writer = next(calling_frames())
        return cls._made(text, names or {}, writer, package_of(writer))

    def replaced_by(self, text: str) -> "Formula":
        """Another formula of the same writer."""
        return self._made(text, self.names | self._hiding, self._users_frame(), self._home)

    @classmethod
    def _made(
        cls, text: str, given: Mapping[str, Any], frame: FrameType | None, home: str
    ) -> "Formula":
        formula, found = super().__new__(cls, text), names_in(frame)
        # Outside calls and brackets, a name can only be a column.
        code = "".join(re.findall(r"[\w.]*[(\[].*[)\]]", QUOTED.sub("", text), re.DOTALL))
        wanted = VARIABLE.findall(code)
        formula.names = {name: given[name] for name in wanted if name in given}
        formula.names |= {n: found[n] for n in wanted if n in found and not _is_data(n, found[n])}
        formula._hiding, formula._home = _hiding_ours({**given, **found}), home
        return formula

    def _users_frame(self) -> FrameType | None:
        """The nearest that is the writer's own, or of no installed library."""
        for frame in calling_frames():
            if package_of(frame) == self._home or not INSTALLED.search(frame.f_code.co_filename):
                return frame
        return None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Formula":
        """A search begins with `clone`, which is the last chance to see the user's definitions."""
        formula = self.replaced_by(str(self))
        formula.names = self.names
        return formula

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle carries the user's functions, which another process could not import.
        return str.__new__, (type(self), str(self)), cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))


def _hiding_ours(names: Mapping[str, Any]) -> dict[str, Any]:
    shared = {name: names[name] for name in FUNCTIONS if name in names}
    return {
        name: own for name, own in shared.items() if inspect.isfunction(own) or np.isscalar(own)
    }


def _is_data(name: str, value: object) -> bool:
    """A variable with a column's name and values must not end up in a pickle."""
    if not isinstance(value, ARRAYS):
        return False
    return length_hint(value) > MOST_OPTION_VALUES or str(getattr(value, "name", "")) == name
