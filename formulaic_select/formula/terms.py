"""Terms, and the algebra that a formula's operators do on sets of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, combinations, product
from math import comb

from ..errors import FormulaicSelectError
from .translate import Variable

MOST_EXPANDED_TERMS = 200_000
HIGHEST_ORDER = 10

Term = tuple[Variable, ...]


@dataclass
class Terms:
    # Keyed by the set of variables or, to spare many small sets, by the only one.
    terms: dict[frozenset[Variable] | Variable, Term] = field(default_factory=dict)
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
            found.terms.setdefault(frozenset(term) if len(term) > 1 else term[0], term)
        return found

    @classmethod
    def of_columns(cls, names: Iterable[str]) -> "Terms":
        """As `of`, in the few steps that thousands of columns can afford."""
        return cls({variable: (variable,) for variable in map(Variable, names)})

    def include(self, other: "Terms") -> "Terms":
        if self.terms:
            for key, term in other.terms.items():
                self.terms.setdefault(key, term)
        else:  # a copy needs no hashing, which counts when `.` is thousands of columns
            self.terms = other.terms.copy()
        self.intercept = self.intercept if other.intercept is None else other.intercept
        return self

    def exclude(self, other: "Terms") -> None:
        for key in other.terms:
            self.terms.pop(key, None)
        self.intercept = self.intercept if other.intercept is None else not other.intercept

    def times(self, other: "Terms") -> "Terms":
        check_expansion(len(self.terms) * len(other.terms))
        return Terms.of(a + b for a, b in product(self.terms.values(), other.terms.values()))

    def joined(self) -> "Terms":
        return Terms.of([chain(*self.terms.values())] if self.terms else [])

    def power(self, exponent: int) -> "Terms":
        orders, size = range(1, min(exponent, len(self.terms)) + 1), 0
        for order in orders:
            check_expansion(size := size + comb(len(self.terms), order))
        chosen = chain.from_iterable(combinations(self.terms.values(), k) for k in orders)
        return Terms.of(chain(*terms) for terms in chosen).include(Terms({}, self.intercept))


def written(response: Variable, terms: Iterable[str], intercept: bool, offsets: list[str]) -> str:
    parts = list(terms)
    if not intercept:
        parts.insert(0, "0")
    return f"{response.source} ~ {' + '.join([*(parts or ['1']), *offsets])}"


def term_name(term: Term) -> str:
    return term[0].name if len(term) == 1 else ":".join(factor.name for factor in term)


def check_expansion(terms: int) -> None:
    if terms > MOST_EXPANDED_TERMS:
        raise FormulaicSelectError(
            f"The formula expands to more than {MOST_EXPANDED_TERMS:,} terms, which is the limit. "
            "Use a lower power, or cross fewer columns."
        )
