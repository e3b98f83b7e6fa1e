"""The design: a formula's columns on the training rows, and the way to get them for new rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..errors import FormulaicSelectError, as_names, check_count, did_you_mean
from ..linalg.folds import Folds, Rows
from ..linalg.solution import Solution
from ..linalg.summary import ROUNDING, Summary, summarize
from ..plans import resolve_scheme
from .caller import borrowed, callers_names
from .coding import Coding, Layout, Values
from .columns import Columns, as_frame, column_positions, no_longer_numeric
from .encoders import Factor, Numeric, learn
from .parser import parse_terms, term_name
from .response import Response, learn_response
from .sample import Sample, check_finite, check_size, complete_rows, draw_sample, read_weights
from .translate import Variable


class NewRows(NamedTuple):
    x: Floats  # the design's columns of the terms that were asked for
    offset: Floats
    complete: Mask
    columns: Columns


@dataclass(frozen=True, eq=False)
class Design:
    layout: Layout
    rows: Rows  # whose response has the offset taken off
    offset: Floats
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

    def new_rows(
        self, data: Any, terms: Sequence[int], also: Sequence[str] = (), skip_unseen: bool = False
    ) -> NewRows:
        """Encode the rows that are complete in these terms, and in the columns `also`."""
        frame, layout = as_frame(data, "The new data"), self.layout
        positions = column_positions(frame)
        variables = list(dict.fromkeys(v for t in terms for v in layout.terms[t]))
        needed = [*variables, *(offset.variable for offset in self.offsets)]
        names = list(dict.fromkeys([*(name for v in needed for name in v.columns), *also]))
        for name in names:
            if name not in positions:
                advice = did_you_mean(name, positions.keys() - set(names))
                raise FormulaicSelectError(f"The new data lacks the column {name!r}.{advice}")
        columns = Columns.read(frame, names, positions)
        complete = complete_rows(len(frame), columns.gaps)
        columns = columns.take(complete)
        if not complete.any():
            return NewRows(
                np.empty((0, len(layout.columns(terms)))), np.empty(0), complete, columns
            )
        check_finite(columns, set(names))
        for name in columns.others.keys() & self.numeric_columns:
            raise no_longer_numeric(name, columns[name])
        values, seen = {}, np.ones(len(columns.numbers), dtype=bool)
        for variable in variables:
            if encoder := layout.encoders.get(variable):
                values[variable] = encoder.encode(columns)
                if isinstance(encoder, Factor) and (unseen := values[variable] < 0).any():
                    if not skip_unseen:
                        raise encoder.unseen(encoder.values(columns).iloc[unseen.argmax()])
                    seen &= ~unseen
        x = _assemble(layout, terms, columns, values)
        offset = sum((offset.encode(columns)[:, 0] for offset in self.offsets), np.zeros(len(x)))
        complete[complete] = seen
        rows = slice(None) if seen.all() else seen
        return NewRows(x[rows], offset[rows], complete, columns.take(seen))

    def test_summary(self, data: Any) -> Summary:
        """The complete rows of a held-out frame, weighted as the training rows were."""
        frame, name = as_frame(data, "test"), self.sample.weights_column
        new = self.new_rows(frame, self.all_terms, also=self.response.variable.columns)
        weights = read_weights(name, frame)
        weights = np.ones(len(new.x)) if weights is None else weights[new.complete]
        if not (weights > 0).any():
            raise FormulaicSelectError("test has no complete row of positive weight.")
        y = self.response.encode(new.columns) - new.offset
        return summarize(new.x, y, weights, np.flatnonzero(weights > 0))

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
            raise FormulaicSelectError(
                f"{argument} names {name!r}, which is not a term of the formula."
                + " It is empty or constant, and was left out." * (name in self.sample.unusable)
                + did_you_mean(name, layout.names)
            )
        return [index for index in indices if index is not None]


def build_design(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    *,
    allow_classes: bool = False,
    hierarchical: bool = True,
) -> Design:
    """`allow_classes` admits a response of two labels. For `hierarchical`, see `Layout`."""
    if not isinstance(formula, str):
        raise FormulaicSelectError(
            f"The formula comes first, as text such as 'y ~ x', not a {type(formula).__name__}."
        )
    frame, caller = as_frame(data), callers_names()
    parsed, columns, sample = draw_sample(formula, frame, weights, groups)

    def names(variable: Variable) -> dict[str, Any]:
        return borrowed(variable, caller, frame) if variable.code else {}

    for variable in parsed.expressions:  # a misspelling in a removed term would go unseen
        names(variable)
    response, y = learn_response(parsed.response, columns, names(parsed.response), allow_classes)
    # A numeric column as it stands needs no encoder: it goes to the engine directly.
    variables = [v for term in parsed.terms for v in term if v.code or v.name in columns.others]
    learnt = {v: learn(v, columns, names(v)) for v in dict.fromkeys([*variables, *parsed.offsets])}
    offsets, offset = [], np.zeros(len(y))
    for variable in parsed.offsets:
        encoder, values = learnt.pop(variable)
        if not isinstance(encoder, Numeric) or encoder.width > 1:
            raise FormulaicSelectError(f"{variable.name} must be one numeric column.")
        offsets.append(encoder)
        offset += values[:, 0]
    if np.ptp(y := y - offset) == 0:
        raise FormulaicSelectError("The response is constant once the offset is taken off.")

    encoders = {variable: encoder for variable, (encoder, _) in learnt.items()}
    layout = Layout(parsed.terms, parsed.intercept, encoders, hierarchical)
    check_size(len(y), int(layout.bounds[-1]))
    encoded = {variable: values for variable, (_, values) in learnt.items()}
    x = _assemble(layout, range(len(parsed.terms)), columns, encoded)
    units = np.arange(len(y)) if sample.groups is None else sample.groups
    return Design(
        layout,
        Rows(x, y, sample.weights, units, _rounding(layout, parsed.response, columns)),
        offset,
        tuple(offsets),
        response,
        sample,
        columns.places,
    )


def _rounding(layout: Layout, response: Variable, columns: Columns) -> Floats | float:
    """A sum of float32 columns is aliased with them to seven digits, and no further."""
    if not columns.narrow:
        return ROUNDING
    terms = [*layout.terms, (response,)]
    narrow = [any(columns.narrow.intersection(v.columns) for v in term) for term in terms]
    return np.repeat(
        np.where(narrow, np.finfo(np.float32).eps, ROUNDING), [*np.diff(layout.bounds), 1]
    )


def _assemble(layout: Layout, terms: Sequence[int], columns: Columns, encoded: Values) -> Floats:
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
