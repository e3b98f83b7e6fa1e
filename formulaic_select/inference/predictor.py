"""A fit's means for any rows. It holds none itself, so it can travel to wherever they are."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.rows import Rows
from ..families import Family
from ..formula.design.coding import Coding
from ..formula.design.new_rows import NewRows, encode
from ..formula.design.spec import Spec
from ..procedures.fixed import on_design_columns


@dataclass(frozen=True, eq=False)
class Predictor:
    spec: Spec
    family: Family
    terms: tuple[int, ...]
    intercept: float
    slopes: Floats  # of the design's columns

    @classmethod
    def of(
        cls, spec: Spec, family: Family, terms: tuple[int, ...], coding: Coding, estimates: Floats
    ) -> "Predictor":
        """An aliased coefficient counts as zero."""
        intercept, slopes = np.split(np.nan_to_num(estimates), [int(spec.layout.intercept)])
        return cls(spec, family, terms, intercept.sum(), on_design_columns(spec, coding, slopes))

    def __call__(
        self,
        frame: pd.DataFrame,
        unseen: str = "error",
        to_original: Callable[[Floats], Floats] | None = None,
    ) -> pd.Series:
        response, rows = (
            self.spec.response.variable,
            encode(self.spec, frame, self.terms, unseen=unseen),
        )
        means = np.full(len(frame), np.nan)
        means[rows.complete] = self.of_new_rows(rows)
        if to_original is None:
            return pd.Series(means, frame.index, name=response.name)
        return pd.Series(to_original(means), frame.index, name=response.columns[0])

    def of_new_rows(self, rows: NewRows) -> Floats:
        slopes = self.slopes[self.spec.layout.columns(self.terms)]
        return self.family.mean(self.intercept + rows.x @ slopes + rows.offset)

    def of_rows(self, rows: Rows) -> Floats:
        return self.family.mean(self.intercept + rows.x @ self.slopes + rows.offset_or_zero)
