"""The result of ridge or the lasso."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.design import Design
from ..data.rows import likelihood_of
from ..entry import entry_point
from ..errors import FormulaicSelectError
from ..inference.fitted import Fitted
from ..inference.regression import null_deviance
from ..inference.shown_fits import penalized_coefficients
from ..inference.statsmodels_results import penalized_results
from ..likelihood.separation import find_separation
from ..procedures.held_out import total_deviance
from ..procedures.tuning import Curve, Penalized, Shrunk
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.style import Style
from .fit import Fit
from .result import Sections, derived
from .words import with_plain_names

RULES = {"min": "the least error", "1se": "the largest within one standard error of the least"}


class PenalizedFit(Fit):
    """Ridge or the lasso, at the penalty that was given or chosen. It has no errors or stars.

    Examples
    --------
    >>> fit = fs.ridge("mpg ~ .", cars)
    >>> round(fit.penalty, 1), round(fit.effective_df, 1)
    (14.9, 4.9)
    """

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        assert isinstance(fitted.model, Shrunk) and isinstance(fitted.procedure, Penalized)
        self._model, self._procedure = fitted.model, fitted.procedure
        self._wording = fitted.design.family.wording
        if self.penalty == 0:
            check_unpenalized(fitted.design)

    @property
    def penalty(self) -> float:
        """The one that was given or chosen."""
        return self._model.penalty

    @derived
    def curve(self) -> pd.DataFrame:
        """By penalty: the held-out `mse` or `deviance`, its `se`, and the effective `df`."""
        return self._curve_at(self._model.penalties, self._model.curve)

    @derived
    def coefficient_path(self) -> pd.DataFrame:
        """The coefficients at each penalty of `curve`."""
        return self._coefficients_at(self._model.penalties)

    @derived
    def effective_df(self) -> float:
        """The trace of ridge's hat matrix, or the lasso's coefficients. The intercept counts."""
        return float(self._model.path.effective_df(np.array([self.penalty]))[0])

    @derived
    def deviance(self) -> float:
        """The residual deviance. For least squares it is the residual sum of squares."""
        return total_deviance(self._design.family, self._model, self._design)

    @cached_property
    @entry_point
    def results(self) -> Any:
        """statsmodels' results, as its `fit_regularized` gives them, on the data's scale."""
        return penalized_results(self._design, self._coefficients())

    @entry_point
    def plot(self) -> plots.Figure:
        """The error curve with the chosen penalty, and the coefficients as they shrink.

        A single given penalty is shown among the default ones.
        """
        if np.count_nonzero(self._model.penalties) > 1:
            curve, lines = self.curve, self.coefficient_path
        else:
            penalties = np.union1d(self._model.path.grid(), self._model.penalties)
            curve, lines = self._curve_at(penalties, None), self._coefficients_at(penalties)
        figure, panels = plots.new_figure([["error", "path"]], (11, 4.5))
        is_shown, words = curve.index > 0, self.tidy(tests=False)
        units = words["unit"].dropna()
        for axes in panels.values():
            axes.set_xscale("log")
            axes.xaxis.set_inverted(True)  # so that the lines end apart, and can be named
        self._draw_curve(panels["error"], curve[is_shown])
        if len(units):
            lines = lines.loc[is_shown, units.index] * units
            plots.labelled_lines(panels["path"], with_plain_names(lines.iloc[::-1], words))
        for axes in panels.values():
            axes.axvline(self.penalty or np.nan, color="black", linestyle=":", linewidth=1)
        penalty = f"Penalty (dotted: {self.penalty:.3g})"
        error = f"{self._wording.error_words.capitalize()} ± SE"
        plots.titled(panels["error"], "Error on held-out rows", penalty, error)
        plots.titled(panels["path"], "Shrinkage", penalty, "Coefficient, in standard units")
        return figure

    def _draw_curve(self, axes: plots.Axes, curve: pd.DataFrame) -> None:
        colour = plots.look("lasso" if self._procedure.selects else "ridge")["color"]
        error, se = curve[self._wording.error], curve["se"]
        axes.fill_between(curve.index, error - se, error + se, color=colour, alpha=0.2, linewidth=0)
        axes.plot(curve.index, error, color=colour, marker="o" if len(curve) < 12 else "")
        if error.max() > 10 * error.min() > 0:
            axes.set_yscale("log")

    def _curve_at(self, penalties: Floats, known: Curve | None) -> pd.DataFrame:
        path = self._model.path
        error, se = known or self._procedure.curve(path, penalties)
        columns = {self._wording.error: error, "se": se, "df": path.effective_df(penalties)}
        return pd.DataFrame(columns, _index(penalties))

    def _coefficients_at(self, penalties: Floats) -> pd.DataFrame:
        intercepts, slopes, _ = self._model.path.solve(penalties, precise=True)
        table = np.vstack([intercepts, slopes]) if self._design.spec.layout.intercept else slopes
        return pd.DataFrame(table.T, _index(penalties), self._fitted.coding.names)

    def _coefficients(self) -> Floats:
        return penalized_coefficients(self._model)

    def _statistics(self) -> dict[str, float]:
        explained = 1 - self.deviance / null_deviance(self._design)
        fit = {"r2": explained}
        if not self._design.family.is_least_squares:
            fit = {"deviance": self.deviance, "explained": explained}
        return fit | {"penalty": self.penalty, "effective_df": self.effective_df}

    def _converged(self) -> bool:
        return self._model.converged

    def _is_uncentred(self) -> bool:
        return self._design.family.is_least_squares and not self._design.has_constant

    def _sections(self) -> Sections:
        return super()._sections() | {"tuning": self._tuning_section}

    def _tuning_section(self, style: Style) -> Section | None:
        procedure, wording, penalties = self._procedure, self._wording, self._model.penalties
        if (curve := self._model.curve) is None:
            return None
        best = {} if procedure.rule == "min" else {"Best": penalties[curve.error.argmin()]}
        marks = {"Least": penalties[0], **best, "Chosen": self.penalty, "Greatest": penalties[-1]}
        own = np.searchsorted(penalties, list(marks.values()))  # the others' df would need refits
        shown = self._curve_at(penalties[own], Curve(curve.error[own], curve.se[own]))
        shown["mark"] = list(marks)
        columns: list[Column] = [
            ("", "mark", str),
            ("Penalty", "penalty", style.number),
            (wording.error_heading, wording.error, style.number),
            ("(SE)", "se", style.bracketed),
            ("Effective df", "df", style.number),
        ]
        scaled = "columns scaled to unit variance" if procedure.standardize else "unscaled columns"
        if procedure.scales_once(self._design):
            scaled += " once, on all rows"
        note = (
            f"{len(penalties)} penalties on {scaled}. Resampling: "
            f"{procedure.describe_resampling(self._design)}. Rule: {RULES[procedure.rule]}."
        )
        if procedure.kept:
            names = self._design.spec.layout.names
            note += f" Not penalised: {style.names(names[t] for t in procedure.kept)}."
        return Section("Tuning", tabulated(shown, columns), notes=[note])


def _index(penalties: Floats) -> pd.Index:
    return pd.Index(penalties, name="penalty", copy=True)


def check_unpenalized(design: Design) -> None:
    spec = design.spec
    if design.full.rank < len(spec.coding.names):
        raise FormulaicSelectError(
            "With penalty 0 these columns have no single solution, because some are aliased or "
            "they outnumber the rows. Use positive penalties."
        )
    if design.family.is_least_squares:
        return
    likelihood = likelihood_of(design.rows.coded(spec.coding), design.family, spec.layout.intercept)
    if find_separation(likelihood.fit(np.arange(spec.width))).rows.any():
        raise FormulaicSelectError(
            "With penalty 0 some coefficients have no finite estimate, because the columns "
            "predict some rows perfectly (separation). Use positive penalties."
        )
