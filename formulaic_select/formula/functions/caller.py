"""The names that a formula takes from the code that wrote it."""

import copy
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from operator import length_hint
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from ...errors import FormulaicSelectError, did_you_mean
from ..syntax.translate import R_FAMILIES, Variable, first_columns
from .equivalents import EQUIVALENTS
from .namespace import FUNCTIONS

PACKAGE = __name__.partition(".")[0]
COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
ARRAYS = (list, np.ndarray, pd.Series, pd.DataFrame)

_given_names: ContextVar[Mapping[str, Any] | None] = ContextVar("given_names", default=None)


@contextmanager
def as_caller(names: Mapping[str, Any]) -> Iterator[None]:
    """Stand in for the caller, for a formula that is fitted far from where it was written."""
    token = _given_names.set(names)
    try:
        yield
    finally:
        _given_names.reset(token)


def callers_names() -> Mapping[str, Any]:
    """The variables of the nearest caller outside this package."""
    given = _given_names.get()
    return names_in(next(calling_frames(), None)) if given is None else given


def calling_frames() -> Iterator[FrameType]:
    """Those outside this package, from the nearest."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if package_of(frame) != PACKAGE:
            yield frame


def names_in(frame: FrameType | None) -> dict[str, Any]:
    """The frame's own function hides ours, as in R, but an import such as math.log does not."""
    if frame is None:
        return {}
    names, outer = dict(frame.f_globals), frame.f_back
    # A comprehension has a frame of its own, without its function's variables.
    if frame.f_code.co_name in COMPREHENSIONS and outer and outer.f_globals is frame.f_globals:
        names.update(outer.f_locals)
    names.update(frame.f_locals)
    for name in names.keys() & FUNCTIONS.keys():
        value = names[name]
        is_own = inspect.isfunction(value) and value.__module__ == names.get("__name__")
        if callable(value) and not is_own:
            del names[name]
    return names


def package_of(frame: FrameType) -> str:
    """A module that runs as __main__ has its real name in its spec."""
    spec = frame.f_globals.get("__spec__")
    return (spec.name if spec else frame.f_globals.get("__name__", "")).partition(".")[0]


def borrowed(variable: Variable, caller: Mapping[str, Any], frame: pd.DataFrame) -> dict[str, Any]:
    """What the variable's code takes from the caller, as it is now."""
    taken = {}
    for name in variable.free_names:
        if name in caller and (name not in FUNCTIONS or _hides_ours(name, variable, caller[name])):
            value = caller[name]
            if isinstance(value, ARRAYS) and length_hint(value) == len(frame):
                raise FormulaicSelectError(
                    f"In {variable.name}, {name!r} is not a column, so its rows cannot be matched "
                    "to the data's. Name the column itself, or add the values to the DataFrame."
                )
            taken[name] = copy.deepcopy(value) if isinstance(value, (*ARRAYS, dict, set)) else value
        elif name not in FUNCTIONS:
            raise _unknown(name, variable, list(map(str, frame.columns)))
    if not variable.columns:
        raise FormulaicSelectError(
            f"{variable.name} uses no column of the data. Add its values to the DataFrame."
        )
    return taken


def _unknown(name: str, variable: Variable, columns: list[str]) -> FormulaicSelectError:
    if not _is_called(name, variable):
        advice = did_you_mean(name, columns) or first_columns(columns)
    elif name in EQUIVALENTS:
        advice = f" The nearest here is {EQUIVALENTS[name]}."
    else:
        functions = [_as_typed(known) for known in FUNCTIONS if not known.startswith("_")]
        advice = did_you_mean(_as_typed(name), functions) or " Compute the column beforehand."
    return FormulaicSelectError(
        f"In {variable.name}, {_as_typed(name)!r} is neither a column, nor a known function, nor "
        f"defined where the formula is used.{advice}"
    )


def _as_typed(name: str) -> str:
    dotted = name.replace("_", ".")
    return dotted if dotted.startswith(R_FAMILIES) else name


def _hides_ours(name: str, variable: Variable, value: object) -> bool:
    """As in R, a call passes over a value that is no function."""
    return callable(value) or not _is_called(name, variable)


def _is_called(name: str, variable: Variable) -> bool:
    return bool(re.search(rf"\b{name}\(", variable.code))
