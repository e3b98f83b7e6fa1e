"""The summary that opens the comparison: what was found, and what to do."""

import math

from ..errors import counted
from ..evaluation.lineup import Lineup
from ..evaluation.reliable_terms import reliable_terms
from ..evaluation.validation import NULL
from ..inference.exposure import Exposure
from ..inference.leaks import find_leak
from ..inference.signal import SIGNAL_LEVEL
from ..render.style import Style
from .forecast import forecast_verdict
from .prediction_verdict import is_ranked, prediction_verdict
from .verdicts import effect_verdict, selection_verdict, subset_verdict
from .words import all_called, called

NAMED_TERMS = 8


def summary(lineup: Lineup, final_scores: dict[str, float], style: Style) -> list[str]:
    """A paragraph of findings, and one of advice."""
    if (leak := find_leak(lineup.design)) is not None:
        return [leak_verdict(lineup, leak, style)]
    validation = lineup.validation
    findings = [
        selection_verdict(lineup, final_scores, style),
        subset_verdict(lineup, style),
        effect_verdict(lineup.exposure, style) if isinstance(lineup.exposure, Exposure) else "",
    ]
    prediction = prediction_verdict(validation, style)
    if not is_ranked(validation):  # the verdict then says what to do about that
        findings, advice = [signal_verdict(lineup, style), *findings], [prediction]
    else:
        if validation.beats_the_mean:
            findings.append(prediction)
        else:  # that bears on all the rest
            findings = [signal_verdict(lineup, style), prediction, *findings]
        findings.append(forecast_verdict(lineup, style))
        advice = [prediction_advice(lineup), term_advice(lineup, style)]
    paragraphs = [" ".join(filter(None, sentences)) for sentences in (findings, advice)]
    return list(filter(None, paragraphs))


def leak_verdict(lineup: Lineup, term: int, style: Style) -> str:
    spec = lineup.design.spec
    name, response = style.name(spec.layout.names[term]), style.name(spec.response.variable.name)
    return (
        f"The term {name} all but repeats {response}, which leaves the models unranked, and the "
        "other terms nothing to explain. Take it out of the formula, unless that is the finding."
    )


def signal_verdict(lineup: Lineup, style: Style) -> str:
    if math.isnan(p_value := lineup.signal):
        return ""
    spec = lineup.design.spec
    kept = style.names(spec.layout.names[t] for t in lineup.rules.kept_terms)
    terms = f"the terms other than {kept}" if kept else "the terms"
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    related = f"{terms} are related to {style.name(spec.response.variable.name)} ({p})"
    if p_value < SIGNAL_LEVEL:
        return f"Together, {related}."
    return f"Nothing shows that {related}: what they explain could be chance."


def prediction_advice(lineup: Lineup) -> str:
    validation, best = lineup.validation, lineup.validation.best
    may_have_signal = lineup.signal < SIGNAL_LEVEL or lineup.rules.kept_terms
    if best == NULL or not (validation.beats_the_mean or may_have_signal):
        return "To predict, use the mean."
    sizes = {name: len(fitted.terms) for name, fitted in lineup.fits.items()}
    # A tie speaks for a small model only if the training sets' models were small too.
    frugal = [
        name
        for name in validation.tied
        if sizes.get(name) and max(sizes[name], validation.typical_size(name)) <= sizes[best] / 2
    ]
    if not frugal:
        return f"To predict, use {called(best)}."
    simplest = min(frugal, key=sizes.__getitem__)
    needs = counted(sizes[simplest], "term")
    return f"To predict, use {called(best)} or, to need only {needs}, {called(simplest)}."


def term_advice(lineup: Lineup, style: Style) -> str:
    if lineup.design.is_near_random_walk or (found := reliable_terms(lineup)) is None:
        return ""
    names = lineup.design.spec.layout.names
    places = {
        f"in {called(found.fixed or '')}": found.in_fixed,
        "only after selection" if found.fixed else "after selection": found.after_search,
    }
    parts = [
        f"{style.names((names[t] for t in terms), NAMED_TERMS)} (significant {place})"
        for place, terms in places.items()
        if terms
    ]
    if not parts and lineup.signal < SIGNAL_LEVEL and len(names) > 1:
        return "The terms matter together, but no single one can be relied on."
    if not parts:
        return "No single term can be relied on."
    stable = f", kept by {all_called(lineup.searches)} in most training sets"
    return f"Rely on {' and on '.join(parts)}{stable if lineup.searches else ''}."
