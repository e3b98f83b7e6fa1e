"""What a formula may call: R's usual functions, and patsy's."""

from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import patsy

from .declared import Declared, declare, flattened, level_text
from .operators import OPERATORS, number
from .transforms import TRANSFORMS

MOST_SEQUENCE = 1_000_000


def factor(x: Any, levels: Any = None, labels: Any = None, ordered: bool = False) -> Declared:
    return declare(x, levels=levels, labels=labels)


def interaction(*factors: Any) -> Declared:
    texts = [pd.Series(declare(x).values).astype(object).map(level_text) for x in factors]
    return Declared(reduce(lambda joined, text: joined + "." + text, texts))


def as_numeric(x: Any) -> Any:
    if isinstance(x, Declared) or (x := pd.Series(x)).dtype == "category":
        raise ValueError(
            "a factor's numbers could be its codes or its labels: convert it in pandas"
        )
    if x.dtype.kind == "M":
        x = x - pd.Timestamp(0, tz=x.dt.tz)
    return x / pd.Timedelta(days=1) if x.dtype.kind == "m" else x.astype(float)


def log(x: Any, base: float | None = None) -> Any:
    return np.log(number(x)) / (1.0 if base is None else np.log(base))


def rounded(x: Any, digits: int = 0) -> np.ndarray:
    # np.round scales first, and so takes 3.15, which is stored a little below that, up to 3.2.
    return np.array([round(value, digits) for value in np.ravel(x).tolist()], dtype=float)


def seq(first: float, last: float, by: float | None = None) -> np.ndarray:
    step = by or (1 if last >= first else -1)
    if (last - first) / step > MOST_SEQUENCE:
        raise ValueError(f"a sequence may have {MOST_SEQUENCE:,} values")
    return first + step * np.arange(np.floor((last - first) / step + 1e-10) + 1)


FUNCTIONS: dict[str, Any] = {
    **OPERATORS,
    **TRANSFORMS,
    **{name: getattr(np, name) for name in ("sqrt", "exp", "expm1", "log2", "log10", "log1p")},
    **{name: getattr(np, name) for name in ("abs", "sign", "floor", "trunc", "pi")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    **{name: getattr(patsy, name) for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")},
    **{f"contr_{n.lower()}": getattr(patsy, n) for n in ("Treatment", "Sum", "Helmert", "Poly")},
    **dict.fromkeys(("factor", "as_factor", "ordered", "as_ordered", "as_character"), factor),
    **dict.fromkeys(("as_numeric", "as_double"), as_numeric),
    **dict.fromkeys(("I", "offset"), lambda x: x),
    **{kind.__name__: kind for kind in (int, float, str, bool)},
    "T": True,
    "F": False,
    "Inf": np.inf,
    "NA": np.nan,
    "np": np,
    "pd": pd,
    "as_integer": lambda x: np.trunc(as_numeric(x)),
    "as_logical": lambda x: as_numeric(x) != 0,
    "C": lambda data, contrast=None, levels=None: declare(data, contrast=contrast, levels=levels),
    "c": flattened,
    "cbind": lambda *columns: np.column_stack(columns),
    "ceiling": np.ceil,
    "ifelse": np.where,
    "interaction": interaction,
    "log": log,
    "pmax": lambda *values: reduce(np.maximum, values),
    "pmin": lambda *values: reduce(np.minimum, values),
    "relevel": lambda x, ref: declare(x, reference=ref),
    "round": rounded,
    "seq": seq,
}
