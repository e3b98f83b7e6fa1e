"""The notes under a table of coefficients. Each is empty where it has nothing to say."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import pandas as pd

from ..errors import listed
from ..render.style import Style
from .coefficient_rows import Fits
from .words import ERRORS

Frames = Mapping[str, pd.DataFrame]

PLAINLY_LARGE = 3  # standard errors
MOST_NAMED, MOST_LEVELS_NAMED, MOST_SETS = 4, 2, 3
ALIASED = "Aliased with earlier columns, and left out: {}."
SEPARATED = "No finite estimate for {}, because of separation: the number shown is arbitrary."
CAUSES = {
    "groups": "No error for {}: an estimate that rests on one group has none.",
    "blocks": "No error for {}: an estimate that rests on one block of rows has none.",
}
NO_RESIDUAL = "No error for {}: an estimate that rests on exactly fitted rows has none."


def legend(fits: Fits, frames: Frames, beneath: str | None, style: Style) -> str:
    has_stars = style.star_levels and any(own["p_value"].notna().any() for own in frames.values())
    errors = _errors_sentence(fits, beneath) if beneath or has_stars else ""
    return f"{errors} {style.stars_note if has_stars else ''}".strip()


def uncertainty_notes(fits: Fits, beneath: str | None, style: Style) -> list[str]:
    sharing = defaultdict(list)
    for name, fit in fits.items():
        glance = fit.glance
        if not glance.converged:
            sharing["the fit did not converge, so do not rely on its numbers."].append(name)
        elif glance.withheld:
            missing = "p-values" if beneath == "p" else "intervals"
            missing = f"stars or {missing}" if style.star_levels else missing
            sharing[f"no {missing}, because {glance.withheld}."].append(name)
        elif glance.selected:
            sharing[_search_note(beneath, style)].append(name)
    return [
        f"{_headings(names)}: {note}" if len(names) < len(fits) else _opening(note)
        for note, names in sharing.items()
        if note
    ]


def few_df_note(frames: Frames, style: Style) -> str:
    """For a reader who divides an estimate by its error, and misses the star."""
    is_odd = any(
        ((own["estimate"].abs() > PLAINLY_LARGE * own["se"]) & (own["p_value"] > 0.05)).any()
        for own in frames.values()
    )
    note = "An estimate that rests on few rows or groups needs many standard errors for a star."
    return note if is_odd and style.star_levels else ""


def reference_note(frames: Frames, style: Style) -> str:
    references = defaultdict(set)
    for frame in frames.values():
        for term, reference in zip(frame["term"], frame["reference"], strict=True):
            if reference and ":" not in term:
                references[term].add(reference)
    if not (terms := [term for term, own in references.items() if len(own) > 1]):
        return ""
    return (
        f"The models differ in the reference of {style.names(terms)}, which also moves the "
        "intercept and any term that interacts with it."
    )


def gap_notes(
    fits: Fits, frames: Frames, words: pd.DataFrame, folded: set[str], style: Style
) -> list[str]:
    """Why some of the coefficients in `words` lack an estimate or an error."""
    found: dict[str, list[str]] = {ALIASED: [], SEPARATED: []}
    found |= {cause: [] for cause in (*CAUSES.values(), NO_RESIDUAL)}
    for name, frame in frames.items():
        fit, is_aliased = fits[name], frame["estimate"].isna()
        is_infinite = ~is_aliased & frame["is_infinite"]
        found[ALIASED] += list(frame.index[is_aliased])
        found[SEPARATED] += list(frame.index[is_infinite])
        if fit.glance.converged and not fit.glance.withheld:
            cause = CAUSES.get(fit.glance.sample.design.source.unit_kind, NO_RESIDUAL)
            entangled = {"Intercept", *chain(*fit.glance.aliased)} if fit.glance.aliased else ()
            is_explained = is_aliased | is_infinite | frame["term"].isin(entangled)
            found[cause] += list(frame.index[frame["p_value"].isna() & ~is_explained])
    printed = words[~words["term"].isin(folded)]
    shown = {note: printed[printed.index.isin(names)] for note, names in found.items()}
    # Aliasing in a folded term changes what the printed coefficients mean.
    shown[ALIASED] = words[words.index.isin(found[ALIASED])]
    return [note.format(_named(own, style)) for note, own in shown.items() if len(own)]


def aliasing_note(fits: Fits, style: Style) -> str:
    sets = list(dict.fromkeys(terms for fit in fits.values() for terms in fit.glance.aliased))
    if not sets:
        return ""
    named = _first_of([style.names(terms, MOST_NAMED) for terms in sets])
    return f"The data cannot tell apart {named}. So the estimates that they share have no stars."


def twins_note(fits: Fits, style: Style) -> str:
    twins = {name: own for fit in fits.values() for name, own in fit.glance.twins.items()}
    if not twins:
        return ""
    named = _first_of([f"{style.name(name)} to {style.names(own)}" for name, own in twins.items()])
    return f"Some selected columns are identical to others, which would do as well: {named}."


def _first_of(sets: list[str]) -> str:
    rest = (
        [f"and {len(sets) - MOST_SETS:,} more"] if len(sets) > MOST_SETS + 1 else sets[MOST_SETS:]
    )
    return "; ".join([*sets[:MOST_SETS], *rest])


def _named(words: pd.DataFrame, style: Style) -> str:
    """As "the intercept and island (Dream and Torgersen)"."""
    names = []
    for term, own in words.groupby("term", sort=False):
        name = "the intercept" if term == "Intercept" else style.name(str(term))
        if levels := [level for level in own["level"] if level and level != "True"]:
            name += f" ({listed(levels, MOST_LEVELS_NAMED)})"
        names.append(name)
    return listed(names, MOST_NAMED)


def _errors_sentence(fits: Fits, beneath: str | None) -> str:
    users = defaultdict(list)
    for name, fit in fits.items():
        glance = fit.glance
        if glance.errors and (beneath == "se" or not glance.withheld):
            users[ERRORS[glance.errors]].append(name)
    if len(users) > 1:
        kinds = "; ".join(f"{kind} for {_headings(names)}" for kind, names in users.items())
        openings = {
            "se": "Standard errors in parentheses:",
            "interval": "95% intervals in brackets. Errors are",
            "p": "p-values in parentheses. Errors are",
        }
        return f"{openings.get(str(beneath), 'Errors are')} {kinds}."
    (kind,) = users
    if beneath == "se":
        return _opening(f"{kind} standard errors in parentheses.")
    if beneath == "interval":
        return f"95% intervals in brackets, from {kind} errors."
    if beneath == "p":
        return f"p-values in parentheses, from {kind} errors."
    return f"Tests use {kind} errors."


def _search_note(beneath: str | None, style: Style) -> str:
    shown = {"interval": ["intervals"], "p": ["p-values"]}.get(str(beneath), [])
    if style.star_levels:
        shown.append("stars")
    if not shown:
        return "the standard errors ignore the search." if beneath == "se" else ""
    note = f"{listed(shown)} allow for the search, but not for omitted terms."
    return f"{note} The standard errors ignore the search." if beneath == "se" else note


def _headings(names: list[str]) -> str:
    """A shared column's heading has an "and" of its own."""
    return ", ".join(names) if any(" and " in name for name in names) else listed(names)


def _opening(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
