"""The rows under the coefficients: measures of fit, and the user's own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import FormulaicSelectError, as_names, check_choice
from ..render.document import Row
from ..render.style import Style, whole
from .coefficient_rows import Fits
from .glance import Shown

UNCENTRED = {"r2": "uncentred_r2", "adj_r2": "uncentred_adj_r2"}


def statistics_rows(fits: Fits, style: Style) -> list[Row]:
    lines = {
        "n": ("n", whole),
        "Groups": ("groups", whole),
        "Terms": ("terms", whole),
        "R²": ("r2", style.share),
        "Adjusted R²": ("adj_r2", style.share),
        "Uncentred R²": ("uncentred_r2", style.share),
        "Adjusted uncentred R²": ("uncentred_adj_r2", style.share),
        "Deviance": ("deviance", style.score),
        "Deviance explained": ("explained", style.share),
        "Dispersion": ("dispersion", style.number),
        "AIC": ("aic", style.score),
        "BIC": ("bic", style.score),
        "Penalty": ("penalty", style.number),
        "Effective df": ("effective_df", style.number),
    }
    # A perfect fit's AIC is minus infinity, which says nothing.
    table = pd.DataFrame({name: _statistics(fit) for name, fit in fits.items()})
    table = table.replace([np.inf, -np.inf], np.nan).dropna(how="all")
    rows: dict[str, Row] = {
        name: [name, *map(write, table.loc[key])]
        for name, (key, write) in lines.items()
        if key in table.index
    }
    asked = list(rows) if style.statistics is None else as_names(style.statistics)
    asked = [str(name).replace("R2", "R²") for name in asked]  # which few can type
    for name in asked:
        check_choice("Each of statistics", name, lines)
    extra = read_extra_rows(style.extra_rows, list(fits))
    return [rows[name] for name in asked if name in rows] + [[n, *own] for n, own in extra.items()]


def without_aic(style: Style) -> Style:
    """For a search that allows for dispersion. AIC and BIC do not, and would contradict it."""
    shown = "n", "Groups", "Terms", "Deviance", "Deviance explained", "Dispersion", "Penalty"
    return (
        replace(style, statistics=[*shown, "Effective df"]) if style.statistics is None else style
    )


def read_extra_rows(given: Mapping[str, object] | None, models: list[str]) -> dict[str, list[str]]:
    """A single text stands for every model."""
    rows = {}
    for name, texts in (given or {}).items():
        cells = [texts] * len(models)
        if isinstance(texts, Iterable) and not isinstance(texts, str):
            cells = list(texts)
        if len(cells) != len(models) or isinstance(texts, Mapping):
            raise FormulaicSelectError(
                f"In extra_rows, {name!r} needs a list of texts, one for each model: "
                f"{', '.join(models)}."
            )
        rows[str(name)] = ["" if cell is None else str(cell) for cell in cells]
    return rows


def _statistics(fit: Shown) -> pd.Series:
    glance, design = fit.glance, fit.glance.sample.design
    found = fit.statistics.rename(UNCENTRED) if glance.uncentred else fit.statistics
    if design.is_grouped:
        found["groups"] = design.source.unit_count
    return found
