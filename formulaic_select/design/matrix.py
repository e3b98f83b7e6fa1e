"""The design: a formula's columns on the training rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import FormulaicSelectError, as_names, check_count, did_you_mean
from ..linalg.folds import Folds, Rows
from ..linalg.solution import Solution
from ..plans import resolve_scheme
from .coding import Coding
from .columns import Columns
from .encoders import Numeric
from .layout import Layout, Values
from .parser import parse_terms
from .response import Response
from .sample import Sample
from .terms import term_name
from .translate import Variable


@dataclass(frozen=True, eq=False)
class Design:
    layout: Layout
    rows: Rows  # whose response has the offset taken off
    offsets: tuple[Numeric, ...]
    response: Response
    sample: Sample
    numeric_columns: Collection[str]

    @property
    def all_terms(self) -> tuple[int, ...]:
        return tuple(range(len(self.layout.terms)))

    @cached_property
    def coding(self) -> Coding:
        """The full model's columns."""
        return self.layout.coding(self.all_terms)

    @cached_property
    def width(self) -> int:
        """How many columns the full model has, apart from the intercept."""
        return len(self.coding.owners if self.layout.encoders else self.layout.terms)

    @cached_property
    def full(self) -> Solution:
        return self.solve(self.coding)

    @property
    def has_constant(self) -> bool:
        return self.layout.intercept or self.full.has_constant

    def solve(self, coding: Coding) -> Solution:
        return Solution(coding.summary(self.rows.summary), self.layout.intercept)

    def folds(self, cv: Any, seed: int) -> Folds:
        check_count("seed", seed, 0)
        scheme = resolve_scheme(cv, self.rows.y, self.sample.groups, self.sample.complete)
        return self.rows.folds(scheme, seed)

    def formula(self, terms: Iterable[int]) -> str:
        parts = [":".join(variable.source for variable in self.layout.terms[t]) for t in terms]
        if not parts or not self.layout.intercept:
            parts.insert(0, str(int(self.layout.intercept)))
        parts += [offset.variable.source for offset in self.offsets]
        return f"{self.response.variable.source} ~ {' + '.join(parts)}"

    def find(self, argument: str, given: Any) -> list[int]:
        """The terms that an option names: as results name them, or as a formula would."""
        if given is None:
            return []
        by_name = {name: t for t, name in enumerate(self.layout.names)}
        found = []
        for text in as_names(given):
            found += [by_name[text]] if text in by_name else self._find_written(argument, text)
        return list(dict.fromkeys(found))

    def _find_written(self, argument: str, text: str) -> list[int]:
        layout = self.layout
        known = {name: None for term in layout.terms for v in term for name in v.columns}
        try:
            terms = parse_terms(text, known, layout.terms)
        except FormulaicSelectError:
            terms = [(Variable(text),)]
        indices = [layout.index(term) for term in terms]
        if None in indices:
            name = term_name(terms[indices.index(None)])
            advice = did_you_mean(name, layout.names)
            if name in self.sample.unusable:
                advice = " It is empty or constant, and was left out."
            raise FormulaicSelectError(
                f"{argument} names {name!r}, which is not a term of the formula.{advice}"
            )
        return [index for index in indices if index is not None]


def assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Values) -> Floats:
    compound, numbers = set(layout.compound), columns.numbers
    places = [-1 if t in compound else columns.places[layout.terms[t][0].name] for t in terms]
    if places == list(range(len(terms))):
        return numbers[:, : len(terms)]
    widths = np.diff(layout.bounds)[list(terms)]
    x = np.empty((len(numbers), widths.sum()), order="F")
    for t, place, stop, width in zip(terms, places, np.cumsum(widths), widths, strict=True):
        if place >= 0:
            x[:, stop - 1] = numbers[:, place]
            continue
        values = {
            v: encoded[v] if v in encoded else numbers[:, [columns.places[v.name]]]
            for v in layout.terms[t]
        }
        with np.errstate(over="ignore", invalid="ignore"):
            block = layout.block(t, values)
            if not np.isfinite(np.vdot(block, block)):
                raise FormulaicSelectError(f"{layout.names[t]} overflows. Change its units.")
        x[:, stop - width : stop] = block
    return x
