"""The package's one error, and the checks of arguments that raise it."""

import math
import reprlib
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from .arrays import Floats


class FormulaicSelectError(ValueError):
    """A formula, a column or an argument cannot be used. The message gives the way out."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, or nothing where none is near."""
    folded = {name.casefold().strip(): name for name in known}
    nearest = get_close_matches(word.casefold().strip(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""


def listed(words: Sequence[str], most: int = 8) -> str:
    """``a, b and c``, with a count in place of the words past `most`."""
    shown = [*words[:most], f"{len(words) - most:,} more"] if len(words) > most + 1 else words
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    """``1 row`` or ``2 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def as_names(given: object) -> list[str]:
    """One name or several, as a list."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(name) for name in given]
    return [str(given)]


def as_numbers(argument: str, given: Any) -> Floats:
    cells = np.asarray(given, dtype=object)
    if not all(isinstance(cell, Real) and math.isfinite(cell) for cell in cells.flat):
        raise FormulaicSelectError(
            f"{argument} must hold finite numbers, not {reprlib.repr(given)}."
        )
    return cells.astype(float)


def check_choice(argument: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise FormulaicSelectError(
            f"{argument} must be one of {', '.join(map(repr, choices))}, not {value!r}."
            + did_you_mean(str(value), choices)
        )


def check_count(argument: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise FormulaicSelectError(
            f"{argument} must be a whole number, {least} or more, not {value!r}."
        )


def check_share(argument: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise FormulaicSelectError(f"{argument} must be a number between 0 and 1, not {value!r}.")
