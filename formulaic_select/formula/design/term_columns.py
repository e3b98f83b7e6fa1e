"""One term's columns under a given coding. Its first variable varies fastest, as in patsy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..functions.contrasts import Contrast, identity
from ..syntax.terms import Term
from ..syntax.translate import Variable
from .encoders import Encoder, Factor
from .patsy_terms import Subterm


class Words(NamedTuple):
    level: str  # "Gentoo", or "Gentoo × male"; empty for a term that is one number
    reference: str  # the level that it is measured from, if there is one


@dataclass(frozen=True, eq=False)
class TermColumns:
    term: Term
    encoders: Mapping[Variable, Encoder]
    subterms: Sequence[Subterm]

    @property
    def width(self) -> int:
        return sum(prod(c.matrix.shape[1] for c in self._contrasts(s)) for s in self.subterms)

    def names(self) -> list[str]:
        names = []
        for subterm in self.subterms:
            pairs = zip(self.term, self._contrasts(subterm), strict=True)
            names += _combined(":", ([v.name + s for s in own.suffixes] for v, own in pairs))
        return names

    def words(self) -> list[Words]:
        found = []
        for subterm in self.subterms:
            levels, references = [], []
            for variable, contrast in zip(self.term, self._contrasts(subterm), strict=True):
                levels.append([_level_words(suffix) for suffix in contrast.suffixes if suffix])
                if isinstance(factor := self.encoders.get(variable), Factor) and levels[-1]:
                    unmarked = np.flatnonzero(contrast.matrix.getnnz(axis=1) == 0)
                    references += [str(factor.labels[level]) for level in unmarked]
            found += [Words(level, " × ".join(references)) for level in _combined(" × ", levels)]
        return found

    def recoding(self, cells: Subterm) -> sparse.csr_matrix:
        """These columns, from those of each combination of the levels."""
        blocks = []
        for subterm in self.subterms:
            parts = list(
                map(Contrast.in_terms_of, self._contrasts(subterm), self._contrasts(cells))
            )
            blocks.append(reduce(sparse.kron, reversed(parts)))
        return sparse.hstack(blocks)

    def _contrasts(self, subterm: Subterm) -> list[Contrast]:
        return [_contrast(self.encoders.get(v), subterm.get(v)) for v in self.term]


def _contrast(encoder: Encoder | None, is_full: bool | None) -> Contrast:
    """What becomes of a numeric variable's columns, or of the levels of a factor.

    `is_full` is None for a factor that takes no part.
    """
    if not isinstance(encoder, Factor):
        suffixes = encoder.suffixes if encoder else [""]
        return Contrast(identity(len(suffixes)), suffixes)
    if is_full is None:
        return Contrast(sparse.csr_matrix(np.ones((len(encoder.labels), 1))), [])
    return encoder.contrasts.full if is_full else encoder.contrasts.reduced


def _combined(separator: str, parts: Iterable[list[str]]) -> list[str]:
    slowest_first = [part for part in parts if part][::-1]
    return [separator.join(reversed(own)) for own in product(*slowest_first)]


def _level_words(suffix: str) -> str:
    """Gentoo for [T.Gentoo], and Linear for .Linear."""
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")
