"""Any of the package's models as a scikit-learn estimator."""

from .estimators import FormulaClassifier, FormulaRegressor
from .named_formula import Formula

__all__ = ["Formula", "FormulaClassifier", "FormulaRegressor"]
