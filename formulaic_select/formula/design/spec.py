"""How a frame becomes columns. It is learnt once, and outlives the rows."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import patsy

from ...arrays import Floats
from ...errors import FormulaicSelectError, as_names, did_you_mean
from ..syntax.parser import parse_terms
from ..syntax.terms import term_name, written
from ..syntax.translate import Variable
from .coding import Coding
from .design_info import design_info
from .encoders import Factor, Numeric
from .imputer import Imputer
from .layout import Layout
from .response import Response


@dataclass(frozen=True, eq=False)
class Spec:
    layout: Layout
    response: Response
    offsets: tuple[Numeric, ...]
    numeric_columns: Collection[str]
    # The columns under `.` that are no terms, by the reason, in words that follow "Left out as".
    left_out: Mapping[str, tuple[str, ...]]
    rounding: Floats | float  # the relative error with which each column, then y, was stored
    imputer: Imputer | None = None  # without one, a row with a gap is dropped

    @property
    def gap_levels(self) -> list[str]:
        """The factors whose gaps are a level."""
        encoders = self.layout.encoders.values()
        return [e.variable.name for e in encoders if isinstance(e, Factor) and e.has_gap_level]

    @cached_property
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

    def coding_of(self, terms: tuple[int, ...]) -> Coding:
        return self.coding if terms == self.all_terms else self.layout.coding(terms)

    def design_info(self, terms: tuple[int, ...]) -> patsy.DesignInfo:
        """Of the columns of `coding_of(terms)`. It is not kept, since it cannot be pickled."""
        return design_info(self.layout, terms, self.coding_of(terms).names, self.numeric_columns)

    def formula(self, terms: Iterable[int]) -> str:
        parts = [":".join(variable.source for variable in self.layout.terms[t]) for t in terms]
        offsets = [offset.variable.source for offset in self.offsets]
        return written(self.response.variable, parts, self.layout.intercept, offsets)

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
            for reason, columns in self.left_out.items():
                if name in columns:
                    advice = f" It was left out as {reason}."
            raise FormulaicSelectError(
                f"{argument} names {name!r}, which is not a term of the formula.{advice}"
            )
        return [index for index in indices if index is not None]
