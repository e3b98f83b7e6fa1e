"""Terms, and the algebra that a formula's operators do on sets of them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, product
from math import comb
from typing import Any

from ...errors import FormulaicSelectError
from .translate import Variable

MOST_EXPANDED_TERMS = 200_000
HIGHEST_ORDER = 10

Term = tuple[Variable, ...]
# A term that is one column as it stands is stored as its name. `.` may be tens of thousands of
# them, and so many new tuples would set off a sweep of the caller's whole heap.
Stored = Term | str


@dataclass(frozen=True)
class TermList(Sequence[Term]):
    stored: tuple[Stored, ...]

    def __len__(self) -> int:
        return len(self.stored)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return TermList(self.stored[index])
        return _as_term(self.stored[index])

    def __iter__(self) -> Iterator[Term]:
        return map(_as_term, self.stored)

    def without(self, variables: set[Variable]) -> "TermList":
        """The terms that have none of these variables."""
        pairs = zip(self.stored, self, strict=True)
        return TermList(tuple(stored for stored, term in pairs if variables.isdisjoint(term)))


@dataclass
class Terms:
    terms: dict[Hashable, Stored] = field(default_factory=dict)  # by name, or set of variables
    intercept: bool | None = None  # None where the text says nothing

    @classmethod
    def of(cls, terms: Iterable[Iterable[Variable]]) -> "Terms":
        found = cls()
        for factors in terms:
            term = tuple(dict.fromkeys(factors))
            if len(term) > HIGHEST_ORDER:
                raise FormulaicSelectError(
                    f"The formula has terms that multiply more than {HIGHEST_ORDER} variables, "
                    "which is the limit. Use (a + b + c)^2 for the pairwise interactions alone."
                )
            if len(term) == 1 and not term[0].code:
                found.terms[term[0].name] = term[0].name
            else:
                found.terms.setdefault(frozenset(term), term)
        return found

    def listed(self) -> list[Term]:
        return list(map(_as_term, self.terms.values()))

    def by_order(self) -> TermList:
        """Main effects first, as R has them."""
        return TermList(tuple(sorted(self.terms.values(), key=_order)))

    def include(self, other: "Terms") -> "Terms":
        for key, term in other.terms.items():
            self.terms.setdefault(key, term)
        self.intercept = self.intercept if other.intercept is None else other.intercept
        return self

    def exclude(self, other: "Terms") -> None:
        for key in other.terms:
            self.terms.pop(key, None)
        self.intercept = self.intercept if other.intercept is None else not other.intercept

    def times(self, other: "Terms") -> "Terms":
        check_expansion(len(self.terms) * len(other.terms))
        return Terms.of(a + b for a, b in product(self.listed(), other.listed()))

    def joined(self) -> "Terms":
        return Terms.of([chain(*self.listed())] if self.terms else [])

    def power(self, exponent: int) -> "Terms":
        orders, size = range(1, min(exponent, len(self.terms)) + 1), 0
        for order in orders:
            size += comb(len(self.terms), order)
            check_expansion(size)
        chosen = chain.from_iterable(combinations(self.listed(), order) for order in orders)
        return Terms.of(chain(*terms) for terms in chosen).include(Terms({}, self.intercept))


def _as_term(stored: Stored) -> Term:
    return (Variable(stored),) if isinstance(stored, str) else stored


def _order(stored: Stored) -> int:
    return 1 if isinstance(stored, str) else len(stored)


def written(response: Variable, terms: Iterable[str], intercept: bool, offsets: list[str]) -> str:
    parts = list(terms)
    if not intercept:
        parts.insert(0, "0")
    return f"{response.source} ~ {' + '.join([*(parts or ['1']), *offsets])}"


def term_name(term: Stored) -> str:
    return term if isinstance(term, str) else ":".join(factor.name for factor in term)


def check_expansion(terms: int) -> None:
    if terms > MOST_EXPANDED_TERMS:
        raise FormulaicSelectError(
            f"The formula expands to more than {MOST_EXPANDED_TERMS:,} terms, which is the limit. "
            "Use a lower power, or cross fewer columns."
        )
