"""Ridge regression, with its penalty tuned by resampling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.design import Design, build_design
from ..data.folds import Folds
from ..errors import FormulaicSelectError, as_numbers, check_choice
from ..linalg.ridge_path import RidgePath
from ..models.coefficient_table import coefficient_section
from ..models.estimation import ridge_coefficients
from ..models.linear import LinearModel
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.result import Sections, derived
from ..render.style import Style
from .tuning import Tuner

RULES = {"min": "the least error", "1se": "the largest within one standard error of the least"}


def ridge(
    formula: str,
    data: Any,
    *,
    penalty: Any = None,
    standardize: bool = True,
    rule: str = "min",
    cv: Any = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> "Ridge":
    """Minimise SSE + penalty × Σβ², with a free intercept.

    Parameters
    ----------
    formula : str
    data : DataFrame
    penalty : float or list of float, optional
        The penalty, or the ones to choose from. By default a grid follows the data's spectrum.
    standardize : bool
        Whether the penalty applies to columns scaled to unit variance. Either way the coefficients
        come back on the data's scale.
    rule : {"min", "1se"}
        Take the penalty of least error, or the largest within one standard error of it.
    cv : optional
        A number of folds, a scheme, a scikit-learn splitter, pairs of row numbers, or "gcv". The
        default is 10-fold, repeated 5 times.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that must stay on one side of every split.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    generalized = isinstance(cv, str) and cv.lower() == "gcv"
    if generalized and groups is not None:
        raise FormulaicSelectError("cv='gcv' cannot keep groups together. Use LeaveOneOut().")
    folds = None if generalized else design.folds(cv, seed)
    return tune_ridge(design, folds, _read_penalties(penalty), standardize, rule)


def tune_ridge(
    design: Design,
    folds: Folds | None,
    penalties: Floats | None = None,
    standardize: bool = True,
    rule: str = "min",
) -> "Ridge":
    check_choice("rule", rule, RULES)
    if not isinstance(standardize, bool | np.bool_):
        raise FormulaicSelectError(f"standardize must be True or False, not {standardize!r}.")
    fit = Ridge(design, design.spec.all_terms, Tuner(design, standardize), penalties, folds, rule)
    if fit.penalty == 0 and design.full.rank < len(design.spec.coding.names):
        raise FormulaicSelectError(
            "With penalty 0 these columns have no single solution, because some are aliased or "
            "they outnumber the rows. Use positive penalties."
        )
    return fit


