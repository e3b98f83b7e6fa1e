"""Where the searches disagree, and what leaving terms out does."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import counted, listed
from ..inference.bias import Shift
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.style import Style, fixed
from .words import coefficient_label, coefficient_words

MOST_DISAGREEMENTS, MOST_STAND_INS, MOST_SHIFTS = 10, 2, 4
STRONG_CORRELATION = 0.7
# In the coefficient's own standard errors. A bias of one takes a 95% interval's coverage to 83%.
LARGE_SHIFT, CLEAR_OF_ZERO = 1.0, 2.0
BIAS_NOTE = "The full model is free of this bias, but noisier."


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


def stand_in_note(table: pd.DataFrame | None, style: Style) -> str:
    """The closest of the pairs between which the searches chose differently."""
    if table is None:
        return ""
    sizes = table["correlation"].abs().sort_values(ascending=False, kind="stable")
    pairs: dict[frozenset[str], str] = {}
    for row in table.loc[sizes.index[sizes >= STRONG_CORRELATION]].itertuples():
        names, r = (row.Index, row.stand_in), fixed(row.correlation, 2)
        pairs.setdefault(frozenset(names), f"{' and '.join(map(style.name, names))} (r = {r})")
    closest = "; ".join(list(pairs.values())[:MOST_STAND_INS])
    return f"Stand-ins, of which each search keeps one: {closest}." if pairs else ""


def bias_section(shifts: Mapping[str, Shift], style: Style) -> Section | None:
    """`shifts` are those of the models that leave terms out, by their names in a sentence."""
    tables = [_sized(shift, style).assign(model=name) for name, shift in shifts.items()]
    if not tables or (table := pd.concat(tables).dropna(subset="size")).empty:
        return None
    title, large = "Bias from leaving terms out", table[table["size"] >= LARGE_SHIFT]
    if large.empty:
        models = listed(list(shifts))
        sentence = f"In {models}, no slope is as much as one standard error from the full model's."
        return Section(title, text=[sentence])
    largest_first = large.sort_values("size", ascending=False, kind="stable")
    shown = largest_first.drop_duplicates(["model", "term"])[:MOST_SHIFTS]
    notes = [BIAS_NOTE]
    if hidden := len(large) - len(shown):
        notes.insert(0, f"And {counted(hidden, 'more shift')} of a standard error or more.")
    if next(iter(shifts.values())).short.design.family.name == "binomial":
        notes.append("These are log-odds, which also shrink when a term that matters is left out.")
    elif style.exponentiate:
        notes.append("These are coefficients, not ratios.")
    sentences = [_shift_sentence(row, style) for _, row in shown.iterrows()]
    return Section(title, text=sentences, notes=[" ".join(notes)])


def _sized(shift: Shift, style: Style) -> pd.DataFrame:
    """Each slope, with the `size` of its shift in its own standard errors."""
    short, full = shift.short, shift.full
    words, errors = coefficient_words(short.design.spec.layout, short.coding), short.errors.se
    table = pd.DataFrame({"estimate": short.coefficients, "own_se": errors}, short.coding.names)
    return table.assign(
        full=table["estimate"] - shift.total,
        full_se=pd.Series(full.errors.se, full.coding.names),
        size=shift.total.abs() / np.where(errors > 0, errors, np.nan),
        term=words["term"],
        cause=shift.causes,
        label=[coefficient_label(name, words, style) for name in table.index],
    ).drop("Intercept", errors="ignore")


def _shift_sentence(row: pd.Series, style: Style) -> str:
    scores = row["estimate"] / row["own_se"], row["full"] / row["full_se"]
    flips = min(scores) < -CLEAR_OF_ZERO and max(scores) > CLEAR_OF_ZERO
    cause = row["cause"]
    return (
        f"In {row['model']}, {row['label']} {'flips its sign' if flips else 'moves'} from the full "
        f"model's {style.number(row['full'])} to {style.number(row['estimate'])}"
        + ("." if pd.isna(cause) else f", mostly for want of {style.name(cause)}.")
    )
