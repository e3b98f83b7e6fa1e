"""The coefficients after each step of a search."""

import numpy as np
import pandas as pd

from ..data.design import Design
from ..procedures.path import states
from ..procedures.search import Search, State
from ..procedures.stepwise import Searched
from .bias import Shift
from .regression import Regression


def coefficient_path(design: Design, model: Searched) -> pd.DataFrame:
    fits = [_coefficients(design, model.search, state) for state in states(model)]
    return pd.DataFrame(fits).rename_axis("step")


def shift_path(design: Design, model: Searched) -> pd.DataFrame:
    full = Regression.of(design, design.spec.all_terms, "ordinary")
    shorts = (Regression.of(design, state.terms, "ordinary") for state in states(model))
    return pd.DataFrame([Shift(short, full).total for short in shorts]).rename_axis("step")


def _coefficients(design: Design, search: Search, state: State) -> pd.Series:
    fit, coding = state.fit, design.spec.coding_of(state.terms)
    if coding.recoding is not None or len(fit.aliased):  # the search's basis is not the model's own
        return pd.Series(Regression.of(design, state.terms, "ordinary").coefficients, coding.names)
    slopes = np.full(design.spec.layout.bounds[-1], np.nan)
    intercept, slopes[fit.basis] = search.scorer.coefficients(fit)
    constant = [intercept] if design.spec.layout.intercept else []
    return pd.Series([*constant, *slopes[coding.columns]], coding.names, dtype=float)
