"""Which columns each term has, in the full model and in any sub-model.

patsy codes a factor in a term by what the earlier terms already span. So a term's columns can
differ between sub-models: in ``y ~ 0 + a + b``, b gains a column when a leaves. Such a term is held
as one column for each combination of its levels, and each model derives its own columns from those.
Every other term is held as the full model codes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations

import numpy as np
import patsy
from scipy import sparse

from ... import limits
from ...arrays import Ints
from ...errors import FormulaicSelectError
from ..syntax.terms import TermList, term_name
from ..syntax.tokens import backticked
from ..syntax.translate import Variable
from .coding import Coding
from .encoders import Encoder, Factor
from .patsy_terms import Subterm, choose_subterms
from .term_columns import TermColumns, Words


@dataclass(frozen=True, eq=False)
class Layout:
    """The terms and their blocks of columns. A variable with no encoder is a numeric column."""

    terms: TermList
    intercept: bool
    encoders: Mapping[Variable, Encoder]
    hierarchical: bool = True  # whether every sub-model keeps the margins of its terms

    @cached_property
    def names(self) -> list[str]:
        """Each term's name. A column that is named like some other term keeps its backticks."""
        names = [term_name(term) for term in self.terms.stored]
        taken = {"Intercept", *(names[t] for t in self.compound)}
        for t, subterms in self.full_subterms.items():
            taken.update(self._coded(t, subterms).names())
        compound = set(self.compound)
        return [
            backticked(name) if name in taken and t not in compound else name
            for t, name in enumerate(names)
        ]

    @cached_property
    def compound(self) -> list[int]:
        """The terms that are more than a numeric column as it stands."""
        factors = {variable.name for variable in self.encoders if not variable.code}
        stored = enumerate(self.terms.stored)
        return [t for t, term in stored if not isinstance(term, str) or term in factors]

    @cached_property
    def margins(self) -> Ints:
        """Pairs of a term and an interaction that contains it, in two rows."""
        interactions = [t for t in self.compound if len(self.terms[t]) > 1]
        pairs = [(inner, outer) for outer in interactions for inner in self._margins(outer)]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2).T

    @cached_property
    def full_subterms(self) -> dict[int, list[Subterm]]:
        return self._chosen_subterms(range(len(self.terms)))

    @cached_property
    def held_subterms(self) -> dict[int, list[Subterm]]:
        """How the design holds each compound term."""
        cells = {t: [dict.fromkeys(self._factors(t), True)] for t in self._varying}
        return self.full_subterms | cells

    @cached_property
    def bounds(self) -> Ints:
        """Term t has the design's columns from bounds[t] up to bounds[t + 1]."""
        widths = np.ones(len(self.terms), dtype=np.intp)
        for t, subterms in self.held_subterms.items():
            width = self._coded(t, subterms).width
            widths[t] = min(width, 2**31)  # refused in any case, and must not overflow first
        return np.concatenate([[0], np.cumsum(widths)])

    @cached_property
    def owners(self) -> Ints:
        """The term of each of the design's columns."""
        return np.repeat(np.arange(len(self.terms)), np.diff(self.bounds))

    def blamed(self, words: limits.Words) -> limits.Words:
        """A refusal's words, with the term that makes most of the columns, if one does."""
        widths = np.diff(self.bounds)
        if widths.max(initial=0) <= max(widths.sum() / 2, 1):
            return words
        name = term_name(self.terms[int(widths.argmax())])  # `names` would spell out every column
        cause = f"The term {name} makes {widths.max():,} of the columns."
        return words._replace(way_out=f"{cause} {words.way_out}")

    def columns(self, terms: Sequence[int]) -> Ints:
        chosen = np.asarray(terms, dtype=np.intp)
        starts, widths = self.bounds[chosen], np.diff(self.bounds)[chosen]
        starts_if_packed = np.cumsum(widths) - widths
        return np.arange(widths.sum()) + np.repeat(starts - starts_if_packed, widths)

    def with_margins(self, terms: Sequence[int]) -> tuple[int, ...]:
        """These terms and those of their margins that the formula holds, in the formula's order."""
        inner, outer = self.margins
        return tuple(sorted({*terms, *inner[np.isin(outer, terms)].tolist()}))

    def has_factor(self, t: int) -> bool:
        return t in self._with_factors

    @cached_property
    def _with_factors(self) -> set[int]:
        return {t for t in self.compound if self._factors(t)}

    def uncodable(self, terms: Sequence[int]) -> list[int]:
        """The terms that would need other columns in this model than the design holds."""
        chosen, held = self._chosen_subterms(terms), self.held_subterms
        return [t for t in chosen if t not in self._varying and chosen[t] != held[t]]

    def index(self, term: Iterable[Variable]) -> int | None:
        return self._indices.get(frozenset(_spelling(variable) for variable in term))

    def subterms(self, terms: Sequence[int]) -> dict[int, list[Subterm]]:
        """The coding of each compound term, in a model that the design can code."""
        if self._varying.isdisjoint(terms):
            return {t: self.held_subterms[t] for t in terms if t in self.held_subterms}
        return self._chosen_subterms(terms)

    def patsy_contrast(self, factor: Variable, is_full: bool) -> patsy.ContrastMatrix:
        encoder = self.encoders[factor]
        assert isinstance(encoder, Factor)
        contrast = encoder.contrasts.full if is_full else encoder.contrasts.reduced
        return patsy.ContrastMatrix(contrast.matrix.toarray(), contrast.suffixes)

    def coding(self, terms: Sequence[int]) -> Coding:
        """The columns of a formula with these terms, in this order."""
        coded = {t: self._coded(t, subterms) for t, subterms in self.subterms(terms).items()}
        names = [coded[t].names() if t in coded else [self.names[t]] for t in terms]
        held, recoding = self.held_subterms, None
        if recoded := {t for t in coded if coded[t].subterms != held[t]}:
            blocks = [
                coded[t].recoding(*held[t]) if t in recoded else sparse.identity(len(own))
                for t, own in zip(terms, names, strict=True)
            ]
            recoding = sparse.block_diag(blocks, format="csr")
        owners = np.repeat(np.asarray(terms, dtype=np.intp), [len(own) for own in names])
        flat = ["Intercept"] if self.intercept else []
        flat += chain.from_iterable(names)
        if len(set(flat)) < len(flat):
            twice = next(name for name in flat if flat.count(name) > 1)
            raise FormulaicSelectError(
                f"Two coefficients would be called {twice!r}. Rename a column."
            )
        return Coding(flat, owners, self.bounds[owners], self.columns(terms), recoding)

    def words(self, terms: Sequence[int]) -> list[Words]:
        """How a reader would name each column of `coding(terms)`."""
        coded = {t: self._coded(t, own).words() for t, own in self.subterms(terms).items()}
        return [words for t in terms for words in coded.get(t, [Words("", "")])]

    def _coded(self, t: int, subterms: list[Subterm]) -> TermColumns:
        return TermColumns(self.terms[t], self.encoders, subterms)

    @cached_property
    def _indices(self) -> dict[frozenset[tuple[str, str]], int]:
        return {frozenset(map(_spelling, term)): t for t, term in enumerate(self.terms)}

    def _margins(self, t: int) -> list[int]:
        term = self.terms[t]
        parts = (part for size in range(1, len(term)) for part in combinations(term, size))
        return [index for part in parts if (index := self.index(part)) is not None]

    def _factors(self, t: int) -> list[Variable]:
        return [v for v in self.terms[t] if isinstance(self.encoders.get(v), Factor)]

    def _numbers(self, t: int) -> frozenset[Variable]:
        return frozenset(self.terms[t]).difference(self._factors(t))

    def _chosen_subterms(self, terms: Sequence[int]) -> dict[int, list[Subterm]]:
        """patsy is asked only about terms that share their numbers with one that has a factor."""
        compound = set(self.compound)
        found: dict[int, list[Subterm]] = {t: [{}] for t in terms if t in compound}
        if shared := {self._numbers(t) for t in found if self.has_factor(t)}:
            asked = [t for t in terms if self._numbers(t) in shared]
            factors = {v for v, encoder in self.encoders.items() if isinstance(encoder, Factor)}
            chosen = choose_subterms([self.terms[t] for t in asked], factors, self.intercept)
            found |= {t: own for t, own in zip(asked, chosen, strict=True) if t in compound}
        return found

    @cached_property
    def _varying(self) -> set[int]:
        return set(filter(self._varies, self._with_factors))

    def _varies(self, t: int) -> bool:
        """Whether a term shares columns with another that may or may not be in the model."""
        if not self.hierarchical:
            return True
        margins = self._margins(t)
        has_every_margin = len(margins) == 2 ** len(self.terms[t]) - 2
        if self.intercept and has_every_margin:
            return False
        factors, numbers = self._factors(t), self._numbers(t)
        inner = {u: set(self._factors(u)) for u in margins if numbers.issubset(self.terms[u])}
        # A search may add it after any term of its own order, which then holds what they share.
        rivals = (u for u in self._by_numbers[numbers] if u != t and u not in inner)
        for rival in (u for u in rivals if len(self.terms[u]) <= len(self.terms[t])):
            shared = set(factors).intersection(self.terms[rival])
            spanned = self.intercept and not numbers and not shared
            if not spanned and not any(shared <= own for own in inner.values()):
                return True
        return False

    @cached_property
    def _by_numbers(self) -> dict[frozenset[Variable], list[int]]:
        found = defaultdict(list)
        for t in range(len(self.terms)):
            found[self._numbers(t)].append(t)
        return found


def _spelling(variable: Variable) -> tuple[str, str]:
    """What two spellings of one variable share."""
    return variable.code, "" if variable.code else variable.name
