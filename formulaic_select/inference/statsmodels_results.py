"""A statsmodels results object in the data's units, around a fit that is already made.

statsmodels never saw the formula. So new frames are read here, and whatever else would need the
formula refuses.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.data import PandasData
from statsmodels.genmod import generalized_linear_model as glm
from statsmodels.regression import linear_model

from ..arrays import Floats
from ..errors import FormulaicSelectError
from ..formula.columns import as_frame
from ..formula.new_rows import encode
from ..formula.spec import Spec
from .hat import Hat, on_axes
from .regression import Regression
from .shown_fits import STATSMODELS_FAMILIES


@dataclass(frozen=True, eq=False)
class _FrameReader:
    spec: Spec
    terms: tuple[int, ...]
    hat: Hat

    def read(self, new: Any) -> tuple[pd.DataFrame, Floats, Floats]:
        """statsmodels' columns, the offset and the leverage at a weight of one. NaN for gaps."""
        if isinstance(new, dict):
            new = pd.DataFrame({name: np.atleast_1d(value) for name, value in new.items()})
        frame = as_frame(new.to_frame().T if isinstance(new, pd.Series) else new, "The new data")
        rows, coding = encode(self.spec, frame, self.terms), self.hat.coding
        own = np.full((len(frame), len(coding.owners)), np.nan)
        own[rows.complete] = rows.x if coding.recoding is None else rows.x @ coding.recoding
        offset = np.full(len(frame), np.nan)
        offset[rows.complete] = rows.offset
        return self.columns(own, frame.index), offset, np.sum(self.hat.places(own) ** 2, axis=1)

    def columns(self, own: Floats, index: pd.Index) -> pd.DataFrame:
        intercept = self.spec.layout.intercept
        names = [self.hat.coding.names[column + intercept] for column in self.hat.basis]
        x = pd.DataFrame(own[:, self.hat.basis], index, names)
        if intercept:
            x.insert(0, "Intercept", 1.0)
        return x


class _NoFormula:
    """Stands where statsmodels looks for a formula's terms."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise FormulaicSelectError(
            "statsmodels does not know this fit's terms. For tests of whole terms, use fit.anova()."
        )


class _DataWithoutFormula(PandasData):
    design_info = model_spec = _NoFormula()


class _ReadsFrames:
    model: Any

    def _is_by_name(self, exog: Any, transform: bool) -> bool:
        is_row = isinstance(exog, pd.Series) and exog.index.inferred_type != "integer"
        return transform and (is_row or isinstance(exog, dict) or hasattr(exog, "columns"))

    def wald_test_terms(self, *arguments: Any, **options: Any) -> Any:
        return _NoFormula().terms


class _ReadsFramesLinearly(_ReadsFrames):
    def predict(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        if not self._is_by_name(exog, transform):
            return super().predict(exog, False, **options)  # type: ignore[misc]
        x, offset, _ = self.model.frame_reader.read(exog)
        return super().predict(x, False, **options) + offset  # type: ignore[misc]

    def get_prediction(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        if not self._is_by_name(exog, transform):
            return super().get_prediction(exog, False, **options)  # type: ignore[misc]
        x, offset, leverage = self.model.frame_reader.read(exog)
        prediction = super().get_prediction(x, False, **options)  # type: ignore[misc]
        prediction.predicted += offset
        if self.cov_type == "nonrobust":  # type: ignore[attr-defined]
            # xᵀVx cancels all its digits on columns such as powers of calendar years.
            prediction.var_pred = self.scale * leverage  # type: ignore[attr-defined]
        return prediction


class _OLSResults(_ReadsFramesLinearly, linear_model.OLSResults):
    pass


class _WLSResults(_ReadsFramesLinearly, linear_model.RegressionResults):
    pass


class _GLMResults(_ReadsFrames, glm.GLMResults):
    def predict(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        if self._is_by_name(exog, transform):
            exog, options["offset"], _ = self.model.frame_reader.read(exog)
        return super().predict(exog, False, **options)

    def get_prediction(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        if self._is_by_name(exog, transform):
            exog, options["offset"], _ = self.model.frame_reader.read(exog)
        return super().get_prediction(exog, transform=False, **options)


def statsmodels_results(regression: Regression) -> Any:
    design, solution = regression.design, regression.solution
    rows = design.source.in_memory("results")
    if not solution.rank:
        raise FormulaicSelectError("statsmodels cannot hold a model without any coefficient.")
    reader = _FrameReader(design.spec, regression.terms, Hat.of(solution, regression.coding))
    x = reader.columns(regression.coding.apply(rows.x), design.sample.index)
    y = pd.Series(rows.y, x.index, name=design.spec.response.variable.name, copy=True)
    weights = None if rows.weights is None else rows.weights.copy()
    if not design.family.is_gaussian:
        family = STATSMODELS_FAMILIES[design.family.name]()
        offset = None if rows.offset is None else rows.offset.copy()
        model = glm.GLM(y, x, family, offset, var_weights=weights, hasconst=solution.has_constant)
    elif weights is None:
        model = linear_model.OLS(y, x, hasconst=solution.has_constant)
    else:
        model = linear_model.WLS(y, x, weights, hasconst=solution.has_constant)
    model.frame_reader = reader
    model.data = _DataWithoutFormula(y, x, hasconst=solution.has_constant)
    params = regression.coefficients[solution.estimable]
    covariance = solution.estimator @ solution.estimator.T
    if design.family.is_gaussian:
        # For robust covariances and influence. Through the covariance it would lose its digits.
        model.pinv_wexog = on_axes(solution, solution.estimator).T @ reader.hat.rows(rows)[0].T
        model.rank, model.normalized_cov_params = len(params), covariance
        kind = _OLSResults if weights is None else _WLSResults
        return linear_model.RegressionResultsWrapper(kind(model, params, covariance))
    model.df_model, model.df_resid = len(params) - 1, solution.df_resid
    model.scaletype, model.scale, model.mu = None, 1.0, model.predict(params)
    results = _GLMResults(model, params, covariance, 1.0)
    results.method, results.converged = "IRLS", regression.converged
    results.fit_history = {"iteration": 1}
    return glm.GLMResultsWrapper(results)
