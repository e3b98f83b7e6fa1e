"""The sections and sentences that only the comparison has."""

import math

import numpy as np
import pandas as pd

from ..data.design import Design
from ..errors import counted
from ..evaluation.ceiling.report import Learnability
from ..render.document import Section
from ..render.frames import Column, grouped, tabulated
from ..render.style import Style
from ..selection.selected import Selection

MOST_DISAGREEMENTS, MOST_SHIFTS = 10, 12  # for each search
NAMED_TERMS = 6
SLIGHT_LEAD = 2  # in AIC and its kin
# A gain in R² below this is not worth more rows.
LITTLE_GAIN = 0.02


def selection_verdict(forward: Selection, backward: Selection | None, style: Style) -> str:
    def kept(selection: Selection) -> str:
        if len(selection.terms) > NAMED_TERMS:
            return counted(len(selection.terms), "term")
        return style.names(selection.terms) or "no term"

    if backward is None:
        return f"Forward selection keeps {kept(forward)}."
    if set(forward.terms) == set(backward.terms):
        return f"Forward and backward selection agree: both keep {kept(forward)}."
    return (
        f"The searches disagree: forward keeps {kept(forward)}, while backward keeps "
        f"{kept(backward)}{_better_fit(forward, backward, style)}."
    )


def _better_fit(forward: Selection, backward: Selection, style: Style) -> str:
    criterion = forward.criterion
    if criterion == "p-value":  # it scores steps, not models
        return ""
    first, second = (search.path["criterion"].iloc[-1] for search in (forward, backward))
    if math.isclose(first, second):
        return ", and they fit equally well"
    better = "forward" if (first > second) == (criterion == "Adjusted R²") else "backward"
    margin = style.number(gap := abs(first - second))
    if gap < SLIGHT_LEAD and criterion in ("AIC", "AICc", "BIC", "EBIC", "Cp"):
        margin = f"only {margin}, too little to choose by"
    return f"; {better}'s {criterion} is better by {margin}"


def headroom(learnability: Learnability, reached: float, style: Style) -> str:
    """What more rows could still buy."""
    if not learnability._design.has_constant:
        return (
            "These models have no intercept, so more rows may not take them to the ceiling, "
            "which allows for one."
        )
    low, high = (max(end - reached, 0.0) for end in learnability.interval)
    likely, ceiling = learnability.estimate - reached, style.share(learnability.estimate)
    if not learnability.conclusive:
        return (
            f"We cannot tell yet what more rows would buy: R² could rise by anything from "
            f"{style.share(low)} to {style.share(high)}."
        )
    if likely < LITTLE_GAIN:
        gain = f"probably add little (at most {style.share(high)})"
    else:
        gain = f"add about {style.share(likely)} (at most {style.share(high)})"
    return (
        f"With unlimited rows a linear model would reach an R² of about {ceiling}, "
        f"so more rows would {gain}."
    )


def disagreement_section(table: pd.DataFrame | None, style: Style) -> Section | None:
    if table is None or table.empty:
        return None
    columns: list[Column] = [("Term", "term", style.name), ("Kept only by", "selected_by", str)]
    notes = []
    if table["stand_in"].notna().any():
        columns += [
            ("Stand-in", "stand_in", style.name),
            ("Correlation", "correlation", style.share),
        ]
        notes.append(
            "The stand-in is the most correlated of the terms that only the other search kept."
        )
    shown = table.groupby("selected_by").head(MOST_DISAGREEMENTS)
    if len(shown) < len(table):
        notes.append(f"And {counted(len(table) - len(shown), 'more term')}.")
    return Section("Where the searches disagree", tabulated(shown, columns), notes=notes)


def bias_section(table: pd.DataFrame | None, design: Design, style: Style) -> Section | None:
    if table is None:
        return None
    table = table.reset_index()
    if table["coefficient"].duplicated(keep=False).all():  # the searches agree
        table = table[table["model"] == "backward"].assign(model="both")
    table = table[(table["coefficient"] != "Intercept") & table["main_cause"].notna()]
    if table.empty:
        return None
    ranked = table.assign(size=table["shift"].abs() / table["se"])
    ranked = ranked.sort_values(["sign_flip", "size"], ascending=False)
    shown = ranked.groupby("model").head(MOST_SHIFTS).sort_index()
    causes = shown["main_cause"].map(style.name) + np.where(shown["sign_flip"], " (sign flips)", "")
    columns: list[Column] = [
        ("Model", "model", str.capitalize),
        ("Coefficient", "coefficient", style.name),
        ("Estimate", "estimate", style.number),
        ("Full", "full", style.number),
        ("Shift", "shift", style.number),
        ("(SE)", "se", style.bracketed),
        ("Mostly from", "cause", str),
    ]
    independent = "" if design.sample.groups is None else " and the rows as independent"
    notes = [
        "A coefficient takes over the effect of the omitted terms that it is correlated with. "
        "The full model is free of this bias, but noisier. The standard errors treat each model "
        f"as fixed{independent}."
    ]
    if len(shown) < len(table):
        notes.append(f"{counted(len(table) - len(shown), 'smaller shift')} not shown.")
    title = "What leaving terms out does to the coefficients"
    return Section(title, grouped(shown.assign(cause=causes), columns), notes=notes)
