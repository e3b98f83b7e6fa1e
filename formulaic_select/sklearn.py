"""Any of the package's models as a scikit-learn estimator."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .api.common import Frame, fit_or_refuse
from .arrays import Floats
from .data.design import build_design
from .data.plans import Resampling
from .entry import entry_point
from .errors import FormulaicSelectError, check_choice, counted
from .formula.caller import as_caller, callers_names
from .formula.columns import as_frame
from .formula.tokens import backticked
from .procedures.catalogue import CATALOGUE, with_options
from .procedures.criteria import Criterion
from .procedures.rules import TermNames
from .reports.fits import result_of

__all__ = ["Formula", "FormulaClassifier", "FormulaRegressor"]

Self = TypeVar("Self", bound="_FormulaEstimator")

# What stands on the stack between a user's code and an estimator, in any worker.
GO_BETWEENS = ("sklearn", "joblib", "multiprocessing", "threading", "runpy")
OPTIONS = sorted({option for entry in CATALOGUE.values() for option in entry.options})


class Formula(str):
    """A formula that remembers the functions and values that it names, as one in R does.

    An estimator makes one of any text that it is given. Make your own only for a grid of formulas
    that call your functions in other processes.

    Parameters
    ----------
    text : str
    names : dict, optional
        Values for the names that are not defined where the formula is made.

    Examples
    --------
    >>> from formulaic_select.sklearn import Formula
    >>> Formula("~ poly(hp, degree)", {"degree": 2}).names["degree"]
    2
    """

    names: dict[str, Any]

    def __new__(cls, text: str, names: Mapping[str, Any] | None = None) -> "Formula":
        formula = super().__new__(cls, text)
        scope = {**(names or {}), **callers_names(GO_BETWEENS)}
        # Outside calls and brackets, a name can only be a column.
        code = "".join(re.findall(r"[\w.]*[(\[].*[)\]]", text, re.DOTALL))
        wanted = ["__name__", *re.findall(r"\w+", code)]
        formula.names = {name: scope[name] for name in wanted if name in scope}
        return formula

    def __deepcopy__(self, memo: dict[int, Any]) -> "Formula":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle carries the user's functions, which another process could not import.
        return str.__new__, (type(self), str(self)), cloudpickle.dumps(self.names)

    def __setstate__(self, names: bytes) -> None:
        self.names = cloudpickle.loads(names)


class _FormulaEstimator(BaseEstimator):
    def __init__(
        self,
        formula: str = "~ .",
        *,
        model: str = "backward",
        criterion: str | Criterion | None = None,
        keep: TermNames = None,
        start: TermNames = None,
        max_terms: int | None = None,
        penalty: ArrayLike | None = None,
        l1_ratio: float | None = None,
        standardize: bool | None = None,
        rule: str | None = None,
        family: str | None = None,
        cv: Resampling = None,
        seed: int = 0,
    ) -> None:
        # `clone` hands on nothing but the parameters, so the formula must carry its own names.
        self.formula = Formula(formula) if type(formula) is str else formula
        self.model, self.family, self.cv, self.seed = model, family, cv, seed
        self.criterion, self.keep, self.start, self.max_terms = criterion, keep, start, max_terms
        self.penalty, self.l1_ratio = penalty, l1_ratio
        self.standardize, self.rule = standardize, rule

    def set_params(self: Self, **params: Any) -> Self:
        """As for any estimator. A new formula can also use the names that the old one has."""
        if type(params.get("formula")) is str:
            params["formula"] = Formula(params["formula"], getattr(self.formula, "names", None))
        return super().set_params(**params)

    @entry_point
    def fit(
        self: Self,
        X: Frame | ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Run the model's search or tuning, and fit it. All arguments are matched by position.

        Parameters
        ----------
        X : DataFrame or array
            The columns of an array are called x0, x1 and so on.
        y : array
        sample_weight, groups : array, optional
            As `weights` and `groups` elsewhere in the package.

        Returns
        -------
        self
        """
        label, terms = _sides(self.formula)
        frame, has_names = _read_frame(X, least_rows=2)
        response = self._read_response(column_or_1d(y, warn=True))
        check_consistent_length(frame, response)
        label = label or _response_name(frame, y)
        data = frame.drop(columns=label, errors="ignore")
        data = pd.concat([data, pd.DataFrame({label: response})], axis=1)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        if weights is not None and not weights.any():
            raise FormulaicSelectError("Every sample_weight is zero, so there is no row to fit.")
        groups = None if groups is None else np.asarray(groups)
        with as_caller(getattr(self.formula, "names", {})):
            formula = f"{backticked(label)} ~{terms}"
            design = build_design(formula, data, weights, groups, self._family())
        design = design.resampled(self.cv, self.seed)
        procedure = with_options(self.model, design, {name: vars(self)[name] for name in OPTIONS})
        self.result_ = result_of(fit_or_refuse(design, procedure, "robust"))
        self.n_features_in_ = frame.shape[1]
        vars(self).pop("feature_names_in_", None)
        if has_names:
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object, copy=True)
        return self

    def _means(self, X: Frame | ArrayLike) -> Floats:
        """Columns are found by name where both X and the training rows have names."""
        check_is_fitted(self, "result_")
        frame, has_names = _read_frame(X, least_rows=1)
        names = getattr(self, "feature_names_in_", None)
        if names is None or not has_names:
            if frame.shape[1] != self.n_features_in_:
                raise FormulaicSelectError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame = frame.set_axis(_numbered(frame.shape[1]) if names is None else names, axis=1)
        return self.result_.predict(frame).to_numpy(copy=True)

    def _family(self) -> str:
        raise NotImplementedError

    def _read_response(self, y: np.ndarray) -> Floats | pd.Categorical:
        raise NotImplementedError


class FormulaRegressor(RegressorMixin, _FormulaEstimator):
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


class FormulaClassifier(ClassifierMixin, _FormulaEstimator):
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


def _sides(formula: object) -> tuple[str, str]:
    """The name that the formula gives the response, if any, and its right side."""
    sides = re.fullmatch(r"\s*([\w.]*|`[^`]+`)\s*~(.*)", str(formula), re.DOTALL)
    if not sides:
        raise FormulaicSelectError(
            f"The formula must be like '~ x + z', with at most a name before the ~, not "
            f"{formula!r}. To transform y, use scikit-learn's TransformedTargetRegressor."
        )
    return sides[1].strip("`"), sides[2]


def _response_name(frame: pd.DataFrame, y: ArrayLike) -> str:
    """y's own name. It gives way to a column of that name, unless the column is y itself."""
    name = getattr(y, "name", None)
    name = name if name and isinstance(name, str) else "y"
    while name in frame and frame[name].to_numpy().tolist() != np.ravel(y).tolist():
        name += "_"
    return name


def _read_frame(X: Frame | ArrayLike, least_rows: int) -> tuple[pd.DataFrame, bool]:
    """X with rows numbered from 0, and whether the names of its columns are its own."""
    if hasattr(X, "columns"):
        frame = as_frame(X, "X").reset_index(drop=True)
    else:
        frame = pd.DataFrame(check_array(X, ensure_min_samples=least_rows, input_name="X"))
    if any(isinstance(name, str) for name in frame.columns):
        return frame.rename(columns=str), True
    return frame.set_axis(_numbered(frame.shape[1]), axis=1), False


def _numbered(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]
