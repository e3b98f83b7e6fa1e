"""Any of the package's fits in one table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ..errors import FormulaicSelectError
from ..render import plots
from ..render.result import Result, Sections, derived
from ..render.style import Style
from .coefficient_table import (
    Models,
    coefficient_frame,
    coefficient_section,
    draw_coefficients,
    plot_height,
)
from .linear import LinearModel


def table(fits: Models) -> "SideBySide":
    """Set fits side by side: ``table({"AIC": by_aic, "BIC": by_bic})``."""
    if not isinstance(fits, Mapping) or not fits:
        raise FormulaicSelectError("table needs a dict from column headings to fits.")
    for name, fit in fits.items():
        if not isinstance(fit, LinearModel):
            raise FormulaicSelectError(
                f"table takes results of ols, forward, backward, stepwise and ridge, but {name!r} "
                f"is a {type(fit).__name__}. From compare, pass a part such as report.forward."
            )
    return SideBySide({str(name): fit for name, fit in fits.items()})


@dataclass(frozen=True, eq=False, repr=False)
class SideBySide(Result):
    _models: Models

    @derived
    def coefficients(self) -> pd.DataFrame:
        """One row a coefficient and one column a fit, with NaN where a fit lacks it."""
        return coefficient_frame(self._models)

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """The coefficients in standard units, with their intervals."""
        figure, axes = plots.one_panel(ax, plot_height(self._models))
        draw_coefficients(axes, self._models)
        return figure

    def _title(self) -> str:
        return "Regression models"

    def _header(self, style: Style) -> list[str]:
        headers = {name: model._header(style) for name, model in self._models.items()}
        firsts = {name: header[0] for name, header in headers.items()}
        if len(set(firsts.values())) == 1:
            return list(set(firsts.values()))
        return [f"{name}. {line}" for name, line in firsts.items()]

    def _sections(self) -> Sections:
        return {"coefficients": partial(coefficient_section, self._models)}
