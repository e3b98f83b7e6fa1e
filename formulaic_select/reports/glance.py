"""What a table needs to know of a fit as a whole."""

from dataclasses import dataclass, field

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
