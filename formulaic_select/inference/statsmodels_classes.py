"""statsmodels' classes, taught to read a frame by name, through their model's `frame_reader`.

Whatever else would need the formula refuses.
"""

from typing import Any, NoReturn

import pandas as pd
from statsmodels.base.data import PandasData
from statsmodels.genmod import generalized_linear_model as glm
from statsmodels.regression import linear_model

from ..errors import FormulaicSelectError


class _NoFormula:
    """Stands where statsmodels looks for a formula's terms."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse_terms()


class DataWithoutFormula(PandasData):
    design_info = model_spec = _NoFormula()


def _refuse_terms(*arguments: Any, **options: Any) -> NoReturn:
    raise FormulaicSelectError(
        "statsmodels does not know this fit's terms. For tests of whole terms, use fit.anova()."
    )


def _is_by_name(exog: Any, transform: bool) -> bool:
    is_row = isinstance(exog, pd.Series) and exog.index.inferred_type != "integer"
    return transform and (is_row or isinstance(exog, dict) or hasattr(exog, "columns"))


class _LinearResults(linear_model.RegressionResults):
    wald_test_terms = _refuse_terms

    def predict(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        if not _is_by_name(exog, transform):
            return super().predict(exog, False, **options)
        x, offset, _ = self.model.frame_reader.read(exog)
        return super().predict(x, False, **options) + offset

    def get_prediction(
        self, exog: Any = None, transform: bool = True, weights: Any = None, **options: Any
    ) -> Any:
        if not _is_by_name(exog, transform):
            return super().get_prediction(exog, False, weights, **options)
        x, offset, leverage = self.model.frame_reader.read(exog)
        if weights is None:
            weights = self.model.frame_reader.weights(exog)
        prediction = super().get_prediction(x, False, weights, **options)
        prediction.predicted += offset
        if self.cov_type == "nonrobust":
            # xᵀVx cancels all its digits on columns such as powers of calendar years.
            prediction.var_pred = self.scale * leverage
        return prediction


class _OLSResults(_LinearResults, linear_model.OLSResults):
    pass


class _WLSResults(_LinearResults):
    def get_influence(self) -> NoReturn:
        raise FormulaicSelectError(
            "statsmodels has no measures of influence that allow for weights. Use fit.diagnostics."
        )


class NamedGLMResults(glm.GLMResults):
    wald_test_terms = _refuse_terms

    def predict(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        return super().predict(transform=False, **self._encoded(exog, transform, options))

    def get_prediction(self, exog: Any = None, *, transform: bool = True, **options: Any) -> Any:
        return super().get_prediction(transform=False, **self._encoded(exog, transform, options))

    def _encoded(self, exog: Any, transform: bool, options: dict[str, Any]) -> dict[str, Any]:
        """The caller's offset, if there is one, takes the place of the formula's."""
        if _is_by_name(exog, transform):
            exog, offset, _ = self.model.frame_reader.read(exog)
            if options.get("offset") is None:
                options["offset"] = offset
        return {"exog": exog, **options}


# People refit the model for another covariance, and those results must read frames by name too.
class NamedOLS(linear_model.OLS):
    results_class = _OLSResults

    def fit(self, *arguments: Any, **options: Any) -> Any:
        return _as_own(super().fit(*arguments, **options))


class NamedWLS(linear_model.WLS):
    results_class = _WLSResults

    def fit(self, *arguments: Any, **options: Any) -> Any:
        return _as_own(super().fit(*arguments, **options))


class NamedGLM(glm.GLM):
    results_class = NamedGLMResults

    def fit(self, *arguments: Any, **options: Any) -> Any:
        return _as_own(super().fit(*arguments, **options))


def _as_own(wrapper: Any) -> Any:
    wrapper._results.__class__ = wrapper.model.results_class
    return wrapper
