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
from ..errors import FormulaicSelectError, check_choice
from .base import FormulaEstimator

COUNT_FAMILIES = ("poisson", "quasipoisson")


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
    family : {"gaussian", "poisson", "quasipoisson"}, optional
    missing : {"drop", "impute"}, optional
        Unless gaps are imputed, `fit` drops the rows that have them and `predict` refuses those.
    cv, seed : optional
        The splits of the training rows that tune a penalty, or score the criterion "cv".

    Attributes
    ----------
    result_ : Fit
        What the function of the model's name returns, with `terms`, `params` and its report.
    coef_, intercept_
        There is a `coef_` where each term is a numeric column as it stands.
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
        """The mean of each row. A new level is put at the average, with a warning."""
        return self._means(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.family in COUNT_FAMILIES
        return tags

    def _family(self) -> str:
        family = "gaussian" if self.family is None else self.family
        check_choice("family", family, ("gaussian", *COUNT_FAMILIES))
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
    missing, cv, seed : optional
        As for `FormulaRegressor`.

    Attributes
    ----------
    classes_ : array
        The two classes, sorted. The coefficients are log-odds of the second.
    result_, coef_, intercept_, n_features_in_, feature_names_in_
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

    @property
    def coef_(self) -> Floats:
        """In one row, as scikit-learn has them for two classes."""
        return super().coef_[None]

    @property
    def intercept_(self) -> Floats:
        return np.array([super().intercept_])

    def predict_proba(self, X: Frame | ArrayLike) -> Floats:
        """The probabilities of `classes_`. A new level is put at the average, with a warning."""
        chances = self._means(X)
        return np.column_stack([1 - chances, chances])

    def predict(self, X: Frame | ArrayLike) -> np.ndarray:
        """The likelier class of each row."""
        is_second = self._means(X) > 0.5
        return self.classes_[is_second.astype(int)]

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