@dataclass(frozen=True, eq=False, repr=False)
class Ridge(LinearModel):
    _tuner: Tuner
    _given: Floats | None
    _folds: Folds | None
    _rule: str

    @cached_property
    def penalty(self) -> float:
        if len(self._grid) == 1:
            return float(self._grid[0])
        mse, se = self._errors
        best = int(mse.argmin())
        if self._rule == "min":
            return float(self._grid[best])
        if np.isnan(se[best]):
            raise FormulaicSelectError(
                "rule='1se' needs a standard error, and so several splits in cv."
            )
        return float(self._grid[mse <= mse[best] + se[best]].max())

    @derived
    def curve(self) -> pd.DataFrame:
        """`mse`, its standard error `se`, and the effective degrees of freedom, by penalty."""
        mse, se = self._errors
        return pd.DataFrame({"mse": mse, "se": se, "df": self._df(self._grid)}, self._index)

    @derived
    def coefficient_path(self) -> pd.DataFrame:
        """The coefficients at each penalty of `curve`."""
        path = self._path
        params = [
            path.summary.with_intercept(own, path.intercept) for own in path.slopes(self._grid).T
        ]
        return pd.DataFrame(np.array(params), self._index, self._coding.names)

    @property
    def effective_df(self) -> float:
        """The trace of the hat matrix. The intercept counts as one."""
        return float(self._df(np.array([self.penalty]))[0])

    @property
    def rss(self) -> float:
        summary = self._path.summary
        return float(summary.weight * self._path.errors(summary, np.array([self.penalty]))[0])

    def plot(self) -> plots.Figure:
        """The error curve with the chosen penalty, and the coefficients as they shrink."""
        figure, panels = plots.new_figure([["error", "path"]], (11, 4.5))
        shown, units = self._grid > 0, self._standard_units
        for axes in panels.values():
            axes.set_xscale("log")
            axes.xaxis.set_inverted(True)  # so that the lines end apart, and can be named
            axes.axvline(self.penalty or np.nan, color="black", linestyle=":", linewidth=1)
        if shown.any():
            _draw_curve(panels["error"], self.curve[shown])
            lines = self.coefficient_path.loc[shown, units.index] * units
            plots.labelled_lines(panels["path"], lines.iloc[::-1])
        penalty = f"Penalty (dotted: {self.penalty:.3g})"
        plots.titled(panels["error"], "Error on held-out rows", penalty, "Mean squared error ± SE")
        plots.titled(panels["path"], "Shrinkage", penalty, "Coefficient, in standard units")
        return figure

    @cached_property
    def _path(self) -> RidgePath:
        return self._tuner.path(self._design.rows.summary)

    @cached_property
    def _grid(self) -> Floats:
        return self._path.grid() if self._given is None else self._given

    @property
    def _index(self) -> pd.Index:
        return pd.Index(self._grid, name="penalty", copy=True)

    @cached_property
    def _errors(self) -> tuple[Floats, Floats]:
        return self._tuner.curve(self._folds, self._grid)

    def _df(self, penalties: Floats) -> Floats:
        return self._path.kept(penalties).sum(axis=0) + self._path.intercept

    def _estimate(self) -> Floats:
        summary = self._coding.summary(self._design.rows.summary)
        intercept = self._design.spec.layout.intercept
        return ridge_coefficients(summary, intercept, self._tuner.standardize, self.penalty)

    def _uncertainty(self) -> pd.DataFrame:
        return pd.DataFrame(np.nan, self._coding.names, ["p_value", "lower", "upper", "se"])

    def _uncertainty_note(self) -> str:
        return "no standard errors or stars, because shrinkage biases the estimates by design."

    def _statistics(self) -> dict[str, float]:
        r2 = 1 - self.rss / self._path.summary.total(self._design.has_constant)
        return {"r2": r2, "penalty": self.penalty, "effective_df": self.effective_df}

    def _title(self) -> str:
        return "Ridge regression"

    def _sections(self) -> Sections:
        return {
            "coefficients": lambda style: coefficient_section({"Estimate": self}, style),
            "tuning": self._tuning_section,
        }

    def _tuning_section(self, style: Style) -> Section | None:
        if len(self._grid) == 1:
            return None
        curve, tuner = self.curve, self._tuner
        best = {} if self._rule == "min" else {"Best": curve["mse"].idxmin()}
        marks = {"Least": self._grid[0], **best, "Chosen": self.penalty, "Greatest": self._grid[-1]}
        shown = curve.loc[list(marks.values())].assign(mark=list(marks))
        columns: list[Column] = [
            ("", "mark", str),
            ("Penalty", "penalty", style.number),
            ("MSE", "mse", style.number),
            ("(SE)", "se", style.bracketed),
            ("Effective df", "df", style.number),
        ]
        scaled = "columns scaled to unit variance" if tuner.standardize else "unscaled columns"
        if tuner.standardize and tuner.has_closed_form(self._folds):
            scaled += " once, on all rows"
        scheme = "GCV" if self._folds is None else self._folds.scheme.describe()
        note = f"{len(curve)} penalties on {scaled}. Resampling: {scheme}."
        notes = [f"{note} Rule: {RULES[self._rule]}."]
        return Section("Tuning", tabulated(shown, columns), notes=notes)


def _draw_curve(axes: plots.Axes, curve: pd.DataFrame) -> None:
    colour, mse, se = plots.look("ridge")["color"], curve["mse"], curve["se"]
    axes.fill_between(curve.index, mse - se, mse + se, color=colour, alpha=0.2, linewidth=0)
    axes.plot(curve.index, mse, color=colour, marker="o" if len(curve) < 12 else "")
    if mse.max() > 10 * mse.min() > 0:
        axes.set_yscale("log")


def _read_penalties(given: Any) -> Floats | None:
    if given is None:
        return None
    penalties = as_numbers("penalty", given)
    if penalties.ndim > 1 or not penalties.size or penalties.min() < 0:
        raise FormulaicSelectError(
            f"penalty must be a number or a list, and not negative: {given!r}."
        )
    return np.unique(penalties)
