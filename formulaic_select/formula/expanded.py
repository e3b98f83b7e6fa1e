"""A formula, read and expanded."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from .terms import Term
from .translate import Variable


@dataclass(frozen=True)
class Formula:
    text: str  # as typed, on one line
    response: Variable
    terms: tuple[Term, ...]  # main effects first, as R orders them
    intercept: bool
    offsets: tuple[Variable, ...]
    spelt_out: frozenset[Variable]  # on the right, as against those that only `.` brings in
    expressions: tuple[Variable, ...]  # all that the right side computes, in removed terms too
    has_dot: bool

    @cached_property
    def named(self) -> frozenset[str]:
        """The columns that the right side itself mentions."""
        return frozenset(chain.from_iterable(variable.columns for variable in self.spelt_out))

    @cached_property
    def predictors(self) -> Collection[Variable]:
        """The variables of the terms and the offsets, in order."""
        return dict.fromkeys(chain(chain.from_iterable(self.terms), self.offsets))

    @cached_property
    def computed(self) -> list[Variable]:
        """The predictors that are expressions."""
        return [variable for variable in self.expressions if variable in self.predictors]

    def columns(self) -> list[str]:
        """The plain predictors come first and in order, so that they can be the design uncopied."""
        plain = [variable.name for variable in self.predictors if not variable.code]
        inputs = [name for v in (*self.computed, self.response) for name in v.columns]
        return list(dict.fromkeys(plain + inputs))

    def without(self, variables: Iterable[Variable]) -> "Formula":
        """The formula less every term and offset that has one of these variables."""
        unwanted = set(variables)
        if not unwanted:
            return self
        terms = tuple(term for term in self.terms if unwanted.isdisjoint(term))
        offsets = tuple(offset for offset in self.offsets if offset not in unwanted)
        return replace(self, terms=terms, offsets=offsets)
