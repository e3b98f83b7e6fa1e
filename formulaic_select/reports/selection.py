"""The result of a search, or of best subset."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from ..data.plans import Resampling
from ..entry import entry_point
from ..errors import FormulaicSelectError, check_choice, check_share
from ..evaluation.sizes import best_of_each_size, error_by_size
from ..inference.coefficient_path import coefficient_path, shift_path
from ..inference.fitted import Fitted
from ..inference.intervals import Inference, SplitSample, Wald
from ..procedures.best_subset import BestSubset
from ..procedures.full_model import no_full_model
from ..procedures.path import path_frame
from ..procedures.stepwise import Searched, Stepwise
from ..render import plots
from ..render.document import Section
from ..render.style import Style
from .fit import standard_units
from .fit_statistics import without_aic
from .paths import path_section
from .regression import RegressionFit
from .result import Sections, derived
from .sizes import ErrorBySize
from .steps import steps_section
from .words import coefficient_words, describe_rules, with_plain_names

HEADINGS = {
    "set": "given the set",
    "bonferroni": "Bonferroni",
    "split": "split sample",
    "naive": "naive",
}


class SelectedFit(RegressionFit):
    """A model whose terms the data chose. Its p-values and intervals allow for that.

    Examples
    --------
    >>> fs.backward("mpg ~ .", cars).criterion
    'AIC'
    """

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        assert isinstance(fitted.procedure, Stepwise | BestSubset)
        self._rules = fitted.procedure.rules

    @property
    def criterion(self) -> str:
        """The name of what the search minimised."""
        return self._rules.criterion.name

    @entry_point
    def inference(
        self, level: float = 0.95, *, method: str = "exact", seed: int = 0
    ) -> pd.DataFrame:
        """p-values and intervals for the selected model's own coefficients, under `vcov`.

        Parameters
        ----------
        level : float
            The intervals' coverage.
        method : {"exact", "split", "naive"}
            "exact" allows for the selection. "split" selects again on half of the rows and tests
            that model on the other half. "naive" ignores the search, and is too optimistic.
        seed : int
            Draws the halves for "split".

        Returns
        -------
        DataFrame
            `estimate`, `p_value`, `lower` and `upper` of each coefficient. ``attrs["method"]`` is
            "set", "bonferroni", "split" or "naive", and the table is headed likewise.

        Examples
        --------
        >>> found = fs.backward("mpg ~ .", cars)
        >>> [bool(found.inference(method=m)["p_value"]["qsec"] < 0.01) for m in ("naive", "exact")]
        [True, False]
        """
        check_share("level", level)
        check_choice("method", method, ("exact", "split", "naive"))
        inference: Inference = Wald(self._regression)
        if method == "split":
            inference = SplitSample.of(self._regression, self._fitted.procedure, seed)
        if method == "exact":
            inference = self._fitted.inference
            if reason := inference.obstacle():
                raise FormulaicSelectError(
                    f'There are no exact p-values, because {reason}. Use inference(method="split").'
                )
            if self._design.is_grouped and self._fitted.vcov == "ordinary":
                raise FormulaicSelectError(
                    f"There are no exact p-values, because {self._fitted.withheld}. Use "
                    'vcov="robust".'
                )
        table = inference.table(level)
        table.attrs["method"], table.columns.name = inference.method, HEADINGS[inference.method]
        return table

    @entry_point
    def error_by_size(self, cv: Resampling = None, seed: int = 0) -> ErrorBySize:
        """Cross-validate the model of each size, with the search redone in each training set.

        Parameters
        ----------
        cv : int, scheme, splitter or pairs, optional
            As for `cross_validate`.
        seed : int

        Returns
        -------
        ErrorBySize
            With a `summary` by the number of terms, the `best` size, and a `plot`.

        Examples
        --------
        >>> list(fs.forward("mpg ~ wt + hp + qsec", cars).error_by_size(cv=4).summary.index)
        [0, 1, 2, 3]
        """
        design, procedure = self._design.resampled(cv, seed), self._fitted.procedure
        return ErrorBySize(design, procedure.title, error_by_size(procedure, design))

    def _header(self, style: Style) -> list[str]:
        return [*super()._header(style), describe_rules(self._design, self._rules, style)]

    def _coefficient_section(self, style: Style) -> Section:
        style = without_aic(style) if self._rules.criterion.at_dispersion else style
        section = super()._coefficient_section(style)
        if not self._rules.kept_terms:
            return section
        note = (
            "A kept term's row is not its effect, since the search may have dropped confounders. "
            "For that, use effect()."
        )
        return replace(section, notes=[*section.notes, note])


class SubsetFit(SelectedFit):
    """The best model of all, and of each size. Its intervals allow for the selection.

    Examples
    --------
    >>> fs.best_subset("mpg ~ .", cars, criterion="bic").by_size.loc[2, "terms"]
    ('cyl', 'wt')
    """

    @derived
    def by_size(self) -> pd.DataFrame:
        """The best model with each number of terms: its `terms`, `rss` and `criterion`."""
        return best_of_each_size(self._fitted.procedure, self._design, self._rules.criterion)


class SearchFit(SelectedFit):
    """The selected model, with the path that led to it. Its intervals allow for the search.

    Examples
    --------
    >>> fs.forward("mpg ~ .", cars).path["term"].dropna().tolist()
    ['wt', 'cyl', 'hp']
    """

    _on_request = ("steps",)

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        assert isinstance(fitted.model, Searched)
        self._model = fitted.model

    @derived
    def path(self) -> pd.DataFrame:
        """The starting model, then one row a step. `df` is the model's rank after the step."""
        return path_frame(self._design, self._model)

    @derived
    def coefficient_path(self) -> pd.DataFrame:
        """The coefficients after each step of `path`, with NaN where a model lacks one."""
        return coefficient_path(self._design, self._model)

    @derived
    def shift_path(self) -> pd.DataFrame:
        """How far each coefficient in `coefficient_path` is from its value in the full model."""
        if reason := no_full_model(self._design):
            raise FormulaicSelectError(f"Shifts are measured from the full model, but {reason}.")
        return shift_path(self._design, self._model).reindex_like(self.coefficient_path)

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients along the path, in standard units."""
        figure, axes = plots.one_panel(ax)
        design, codings = self._design, (self._regression.coding, self._design.spec.coding)
        units = pd.Series.combine_first(*(standard_units(design, own) for own in codings))
        words = pd.DataFrame.combine_first(
            *(coefficient_words(design.spec.layout, c) for c in codings)
        )
        lines = self.coefficient_path.drop(columns="Intercept", errors="ignore")
        lines = (lines * units.reindex(lines.columns)).fillna(0.0)
        if len(lines) == 1:
            lines = lines.iloc[[0, 0]].set_axis([0, 0.5])
        lines = with_plain_names(lines, words)
        plots.labelled_lines(axes, lines, starts_too=self._rules.direction != "forward")
        axes.locator_params(axis="x", integer=True)
        title = f"{self._title()} by {self.criterion}"
        plots.titled(axes, title, "Step", "Coefficient, in standard units")
        return figure

    def _sections(self) -> Sections:
        name, criterion = self._rules.direction.capitalize(), self._rules.criterion
        return super()._sections() | {
            "path": lambda style: path_section(f"{name} path", self.path, criterion, style),
            "steps": lambda style: steps_section(f"{name} steps", self._fitted, self.path, style),
        }
