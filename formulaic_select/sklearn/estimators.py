"""The regressor and the classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.multiclass import check_classification_targets

from ..api.common import Frame
from ..arrays import Floats
from ..errors import FormulaicSelectError, check_choice, counted
from .base import FormulaEstimator


class FormulaRegressor(RegressorMixin, FormulaEstimator):
    """A linear or Poisson model, with its search or tuning, as a scikit-learn regressor.

    Parameters
    ----------
    formula : str
        The terms, as in ``"~ . + log(x)"``. It may call your functions. The response is `y`.
    model : str
        "full", "forward", "backward", "stepwise", "best_subset", "ridge" or "lasso".
    criterion, keep, start, max_terms, penalty, l1_ratio, standardize, rule : optional
        As in the function of the model's name. One that the model lacks is refused.
    family : {"gaussian", "poisson"}, optional
    cv, seed : optional
        The splits of the training rows that tune a penalty, or score the criterion "cv".

    Attributes
    ----------
    result_ : Fit
        What the function of the model's name returns, with `terms`, `params` and its report.
    n_features_in_, feature_names_in_
        As for any estimator.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> from formulaic_select.sklearn import FormulaRegressor
    >>> cars = fs.load_dataset("mtcars")
    >>> FormulaRegressor("~ .").fit(cars.drop(columns="mpg"), cars["mpg"]).result_.formula
    'mpg ~ wt + qsec + am'
    """

    def predict(self, X: Frame | ArrayLike) -> Floats:
        """The mean of each row, and NaN where a DataFrame's row lacks a value that it needs."""
        return self._means(X)

    def _family(self) -> str:
        family = "gaussian" if self.family is None else self.family
        check_choice("family", family, ("gaussian", "poisson"))
        return family

    def _read_response(self, y: np.ndarray) -> Floats:
        return check_array(y, ensure_2d=False, dtype=float, input_name="y")


class FormulaClassifier(ClassifierMixin, FormulaEstimator):
    """A logistic model, with its search or tuning, as a scikit-learn classifier of two classes.

    Parameters
    ----------
    formula, model, criterion, keep, start, max_terms, penalty, l1_ratio, standardize, rule
        As for `FormulaRegressor`, but there is no best subset.
    family : {"binomial"}, optional
    cv, seed : optional
        As for `FormulaRegressor`.

    Attributes
    ----------
    classes_ : array
        The two classes, sorted. The coefficients are log-odds of the second.
    result_, n_features_in_, feature_names_in_
        As for `FormulaRegressor`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> from formulaic_select.sklearn import FormulaClassifier
    >>> pima = fs.load_dataset("pima")
    >>> X, y = pima.drop(columns="type"), pima["type"]
    >>> FormulaClassifier("~ .", model="forward").fit(X, y).predict(X[:3]).tolist()
    ['No', 'Yes', 'No']
    """

    def predict_proba(self, X: Frame | ArrayLike) -> Floats:
        """The probabilities of `classes_`, and NaN where a DataFrame's row lacks a value."""
        chances = self._means(X)
        return np.column_stack([1 - chances, chances])

    def predict(self, X: Frame | ArrayLike) -> np.ndarray:
        """The likelier class of each row."""
        chances = self._means(X)
        if gaps := int(np.isnan(chances).sum()):
            raise FormulaicSelectError(
                f"X has {counted(gaps, 'row')} without a value that the model needs, so no class "
                "can be given. Impute the values, or drop the rows."
            )
        return self.classes_[np.where(chances > 0.5, 1, 0)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _family(self) -> str:
        check_choice("family", "binomial" if self.family is None else self.family, ["binomial"])
        return "binomial"

    def _read_response(self, y: np.ndarray) -> pd.Categorical:
        if pd.isna(y).any():
            raise FormulaicSelectError("y has missing values, such as NaN. Drop those rows.")
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) == 1:
            raise FormulaicSelectError("y has one class, and a classifier needs rows of two.")
        if len(classes) > 2:
            raise FormulaicSelectError(
                f"Only binary classification is supported. y has {len(classes)} classes: wrap the "
                "estimator in scikit-learn's OneVsRestClassifier."
            )
        self.classes_ = classes
        return pd.Categorical.from_codes(codes, classes.astype(str))
