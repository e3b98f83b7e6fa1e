"""Forward and backward selection from R-style formulas, with honest p-values and errors."""

from .comparison.report import compare
from .data.schemes import Bootstrap, KFold, LeaveOneOut, MonteCarlo
from .errors import FormulaicSelectError
from .evaluation.ceiling.report import learnability
from .examples import load_dataset
from .models.least_squares import ols
from .models.side_by_side import table
from .resampling.tuned_ridge import ridge
from .resampling.validation import cross_validate
from .selection.bias import omitted_variable_bias
from .selection.criteria import PValue
from .selection.searches import backward, forward, stepwise
from .studies.coefficients import selection_study
from .studies.penalties import resampling_study

__all__ = [
    "Bootstrap",
    "FormulaicSelectError",
    "KFold",
    "LeaveOneOut",
    "MonteCarlo",
    "PValue",
    "backward",
    "compare",
    "cross_validate",
    "forward",
    "learnability",
    "load_dataset",
    "ols",
    "omitted_variable_bias",
    "resampling_study",
    "ridge",
    "selection_study",
    "stepwise",
    "table",
]
