"""A procedure on all the rows: its model, and the inference that fits the way it was chosen."""

from dataclasses import dataclass
from functools import cached_property

from ..data.design import Design
from ..errors import check_choice
from ..formula.design.coding import Coding
from ..procedures.best_subset import BestSubset
from ..procedures.criteria import EBIC
from ..procedures.fixed import Fixed, Full
from ..procedures.procedure import Model, Procedure
from ..procedures.stepwise import Searched, Stepwise
from ..procedures.tuning import Penalized
from .conditional import Conditional, can_condition
from .covariance import VCOVS
from .intervals import Inference, Tests, Wald
from .regression import Regression
from .selective import Bonferroni


@dataclass(frozen=True, eq=False)
class Fitted:
    design: Design
    procedure: Procedure
    vcov: str = "robust"

    def __post_init__(self) -> None:
        check_choice("vcov", self.vcov, VCOVS)
        _ = self.terms  # any search or tuning runs now, and its refusals come now

    @classmethod
    def with_terms(cls, design: Design, terms: tuple[int, ...], vcov: str) -> "Fitted":
        return cls(design, Fixed(design.spec, design.family, terms), vcov)

    @cached_property
    def model(self) -> Model:
        return self.procedure.fit(self.design)

    @property
    def terms(self) -> tuple[int, ...]:
        return self.procedure.terms if isinstance(self.procedure, Fixed) else self.model.terms

    @property
    def is_penalized(self) -> bool:
        return isinstance(self.procedure, Penalized)

    @cached_property
    def regression(self) -> Regression:
        """The unpenalised fit of its terms."""
        return Regression.of(self.design, self.terms, self.vcov)

    @cached_property
    def inference(self) -> Inference:
        if not self.procedure.selects:
            return Wald(self.regression)
        if isinstance(self.model, Searched) and can_condition(self.regression, self.model):
            return Conditional(self.regression, self.model)
        if isinstance(self.procedure, Stepwise | BestSubset):
            return Bonferroni(self.regression, isinstance(self.procedure.rules.criterion, EBIC))
        return Bonferroni(self.regression, is_strict=False)

    @cached_property
    def withheld(self) -> str:
        """Why a table shows no interval or star for it, or nothing if it does."""
        if self.is_penalized:
            return "shrinkage biases the estimates"
        if self.design.is_grouped and self.vcov == "ordinary":
            return "ordinary errors ignore that rows of one group are not independent"
        if self.design.is_near_random_walk and self.vcov == "robust":
            return "the rows are close to a random walk"
        # A formula that the user chose may be a calibration, whose fit is rightly that close.
        has_candidates = self.procedure.selects or isinstance(self.procedure, Full)
        if has_candidates and self.inference.holds_leak:
            return "the model holds the response itself, in other units"
        return self.inference.obstacle()

    @cached_property
    def usual_tests(self) -> Tests:
        """At the level of 95%."""
        return self.inference.tests(0.95)

    @property
    def coding(self) -> Coding:
        return self.design.spec.coding if self.is_penalized else self.regression.coding

    def ask(self) -> None:
        if not self.withheld:
            self.inference.ask()
