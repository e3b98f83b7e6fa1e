"""The design's columns of some terms. patsy builds all but the numeric columns as they stand."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import patsy

from ...arrays import Floats
from ...errors import FormulaicSelectError
from ...limits import OF_NEW_ROWS, check_size
from ..syntax.translate import Variable
from .columns import Columns
from .encoders import Factor
from .layout import Layout
from .patsy_terms import PatsyFactor, describe

# A matrix for a numeric variable, and level codes for a factor.
Encoded = Mapping[Variable, np.ndarray]

KEEP_ALL_ROWS = patsy.NAAction(on_NA="raise", NA_types=[])

# Making one takes longer than building a few rows, and a Layout that held it would not pickle.
_design_infos: WeakKeyDictionary[Layout, dict[tuple[int, ...], patsy.DesignInfo]]
_design_infos = WeakKeyDictionary()


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Encoded) -> Floats:
    compound, numbers, stored = set(layout.compound), columns.numbers, layout.terms.stored
    places = [columns.places[str(stored[t])] for t in terms if t not in compound]
    if places == list(range(len(terms))):
        return numbers[:, : len(terms)]
    owners = layout.owners[layout.columns(terms)]
    check_size(len(numbers), len(owners), OF_NEW_ROWS)  # a design has passed by now
    is_built = np.isin(owners, layout.compound)
    x = np.empty((len(numbers), len(owners)), order="F")
    x[:, ~is_built] = numbers[:, places]
    if is_built.any():
        x[:, is_built] = _build(layout, tuple(t for t in terms if t in compound), columns, encoded)
    return x


def _build(layout: Layout, terms: tuple[int, ...], columns: Columns, encoded: Encoded) -> Floats:
    made = _design_infos.setdefault(layout, {})
    if terms not in made:
        made[terms] = _design_info(layout, terms)
    variables = chain.from_iterable(layout.terms[t] for t in terms)
    values = {
        v: encoded[v] if v in encoded else columns.numbers[:, columns.places[v.name]]
        for v in variables
    }
    with np.errstate(all="ignore"):
        built = np.asarray(patsy.build_design_matrices([made[terms]], values, KEEP_ALL_ROWS)[0])
        squares = np.einsum("ij,ij->j", built, built)
        has_gaps = np.isnan(squares)
        squares[has_gaps] = np.nansum(built[:, has_gaps] ** 2, axis=0)
    if (overflows := np.isinf(squares)).any():
        term = layout.owners[layout.columns(terms)[overflows.argmax()]]
        raise FormulaicSelectError(f"{layout.names[term]} overflows. Change its units.")
    return built


def _design_info(layout: Layout, terms: tuple[int, ...]) -> patsy.DesignInfo:
    """For encoded values. No one sees its names, so they are numbers, which cannot clash."""
    held = {layout.terms[t]: layout.held_subterms[t] for t in terms}
    variables = dict.fromkeys(chain.from_iterable(held))
    infos = {v: _factor_info(layout, v, f"v{j}") for j, v in enumerate(variables)}
    names = list(map(str, layout.columns(terms)))
    return describe(names, held, infos, partial(_contrast, layout))


def _contrast(layout: Layout, variable: Variable, is_full: bool) -> patsy.ContrastMatrix:
    """With two more rows, at the codes UNSEEN and GAP: the training rows' average, and NaN."""
    factor, own = layout.encoders[variable], layout.patsy_contrast(variable, is_full)
    assert isinstance(factor, Factor)
    average = np.array(factor.counts) @ own.matrix / sum(factor.counts)
    rows = np.vstack([own.matrix, average, np.full_like(average, np.nan)])
    return patsy.ContrastMatrix(rows, own.column_suffixes)


def _factor_info(layout: Layout, variable: Variable, name: str) -> patsy.FactorInfo:
    encoder = layout.encoders.get(variable)
    if not isinstance(encoder, Factor):
        width = encoder.width if encoder else 1
        return patsy.FactorInfo(PatsyFactor(name, itemgetter(variable)), "numerical", None, width)
    codes = pd.CategoricalDtype(range(len(encoder.labels) + 2))
    factor = PatsyFactor(name, partial(_categorical, variable, codes))
    return patsy.FactorInfo(factor, "categorical", None, categories=codes.categories)


def _categorical(variable: Variable, codes: pd.CategoricalDtype, values: Encoded) -> Any:
    """patsy reads any other kind of values one at a time."""
    return pd.Categorical.from_codes(values[variable] % len(codes.categories), dtype=codes)
