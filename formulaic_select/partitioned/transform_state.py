"""What each learner of the formula takes from one partition, and then makes of them all.

Each collector has its learner's arguments. A learner without one needs all rows at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..formula.functions import factors, splines, transforms
from ..formula.functions.expression import Transform
from ..formula.functions.levels import Declared, undeclared
from ..formula.functions.namespace import LEARNERS
from ..formula.functions.operators import floats
from ..formula.functions.transforms import Polynomial, Scaling, Statistic, summarised, variables_of
from ..limits import MOST_LEVELS
from .digests import Ends, Moments, Quadrature
from .level_counts import LevelCounts

NO_QUANTILES = (
    "its knots would be quantiles, which need all rows at once and not a Dask DataFrame's "
    "partitions. Give knots= in place of df"
)
TOO_MANY_LEVELS = (
    f"it has more than the limit of {MOST_LEVELS:,} levels. Merge the rare ones, or pass the "
    "column as groups="
)


@dataclass(frozen=True, eq=False)
class TransformState:
    digests: Sequence[Any]  # none if the learner needs nothing of the rows
    learn: Callable[..., Transform]  # from the digests of all partitions
    # It takes the transform's place meanwhile, and is missing in the same rows.
    placeholder: Transform

    def __add__(self, other: "TransformState") -> "TransformState":
        pairs = zip(self.digests, other.digests, strict=True)
        return replace(self, digests=[own + others for own, others in pairs])

    def transform(self) -> Transform:
        return self.learn(*self.digests)


def _known(transform: Transform) -> TransformState:
    return TransformState([], lambda: transform, transform)


def _as_numbers(*arguments: Any) -> Floats:
    return floats(arguments[0])


def _as_variables(*arguments: Any) -> Floats:
    return np.column_stack(variables_of(arguments))


def _as_levels(x: Any, *_: Any) -> Declared:
    return Declared(pd.Series(undeclared(x)))


def _from_moments(x: Any, learn: Callable[[Moments], Transform]) -> TransformState:
    def checked(moments: Moments) -> Transform:
        if not (np.all(moments.count) and np.isfinite(moments.total).all()):
            raise ValueError("what it is given is infinite in some rows, or missing in all")
        return learn(moments)

    return TransformState([Moments.of(floats(x))], checked, _as_numbers)


def _scale(x: Any, center: Any = True, scale: Any = True) -> TransformState:
    def learn(moments: Moments) -> Scaling:
        centre = moments.mean if center is True else floats(center)
        if scale is not True:
            return Scaling(centre, 1.0 if scale is False else floats(scale))
        squares = moments.squares + moments.count * (moments.mean - centre) ** 2
        return Scaling(centre, np.sqrt(squares / np.maximum(moments.count - 1, 1)))

    return _from_moments(x, learn)


def _center(x: Any) -> TransformState:
    return _scale(x, scale=False)


def _standardize(
    x: Any, center: bool = True, rescale: bool = True, ddof: int = 0
) -> TransformState:
    def learn(moments: Moments) -> Scaling:
        divisor = np.sqrt(moments.variance(ddof)) if rescale else 1.0
        return Scaling(moments.mean if center else 0.0, divisor)

    return _from_moments(x, learn)


def _moment(name: str, compute: Callable[[Moments], Floats]) -> Callable[..., TransformState]:
    def collect(x: Any, *others: Any, na_rm: bool = True) -> TransformState:
        values = summarised(x, na_rm)
        LEARNERS[name](values[:2], *others)  # for its refusals
        if values.dtype.kind in "mM":
            raise TypeError(f"on a Dask DataFrame, {name} takes numbers. Use as.numeric()")
        return _from_moments(values, lambda moments: Statistic(compute(moments)))

    return collect


def _extreme(name: str, x: Any, *others: Any, na_rm: bool = True) -> TransformState:
    ends = Ends.of(summarised(x, na_rm))
    LEARNERS[name](ends.values, *others)  # for its refusals
    return TransformState([ends], lambda whole: LEARNERS[name](whole.values), _as_numbers)


def _from_ends(name: str, x: Any, *more: Any, **options: Any) -> TransformState:
    def learn(ends: Ends) -> Transform:
        return LEARNERS[name](ends.values, *more, **options)

    return TransformState([Ends.of(pd.Series(floats(x)))], learn, _as_numbers)


def _from_levels(name: str, x: Any, *more: Any, **options: Any) -> TransformState:
    def learn(counts: LevelCounts) -> Transform:
        if counts.is_sample:
            raise ValueError(TOO_MANY_LEVELS)
        return LEARNERS[name](counts.levels, *more, **options)

    return TransformState([LevelCounts.of(_as_levels(x))], learn, _as_levels)


def _cut(x: Any, breaks: Any, *more: Any, **options: Any) -> TransformState:
    has_dates = pd.Series(undeclared(x)).dtype.kind in "mM"  # which cut refuses
    if np.size(breaks) > 1 or has_dates:
        return _known(factors.cut(x, breaks, *more, **options))
    return _from_ends("cut", x, breaks, *more, **options)


def _spline(
    name: str, x: Any, df: int | None = None, knots: Any = None, *more: Any, **options: Any
) -> TransformState:
    if knots is None and df is not None:
        raise ValueError(NO_QUANTILES)
    _check_constraints(*more, *options.values())
    return _from_ends(name, x, df, knots, *more, **options)


def _tensor_product(*bases: Any, constraints: Any = None) -> TransformState:
    _check_constraints(constraints)
    return _known(splines.te(*bases, constraints=constraints))


def _check_constraints(*options: Any) -> None:
    if any(isinstance(option, str) and option == "center" for option in options):
        raise ValueError("a Dask DataFrame cannot take constraints='center'. Leave that out")


def _poly(*arguments: Any, degree: float = 1, raw: bool = False) -> TransformState:
    powers = transforms.poly(*arguments, degree=degree, raw=True)
    if raw:
        return _known(powers)

    def learn(*rules: Quadrature) -> Polynomial:
        return Polynomial(powers.degree, [rule.recurrence(powers.degree) for rule in rules])

    columns = [x[~np.isnan(x)] for x in variables_of(arguments)]
    if any(np.isinf(x).any() for x in columns):
        raise ValueError("what it is given is infinite in some rows, or missing in all")
    rules = [Quadrature.of(x, np.ones(len(x)), powers.degree) for x in columns]
    return TransformState(rules, learn, _as_variables)


COLLECTORS: dict[str, Callable[..., TransformState]] = {
    "center": _center,
    "scale": _scale,
    "standardize": _standardize,
    "mean": _moment("mean", lambda moments: moments.mean),
    "sd": _moment("sd", lambda moments: np.sqrt(moments.variance())),
    "sum": _moment("sum", lambda moments: moments.total),
    "var": _moment("var", Moments.variance),
    "cut": _cut,
    "poly": _poly,
    "te": _tensor_product,
    **{name: partial(_extreme, name) for name in ("min", "max")},
    **{name: partial(_spline, name) for name in ("bs", "ns", "cr", "cc")},
    **{
        name: partial(_from_levels, name)
        for name in ("factor", "ordered", "as_factor", "as_ordered", "relevel")
    },
}
