"""The tables that only the comparison has."""

import numpy as np
import pandas as pd

from ..errors import counted
from ..evaluation.lineup import Lineup
from ..render.document import Section
from ..render.frames import Column, grouped, tabulated
from ..render.style import Style
from .words import coefficient_label, coefficient_words, heading

MOST_DISAGREEMENTS, MOST_SHIFTS = 10, 12  # for each model
BIAS_NOTES = {
    "gaussian": "The full model is free of this bias, but noisier. The standard errors treat each "
    "model as fixed.",
    "binomial": "Odds ratios also move without any confounding, towards 1, when a term that "
    "matters is left out. The shift cannot be split by its causes outside least squares.",
    "poisson": "The shift cannot be split by its causes outside least squares.",
}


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


def bias_section(table: pd.DataFrame | None, lineup: Lineup, style: Style) -> Section | None:
    if table is None:
        return None
    design, table = lineup.design, table.reset_index()
    words = {
        name: coefficient_words(design.spec.layout, shift.short.coding)
        for name, shift in lineup.shifts.items()
    }
    table["heading"] = table["model"].map(heading)
    if len(words) == 2 and table["coefficient"].duplicated(keep=False).all():  # the models agree
        table = table[table["model"] == list(words)[-1]].assign(heading="Both")
    is_real = table["shift"].abs() > 1e-8 * table["estimate"].abs()
    table = table[is_real & (table["coefficient"] != "Intercept")]
    if table.empty:
        return None
    yardstick = table["se"].fillna(table["estimate"].abs())
    # With one column left out, every shift is as many standard errors, and their sizes decide.
    sizes = table["shift"].abs()
    ranked = table.assign(clarity=(sizes / yardstick).round(6), size=sizes)
    ranked = ranked.sort_values(["sign_flip", "clarity", "size"], ascending=False)
    shown = ranked.groupby("model").head(MOST_SHIFTS).sort_index()
    shown["label"] = [
        coefficient_label(r.coefficient, words[r.model], style) for r in shown.itertuples()
    ]
    causes = shown["main_cause"].fillna("").astype(str).map(style.name)
    shown["cause"] = (causes + np.where(shown["sign_flip"], " (sign flips)", "")).str.strip()
    columns: list[Column] = [
        ("Model", "heading", str),
        ("Coefficient", "label", str),
        ("Estimate", "estimate", style.number),
        ("Full", "full", style.number),
        ("Shift", "shift", style.number),
    ]
    if design.family.is_least_squares:
        columns += [("(SE)", "se", style.bracketed), ("Mostly from", "cause", str)]
    notes = [
        "A coefficient takes over the effect of the omitted terms that it is correlated with. "
        + BIAS_NOTES[design.family.name]
    ]
    if style.exponentiate:
        notes.append("These are coefficients, not ratios.")
    if len(shown) < len(table):
        notes.append(
            f"{counted(len(table) - len(shown), 'more shift')}, no clearer than these, not shown."
        )
    title = "What leaving terms out does to the coefficients"
    return Section(title, grouped(shown, columns), notes=notes)
