"""Which model predicts new rows best, in words."""

from ..errors import listed
from ..evaluation.validation import NULL, Validation
from ..render.style import Style
from .words import all_called, called, capitalized

WANDERING = (
    "The rows wander like a random walk, where unrelated series seem to predict each other, which "
    "leaves the models unranked: model the differences between rows."
)


def prediction_verdict(validation: Validation, style: Style) -> str:
    if _wanders(validation):
        return WANDERING
    ranking = _ranking(validation, style) if is_ranked(validation) else ""
    sentences = [_dominance(validation), ranking, _of_groups(validation, style)]
    return " ".join(filter(None, [*sentences, _on_test_set(validation, style)]))


def is_ranked(validation: Validation) -> bool:
    """Not if a row or two make most of the error of the model that would be advised."""
    return not _wanders(validation) and validation.leader not in validation.dominant_rows


def _wanders(validation: Validation) -> bool:
    """The user's own splits stand."""
    return validation.design.is_near_random_walk and validation.design.scheme is None


def _ranking(validation: Validation, style: Style) -> str:
    best, words = validation.best, validation.design.family.wording.share_words
    score = f"{words} {style.share(validation.summary['r2'][best])}"
    if best == NULL:
        return "No model predicts new rows better than the mean does."
    if len(validation.splits) == 1 or not validation.beats_the_mean:
        doubt = "does not clearly beat the mean"
        if len(validation.splits) == 1:
            doubt = "one split cannot say how surely"
        return capitalized(f"{called(best)} has the least error ({score}), but {doubt}.", best)
    leaders = [best, *validation.identical]
    others = all_called(name for name in validation.tied if name not in leaders)
    if len(leaders) > 1:
        lead = f"{all_called(leaders)} predict new rows alike ({score})"
        ending = f", and cannot be told apart from {others}." if others else "."
    elif len(validation.names) == 2:
        lead, ending = f"{called(best)} predicts new rows better than the mean ({score})", "."
    else:
        lead = f"{called(best)} predicts new rows best ({score})"
        ending = "." if validation.worse_within_error else ", and clearly so."
        if others:
            ending = f", but cannot be told apart from {others}."
    return capitalized(lead + ending, best)


def _on_test_set(validation: Validation, style: Style) -> str:
    if not validation.test:
        return ""
    scores = validation.summary["test_r2"].dropna()
    if scores.empty or (best := str(scores.idxmax())) == NULL:
        return "On the test set, nothing beats the mean."
    measure = validation.design.family.wording.share_words.removeprefix("cross-validated ")
    score = f"{measure} {style.share(scores[best])}"
    return f"On the test set, {called(best)} has the least error ({score})."


def _dominance(validation: Validation) -> str:
    if not (dominant := validation.dominant_rows):
        return ""
    rows = dominant.get(validation.leader) or next(iter(dominant.values()))
    models = all_called(name for name, own in dominant.items() if set(own) & set(rows))
    labels = listed([validation.design.sample.label(row) for row in rows])
    subject, its = (
        (f"Row {labels} makes", "its") if len(rows) == 1 else (f"Rows {labels} make", "their")
    )
    ending = "" if is_ranked(validation) else ", which leaves the models unranked"
    return f"{subject} most of the held-out error of {models}{ending}: check {its} values."


def _of_groups(validation: Validation, style: Style) -> str:
    design = validation.design
    if not (nested := design.factors_within_groups(design.spec.layout.compound)):
        return ""
    factors = style.names(design.spec.layout.names[t] for t in nested)
    return (
        f"That is for new groups, where {factors} is of no use. For more rows of the same groups, "
        "cross-validate without groups."
    )
