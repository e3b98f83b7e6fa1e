"""A statsmodels results object in the data's units, around a fit that is already made.

statsmodels never saw the formula. So new frames are read here.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod import generalized_linear_model as glm
from statsmodels.regression import linear_model

from ..arrays import Floats
from ..errors import FormulaicSelectError
from ..formula.design.columns import as_frame
from ..formula.design.new_rows import encode
from ..formula.design.sample import weights_if_present
from ..formula.design.spec import Spec
from .hat import Hat
from .regression import Regression
from .shown_fits import STATSMODELS_FAMILIES
from .statsmodels_classes import DataWithoutFormula, NamedGLM, NamedGLMResults, NamedOLS, NamedWLS


@dataclass(frozen=True, eq=False)
class _FrameReader:
    spec: Spec
    terms: tuple[int, ...]
    hat: Hat
    weights_column: str | None

    def weights(self, new: Any) -> Floats | None:
        return weights_if_present(self.weights_column, _as_rows(new))

    def read(self, new: Any) -> tuple[pd.DataFrame, Floats, Floats]:
        """statsmodels' columns, the offset and the leverage at a weight of one. NaN for gaps."""
        frame = _as_rows(new)
        coding = self.hat.coding
        rows = encode(self.spec, frame, self.terms)
        own = np.full((len(frame), len(coding.owners)), np.nan)
        own[rows.complete] = rows.x if coding.recoding is None else rows.x @ coding.recoding
        offset = np.full(len(frame), np.nan)
        offset[rows.complete] = rows.offset
        return self.columns(own, frame.index), offset, np.sum(self.hat.q(own) ** 2, axis=1)

    def columns(self, own: Floats, index: pd.Index) -> pd.DataFrame:
        """In one array, which statsmodels then has no need to copy."""
        first, basis = int(self.spec.layout.intercept), self.hat.basis
        values = np.ones((len(own), first + len(basis)))
        values[:, first:] = own[:, basis]
        names = ["Intercept"] * first + [self.hat.coding.names[first + column] for column in basis]
        return pd.DataFrame(values, index, names, copy=False)


def _as_rows(new: Any) -> pd.DataFrame:
    if isinstance(new, dict):
        new = pd.DataFrame({name: np.atleast_1d(value) for name, value in new.items()})
    return as_frame(new.to_frame().T if isinstance(new, pd.Series) else new, "The new data")


def statsmodels_results(regression: Regression) -> Any:
    design, solution = regression.design, regression.solution
    rows = design.source.in_memory("The statsmodels fit in `results`")
    if not solution.rank:
        raise FormulaicSelectError("statsmodels cannot hold a model without any coefficient.")
    hat = Hat.of(solution, regression.coding)
    reader = _FrameReader(design.spec, regression.terms, hat, design.sample.weights_column)
    x = reader.columns(regression.coding.apply(rows.x), design.sample.index)
    y = pd.Series(rows.y, x.index, name=design.spec.response.variable.name, copy=True)
    weights = None if rows.weights is None else rows.weights.copy()
    if not design.family.is_least_squares:
        family = STATSMODELS_FAMILIES[design.family.name]()
        offset = None if rows.offset is None else rows.offset.copy()
        model = NamedGLM(y, x, family, offset, var_weights=weights, hasconst=solution.has_constant)
    elif weights is None:
        model = NamedOLS(y, x, hasconst=solution.has_constant)
    else:
        model = NamedWLS(y, x, weights, hasconst=solution.has_constant)
    model.frame_reader = reader
    model.data = DataWithoutFormula(y, x, hasconst=solution.has_constant)
    params = regression.coefficients[solution.estimable]
    coefficient_map = solution.coefficient_map
    covariance = coefficient_map @ coefficient_map.T
    if design.family.is_least_squares:
        # For robust covariances and influence. Through the covariance it would lose its digits.
        model.pinv_wexog = coefficient_map @ hat.rows(rows)[0].T
        model.rank, model.normalized_cov_params = len(params), covariance
        return linear_model.RegressionResultsWrapper(model.results_class(model, params, covariance))
    model.df_model, model.df_resid = len(params) - 1, solution.df_resid
    model.scaletype, model.scale, model.mu = None, 1.0, model.predict(params)
    results = NamedGLMResults(model, params, covariance, 1.0)
    results.method, results.converged = "IRLS", regression.converged
    results.fit_history = {"iteration": 1}
    return glm.GLMResultsWrapper(results)
