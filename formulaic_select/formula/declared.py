"""Values that the user has called a factor, with C(), factor() or relevel()."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Declared:
    """The options wait until the training rows' levels are known."""

    values: Any
    levels: Any = None
    labels: Any = None
    reference: Any = None
    contrast: Any = None


def declare(x: Any, **options: Any) -> Declared:
    given = {name: value for name, value in options.items() if value is not None}
    return replace(x if isinstance(x, Declared) else Declared(x), **given)


def level_text(level: Any) -> str:
    """A level as coefficients name it: 4 whether the column holds integers or floats."""
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)


def flattened(*values: Any) -> list[Any]:
    """R's c()."""
    return [cell for value in values for cell in np.asarray(value, dtype=object).ravel()]
