"""What a table needs to know of a fit."""

from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from .words import SampleDescription


@dataclass(frozen=True)
class Glance:
    """How a fit's numbers are to be read.

    Attributes
    ----------
    family : {"gaussian", "binomial", "poisson"}
    errors : {"robust", "clustered", "ordinary", None}
        None for a penalised fit.
    selected : bool
        Whether the data chose its terms.
    withheld : str
        Why it has no intervals or stars, or "" if it has.
    converged : bool
    uncentred : bool
        Whether R² is measured about zero, as it is without a constant.
    aliased : list of tuple of str
        Each set of terms that the data cannot tell apart.
    twins : dict
        From a selected column to those left out that are identical to it.
    """

    family: str
    errors: str | None
    selected: bool
    withheld: str
    converged: bool
    uncentred: bool
    sample: SampleDescription = field(repr=False)
    aliased: list[tuple[str, ...]] = field(default_factory=list)
    twins: dict[str, list[str]] = field(default_factory=dict)


class Shown(Protocol):
    """What tables and plots read of a fit."""

    @property
    def statistics(self) -> pd.Series: ...

    @property
    def glance(self) -> Glance: ...

    def tidy(self, tests: bool = True) -> pd.DataFrame: ...
