"""Any of the package's fits in one table."""

from collections import defaultdict
from functools import partial

import pandas as pd

from ..entry import entry_point
from ..errors import listed
from ..render import plots
from ..render.style import Style
from .coefficient_plot import draw_coefficients, plot_height
from .coefficient_rows import Aligned, Fits
from .coefficient_table import coefficient_section
from .result import Result, Sections, derived


class SideBySide(Result):
    """Fits in the columns of one table.

    Examples
    --------
    >>> fits = {"A": fs.ols("mpg ~ wt", cars), "B": fs.ols("mpg ~ wt + hp", cars)}
    >>> fs.table(fits).coefficients.loc["wt"].round(2).tolist()
    [-5.34, -3.88]
    """

    def __init__(self, fits: Fits) -> None:
        self._fits = fits

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row a coefficient and one column a fit, with NaN where a fit lacks it."""
        return Aligned.of(self._fits, tests=False).estimates

    @entry_point
    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients in standard units, with their intervals."""
        figure, axes = plots.one_panel(ax, plot_height(self._fits))
        draw_coefficients(axes, self._fits)
        return figure

    def _title(self) -> str:
        return "Regression models"

    def _header(self, style: Style) -> list[str]:
        sharing = defaultdict(list)
        for name, fit in self._fits.items():
            sharing[tuple(fit.glance.sample.with_family(style))].append(name)
        if len(sharing) == 1:
            return list(*sharing)
        return [f"{listed(own, len(own))}. {' '.join(lines)}" for lines, own in sharing.items()]

    def _sections(self) -> Sections:
        return {"coefficients": partial(coefficient_section, self._fits)}
