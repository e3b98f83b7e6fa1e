"""What the searches found, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..errors import counted
from ..evaluation.lineup import Lineup
from ..inference.exposure import DOUBLE_SELECTION, Exposure
from ..render.style import Style
from .coefficient_table import on_own_scale
from .effect import ratio_name
from .words import all_called, called, capitalized, coefficient_label, coefficient_words

SEARCHES = ("forward", "backward", "stepwise")
NAMED_TERMS = 6
SLIGHT_LEAD = 2  # in AIC and its kin


def selection_verdict(lineup: Lineup, final_scores: dict[str, float], style: Style) -> str:
    """`final_scores` holds the criterion at the end of each search."""
    forward, backward = lineup.name_of("forward"), lineup.name_of("backward")
    kept = {
        name: _term_words(lineup, fitted.terms, style)
        for name, fitted in lineup.fits.items()
        if fitted.procedure.selects
    }
    sentences = []
    if forward and backward:
        first, second = kept.pop(forward), kept.pop(backward)
        terms = lineup.fits[forward].terms
        if set(terms) == set(lineup.fits[backward].terms):
            both = f"both keep {first}" if terms else "neither keeps any term"
            sentences.append(f"Forward and backward selection agree: {both}.")
        else:
            if first == second:  # both are counts
                second = f"a different {len(terms):,}"
            scores = {name: final_scores[name] for name in (forward, backward)}
            sentences.append(
                f"The searches disagree: {called(forward)} keeps {first}, while {called(backward)} "
                f"keeps {second}{_better_fit(lineup, scores, style)}."
            )
    for name, words in kept.items():
        subject = f"{name} selection" if name in SEARCHES else called(name)
        sentences.append(capitalized(f"{subject} keeps {words}.", name))
    return " ".join(sentences)


def subset_verdict(lineup: Lineup, style: Style) -> str:
    has_choice = lineup.searches and len(lineup.design.spec.all_terms) > 1
    if not has_choice or (best := lineup.best_subset) is None:
        return ""
    criterion, optimum = lineup.rules.criterion, lineup.criterion_of(best)
    scores = {name: lineup.criterion_of(own.terms) for name, own in lineup.searches.items()}
    finders = [name for name, score in scores.items() if _are_equal(score, optimum)]
    if finders:
        return capitalized(f"{all_called(finders)} found the best subset.", finders[0])
    gap = min(abs(score - optimum) for score in scores.values())
    if lineup.name_of("best_subset"):  # its terms have been named
        return f"The best subset's {criterion.name} is better by {style.number(gap)}."
    return capitalized(
        f"{all_called(scores)} missed the best subset, which has "
        f"{_term_words(lineup, best, style)}, and whose {criterion.name} is better by "
        f"{style.number(gap)}.",
        next(iter(scores)),
    )


def effect_verdict(exposure: Exposure, style: Style) -> str:
    table = exposure.table.xs(DOUBLE_SELECTION, level="model")
    if len(table) > 1 or table["lower"].isna().any():
        return ""
    (row,), fitted = table.itertuples(), exposure.fitted
    name = coefficient_label(
        row.Index, coefficient_words(fitted.design.spec.layout, fitted.coding), style
    )
    has_ratios = style.exponentiate or not fitted.design.family.is_least_squares
    style = on_own_scale(fitted.design, replace(style, exponentiate=has_ratios))
    estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
    style = style.for_estimate(row.estimate, row.lower, row.upper)
    measure = ratio_name(exposure).lower() if style.exponentiate else "coefficient"
    entangled = style.names(fitted.design.spec.layout.names[t] for t in exposure.entangled)
    method = f"By double selection, and without {entangled}" if entangled else "By double selection"
    return (
        f"{method}, the {measure} of {name} is {style.number(estimate)} "
        f"{style.interval(lower, upper)}."
    )


def _term_words(lineup: Lineup, terms: Sequence[int], style: Style) -> str:
    names = lineup.design.spec.layout.names
    if len(terms) <= NAMED_TERMS:
        return style.names(names[t] for t in terms) or "no term"
    return f"all {len(terms):,} terms" if len(terms) == len(names) else counted(len(terms), "term")


def _better_fit(lineup: Lineup, scores: dict[str, float], style: Style) -> str:
    criterion = lineup.rules.criterion
    if not criterion.sign:
        return ""
    if _are_equal(*scores.values()):
        return ", and they fit equally well"
    better = min(scores, key=lambda name: criterion.sign * scores[name])
    gap = max(scores.values()) - min(scores.values())
    if math.isinf(gap):
        return f"; {called(better)} fits perfectly"
    margin = style.number(gap)
    if gap < SLIGHT_LEAD and criterion.kind == "score":
        margin = f"only {margin}, too little to choose by"
    return f"; {called(better)}'s {criterion.name} is better by {margin}"


def _are_equal(first: float, second: float) -> bool:
    return math.isclose(first, second) or (math.isnan(first) and math.isnan(second))
