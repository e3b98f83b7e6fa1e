"""Models of one report that are one fit, and so share a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import listed
from .fit import Fit
from .glance import Glance, Shown
from .regression import RegressionFit
from .words import OWN_NAMES, heading


@dataclass(frozen=True, eq=False)
class SharedColumn:
    fits: Sequence[RegressionFit]

    @property
    def glance(self) -> Glance:
        return self._lead.glance

    @property
    def statistics(self) -> pd.Series:
        return self._lead.statistics

    @property
    def bse(self) -> pd.Series:
        return self._lead.bse

    def tidy(self, tests: bool = True) -> pd.DataFrame:
        """With the greatest of the p-values, and the outermost ends of the intervals."""
        frame = self._lead.tidy(tests)
        for fit in self.fits if tests else []:
            other = fit.tidy().reindex(frame.index)
            for key, cautious in ("p_value", np.fmax), ("lower", np.fmin), ("upper", np.fmax):
                frame[key] = cautious(frame[key], other[key])
        return frame

    @cached_property
    def _lead(self) -> RegressionFit:
        """The fit whose notes speak for all: one that has intervals, and that the data chose."""
        return max(self.fits, key=lambda fit: (not fit.glance.withheld, fit.glance.selected))


def sharers(fits: Mapping[str, Fit]) -> dict[str, list[str]]:
    """From each column's heading to the names of its models."""
    columns: list[list[str]] = []
    for name, fit in fits.items():
        if column := next((own for own in columns if _are_one(fits[own[0]], fit)), None):
            column.append(name)
        else:
            columns.append([name])
    headed = {_heading(names): names for names in columns}
    if len(headed) < len(columns):  # the user's "Full" stands beside our "full"
        return {listed(names, len(names)): names for names in columns}
    return headed


def column_of(fits: Sequence[Fit]) -> Shown:
    unpenalized = [fit for fit in fits if isinstance(fit, RegressionFit)]
    return fits[0] if len(fits) == 1 else SharedColumn(unpenalized)


def _heading(names: Sequence[str]) -> str:
    """As "Forward and backward"."""
    first, *others = names
    later = [heading(name).lower() if name in OWN_NAMES else name for name in others]
    return listed([heading(first), *later], len(names))


def _are_one(first: Fit, second: Fit) -> bool:
    """The same terms can be coded or aliased otherwise, if they come in another order."""
    if not (isinstance(first, RegressionFit) and isinstance(second, RegressionFit)):
        return False
    if set(first.terms) != set(second.terms):
        return False
    return set(first.params.dropna().index) == set(second.params.dropna().index)
