"""A formula, read and expanded."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from .terms import TermList
from .translate import Variable


@dataclass(frozen=True)
class Formula:
    text: str  # as typed, on one line
    response: Variable
    terms: TermList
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
    def plain(self) -> Collection[str]:
        """The names of the predictors that are columns as they stand, in order."""
        names = []
        for term in self.terms.stored:
            if isinstance(term, str):
                names.append(term)
            else:
                names += [variable.name for variable in term if not variable.code]
        return dict.fromkeys(names)

    @cached_property
    def computed(self) -> list[Variable]:
        """The predictors that are expressions."""
        terms = [term for term in self.terms.stored if not isinstance(term, str)]
        used = set(chain(*terms, self.offsets))
        return [variable for variable in self.expressions if variable in used]

    def columns(self) -> list[str]:
        """The plain predictors come first and in order, so that they can be the design uncopied."""
        inputs = [name for v in (*self.computed, self.response) for name in v.columns]
        return [*self.plain, *(name for name in dict.fromkeys(inputs) if name not in self.plain)]

    def without(self, variables: Iterable[Variable]) -> "Formula":
        """The formula less every term and offset that has one of these variables."""
        unwanted = set(variables)
        if not unwanted:
            return self
        offsets = tuple(offset for offset in self.offsets if offset not in unwanted)
        return replace(self, terms=self.terms.without(unwanted), offsets=offsets)
