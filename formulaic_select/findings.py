"""The sections and sentences that only the comparison has."""

import pandas as pd

from .ceiling.report import Learnability
from .design.matrix import Design
from .errors import counted
from .render.document import Row, Section, Table
from .render.style import Style, fixed
from .selection.selected import Selection

MOST_DISAGREEMENTS, MOST_SHIFTS = 16, 12
NAMED_TERMS = 6
# A gain in R² below this is not worth more rows.
LITTLE_GAIN = 0.02


def selection_verdict(forward: Selection, backward: Selection | None, style: Style) -> str:
    def kept(selection: Selection) -> str:
        terms = selection.terms
        return (
            counted(len(terms), "term")
            if len(terms) > NAMED_TERMS
            else style.names(terms) or "no term"
        )

    if backward is None:
        return f"Forward selection keeps {kept(forward)}."
    if set(forward.terms) == set(backward.terms):
        return f"Forward and backward selection agree: both keep {kept(forward)}."
    sentence = (
        f"The searches disagree: forward keeps {kept(forward)}, "
        f"while backward keeps {kept(backward)}"
    )
    if forward.criterion == "p-value":
        return f"{sentence}."
    ends = {
        "forward": forward.path["criterion"].iloc[-1],
        "backward": backward.path["criterion"].iloc[-1],
    }
    if ends["forward"] == ends["backward"] or (
        gap := abs(ends["forward"] - ends["backward"])
    ) < 1e-9 * abs(ends["forward"]):
        return f"{sentence}, and they fit equally well."
    better = (max if forward.criterion == "Adjusted R²" else min)(ends, key=ends.__getitem__)
    slight = forward.criterion in ("AIC", "AICc", "BIC", "EBIC", "Cp") and gap < 2
    margin = f"only {style.number(gap)}, too little to choose by" if slight else style.number(gap)
    return f"{sentence}; {better}'s {forward.criterion} is better by {margin}."


def headroom(learnability: Learnability, reached: float, style: Style) -> str:
    """What more rows could still buy."""
    design = learnability._design
    if not (design.layout.intercept or design.full.has_constant):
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
    shown = (
        table.groupby("selected_by").head(MOST_DISAGREEMENTS // 2)
        if len(table) > MOST_DISAGREEMENTS
        else table
    )
    rows: list[Row] = [
        [
            style.name(term),
            by,
            style.name(stand_in) if pd.notna(stand_in) else "",
            fixed(correlation, 2),
        ]
        for term, by, stand_in, correlation in shown.itertuples()
    ]
    header = ["Term", "Kept only by", "Stand-in", "Correlation"]
    notes = ["The stand-in is the most correlated of the terms that only the other search kept."]
    if table["stand_in"].isna().all():
        header, rows, notes = header[:2], [row[:2] for row in rows], []
    notes += [f"And {counted(len(table) - len(shown), 'more term')}."] * (len(shown) < len(table))
    return Section("Where the searches disagree", Table(header, [rows]), notes=notes)


def bias_section(table: pd.DataFrame | None, design: Design, style: Style) -> Section | None:
    if table is None:
        return None
    slopes = table[table.index.get_level_values("coefficient") != "Intercept"].dropna(
        subset="main_cause"
    )
    models = {name: own.droplevel(0) for name, own in slopes.groupby(level=0, sort=False)}
    if len(models) == 2 and set(table.loc["forward"].index) == set(table.loc["backward"].index):
        models = {"both": models["backward"]}
    groups, hidden = [], 0
    for model, own in models.items():
        urgency = pd.DataFrame({"flip": own["sign_flip"], "size": own["shift"].abs() / own["se"]})
        chosen = urgency.sort_values(["flip", "size"], ascending=False).index[:MOST_SHIFTS]
        hidden += len(own) - len(chosen)
        groups.append(
            [
                [
                    str(model).capitalize() * (position == 0),
                    style.name(row.Index),
                    style.number(row.estimate),
                    style.number(row.full),
                    style.number(row.shift),
                    style.bracketed(row.se),
                    style.name(row.main_cause) + " (sign flips)" * row.sign_flip,
                ]
                for position, row in enumerate(own[own.index.isin(chosen)].itertuples())
            ]
        )
    if not groups:
        return None
    note = (
        "A coefficient takes over the effect of the omitted terms that it is correlated with. "
        "The full model is free of this bias, but noisier. The standard errors treat each model "
        "as fixed" + " and the rows as independent" * (design.sample.groups is not None)
    )
    notes = [f"{note}."] + [f"{counted(hidden, 'smaller shift')} not shown."] * bool(hidden)
    header = ["Model", "Coefficient", "Estimate", "Full", "Shift", "(SE)", "Mostly from"]
    return Section(
        "What leaving terms out does to the coefficients",
        Table(header, groups, stubs=2),
        notes=notes,
    )
