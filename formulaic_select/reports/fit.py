"""What all fitted models share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import patsy

from ..arrays import Floats, Ints, Mask
from ..data.design import Design
from ..entry import entry_point
from ..errors import FormulaicSelectError, check_choice, check_share
from ..evaluation.prediction import Calibration
from ..formula.design.coding import Coding
from ..formula.design.columns import as_frame, is_dask_frame
from ..formula.design.new_rows import UNSEEN_WAYS, encode
from ..formula.design.sample import weights_if_present
from ..inference.fitted import Fitted
from ..inference.original_scale import Smearing
from ..inference.predictor import Predictor
from ..inference.regression import Regression
from ..partitioned.partitions import mapped
from ..procedures.best_subset import BestSubset
from ..procedures.full_model import has_full_model
from ..procedures.stepwise import Stepwise
from ..procedures.twins import twins
from ..render.document import Section
from ..render.style import Style
from .checks import check_sentences, checks_section
from .coefficient_table import coefficient_section
from .glance import Glance
from .result import Result, Sections, derived
from .words import SampleDescription, coefficient_words, describe_sample


class Fit(Result):
    """A fitted model.

    Examples
    --------
    >>> fit = fs.ols("mpg ~ wt", cars)
    >>> fit.predict(cars[:2]).round(1).tolist()
    [23.3, 21.9]
    """

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self._design = fitted, fitted.design

    @property
    def family(self) -> str:
        """Which of "gaussian", "binomial", "poisson", "quasibinomial" and "quasipoisson"."""
        return self._design.family.full_name

    @property
    def terms(self) -> tuple[str, ...]:
        """Main effects first, in the order in which they entered."""
        names = self._design.spec.layout.names
        return tuple(names[t] for t in self._fitted.terms)

    @property
    def formula(self) -> str:
        """A formula that gives this model on the same rows."""
        return self._design.spec.formula(self._fitted.terms)

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return self._design.count

    @derived
    def used(self) -> Mask | Ints:
        """The rows that were fitted, as a mask or for Polars as positions: ``data[fit.used]``."""
        self._design.source.in_memory("The mask `used`")
        complete = self._design.sample.complete
        return complete if self._design.is_from_pandas else np.flatnonzero(complete)

    @derived
    def params(self) -> pd.Series:
        """The coefficients, on the data's scale. An aliased one is NaN."""
        return pd.Series(self._coefficients(), self._fitted.coding.names, dtype=float)

    @property
    def design_info(self) -> patsy.DesignInfo:
        """The columns of `params`, which ``patsy.build_design_matrices`` makes for any frame."""
        return self._design.spec.design_info(self._fitted.terms)

    @property
    @abstractmethod
    def deviance(self) -> float:
        """The residual deviance. For least squares it is the residual sum of squares."""

    @property
    def rss(self) -> float:
        """The residual sum of squares, with the weights."""
        if not self._design.family.is_least_squares:
            raise FormulaicSelectError(f"A {self.family} fit has no rss. Use deviance.")
        return self.deviance

    @derived
    def fittedvalues(self) -> pd.Series:
        """The fitted mean of each row used, on the data's index."""
        self._design.source.in_memory("fittedvalues, unlike predict(data),")
        return self._design.sample.by_row(self._means)

    @derived
    def resid(self) -> pd.Series:
        """The response less its fitted mean, for each row used, on the data's index."""
        self._design.source.in_memory("resid")
        return self._design.sample.by_row(self._design.response - self._means)

    @derived
    def statistics(self) -> pd.Series:
        """The lines under the coefficients in a table."""
        return pd.Series({"n": self.nobs, "terms": len(self._fitted.terms), **self._statistics()})

    @derived
    def checks(self) -> pd.Series:
        """A sentence for each fault of the data that bears on the fit. Empty for clean data."""
        return self._check_sentences(Style())

    @cached_property
    @entry_point
    def glance(self) -> Glance:
        """How its numbers are to be read."""
        fitted = self._fitted
        return Glance(
            family=self._design.family.name,
            errors=None if fitted.is_penalized else fitted.regression.covariance.kind,
            selected=fitted.procedure.selects,
            withheld=fitted.withheld,
            converged=self._converged(),
            uncentred=self._is_uncentred(),
            sample=SampleDescription(self._design),
            aliased=[] if fitted.is_penalized else fitted.inference.aliasing.terms,
            twins=twins(self._design, fitted.terms) if fitted.procedure.selects else {},
        )

    @entry_point
    def tidy(self, tests: bool = True) -> pd.DataFrame:
        """All that tables and plots show of each coefficient.

        Parameters
        ----------
        tests : bool
            Whether to add `p_value`, `lower` and `upper`, at 95%. They are NaN where none is true,
            as for a coefficient that `is_infinite` by separation.

        Returns
        -------
        DataFrame
            Also the `estimate`; its `term`, `level` and `reference`; and the `unit` that turns it
            into standard units.
        """
        fitted = self._fitted
        words = coefficient_words(self._design.spec.layout, fitted.coding)
        numbers = {"estimate": self.params, "unit": standard_units(self._design, fitted.coding)}
        if tests:
            found = [np.nan] * 3 if fitted.withheld else fitted.usual_tests
            numbers["p_value"], numbers["lower"], numbers["upper"] = found
            numbers["is_infinite"] = not fitted.is_penalized and fitted.regression.is_infinite
        return pd.concat([words, pd.DataFrame(numbers, words.index)], axis="columns")

    @entry_point
    def predict(
        self, new: Any, *, unseen: str = "error", original_scale: bool = False
    ) -> pd.Series:
        """The mean for each row of `new`.

        For two classes, that is the probability of the class that the header names.

        Parameters
        ----------
        new : DataFrame
            A row with a gap is filled if the fit imputes, and otherwise gets NaN.
        unseen : {"error", "average", "warn"}
            A level that the training rows lacked is refused, or predicted at their average, or
            predicted so with a warning.
        original_scale : bool
            Whether to undo a logarithm or a square root on the left side. The prediction is then
            the mean of the column inside it, by Duan's smearing.

        Returns
        -------
        Series
            On the index of `new`. For a Dask DataFrame, it is a lazy Dask Series.
        """
        check_choice("unseen", unseen, UNSEEN_WAYS)
        to_original = self._smearing if original_scale else None
        predict = partial(self._predictor, unseen=unseen, to_original=to_original)
        if is_dask_frame(new):
            return mapped(new, predict)
        return predict(as_frame(new, "The new data"))

    @entry_point
    def predict_interval(
        self, new: Any, level: float = 0.95, *, unseen: str = "error", original_scale: bool = False
    ) -> pd.DataFrame:
        """Intervals for the responses of new rows.

        They come from the errors of the whole procedure in cross-validation, so they allow for any
        search or tuning. They are wider for rows like those whose errors were larger, and for rows
        with imputed values.

        Parameters
        ----------
        new : DataFrame
            If it has the column that `weights` named, each row's interval follows its weight.
        level : float
        unseen, original_scale
            As in `predict`. On the original scale, the ends are transformed.

        Returns
        -------
        DataFrame
            `prediction`, `lower` and `upper`, on the index of `new`.

        Examples
        --------
        >>> band = fs.ols("mpg ~ wt", cars).predict_interval(cars, level=0.9)
        >>> float(cars["mpg"].between(band["lower"], band["upper"]).mean()) > 0.85
        True
        """
        check_share("level", level)
        check_choice("unseen", unseen, UNSEEN_WAYS)
        if not self._design.family.is_least_squares:
            raise FormulaicSelectError(
                "predict_interval is for least squares. For the mean of an unpenalised GLM, use "
                "results.get_prediction(new)."
            )
        self._design.source.in_memory("predict_interval")
        frame = as_frame(new, "The new data")
        weights = weights_if_present(self._design.sample.weights_column, frame)
        smearing = self._smearing if original_scale else None
        rows = encode(self._design.spec, frame, self._fitted.terms, unseen=unseen)
        means = self._predictor.of_new_rows(rows)
        margins = self._calibration(weights is not None).margins(rows, means, weights, level)
        ends: list[Floats] = [means - margins, means + margins]
        if smearing:
            means, ends = smearing(means), list(map(smearing.inverse, ends))
        band = np.full((len(frame), 3), np.nan)
        band[rows.complete] = np.column_stack([means, *ends])
        return pd.DataFrame(band, frame.index, ["prediction", "lower", "upper"])

    @entry_point
    def __getstate__(self) -> dict[str, Any]:
        if not (self._design.is_in_memory or self._fitted.is_penalized):
            self._fitted.ask()
            _ = self._fitted.regression.errors  # which `bse` needs, even where a table does not
        return super().__getstate__()

    @abstractmethod
    def _coefficients(self) -> Floats: ...

    @abstractmethod
    def _statistics(self) -> dict[str, float]: ...

    @abstractmethod
    def _converged(self) -> bool: ...

    @abstractmethod
    def _is_uncentred(self) -> bool: ...

    @cached_property
    def _predictor(self) -> Predictor:
        design, fitted = self._design, self._fitted
        return Predictor.of(
            design.spec, design.family, fitted.terms, fitted.coding, self._coefficients()
        )

    @cached_property
    def _smearing(self) -> Smearing:
        if not self._design.family.is_least_squares:
            raise FormulaicSelectError(
                f"original_scale=True is for least squares. A {self.family} fit predicts the "
                "response's mean as it is: leave the option out."
            )
        return Smearing.of(self._predictor, self._design.source)

    @property
    def _means(self) -> pd.Series:
        return pd.Series(self._predictor.of_rows(self._design.rows), self._design.sample.index)

    def _calibration(self, weighted: bool) -> Calibration:
        made = vars(self).setdefault("_calibrations", {})
        if weighted not in made:
            made[weighted] = Calibration.of(self._fitted, self._predictor, weighted)
        return made[weighted]

    @cached_property
    def _check_sentences(self) -> Callable[[Style], pd.Series]:
        fitted, spec = self._fitted, self._design.spec
        shown = [] if fitted.is_penalized else [fitted.regression]
        largest = shown[0] if shown else None
        could_leave_out = fitted.is_penalized or fitted.procedure.selects
        if could_leave_out and has_full_model(spec, self._design.family, self._design):
            largest = Regression.of(self._design, spec.all_terms, fitted.vcov)
        procedure = fitted.procedure
        criterion = (
            procedure.rules.criterion if isinstance(procedure, Stepwise | BestSubset) else None
        )
        return partial(check_sentences, self._design, shown, largest, criterion=criterion)

    def _title(self) -> str:
        return self._fitted.procedure.title

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style)

    def _sections(self) -> Sections:
        return {
            "checks": lambda style: checks_section(self._check_sentences(style)),
            "coefficients": self._coefficient_section,
        }

    def _coefficient_section(self, style: Style) -> Section:
        return coefficient_section({"Estimate": self}, style)


def standard_units(design: Design, coding: Coding) -> pd.Series:
    """What turns each slope into its change for one standard deviation of the column.

    For least squares, that change is in standard deviations of the response.
    """
    summary = coding.summary(design.summary)
    spreads = np.sqrt(summary.squares / summary.weight)
    units = spreads[:-1] / spreads[-1] if design.family.is_least_squares else spreads[:-1]
    return pd.Series(units, coding.names[int(design.spec.layout.intercept) :])
