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
    """

    family: str
    errors: str | None
    selected: bool
    withheld: str
    converged: bool
    uncentred: bool
    sample: SampleDescription = field(repr=False)


class Shown(Protocol):
    """What tables and plots read of a fit."""

    @property
    def statistics(self) -> pd.Series: ...

    @property
    def glance(self) -> Glance: ...

    def tidy(self, tests: bool = True) -> pd.DataFrame: ...
