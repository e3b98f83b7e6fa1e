"""The result of error_by_size()."""

import pandas as pd

from ..data.design import Design
from ..entry import entry_point
from ..errors import counted
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.style import Style, whole
from .result import Result, Sections, derived
from .words import describe_sample

MOST_SIZES_SHOWN, NAMED_TERMS = 30, 5


class ErrorBySize(Result):
    """Cross-validated error by the number of terms.

    Examples
    --------
    >>> by_size = fs.forward("mpg ~ .", cars, max_terms=2).error_by_size()
    >>> by_size.best, by_size.summary.loc[2, "terms"]
    (2, ('wt', 'cyl'))
    """

    def __init__(self, design: Design, search: str, table: pd.DataFrame) -> None:
        self._design, self._search, self._table = design, search, table
        self._wording = design.family.wording

    @derived
    def summary(self) -> pd.DataFrame:
        """By size: `mse` or `deviance`, its `se`, `r2`, and the `terms` chosen on all the rows."""
        return self._table

    @property
    def best(self) -> int:
        """The size with the least error."""
        return int(self._table[self._wording.error].idxmin())

    @property
    def smallest_within_one_se(self) -> int:
        """The smallest size whose error is within one standard error of the least."""
        errors = self._table[self._wording.error]
        bar = errors[self.best] + self._table["se"].fillna(0.0)[self.best]
        return int(errors.index[errors <= bar][0])

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The error at each size, with its standard error. The least is circled."""
        figure, axes = plots.one_panel(ax)
        errors, look = self._table[self._wording.error], plots.look("forward")
        axes.errorbar(errors.index, errors.to_numpy(), self._table["se"].to_numpy(), **look)
        axes.plot(self.best, errors[self.best], fillstyle="none", **plots.look("forward", size=11))
        axes.locator_params(axis="x", integer=True)
        plots.titled(axes, self._title(), "Terms", f"{self._wording.error_words.capitalize()} ± SE")
        return figure

    def _title(self) -> str:
        return f"{self._search}: cross-validated error by size"

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style)

    def _sections(self) -> Sections:
        return {"errors": self._section}

    def _section(self, style: Style) -> Section:
        wording, table = self._wording, self._table
        shown = table[(table.index < MOST_SIZES_SHOWN) | (table.index == self.best)]
        shown = shown.assign(terms=[style.names(own, NAMED_TERMS) for own in shown["terms"]])
        columns: list[Column] = [
            ("Size", "size", whole),
            (wording.error_heading, wording.error, style.number),
            ("(SE)", "se", style.bracketed),
            (wording.share_heading, "r2", style.share),
            ("Terms, on all rows", "terms", str),
        ]
        lead = f"The error is least at size {self.best}."
        if (smallest := self.smallest_within_one_se) < self.best:
            lead += f" The smallest size within one standard error of that is {smallest}."
        notes = [
            f"Resampling: {self._design.folds.scheme.describe()}. The search is redone in every "
            "training set. The least of many errors flatters its size."
        ]
        if hidden := len(table) - len(shown):
            notes.append(f"For {counted(hidden, 'more size')}, see summary.")
        return Section("Error by size", tabulated(shown, columns), [lead], notes)
