"""Our terms as patsy's, through its protocol for factors."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import prod
from operator import itemgetter
from typing import Any

import numpy as np
import patsy

from ..syntax.terms import Term
from ..syntax.translate import Variable

# Some of a term's columns: for each factor that takes part, whether all its levels get a column.
Subterm = dict[Variable, bool]


@dataclass(frozen=True, eq=False)
class PatsyFactor:
    """A variable, which patsy calls a factor even if it is numeric. It has nothing to learn."""

    label: str
    read: Callable[[Any], Any]  # its values in the data that patsy is given
    origin = None

    def name(self) -> str:
        return self.label

    def memorize_passes_needed(self, state: Any, environment: Any) -> int:
        return 0

    def eval(self, state: Any, data: Any) -> Any:
        return self.read(data)


def choose_subterms(
    terms: Sequence[Term], factors: Collection[Variable], intercept: bool
) -> list[list[Subterm]]:
    """How patsy codes each term, so that it adds only what the earlier ones do not span.

    The choice does not depend on the levels. So patsy is shown two of each factor, and a term that
    is too wide to build can be measured first.
    """
    variables = dict.fromkeys(chain.from_iterable(terms))
    ours = {PatsyFactor(str(j), itemgetter(v)): v for j, v in enumerate(variables)}
    theirs = {variable: factor for factor, variable in ours.items()}
    data = {v: np.array([0, 1], dtype=bool if v in factors else float) for v in variables}
    listed = [patsy.Term(theirs[variable] for variable in term) for term in terms]
    (info,) = patsy.design_matrix_builders(
        [[patsy.INTERCEPT] * intercept + listed], lambda: iter([data]), patsy.EvalEnvironment([])
    )

    def subterm(coding: patsy.SubtermInfo) -> Subterm:
        return {ours[f]: own.matrix.shape[1] == 2 for f, own in coding.contrast_matrices.items()}

    return [list(map(subterm, info.term_codings[term])) for term in listed]


def describe(
    names: Sequence[str],
    terms: Mapping[Term, Sequence[Subterm]],
    infos: Mapping[Variable, patsy.FactorInfo],
    contrast: Callable[[Variable, bool], patsy.ContrastMatrix],
) -> patsy.DesignInfo:
    """The terms in our order and under our names. The intercept is the term of no variable."""

    def coding(term: Term, subterm: Subterm) -> patsy.SubtermInfo:
        taking_part = [infos[v] for v in term if v in subterm or infos[v].type == "numerical"]
        matrices = {infos[v].factor: contrast(v, is_full) for v, is_full in subterm.items()}
        width = prod(i.num_columns or matrices[i.factor].matrix.shape[1] for i in taking_part)
        return patsy.SubtermInfo([info.factor for info in taking_part], matrices, width)

    codings = OrderedDict(
        (patsy.Term(infos[v].factor for v in term), [coding(term, own) for own in subterms])
        for term, subterms in terms.items()
    )
    return patsy.DesignInfo(names, {info.factor: info for info in infos.values()}, codings)
