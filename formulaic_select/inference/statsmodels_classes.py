"""The little that plain statsmodels lacks for our fits.

It reads new frames by patsy's DesignInfo. That cannot be pickled, which `FormulaData` mends. Nor
can it hold an offset or weights, fill gaps, or leave out an aliased column. Only for such fits are
the other classes here used, which read frames through the data's `reader`.
"""

from typing import Any

import pandas as pd
from statsmodels.base.data import PandasData
from statsmodels.base.elastic_net import RegularizedResults
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults
from statsmodels.regression.linear_model import OLS, WLS, OLSResults, RegressionResults


class FormulaData(PandasData):
    """A model's data, which makes its DesignInfo on demand."""

    reader: Any

    @property
    def design_info(self) -> Any:
        return self.reader.design_info()

    model_spec = design_info  # its name from statsmodels 0.15 on


def _is_by_name(exog: Any, transform: bool) -> bool:
    is_row = isinstance(exog, pd.Series) and exog.index.inferred_type != "integer"
    return transform and (is_row or isinstance(exog, dict) or hasattr(exog, "columns"))


class _Predicts:
    model: Any

    def predict(self, exog: Any = None, transform: bool = True, *rest: Any, **options: Any) -> Any:
        predict = super().predict  # type: ignore[misc]
        if not _is_by_name(exog, transform):
            return predict(exog, False, *rest, **options)
        x, offset = self.model.data.reader.read(exog)
        if isinstance(self.model, GLM):
            return predict(x, False, **_with_offset(options, offset))
        return predict(x, False, **options) + offset


def _with_offset(options: dict[str, Any], offset: Any) -> dict[str, Any]:
    """The caller's offset, if there is one, takes the place of the formula's."""
    return options | {"offset": offset} if options.get("offset") is None else options


class _LinearResults(_Predicts, RegressionResults):
    def get_prediction(
        self, exog: Any = None, transform: bool = True, weights: Any = None, **options: Any
    ) -> Any:
        if not _is_by_name(exog, transform):
            return super().get_prediction(exog, False, weights, **options)
        reader = self.model.data.reader
        x, offset = reader.read(exog)
        weights = reader.weights(exog) if weights is None else weights
        prediction = super().get_prediction(x, False, weights, **options)
        prediction.predicted += offset
        if self.cov_type == "nonrobust" and reader.hat:
            prediction.var_pred = self.scale * reader.leverages(x)
        return prediction


class _OLSResults(_LinearResults, OLSResults):
    pass


class _GLMResults(_Predicts, GLMResults):
    def get_prediction(self, exog: Any = None, *, transform: bool = True, **options: Any) -> Any:
        if _is_by_name(exog, transform):
            exog, offset = self.model.data.reader.read(exog)
            options = _with_offset(options, offset)
        return super().get_prediction(exog, transform=False, **options)

    def remove_data(self) -> None:
        """That of statsmodels 0.14 calls itself for ever in a subclass."""
        self.__class__ = GLMResults
        self.remove_data()
        self.__class__ = _GLMResults


class _RegularizedResults(_Predicts, RegularizedResults):
    pass


class _Refits:
    """People refit the model, as for another covariance, and those results must read alike."""

    def fit(self, *arguments: Any, **options: Any) -> Any:
        return reading_frames(super().fit(*arguments, **options))  # type: ignore[misc]

    def fit_regularized(self, *arguments: Any, **options: Any) -> Any:
        return reading_frames(super().fit_regularized(*arguments, **options))  # type: ignore[misc]


class _OLS(_Refits, OLS):
    pass


class _WLS(_Refits, WLS):
    pass


class _GLM(_Refits, GLM):
    pass


SUBCLASSES = {
    OLS: _OLS,
    WLS: _WLS,
    GLM: _GLM,
    OLSResults: _OLSResults,
    RegressionResults: _LinearResults,
    GLMResults: _GLMResults,
    RegularizedResults: _RegularizedResults,
}


def reading_frames(results: Any) -> Any:
    """Turn results and their model into the subclasses that use the data's `reader`."""
    for part in results.model, getattr(results, "_results", results):
        part.__class__ = SUBCLASSES.get(type(part), type(part))
    return results
