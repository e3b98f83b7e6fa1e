"""Which contrast each factor of a term takes, so that the term adds only what is new.

A term spans one piece for each subset of its factors: a:b spans 1, a, b and a:b, each in reduced
contrasts. The pieces that earlier terms span are left out. Two that remain and differ by one factor
are joined, by giving that factor a column for every level. This is patsy's rule.
"""

from collections.abc import Sequence
from itertools import combinations

from ..syntax.translate import Variable

# A set of columns: for each factor that takes part, whether all its levels get a column.
Subterm = dict[Variable, bool]


def new_subterms(factors: Sequence[Variable], spanned: set[frozenset[Variable]]) -> list[Subterm]:
    """The subterms of a term with these factors. Their pieces are added to `spanned`."""
    subterms = []
    for size in range(len(factors) + 1):
        for piece in combinations(factors, size):
            if frozenset(piece) not in spanned:
                spanned.add(frozenset(piece))
                subterms.append(dict.fromkeys(piece, False))
    while pair := _joinable(subterms):
        short, long = pair
        (added,) = long.keys() - short.keys()
        subterms.remove(short)
        long[added] = True
    return subterms


def _joinable(subterms: list[Subterm]) -> tuple[Subterm, Subterm] | None:
    for short, long in combinations(subterms, 2):
        if len(long) == len(short) + 1 and short.items() <= long.items():
            return short, long
    return None
