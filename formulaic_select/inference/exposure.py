"""An exposure's effect by double selection, beside what other ways of choosing controls give."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.design import Design
from ..errors import FormulaicSelectError, listed
from ..procedures.criteria import Criterion
from ..procedures.procedure import passes_through_rows
from .double_selection import Controls, entangled_terms, select_controls
from .fitted import Fitted

DOUBLE_SELECTION = "double_selection"


@dataclass(frozen=True, eq=False)
class Exposure:
    terms: tuple[int, ...]
    controls: Controls
    fitted: Fitted  # by double selection
    rivals: Mapping[str, Fitted]

    @classmethod
    def of(
        cls,
        design: Design,
        terms: tuple[int, ...],
        criterion: Criterion,
        vcov: str,
        rivals: Mapping[str, Fitted],
        kept: tuple[int, ...] = (),
    ) -> "Exposure":
        controls = select_controls(design, terms, criterion, kept)
        # The exposure comes last, so that it gives way if the controls already span it.
        fitted = Fitted.with_terms(design, (*controls.terms, *terms), vcov)
        names = listed([design.spec.layout.names[t] for t in terms])
        if passes_through_rows(design.spec, design, fitted.terms):
            raise FormulaicSelectError(
                f"The controls for {names} leave no residual degree of freedom. Use a stricter "
                "criterion, such as 'ebic'."
            )
        unadjusted = Fitted.with_terms(design, terms, vcov)
        exposure = cls(terms, controls, fitted, {"unadjusted": unadjusted, **rivals})
        # Where the controls take up even one level, the others' coefficients change their meaning.
        if _is_confounded(fitted, unadjusted, exposure.positions):
            raise FormulaicSelectError(
                f"The effect of {names} cannot be told from that of the controls, which determine "
                "it exactly, in whole or in part. Take out the candidates that it is made from."
            )
        return exposure

    @cached_property
    def positions(self) -> list[int]:
        """Of the exposure's coefficients among all."""
        owners, intercept = self.fitted.coding.owners, self.fitted.design.spec.layout.intercept
        return (np.flatnonzero(np.isin(owners, self.terms)) + intercept).tolist()

    @cached_property
    def entangled(self) -> list[int]:
        """The other terms that are made from the exposure, and so change what its slope means."""
        return entangled_terms(self.fitted.design.spec.layout, self.terms)

    @property
    def fits(self) -> dict[str, Fitted]:
        """Those in which the exposure's coefficients mean its whole effect."""
        entangled = set(self.entangled)
        rivals = {name: own for name, own in self.rivals.items() if entangled.isdisjoint(own.terms)}
        return {**rivals, DOUBLE_SELECTION: self.fitted}

    def ask(self) -> None:
        for fitted in self.fits.values():
            fitted.ask()

    @cached_property
    def table(self) -> pd.DataFrame:
        self.ask()
        names = [self.fitted.coding.names[j] for j in self.positions]
        tables = {model: self._estimates(own).reindex(names) for model, own in self.fits.items()}
        table = pd.concat(tables, names=["model", "coefficient"]).swaplevel()
        return table.loc[[(name, model) for name in names for model in tables]]

    def _estimates(self, fitted: Fitted) -> pd.DataFrame:
        p_value, lower, upper = [np.nan] * 3 if fitted.withheld else fitted.usual_tests
        names = fitted.design.spec.layout.names
        controls = tuple(names[t] for t in sorted(fitted.terms) if t not in self.terms)
        columns = {
            "estimate": fitted.regression.coefficients,
            "p_value": p_value,
            "lower": lower,
            "upper": upper,
            "controls": [controls] * len(fitted.coding.names),
        }
        return pd.DataFrame(columns, fitted.coding.names)


def _is_confounded(fitted: Fitted, unadjusted: Fitted, positions: list[int]) -> bool:
    """Whether the controls alias any of the exposure's coefficients, or all are aliased anyway."""
    is_aliased = np.isnan(fitted.regression.coefficients[positions])
    aliased_alone = np.isnan(unadjusted.regression.coefficients).sum()
    return bool(is_aliased.all() or is_aliased.sum() > aliased_alone)
