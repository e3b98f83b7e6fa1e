"""From scikit-learn's X, y and parameters to a fit of one of the catalogue's models."""

from __future__ import annotations

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from ..api.common import Frame, fit_or_refuse
from ..arrays import Floats
from ..data.plans import Resampling
from ..entry import entry_point
from ..errors import FormulaicSelectError, counted
from ..formula.design.columns import as_frame
from ..formula.functions.caller import as_caller
from ..formula.syntax.tokens import backticked
from ..inference.fitted import Fitted
from ..loading import build_design
from ..procedures.catalogue import CATALOGUE, with_options
from ..procedures.criteria import Criterion
from ..procedures.rules import TermNames
from ..reports.fits import result_of
from .named_formula import Formula

Self = TypeVar("Self", bound="FormulaEstimator")

OPTIONS = sorted({option for entry in CATALOGUE.values() for option in entry.options})


class FormulaEstimator(BaseEstimator, ABC):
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
        missing: str | None = None,
        cv: Resampling = None,
        seed: int = 0,
    ) -> None:
        self.formula, self.model, self.family = formula, model, family
        self.missing, self.cv, self.seed = missing, cv, seed
        self.criterion, self.keep, self.start, self.max_terms = criterion, keep, start, max_terms
        self.penalty, self.l1_ratio = penalty, l1_ratio
        self.standardize, self.rule = standardize, rule

    @property
    def formula(self) -> str:
        """A `Formula`, since `clone` hands on nothing but the parameters."""
        return self._formula

    @formula.setter
    def formula(self, text: str) -> None:
        if isinstance(text, str) and not isinstance(text, Formula):
            former = vars(self).get("_formula")
            text = former.replaced_by(text) if isinstance(former, Formula) else Formula(text)
        self._formula = text

    @property
    def coef_(self) -> Floats:
        """One for each column of X, and zero for those left out."""
        check_is_fitted(self, "result_")
        if self._slopes is None:
            raise AttributeError(
                "coef_ needs a formula of numeric columns as they stand. Use result_.params."
            )
        return self._slopes

    @property
    def intercept_(self) -> Floats | float:
        check_is_fitted(self, "result_")
        return float(self.result_.params.get("Intercept", 0.0))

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
        sample_weight : array, optional
            Only their ratios matter.
        groups : array, optional
            Labels of rows that belong together.

        Returns
        -------
        self
        """
        label, terms = _sides(self.formula)
        frame, has_names = self._read_frame(X, least_rows=2)
        response = self._read_response(column_or_1d(y, warn=True))
        check_consistent_length(frame, response)
        label = label or _response_name(frame, y)
        data = frame.drop(columns=label, errors="ignore")
        data = pd.concat([data, pd.DataFrame({label: response})], axis=1)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        if weights is not None and not weights.any():
            raise FormulaicSelectError("Every sample_weight is zero, so there is no row to fit.")
        groups = None if groups is None else np.asarray(groups)
        formula, family = f"{backticked(label)} ~{terms}", self._family()
        with as_caller(getattr(self.formula, "names", {})), _blaming_lost_names(has_names):
            design = build_design(
                formula, data, weights, groups, family, relative=True, missing=self.missing
            )
        design = design.resampled(self.cv, self.seed)
        procedure = with_options(self.model, design, {name: vars(self)[name] for name in OPTIONS})
        fitted = fit_or_refuse(design, procedure, "robust")
        self.result_, self._slopes = result_of(fitted), _slopes(fitted, frame)
        self.n_features_in_ = frame.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if has_names:
            self.feature_names_in_ = frame.columns.to_numpy(dtype=object, copy=True)
        return self

    def _means(self, X: Frame | ArrayLike) -> Floats:
        """Columns are found by name where both X and the training rows have names."""
        check_is_fitted(self, "result_")
        frame, has_names = self._read_frame(X, least_rows=1)
        names, kind = getattr(self, "feature_names_in_", None), type(self).__name__
        # The words of these warnings and this error are scikit-learn's, by which users filter.
        if has_names and names is None:
            message = f"X has feature names, but {kind} was fitted without feature names"
            warnings.warn(message, stacklevel=3)
        elif not has_names and names is not None:
            message = (
                f"X does not have valid feature names, but {kind} was fitted with feature names"
            )
            warnings.warn(message, stacklevel=3)
        if names is None or not has_names:
            if frame.shape[1] != self.n_features_in_:
                raise FormulaicSelectError(
                    f"X has {frame.shape[1]} features, but {kind} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            frame = frame.set_axis(_numbered(frame.shape[1]) if names is None else names, axis=1)
        means = self.result_.predict(frame, unseen="warn").to_numpy(copy=True)
        # An ensemble would take NaN for a vote.
        if gaps := int(np.isnan(means).sum()):
            raise FormulaicSelectError(
                f"X has {counted(gaps, 'row')} without a value that the model needs. Drop such "
                "rows, or give the estimator missing='impute'."
            )
        return means

    def _read_frame(self, X: Frame | ArrayLike, least_rows: int) -> tuple[pd.DataFrame, bool]:
        """X with rows numbered from 0, and whether the names of its columns are its own."""
        if hasattr(X, "columns"):
            frame = as_frame(X, "X").reset_index(drop=True)
        else:
            with config_context(assume_finite=self.missing == "impute"):
                frame = pd.DataFrame(check_array(X, ensure_min_samples=least_rows, input_name="X"))
        if any(isinstance(name, str) for name in frame.columns):
            return frame.rename(columns=str), True
        return frame.set_axis(_numbered(frame.shape[1]), axis=1), False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "impute"
        return tags

    @abstractmethod
    def _family(self) -> str: ...

    @abstractmethod
    def _read_response(self, y: np.ndarray) -> Floats | pd.Categorical: ...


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


@contextmanager
def _blaming_lost_names(has_names: bool) -> Iterator[None]:
    try:
        yield
    except FormulaicSelectError as error:
        if has_names or not re.search("no column|neither a column", str(error)):
            raise
        raise FormulaicSelectError(
            f"{error}\nX came without names. If a Pipeline took them off, call "
            'set_output(transform="pandas") on it.'
        ) from None


def _slopes(fitted: Fitted, frame: pd.DataFrame) -> Floats | None:
    """By the frame's columns. None unless each term is one of them, as a number."""
    spec = fitted.design.spec
    names = [term[0].name for term in spec.layout.terms if len(term) == 1 and not term[0].code]
    is_plain = len(names) == len(spec.all_terms) == len(fitted.model.slopes) and not spec.offsets
    if not (is_plain and all(map(is_numeric_dtype, frame[names].dtypes))):
        return None
    return pd.Series(fitted.model.slopes, names).reindex(frame.columns, fill_value=0.0).to_numpy()


def _numbered(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]
