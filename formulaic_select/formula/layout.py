"""Which columns each term has, in the full model and in any sub-model.

patsy codes a factor in a term by what the earlier terms already span. So a term's columns can
differ between sub-models: in ``y ~ 0 + a + b``, b gains a column when a leaves. Such a term is held
as one column for each combination of its levels, and each model mixes its own columns from those.
Every other term is held as the full model codes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
import patsy
from patsy.redundancy import pick_contrasts_for_term
from scipy.linalg import block_diag

from ..arrays import Floats, Ints
from ..errors import FormulaicSelectError
from .coding import Coding
from .encoders import Contrast, Encoder, Factor
from .terms import Term, term_name
from .tokens import backticked
from .translate import Variable

# A set of columns: for each factor that takes part, whether all its levels get a column.
Subterm = dict[Variable, bool]
Values = Mapping[Variable, np.ndarray]


class Words(NamedTuple):
    level: str  # "Gentoo", or "Gentoo × male"; empty for a term that is one number
    reference: str  # the level that it is measured from, if there is one


@dataclass(frozen=True, eq=False)
class Layout:
    """The terms and their blocks of columns. A variable with no encoder is a numeric column."""

    terms: tuple[Term, ...]
    intercept: bool
    encoders: Mapping[Variable, Encoder]
    hierarchical: bool = True  # whether every sub-model keeps the margins of its terms

    @cached_property
    def names(self) -> list[str]:
        """Each term's name. A column that is named like some other term keeps its backticks."""
        names = [term_name(term) for term in self.terms]
        taken = {"Intercept", *(names[t] for t in self.compound)}
        taken.update(name for t in self.compound for name in self._names(t, self.full_subterms[t]))
        simple = set(range(len(names))).difference(self.compound)
        return [backticked(n) if n in taken and t in simple else n for t, n in enumerate(names)]

    @cached_property
    def compound(self) -> list[int]:
        """The terms that are more than a numeric column as it stands."""
        encoders = self.encoders
        return [t for t, term in enumerate(self.terms) if len(term) > 1 or term[0] in encoders]

    @cached_property
    def margins(self) -> Ints:
        """Pairs of a term and an interaction that contains it, in two rows."""
        interactions = [t for t in self.compound if len(self.terms[t]) > 1]
        pairs = [(inner, outer) for outer in interactions for inner in self._margins(outer)]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2).T

    @cached_property
    def full_subterms(self) -> dict[int, list[Subterm]]:
        return self._subterms(range(len(self.terms)))

    @cached_property
    def held_subterms(self) -> dict[int, list[Subterm]]:
        """How the design holds each compound term."""
        cells = {
            t: [dict.fromkeys(self._factors(t), True)] for t in self.compound if self._varies(t)
        }
        return self.full_subterms | cells

    @cached_property
    def bounds(self) -> Ints:
        """Term t has the design's columns from bounds[t] up to bounds[t + 1]."""
        widths = np.ones(len(self.terms), dtype=np.intp)
        for t, subterms in self.held_subterms.items():
            width = sum(prod(self._width(v, sub) for v in self.terms[t]) for sub in subterms)
            widths[t] = min(width, 2**31)
        return np.concatenate([[0], np.cumsum(widths)])

    def columns(self, terms: Sequence[int]) -> Ints:
        chosen = np.asarray(terms, dtype=np.intp)
        starts, widths = self.bounds[chosen], np.diff(self.bounds)[chosen]
        return np.repeat(starts + widths - np.cumsum(widths), widths) + np.arange(widths.sum())

    def with_margins(self, terms: Sequence[int]) -> tuple[int, ...]:
        """These terms and those of their margins that the formula holds, in the formula's order."""
        inner, outer = self.margins
        return tuple(sorted({*terms, *inner[np.isin(outer, terms)].tolist()}))

    def index(self, term: Iterable[Variable]) -> int | None:
        return self._indices.get(frozenset(_identity(variable) for variable in term))

    def block(self, t: int, values: Values) -> Floats:
        """The design's columns of a compound term. The first variable varies fastest."""

        def part(variable: Variable, subterm: Subterm) -> Floats:
            if variable not in self._factors(t):
                return values[variable]
            return self._contrast(variable, subterm).matrix[values[variable]]

        def cross(left: Floats, right: Floats) -> Floats:
            return (right[:, :, None] * left[:, None, :]).reshape(len(left), -1)

        subterms, term = self.held_subterms[t], self.terms[t]
        return np.hstack([reduce(cross, (part(v, sub) for v in term)) for sub in subterms])

    def coding(self, terms: Sequence[int]) -> Coding:
        """The columns that patsy would give a formula with these terms, in this order."""
        subterms = self._subterms(terms)
        names = [self._names(t, subterms[t]) if t in subterms else [self.names[t]] for t in terms]
        mix = None
        if recoded := {t for t in subterms if subterms[t] != self.held_subterms[t]}:
            sizes = zip(terms, map(len, names), strict=True)
            mix = block_diag(
                *(self._mix(t, subterms[t]) if t in recoded else np.eye(k) for t, k in sizes)
            )
        owners = np.repeat(np.asarray(terms, dtype=np.intp), [len(own) for own in names])
        flat = ["Intercept"] * self.intercept + [name for own in names for name in own]
        if len(set(flat)) < len(flat):
            twice = next(name for name in flat if flat.count(name) > 1)
            raise FormulaicSelectError(
                f"Two coefficients would be called {twice!r}. Rename a column."
            )
        return Coding(flat, owners, self.bounds[owners], self.columns(terms), mix)

    def words(self, terms: Sequence[int]) -> list[Words]:
        """How a reader would name each column of `coding(terms)`."""
        subterms, found = self._subterms(terms), []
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
                levels.append([suffix[1:-1].removeprefix("T.") for suffix in suffixes])
            if isinstance(encoder, Factor) and suffixes:
                unmarked = np.flatnonzero(~contrast.matrix.any(axis=1))
                references += [str(encoder.labels[level]) for level in unmarked]
        combined = product(*reversed(levels))
        return [Words(" × ".join(reversed(own)), " × ".join(references)) for own in combined]

    @cached_property
    def _indices(self) -> dict[frozenset[tuple[str, str]], int]:
        return {frozenset(map(_identity, term)): t for t, term in enumerate(self.terms)}

    def _margins(self, t: int) -> list[int]:
        term = self.terms[t]
        parts = (part for size in range(1, len(term)) for part in combinations(term, size))
        return [index for part in parts if (index := self.index(part)) is not None]

    def _factors(self, t: int) -> list[Variable]:
        return [v for v in self.terms[t] if isinstance(self.encoders.get(v), Factor)]

    def _subterms(self, terms: Iterable[int]) -> dict[int, list[Subterm]]:
        """patsy's coding of each compound term. Terms interfere only if their numbers agree."""
        compound = set(self.compound)
        if not any(isinstance(encoder, Factor) for encoder in self.encoders.values()):
            return {t: [{}] for t in terms if t in compound}
        spanned: dict[frozenset[Variable], set] = defaultdict(set)
        if self.intercept:
            pick_contrasts_for_term(patsy.INTERCEPT, set(), spanned[frozenset()])
        found = {}
        for t in terms:
            numeric = frozenset(self.terms[t]).difference(self._factors(t))
            found[t] = pick_contrasts_for_term(patsy.Term(self.terms[t]), numeric, spanned[numeric])
        return {t: subterms for t, subterms in found.items() if t in compound}

    def _varies(self, t: int) -> bool:
        """Whether a term shares columns with another that may or may not be in the model."""
        if not (factors := self._factors(t)) or not self.hierarchical:
            return bool(factors)
        margins = self._margins(t)
        if self.intercept and len(margins) == 2 ** len(self.terms[t]) - 2:
            return False
        numbers = frozenset(self.terms[t]).difference(factors)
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
        for t, term in enumerate(self.terms):
            found[frozenset(term).difference(self._factors(t))].append(t)
        return found

    def _width(self, variable: Variable, subterm: Subterm) -> int:
        encoder = self.encoders.get(variable)
        if not isinstance(encoder, Factor):
            return encoder.width if encoder else 1
        return max(1, len(encoder.levels) - (not subterm[variable])) if variable in subterm else 1

    def _contrast(self, variable: Variable, subterm: Subterm) -> Contrast:
        """What a subterm makes of a variable's levels or, if it is numeric, of its columns."""
        encoder = self.encoders.get(variable)
        if not isinstance(encoder, Factor):
            suffixes = encoder.suffixes if encoder else [""]
            return Contrast(np.eye(len(suffixes)), suffixes)
        if variable in subterm:
            return encoder.contrasts[subterm[variable]]
        return Contrast(np.ones((len(encoder.levels), 1)), [])

    def _names(self, t: int, subterms: list[Subterm]) -> list[str]:
        names = []
        for subterm in subterms:
            parts = [
                [v.name + s for s in self._contrast(v, subterm).suffixes] for v in self.terms[t]
            ]
            combined = product(*reversed([part for part in parts if part]))
            names += [":".join(reversed(combination)) for combination in combined]
        return names

    def _mix(self, t: int, subterms: list[Subterm]) -> Floats:
        held = self.held_subterms[t][0]

        def part(variable: Variable, subterm: Subterm) -> Floats:
            return np.linalg.solve(*(self._contrast(variable, s).matrix for s in (held, subterm)))

        term = self.terms[t][::-1]
        return np.hstack([reduce(np.kron, (part(v, sub) for v in term)) for sub in subterms])


def _identity(variable: Variable) -> tuple[str, str]:
    """What two spellings of one variable share."""
    return variable.code, "" if variable.code else variable.name
