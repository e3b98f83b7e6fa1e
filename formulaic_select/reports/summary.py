"""The summary that opens the comparison: what was found, and what to do."""

import math

from ..errors import counted
from ..evaluation.lineup import Lineup
from ..evaluation.reliable_terms import LEVEL, reliable_terms
from ..evaluation.validation import NULL
from ..inference.exposure import Exposure
from ..inference.leaks import find_leak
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
    response = style.name(lineup.design.spec.response.variable.name)
    terms = "the terms that are not kept" if lineup.rules.kept_terms else "the terms"
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if p_value < LEVEL:
        return f"Together, {terms} are related to {response} ({p})."
    return f"Nothing shows that {terms} are related to {response} ({p}): any fit could be chance."


def prediction_advice(lineup: Lineup) -> str:
    validation = lineup.validation
    if validation.best == NULL or not (validation.beats_the_mean or lineup.signal < LEVEL):
        return "To predict, use the mean."
    sizes = {name: len(lineup.fits[name].terms) for name in validation.tied if name != NULL}
    best, simplest = validation.best, min(sizes, key=sizes.__getitem__, default=None)
    if simplest is None or not 0 < sizes[simplest] <= len(lineup.fits[best].terms) / 2:
        return f"To predict, use {called(best)}."
    needs = counted(sizes[simplest], "term")
    return f"To predict, use {called(best)} or, to need only {needs}, {called(simplest)}."


def term_advice(lineup: Lineup, style: Style) -> str:
    if lineup.design.is_near_random_walk or (terms := reliable_terms(lineup)) is None:
        return ""
    if lineup.signal >= LEVEL:
        terms = [t for t in terms if t in lineup.rules.kept_terms]
    if not terms:
        return "No single term can be relied on."
    names = style.names((lineup.design.spec.layout.names[t] for t in terms), NAMED_TERMS)
    searches = [
        n for n, own in lineup.fits.items() if own.procedure.selects and not own.is_penalized
    ]
    stable = f", and kept by {all_called(searches)} in most training sets" if searches else ""
    return f"Rely on {names}: significant{stable}."
