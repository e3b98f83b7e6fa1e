"""Which result class shows which kind of model."""

from ..inference.fitted import Fitted
from ..procedures.best_subset import BestSubset
from ..procedures.stepwise import Stepwise
from .fit import Fit
from .penalized import PenalizedFit
from .regression import RegressionFit
from .selection import SearchFit, SubsetFit

# A procedure that is not listed gets the plain result of its kind.
SPECIAL_RESULTS: dict[type, type[RegressionFit]] = {Stepwise: SearchFit, BestSubset: SubsetFit}


def result_of(fitted: Fitted) -> Fit:
    if fitted.is_penalized:
        return PenalizedFit(fitted)
    return SPECIAL_RESULTS.get(type(fitted.procedure), RegressionFit)(fitted)
