"""The models of one report, on the same rows and the same folds, and all that compares them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ..data.design import Design
from ..data.source import Fold
from ..errors import FormulaicSelectError, listed
from ..inference.bias import Shift, stand_ins
from ..inference.exposure import Exposure
from ..inference.fitted import Fitted
from ..inference.regression import Regression
from ..inference.signal import ask_signal
from ..loading import held_out_design
from ..procedures.best_subset import BestSubset
from ..procedures.catalogue import ModelNames, make_procedure, read_models
from ..procedures.criteria import Criterion
from ..procedures.fixed import Fixed
from ..procedures.full_model import has_full_model
from ..procedures.path import criterion_value
from ..procedures.procedure import Procedure
from ..procedures.rules import Rules, TermNames, make_rules
from ..procedures.stepwise import Stepwise
from .ceiling.ceiling import Ceiling, default_ceiling
from .ceiling.forecast import Forecast
from .validation import NULL, Validation, assess, assess_folds

# Double selection makes a search for each column of the kept terms.
MOST_EXPOSURE_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Lineup:
    design: Design
    kinds: Mapping[str, str]  # of every model that was asked for: its catalogue name or formula
    procedures: Mapping[str, Procedure]  # of those that can run
    is_default: bool
    rules: Rules  # the criterion and the kept terms
    vcov: str
    test: Design | None

    @classmethod
    def of(
        cls,
        design: Design,
        models: ModelNames,
        criterion: str | Criterion | None,
        keep: TermNames,
        test: Any,
        vcov: str = "robust",
    ) -> "Lineup":
        """A default model that the rows cannot support is left out. One asked for is refused."""
        kinds, rules = read_models(models), make_rules(design, "forward", criterion, keep)
        procedures = {}
        for name, kind in kinds.items():
            procedure = make_procedure(kind, design, rules.criterion, keep)
            if not (reason := procedure.obstacle(design)):
                procedures[name] = procedure
            elif models is not None:
                raise FormulaicSelectError(
                    f"{name} cannot be fitted: {reason}. Use fewer terms, forward or ridge."
                )
        try:
            held_out = None if test is None else held_out_design(design, test)
        except FormulaicSelectError as error:
            raise FormulaicSelectError(f"In the test set: {error}") from None
        return cls(design, kinds, procedures, models is None, rules, vcov, held_out)

    @cached_property
    def fits(self) -> dict[str, Fitted]:
        return {name: Fitted(self.design, own, self.vcov) for name, own in self.procedures.items()}

    @cached_property
    def validation(self) -> Validation:
        null = make_procedure(NULL, self.design, None, None)
        procedures = {NULL: null, **self.procedures}
        splits, tested = assess_folds(procedures, self.design.folds), None
        impossible = [name for name in procedures if name not in splits[-1].scores]
        if impossible and not self.is_default:
            raise FormulaicSelectError(
                f"{listed(impossible)} cannot be cross-validated: some training sets leave no "
                "residual degree of freedom. Use more folds or fewer terms."
            )
        if self.test:
            models = {NULL: null.fit(self.design)} | {n: own.model for n, own in self.fits.items()}
            tested = assess(procedures, models, Fold(self.design, self.test))
        unseen = self.test.sample.unseen if self.test else 0
        return Validation(self.design, procedures, splits, tested, unseen)

    def name_of(self, kind: str) -> str | None:
        return next((name for name in self.procedures if self.kinds[name] == kind), None)

    @property
    def searches(self) -> dict[str, Fitted]:
        return {n: own for n, own in self.fits.items() if isinstance(own.procedure, Stepwise)}

    @cached_property
    def full(self) -> Regression | None:
        """Whether or not it is among the models."""
        if name := self.name_of("full"):
            return self.fits[name].regression
        if not has_full_model(self.design.spec, self.design.family, self.design):
            return None
        return Regression.of(self.design, self.design.spec.all_terms, self.vcov)

    @cached_property
    def shifts(self) -> dict[str, Shift]:
        """Of each unpenalised model that could leave terms out."""
        if self.full is None:
            return {}
        return {
            name: Shift(fitted.regression, self.full)
            for name, fitted in self.fits.items()
            if not fitted.is_penalized and self.kinds[name] != "full"
        }

    @cached_property
    def disagreement(self) -> pd.DataFrame | None:
        first, second = self.name_of("forward"), self.name_of("backward")
        if not (first and second):
            return None
        forward, backward = self.fits[first].terms, self.fits[second].terms
        tables = [
            stand_ins(self.design, forward, backward).assign(selected_by=first),
            stand_ins(self.design, backward, forward).assign(selected_by=second),
        ]
        return pd.concat(tables)[["selected_by", "stand_in", "correlation"]]

    @cached_property
    def best_subset(self) -> tuple[int, ...] | None:
        """The optimum of the searches' criterion, if it is among the models or cheap to find."""
        if name := self.name_of("best_subset"):
            return self.fits[name].terms
        design, seeds = self.design, [fitted.terms for fitted in self.searches.values()]
        if not (
            design.family.is_least_squares and self.rules.criterion.orders_by_rss and self.full
        ):
            return None
        return BestSubset(design.spec, design.family, self.rules).if_cheap(design, seeds)

    def criterion_of(self, terms: tuple[int, ...]) -> float:
        return criterion_value(self.design, self.rules.criterion, terms)

    @cached_property
    def exposure(self) -> Exposure | str | None:
        """The kept terms' effect, or why it cannot be had. None if that question does not arise."""
        kept, layout = self.rules.kept_terms, self.design.spec.layout
        if not kept or len(kept) == len(layout.terms):
            return None
        if len(layout.columns(kept)) > MOST_EXPOSURE_COLUMNS:
            return (
                f"The kept terms have more than {MOST_EXPOSURE_COLUMNS} columns. For the effect of "
                "one of them by double selection, use effect()."
            )
        rivals = {
            name: fitted
            for name, fitted in self.fits.items()
            if not fitted.is_penalized and set(kept) <= set(fitted.terms)
        }
        try:
            return Exposure.of(self.design, kept, self.rules.criterion, self.vcov, rivals)
        except FormulaicSelectError as refusal:
            return f"There is no estimate by double selection. {refusal}"

    @property
    def signal(self) -> float:
        return self._asked_signal()

    @cached_property
    def _asked_signal(self) -> Callable[[], float]:
        return ask_signal(self.design, self.rules.kept_terms, self.vcov)

    @property
    def reached(self) -> float:
        """The best cross-validated score, in the ceiling's measure."""
        scores, _ = self.validation.scores_with_errors()
        return float(scores.max())

    @property
    def can_use_every_term(self) -> bool:
        """Whether the model that predicts best could, given the rows."""
        best = self.validation.procedures[self.validation.best]
        return not isinstance(best, Fixed) or len(best.terms) == len(self.design.spec.layout.terms)

    @cached_property
    def ceiling(self) -> Ceiling | None:
        family = self.design.family
        if not (family.is_least_squares or family.has_classes):
            return None
        metric = "accuracy" if family.has_classes else "r2"
        ceiling = default_ceiling(self.design, metric, self.design.seed)
        return ceiling and ceiling.raised_to(self.reached)

    @cached_property
    def forecast(self) -> Forecast | None:
        if self.ceiling is None:
            return None
        has_ridge = self.name_of("ridge") is not None
        return Forecast(self.design, self.ceiling, self.reached, has_ridge)

    def ask(self) -> None:
        """Ask for all that a printed report reads from the rows, so that it takes one pass."""
        for shift in self.shifts.values():
            _ = shift.short.asked_errors, shift.full.asked_errors
            if not self.design.is_in_memory:  # `bias` should not cost a pass of its own
                _ = shift.asked_errors
        _ = self._asked_signal
        for fitted in self.fits.values():
            fitted.ask()
        if isinstance(self.exposure, Exposure):
            self.exposure.ask()
