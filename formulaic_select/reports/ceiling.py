"""The ceiling in full: its sentence, its table and its assumptions."""

from ..errors import counted
from ..evaluation.ceiling.ceiling import Ceiling
from ..render.document import Cell, Number, Section, Table
from ..render.style import Style
from .forecast import MEASURES, MODELS

METHOD_NAMES = {
    "classical": "adjusted R²",
    "reml": "REML",
    "kong_valiant": "Kong and Valiant's moments",
}
UNIT_NOTES = {
    "groups": "The rows of a group are not taken as independent.",
    "blocks": "Neighbouring rows are alike, and are not taken as independent.",
    "copies": "Copies count once.",
}


def full_section(ceiling: Ceiling, style: Style) -> Section:
    lead, note = _lead(ceiling, style), _note(ceiling, style)
    return Section("The ceiling", _table(ceiling, style), [lead], [note])


def share_range(low: float, high: float, style: Style) -> Number:
    return Number(f"[{style.share(low)}, {style.share(high)}]")


def one_row(ceiling: Ceiling, cells: dict[str, Cell]) -> Table:
    return Table(["", *cells], [[[MEASURES[ceiling.metric].capitalize(), *cells.values()]]])


def _lead(ceiling: Ceiling, style: Style) -> str:
    measure, model = MEASURES[ceiling.metric], MODELS[ceiling.metric]
    low, high = map(style.share, ceiling.interval)
    if not ceiling.conclusive:
        return (
            f"Cannot tell yet. With unlimited rows, the {measure} of the best {model} could be "
            f"anywhere from {low} to {high}."
        )
    if ceiling.metric == "accuracy" and not ceiling.beats_baseline:
        return (
            f"With unlimited rows, the best {model} would reach an accuracy of at most {high}, "
            "and might do no better than naming the majority class."
        )
    return (
        f"With unlimited rows, the best {model} would reach an {measure} of "
        f"about {style.share(ceiling.estimate)}."
    )


def _table(ceiling: Ceiling, style: Style) -> Table:
    estimate, interval = style.share(ceiling.estimate), share_range(*ceiling.interval, style)
    cells: dict[str, Cell]
    if ceiling.conclusive:
        cells = {"Estimate": estimate, "95% interval": interval}
    else:  # what is known comes first
        cells = {"95% interval": interval, "Rough estimate": estimate}
    if ceiling.metric == "accuracy":
        cells["Majority class"] = style.share(ceiling.baseline)
    return one_row(ceiling, cells)


def _note(ceiling: Ceiling, style: Style) -> str:
    measure, model = MEASURES[ceiling.metric], MODELS[ceiling.metric]
    unit = {"groups": "group", "blocks": "block"}.get(ceiling.unit_kind, "row")
    size = f"{counted(ceiling.rows, unit)} and {counted(ceiling.columns, 'column')}"
    sentences = [
        f"Learnability is the ceiling on {measure} for a {model} of these columns.",
        f"Method: {METHOD_NAMES[ceiling.method]}, from {size}.",
    ]
    if ceiling.unit_kind in UNIT_NOTES:
        sentences.append(UNIT_NOTES[ceiling.unit_kind])
    if ceiling.was_raised:
        sentences.append(f"The estimate was raised to the best cross-validated {measure}.")
    if ceiling.method != "classical":
        sentences.append(_assumption(ceiling, style))
    if ceiling.assumes_gaussian_score:
        sentences.append("The figures assume that the best linear score is roughly Gaussian.")
    return " ".join(sentences)


def _assumption(ceiling: Ceiling, style: Style) -> str:
    """The floor stands only here, beside what parts it from the interval's lower end."""
    if ceiling.knows_covariance:
        return "The estimate and the interval assume that the columns' covariance is as given."
    return (
        "The estimate and the interval assume that the signal is not concentrated in the "
        "directions in which the columns vary least. With no assumption about where it lies, all "
        f"that can be said is that the ceiling is {style.share(ceiling.at_least)} or more."
    )
