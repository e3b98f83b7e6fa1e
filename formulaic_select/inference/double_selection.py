"""The controls for an exposure's effect (Belloni, Chernozhukov and Hansen, 2014).

A control that is left out biases the effect by the product of its ties to the response and to the
exposure. So one search keeps what predicts the response, and others what predicts the exposure.
"""

from dataclasses import replace
from typing import NamedTuple

from ..data.design import Design
from ..formula.design.layout import Layout
from ..procedures.criteria import Criterion
from ..procedures.rss_scoring import RssScorer
from ..procedures.rules import Rules, default_criterion, term_mask
from ..procedures.search import Search
from ..procedures.stepwise import Stepwise
from ..progress import progress


class Controls(NamedTuple):
    for_response: tuple[int, ...]
    for_exposure: tuple[int, ...]

    @property
    def terms(self) -> tuple[int, ...]:
        return tuple(sorted({*self.for_response, *self.for_exposure}))


def select_controls(
    design: Design, exposure: tuple[int, ...], criterion: Criterion, kept: tuple[int, ...] = ()
) -> Controls:
    spec, layout = design.spec, design.spec.layout
    barred = term_mask(layout, [*exposure, *entangled_terms(layout, exposure)])
    rules = Rules(
        "forward", layout, criterion, kept, term_mask(layout, kept), len(layout.terms), barred
    )
    for_response = Stepwise(spec, design.family, rules).fit(design).terms
    if criterion.needs_folds or criterion.needs_full_model:  # these are made for the response
        criterion = default_criterion(design)
    rules, every_column = replace(rules, criterion=criterion), layout.columns(spec.all_terms)
    for_exposure: set[int] = set()
    for column in progress(layout.columns(exposure), "double selection"):
        summary = design.summary.of_columns(every_column, response=column)
        _, last = Search(rules, RssScorer.of(spec, criterion, summary)).run()
        for_exposure.update(last.terms)
    return Controls(tuple(sorted(for_response)), tuple(sorted(for_exposure)))


def entangled_terms(layout: Layout, exposure: tuple[int, ...]) -> list[int]:
    """The other terms that are made from the exposure's columns, and so cannot be held fixed."""
    inputs = {name for t in exposure for variable in layout.terms[t] for name in variable.columns}
    return [
        t
        for t, term in enumerate(layout.terms)
        if t not in exposure and any(inputs.intersection(variable.columns) for variable in term)
    ]
