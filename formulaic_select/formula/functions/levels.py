"""A factor's levels: how they are found, written and matched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Ints


@dataclass(frozen=True)
class Declared:
    """Values that the formula itself has called a factor, so that they are not second-guessed."""

    values: pd.Series
    contrast: Any = None


def undeclared(x: Any) -> Any:
    return x.values if isinstance(x, Declared) else x


def is_categorical(x: Any) -> bool:
    return isinstance(getattr(x, "dtype", None), pd.CategoricalDtype)


def flattened(*values: Any) -> list[Any]:
    """R's c()."""
    return [cell for value in values for cell in np.asarray(value, dtype=object).ravel()]


def tidy(level: Any) -> str | int | float:
    """A level as a plain number or text: 4 whether the column holds integers or floats."""
    if isinstance(level, np.number | np.bool_ | np.str_):
        level = level.item()
    if isinstance(level, float) and level.is_integer():
        return int(level)
    if isinstance(level, pd.Timestamp):
        return str(level).removesuffix(" 00:00:00")
    return level if isinstance(level, str | int | float) else str(level)


def r_text(level: Any) -> str:
    """A value as R's as.character() writes it. R matches levels by this text."""
    level = tidy(level)
    if isinstance(level, bool):
        return str(level).upper()
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def find_levels(values: Any) -> tuple[Ints, list[Any]]:
    """The code of each row, -1 if it is missing, and the levels that occur, in their order."""
    codes, levels = pd.factorize(pd.Series(undeclared(values)), sort=True)
    return codes, list(levels)


def level_codes(values: Any, levels: Sequence[Any]) -> Ints:
    """Where each row's value stands among the levels, or -1."""
    known: dict[Any, int] = {}
    for spell in (r_text, tidy, str):
        for code, level in enumerate(levels):
            known.setdefault(spell(level), code)
    values = undeclared(values)
    column = values if isinstance(values, pd.Series) else pd.Series(values)
    codes, found = column.array.factorize()
    places = [known.get(r_text(level), known.get(tidy(level), -1)) for level in found]
    return np.array([*places, -1])[codes]


def categorical(codes: Ints, labels: Sequence[Any], ordered: bool = False) -> pd.Series:
    """As in R, levels with the same label become one."""
    distinct: dict[str, Any] = {}
    for label in labels:
        distinct.setdefault(r_text(label), tidy(label))
    places = {text: place for place, text in enumerate(distinct)}
    merged = np.array([*(places[r_text(label)] for label in labels), -1])
    categories = pd.Index(list(distinct.values()), dtype=object)
    return pd.Series(pd.Categorical.from_codes(merged[codes], categories, ordered))


def with_levels(values: Any, levels: Sequence[Any], ordered: bool) -> pd.Series:
    """The values as a factor of these levels. Other values follow them, and leave it unordered."""
    values = pd.Series(undeclared(values))
    unseen = find_levels(values[level_codes(values, levels) < 0])[1]
    levels = [*levels, *unseen]
    return categorical(level_codes(values, levels), levels, ordered and not unseen)
