"""What all fitted models share."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.design import Design
from ..errors import counted
from ..formula.coding import Coding
from ..formula.columns import as_frame
from ..formula.new_rows import encode
from ..render.result import Result, derived
from ..render.style import Style


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Result):
    _design: Design
    _chosen: tuple[int, ...]
    _is_selected: ClassVar[bool] = False

    @property
    def terms(self) -> tuple[str, ...]:
        """Main effects first, in the order in which they entered."""
        names = self._design.spec.layout.names
        return tuple(names[t] for t in self._chosen)

    @property
    def formula(self) -> str:
        """A formula that gives this model on the same rows."""
        return self._design.spec.formula(self._chosen)

    @property
    def nobs(self) -> int:
        return len(self._design.rows.y)

    @derived
    def used(self) -> Any:
        """For each row of the data, whether it was fitted: ``data[fit.used]`` is the sample."""
        return self._design.sample.complete

    @derived
    def params(self) -> pd.Series:
        """The coefficients, on the data's scale. An aliased one is NaN."""
        return pd.Series(self._estimate(), self._coding.names)

    @derived
    def statistics(self) -> pd.Series:
        """The lines under the coefficients in a table."""
        return pd.Series({"n": self.nobs, "terms": len(self._chosen), **self._statistics()})

    def predict(self, new: Any) -> pd.Series:
        """One value for each row of `new`, on its index, and NaN where the row lacks a value."""
        frame = as_frame(new, "The new data")
        rows = encode(self._design.spec, frame, self._chosen)
        x = rows.x if self._coding.mix is None else rows.x @ self._coding.mix
        params, intercept = self.params.fillna(0.0).to_numpy(), self._design.spec.layout.intercept
        predicted = np.full(len(frame), np.nan)
        predicted[rows.complete] = params[:intercept].sum() + x @ params[intercept:] + rows.offset
        return pd.Series(predicted, frame.index, name=self._design.spec.response.variable.name)

    @cached_property
    def _coding(self) -> Coding:
        if self._chosen == self._design.spec.all_terms:
            return self._design.spec.coding
        return self._design.spec.layout.coding(self._chosen)

    @cached_property
    def _standard_units(self) -> pd.Series:
        """What turns each slope into standard deviations of the response per one of its column."""
        spreads = np.sqrt(self._coding.summary(self._design.rows.summary).squares)
        slopes = self._coding.names[self._design.spec.layout.intercept :]
        return pd.Series(spreads[:-1] / spreads[-1], slopes)

    @abstractmethod
    def _estimate(self) -> Floats: ...

    @abstractmethod
    def _uncertainty(self) -> pd.DataFrame:
        """Each coefficient's `se`, `p_value`, `lower` and `upper`: NaN where none is true."""

    @abstractmethod
    def _uncertainty_note(self) -> str: ...

    @abstractmethod
    def _statistics(self) -> dict[str, float]: ...

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style)


def describe_sample(design: Design, style: Style) -> list[str]:
    """The response, and which rows and columns were used."""
    sample = design.sample
    dropped = [
        f"{count:,} dropped for {cause}"
        for count, cause in [(sample.missing, "missing values"), (sample.weightless, "zero weight")]
        if count
    ]
    line = f"Response: {style.name(design.spec.response.variable.name)}. "
    line += f"Rows: {len(design.rows.y):,} used, {', '.join(dropped) or 'none dropped'}"
    line += "." if sample.groups is None else f", in {counted(design.rows.unit_count, 'group')}."
    if sample.weights is not None:
        line += f" Weights: {style.name(sample.weights_column or 'as given')}."
    if design.spec.offsets:
        line += f" With {style.names(offset.variable.name for offset in design.spec.offsets)}."
    if sample.unusable:
        return [line, f"Left out as empty or constant: {style.names(sample.unusable)}."]
    return [line]
