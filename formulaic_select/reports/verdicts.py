"""The sentences that open the comparison."""

import math
from collections.abc import Sequence

from ..errors import counted, listed
from ..evaluation.ceiling.ceiling import Ceiling
from ..evaluation.lineup import Lineup
from ..inference.exposure import DOUBLE_SELECTION, Exposure
from ..render.style import Style
from .words import capitalized, coefficient_label, coefficient_words, spoken

NAMED_TERMS = 6
SLIGHT_LEAD = 2  # in AIC and its kin
# A gain in R² or accuracy below this is not worth more rows.
LITTLE_GAIN = 0.02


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
        if set(lineup.fits[forward].terms) == set(lineup.fits[backward].terms):
            sentences.append(f"Forward and backward selection agree: both keep {first}.")
        else:
            scores = {"forward": final_scores[forward], "backward": final_scores[backward]}
            sentences.append(
                f"The searches disagree: forward keeps {first}, while backward keeps "
                f"{second}{_better_fit(lineup, scores, style)}."
            )
    for name, words in kept.items():
        subject = (
            f"{name} selection" if name in ("forward", "backward", "stepwise") else spoken(name)
        )
        sentences.append(capitalized(f"{subject} keeps {words}.", name))
    return " ".join(sentences)


def subset_verdict(lineup: Lineup, style: Style) -> str:
    if not lineup.searches or (best := lineup.best_subset) is None:
        return ""
    criterion, optimum = lineup.rules.criterion, lineup.criterion_of(best)
    scores = {name: lineup.criterion_of(own.terms) for name, own in lineup.searches.items()}
    finders = [name for name, score in scores.items() if _are_equal(score, optimum)]
    if len(finders) == len(scores):
        return f"No subset of the terms has a better {criterion.name}."
    if finders:
        names = listed([spoken(name) for name in finders])
        return capitalized(f"{names} found the best subset.", finders[0])
    gap = min(abs(score - optimum) for score in scores.values())
    subject = {1: "That is not", 2: "Neither found"}.get(len(scores), "No search found")
    return (
        f"{subject} the best subset, which has {_term_words(lineup, best, style)}, and whose "
        f"{criterion.name} is better by {style.number(gap)}."
    )


def effect_verdict(exposure: Exposure, style: Style) -> str:
    table = exposure.table.xs(DOUBLE_SELECTION, level="model")
    if len(table) > 1 or table["lower"].isna().any():
        return ""
    (row,), fitted = table.itertuples(), exposure.fitted
    name = coefficient_label(
        row.Index, coefficient_words(fitted.design.spec.layout, fitted.coding), style
    )
    estimate, lower, upper = style.on_scale([row.estimate, row.lower, row.upper])
    return (
        f"By double selection, the {'ratio' if style.exponentiate else 'coefficient'} of {name} is "
        f"{style.number(estimate)} {style.interval(lower, upper)}."
    )


def headroom(lineup: Lineup, ceiling: Ceiling, style: Style) -> str:
    """What more rows could still buy."""
    if not lineup.design.has_constant:
        return (
            "These models have no intercept, so more rows may not take them to the ceiling, "
            "which allows for one."
        )
    measure, model = ("R²", "model") if ceiling.metric == "r2" else ("accuracy", "classifier")
    if not lineup.validation.weighs_rows_alike:
        return "The weights are too uneven between splits to say what more rows would buy."
    low, high = (max(end - lineup.reached, 0.0) for end in ceiling.interval)
    if not ceiling.conclusive:
        return (
            f"We cannot tell yet what more rows would buy: {measure} could rise by anything from "
            f"{style.share(low)} to {style.share(high)}."
        )
    likely = ceiling.estimate - lineup.reached
    gain = "probably add little" if likely < LITTLE_GAIN else f"add about {style.share(likely)}"
    reached = f", against {style.share(lineup.reached)} now" if measure == "accuracy" else ""
    return (
        f"With unlimited rows a linear {model} would reach an {measure} of about "
        f"{style.share(ceiling.estimate)}{reached}, so more rows would {gain} (at most "
        f"{style.share(high)})."
    )


def _term_words(lineup: Lineup, terms: Sequence[int], style: Style) -> str:
    if len(terms) > NAMED_TERMS:
        return counted(len(terms), "term")
    return style.names(lineup.design.spec.layout.names[t] for t in terms) or "no term"


def _better_fit(lineup: Lineup, scores: dict[str, float], style: Style) -> str:
    criterion = lineup.rules.criterion
    if not criterion.sign:
        return ""
    if _are_equal(*scores.values()):
        return ", and they fit equally well"
    better = min(scores, key=lambda name: criterion.sign * scores[name])
    gap = abs(scores["forward"] - scores["backward"])
    if math.isinf(gap):
        return f"; {better}'s fit is perfect"
    margin = style.number(gap)
    if gap < SLIGHT_LEAD and criterion.kind == "score":
        margin = f"only {margin}, too little to choose by"
    return f"; {better}'s {criterion.name} is better by {margin}"


def _are_equal(first: float, second: float) -> bool:
    return math.isclose(first, second) or (math.isnan(first) and math.isnan(second))
