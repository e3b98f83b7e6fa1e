"""The result of a search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import FormulaicSelectError, check_choice, check_share
from ..models.least_squares import Fit, t_table
from ..render import plots
from ..render.document import Section
from ..render.result import Sections, derived
from ..render.style import Style
from .adjustment import LABELS, METHODS, adjusted, by_splitting, obstacle
from .bias import Shift
from .path import coefficients_at, path_frame, path_section, steps
from .scope import no_full_model
from .search import Search, State


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Fit):
    """The selected model, with the path that led to it."""

    _search: Search
    _choices: tuple[int, ...]
    _is_selected = True

    @property
    def criterion(self) -> str:
        return self._search.rules.criterion.name

    @derived
    def path(self) -> pd.DataFrame:
        """The starting model, then one row a step. `df` is the model's rank after the step."""
        return path_frame(self._design, self._search, self._choices)

    @derived
    def coefficient_path(self) -> pd.DataFrame:
        """The coefficients after each step of `path`, with NaN where a model lacks one."""
        fits = [coefficients_at(self._design, state) for state in self._states()]
        return pd.DataFrame(fits).rename_axis("step")

    @derived
    def shift_path(self) -> pd.DataFrame:
        """How far each coefficient in `coefficient_path` is from its value in the full model."""
        design = self._design
        if reason := no_full_model(design):
            raise FormulaicSelectError(f"Shifts are measured from the full model, but {reason}.")
        rows = [Shift(design, state.terms).total for state in self._states()]
        return pd.DataFrame(rows).reindex_like(self.coefficient_path)

    def inference(
        self, level: float = 0.95, *, method: str = "exact", seed: int = 0
    ) -> pd.DataFrame:
        """p-values and intervals for the selected model's own coefficients.

        Parameters
        ----------
        level : float
            The intervals' coverage.
        method : {"exact", "split", "naive"}
            "exact" conditions on the selection. "split" selects again on half of the rows and
            tests that model on the other half. "naive" ignores the search, and is too optimistic.
        seed : int
            Draws the halves for "split".

        Returns
        -------
        DataFrame
            `estimate`, `p_value`, `lower` and `upper` of each coefficient. ``attrs["method"]`` is
            "set", "order", "split" or "naive", and the printed table is headed likewise.
        """
        check_share("level", level)
        check_choice("method", method, ("exact", "split", "naive"))
        if method == "split":
            return _labelled(by_splitting(self._design, self._search.rules, level, seed), method)
        if method == "naive":
            tests = t_table(self.params.to_numpy(), self.bse.to_numpy(), self.df_resid, level)
            return _labelled(pd.DataFrame({"estimate": self.params, **tests}), method)
        if reason := self._no_stars():
            split = ' Use inference(method="split").' if self._design.sample.groups is None else ""
            raise FormulaicSelectError(f"There are no exact p-values, because {reason}.{split}")
        return self._tests() if level == 0.95 else self._adjusted(level)

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients along the path, in standard units."""
        figure, axes = plots.one_panel(ax)
        full = Fit(self._design, self._design.spec.all_terms)
        units = self._standard_units.combine_first(full._standard_units)
        lines = self.coefficient_path.drop(columns="Intercept", errors="ignore")
        lines = (lines * units.reindex(lines.columns)).fillna(0.0)
        if len(lines) == 1:
            lines = lines.iloc[[0, 0]].set_axis([0, 0.5])
        plots.labelled_lines(axes, lines, starts_too=self._search.rules.direction != "forward")
        axes.locator_params(axis="x", integer=True)
        plots.titled(
            axes, f"{self._title()} by {self.criterion}", "Step", "Coefficient, in standard units"
        )
        return figure

    def _states(self) -> list[State]:
        return [step.state for step in steps(self._search, self._choices)]

    def _adjusted(self, level: float) -> pd.DataFrame:
        selected = np.isin(self._design.spec.all_terms, self._chosen)
        tests = adjusted(self._design, self._search, self._choices, selected, self._solution, level)
        return _labelled(pd.DataFrame({"estimate": self.params, **tests.columns}), tests.method)

    @cached_property
    def _default_tests(self) -> pd.DataFrame:
        return self._adjusted(0.95)

    def _tests(self) -> pd.DataFrame:
        return self._default_tests.copy()

    def _no_stars(self) -> str:
        return obstacle(self._design, self._search.rules)

    def _uncertainty_note(self) -> str:
        if self._no_stars():
            return super()._uncertainty_note()
        return (
            "p-values and intervals allow for the search "
            f"({METHODS[self._default_tests.attrs['method']]}), but not for omitted-variable "
            "bias: they test the selected model's own coefficients."
        )

    def _title(self) -> str:
        return f"{self._search.rules.direction.capitalize()} selection"

    def _header(self, style: Style) -> list[str]:
        return [*super()._header(style), self._describe_rules(style)]

    def _describe_rules(self, style: Style) -> str:
        rules, names = self._search.rules, self._design.spec.layout.names
        line = f"Criterion: {rules.criterion.describe()}. Candidate terms: {len(names):,}."
        if kept := style.names(names[t] for t in np.flatnonzero(rules.keep)):
            line += f" Always kept: {kept}."
        if rules.max_terms < len(names):
            line += f" Most terms allowed: {rules.max_terms}."
        return line

    def _sections(self) -> Sections:
        return {**super()._sections(), "path": self._path_section}

    def _path_section(self, style: Style) -> Section:
        title = f"{self._search.rules.direction.capitalize()} path"
        return path_section(title, self.path, self.criterion, style)


def _labelled(table: pd.DataFrame, method: str) -> pd.DataFrame:
    table.attrs["method"], table.columns.name = method, LABELS[method]
    return table
