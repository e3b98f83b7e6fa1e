"""statsmodels' results in the data's units, around a fit that is already made.

Fitted again on the raw columns, a badly scaled design would lose its digits.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.elastic_net import RegularizedResults, RegularizedResultsWrapper
from statsmodels.genmod import generalized_linear_model as glm
from statsmodels.regression import linear_model

from ..arrays import Floats, Ints
from ..data.design import Design
from ..errors import FormulaicSelectError
from ..formula.design.columns import as_new_rows
from ..formula.design.new_rows import encode
from ..formula.design.sample import weights_if_present
from ..formula.design.spec import Spec
from .hat import Hat
from .regression import Regression
from .shown_fits import STATSMODELS_FAMILIES
from .statsmodels_classes import FormulaData, reading_frames

# Past this variance inflation about zero, statsmodels' xᵀVx keeps under half of its digits.
GREAT_INFLATION = 1e8


@dataclass(frozen=True, eq=False)
class _FrameReader:
    spec: Spec
    terms: tuple[int, ...]
    basis: Ints  # the columns that are not aliased
    weights_column: str | None
    hat: Hat | None = None  # only where the columns are nearly collinear

    @property
    def is_aliased(self) -> bool:
        return len(self.basis) < len(self.spec.coding_of(self.terms).owners)

    @property
    def is_needed(self) -> bool:
        beyond_patsy = self.spec.offsets, self.spec.imputer, self.weights_column, self.hat
        return self.is_aliased or any(beyond_patsy)

    def design_info(self) -> Any:
        if self.is_aliased:
            raise FormulaicSelectError(
                "statsmodels cannot test the terms of a fit with aliased columns. Use fit.anova()."
            )
        return self.spec.design_info(self.terms)

    def read(self, new: Any) -> tuple[pd.DataFrame, Floats]:
        """statsmodels' columns and the offset, with NaN for gaps."""
        frame, coding = _as_rows(new), self.spec.coding_of(self.terms)
        rows = encode(self.spec, frame, self.terms)
        own = np.full((len(frame), len(coding.owners)), np.nan)
        own[rows.complete] = rows.x if coding.recoding is None else rows.x @ coding.recoding
        offset = np.full(len(frame), np.nan)
        offset[rows.complete] = rows.offset
        return self.columns(own, frame.index), offset

    def weights(self, new: Any) -> Floats | None:
        return weights_if_present(self.weights_column, _as_rows(new))

    def leverages(self, x: pd.DataFrame) -> Floats:
        """At a weight of one."""
        assert self.hat
        own = x.reindex(columns=self.hat.coding.names[self.spec.layout.intercept :])
        return np.sum(self.hat.q(own.to_numpy()) ** 2, axis=1)

    def columns(self, own: Floats, index: pd.Index) -> pd.DataFrame:
        first, names = int(self.spec.layout.intercept), self.spec.coding_of(self.terms).names
        values = np.column_stack([np.ones((len(own), first)), own[:, self.basis]])
        kept = [*names[:first], *(names[first + column] for column in self.basis)]
        return pd.DataFrame(values, index, kept, copy=False)


def _as_rows(new: Any) -> pd.DataFrame:
    return as_new_rows(new.to_frame().T if isinstance(new, pd.Series) else new)


def regression_results(regression: Regression) -> Any:
    design, solution = regression.design, regression.solution
    if not solution.rank:
        raise FormulaicSelectError("statsmodels cannot hold a model without any coefficient.")
    model = _model(design, regression.terms, solution.span.basis, solution.has_constant)
    params = regression.coefficients[solution.estimable]
    coefficient_map = solution.coefficient_map
    covariance = coefficient_map @ coefficient_map.T
    if not design.family.is_least_squares:
        model.df_model, model.df_resid = len(params) - 1, solution.df_resid
        is_quasi = design.family.is_quasi
        model.scaletype, model.scale = ("X2", solution.variance) if is_quasi else (None, 1.0)
        model.mu = model.predict(params)
        results = glm.GLMResults(model, params, covariance, model.scale, use_t=is_quasi)
        results.method, results.converged = "IRLS", regression.converged
        results.fit_history = {"iteration": 1}
        return _finished(glm.GLMResultsWrapper(results))
    hat = Hat.of(solution, regression.coding)
    q = hat.rows(design.rows)[0]
    model.pinv_wexog = coefficient_map @ q.T  # for robust covariances and influence
    model.rank, model.normalized_cov_params = len(params), covariance
    if (np.diag(covariance) * np.sum(model.wexog**2, axis=0)).max() > GREAT_INFLATION:
        model.data.reader = replace(model.data.reader, hat=hat)
    is_weighted = design.rows.weights is not None
    kind = linear_model.RegressionResults if is_weighted else linear_model.OLSResults
    results = kind(model, params, covariance)
    results.effects = q.T @ model.wendog  # without them, anova_lm would ignore the weights
    return _finished(linear_model.RegressionResultsWrapper(results))


def penalized_results(design: Design, coefficients: Floats) -> Any:
    spec = design.spec
    model = _model(design, spec.all_terms, np.arange(spec.width), spec.layout.intercept)
    return _finished(RegularizedResultsWrapper(RegularizedResults(model, coefficients)))


def _model(design: Design, terms: tuple[int, ...], basis: Ints, has_constant: bool) -> Any:
    spec, rows = design.spec, design.source.in_memory("The statsmodels fit in `results`")
    # Only the prediction intervals of least squares depend on a new row's weight.
    weights_column = design.sample.weights_column if design.family.is_least_squares else None
    reader = _FrameReader(spec, terms, basis, weights_column)
    x = reader.columns(spec.coding_of(terms).apply(rows.x), design.sample.index)
    y = pd.Series(rows.y, x.index, name=spec.response.variable.name, copy=True)
    weights = None if rows.weights is None else rows.weights.copy()
    if design.family.has_trials:  # as two columns, which statsmodels' likelihood needs
        weights = None if design.sample.weights is None else design.sample.weights.copy()
        trials = rows.weights_or_ones / (1.0 if weights is None else weights)
        y = pd.DataFrame({"successes": y * trials, "failures": (1 - y) * trials}).round()
    if not design.family.is_least_squares:
        family = STATSMODELS_FAMILIES[design.family.name]()
        offset = None if rows.offset is None else rows.offset.copy()
        model = glm.GLM(y, x, family, offset, var_weights=weights, hasconst=has_constant)
    elif weights is None:
        model = linear_model.OLS(y, x, hasconst=has_constant)
    else:
        model = linear_model.WLS(y, x, weights, hasconst=has_constant)
    model.data = FormulaData(y, x, hasconst=has_constant)
    model.formula, model.data.reader = spec.formula(terms), reader
    return model


def _finished(results: Any) -> Any:
    return reading_frames(results) if results.model.data.reader.is_needed else results
