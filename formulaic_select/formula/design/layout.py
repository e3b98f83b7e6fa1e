"""Which columns each term has, in the full model and in any sub-model.

patsy codes a factor in a term by what the earlier terms already span. So a term's columns can
differ between sub-models: in ``y ~ 0 + a + b``, b gains a column when a leaves. Such a term is held
as one column for each combination of its levels, and each model derives its own columns from those.
Every other term is held as the full model codes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
import patsy
from scipy import sparse

from ... import limits
from ...arrays import Ints
from ...errors import FormulaicSelectError
from ..functions.contrasts import Contrast, identity
from ..syntax.terms import TermList, term_name
from ..syntax.tokens import backticked
from ..syntax.translate import Variable
from .coding import Coding
from .encoders import Encoder, Factor
from .patsy_terms import Subterm, choose_subterms


class Words(NamedTuple):
    level: str  # "Gentoo", or "Gentoo × male"; empty for a term that is one number
    reference: str  # the level that it is measured from, if there is one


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
        taken.update(name for t in self.compound for name in self._names(t, self.full_subterms[t]))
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
            width = sum(prod(self._width(v, sub) for v in self.terms[t]) for sub in subterms)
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
        contrast = self._contrast(factor, {factor: is_full})
        return patsy.ContrastMatrix(contrast.matrix.toarray(), contrast.suffixes)

    def coding(self, terms: Sequence[int]) -> Coding:
        """The columns of a formula with these terms, in this order."""
        subterms = self.subterms(terms)
        names = [self._names(t, subterms[t]) if t in subterms else [self.names[t]] for t in terms]
        recoding = None
        if recoded := {t for t in subterms if subterms[t] != self.held_subterms[t]}:
            blocks = [
                self._recoding(t, subterms[t]) if t in recoded else sparse.identity(len(own))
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
        subterms, found = self.subterms(terms), []
        for t in terms:
            if t not in subterms:
                found.append(Words("", ""))
            for subterm in subterms.get(t, []):
                found += self._words(t, subterm)
        return found

    def _words(self, t: int, subterm: Subterm) -> list[Words]:
        levels, references = [], []
        for variable in self.terms[t]:
            encoder, contrast = self.encoders.get(variable), self._contrast(variable, subterm)
            if suffixes := [suffix for suffix in contrast.suffixes if suffix]:
                levels.append(list(map(_level_words, suffixes)))
            if isinstance(encoder, Factor) and suffixes:
                unmarked = np.flatnonzero(contrast.matrix.getnnz(axis=1) == 0)
                references += [str(encoder.labels[level]) for level in unmarked]
        combined = product(*reversed(levels))
        return [Words(" × ".join(reversed(own)), " × ".join(references)) for own in combined]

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

    def _width(self, variable: Variable, subterm: Subterm) -> int:
        encoder = self.encoders.get(variable)
        if not isinstance(encoder, Factor):
            return encoder.width if encoder else 1
        return self._contrast(variable, subterm).matrix.shape[1]

    def _contrast(self, variable: Variable, subterm: Subterm) -> Contrast:
        """What a subterm makes of a variable's levels or, if it is numeric, of its columns."""
        encoder = self.encoders.get(variable)
        if not isinstance(encoder, Factor):
            suffixes = encoder.suffixes if encoder else [""]
            return Contrast(identity(len(suffixes)), suffixes)
        if variable not in subterm:
            return Contrast(sparse.csr_matrix(np.ones((len(encoder.labels), 1))), [])
        return encoder.contrasts.full if subterm[variable] else encoder.contrasts.reduced

    def _names(self, t: int, subterms: list[Subterm]) -> list[str]:
        names = []
        for subterm in subterms:
            parts = [
                [v.name + s for s in self._contrast(v, subterm).suffixes] for v in self.terms[t]
            ]
            combined = product(*reversed([part for part in parts if part]))
            names += [":".join(reversed(combination)) for combination in combined]
        return names

    def _recoding(self, t: int, subterms: list[Subterm]) -> sparse.csr_matrix:
        """The subterms' columns, from those of the cells that the design holds."""
        (cells,) = self.held_subterms[t]

        def part(variable: Variable, subterm: Subterm) -> sparse.csr_matrix:
            held, wanted = self._contrast(variable, cells), self._contrast(variable, subterm)
            return wanted.in_terms_of(held)

        term = self.terms[t][::-1]
        return sparse.hstack([reduce(sparse.kron, (part(v, s) for v in term)) for s in subterms])


def _level_words(suffix: str) -> str:
    """Gentoo for [T.Gentoo], and Linear for .Linear."""
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")


def _spelling(variable: Variable) -> tuple[str, str]:
    """What two spellings of one variable share."""
    return variable.code, "" if variable.code else variable.name
