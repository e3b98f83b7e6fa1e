"""Forward and backward selection from R-style formulas, with honest p-values and errors.

Start with `compare`. The examples in the help of each result take these two lines for granted.

>>> import formulaic_select as fs
>>> cars = fs.load_dataset("mtcars")
"""

from .api.ceiling import learnability
from .api.comparisons import compare, cross_validate, effect
from .api.fits import glm, ols, omitted_variable_bias, table
from .api.searches import backward, best_subset, forward, stepwise
from .api.shrinkage import lasso, ridge
from .api.studies import resampling_study, selection_study
from .data.schemes import Bootstrap, KFold, LeaveOneOut, MonteCarlo
from .errors import FormulaicSelectError
from .examples import load_dataset
from .procedures.step_tests import PValue

__all__ = [
    "Bootstrap",
    "FormulaicSelectError",
    "KFold",
    "LeaveOneOut",
    "MonteCarlo",
    "PValue",
    "backward",
    "best_subset",
    "compare",
    "cross_validate",
    "effect",
    "forward",
    "glm",
    "lasso",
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
