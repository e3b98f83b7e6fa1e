"""What is wrong with the data, a sentence for each fault, with the way out."""

from collections.abc import Sequence

import pandas as pd

from ..data.design import Design
from ..errors import counted, listed
from ..inference import checks
from ..inference.influence import OddValue, influential_rows
from ..inference.leaks import find_leak
from ..inference.regression import MaximumLikelihood, Regression
from ..procedures.criteria import Criterion
from ..procedures.dispersion import full_dispersion
from ..render.document import Section
from ..render.style import Style
from .units import unit_checks

MOST_NAMED = 4


def check_sentences(
    design: Design,
    shown: Sequence[Regression],
    largest: Regression | None,
    style: Style,
    criterion: Criterion | None = None,
) -> pd.Series:
    """`shown` are the unpenalised fits of the report. `largest` has every column that it can."""
    vcov = shown[0].vcov if shown else None
    sentences = {
        "leak": _leak(design, style),
        **unit_checks(design, vcov),
        "missing": costly_columns_sentence(design, style),
        "rare_levels": _rare_levels(design, style),
        "influence": _influence(largest, style),
        "binary_response": _binary_response(design, style),
        "count_response": _count_response(design, style),
        "offset": _offset(design, style),
        "separation": _separation(shown, style),
        "overdispersion": _overdispersion(design, vcov, criterion, style),
    }
    return pd.Series({name: text for name, text in sentences.items() if text}, dtype=object)


def checks_section(sentences: pd.Series) -> Section | None:
    return None if sentences.empty else Section("Checks", text=list(sentences))


def costly_columns_sentence(design: Design, style: Style) -> str:
    if not (costly := checks.costly_columns(design)):
        return ""
    gaps = [f"{count:,} in {style.name(name)}" for name, count in costly.items()]
    if len(gaps) > MOST_NAMED + 1:
        gaps[MOST_NAMED:] = [f"fewer in {len(gaps) - MOST_NAMED:,} other columns"]
    rows, them = design.count + design.sample.missing, "those columns"
    if len(costly) == 1:
        them = "that column"
    can_impute = design.is_in_memory and design.spec.imputer is None
    way_out = 'pass missing="impute"' if can_impute else "fill them in"
    return (
        f"Missing values cost {design.sample.missing:,} of {rows:,} rows, with {listed(gaps)}: "
        f"{way_out}, or leave {them} out."
    )


def _rare_levels(design: Design, style: Style) -> str:
    if not (rare := checks.rare_levels(design)):
        return ""
    quoted = {name: [f"“{level}”" for level in own] for name, own in rare.items()}
    factors = [f"{style.name(name)} ({listed(own, 2)})" for name, own in quoted.items()]
    return (
        f"Some levels of {listed(factors, MOST_NAMED)} have fewer than "
        f"{checks.FEWEST_ROWS_A_LEVEL} rows, too few to estimate: merge them with others."
    )


def _leak(design: Design, style: Style) -> str:
    if (term := find_leak(design)) is None:
        return ""
    column = style.name(design.spec.layout.names[term])
    response = style.name(design.spec.response.variable.name)
    seen = f"{column} is {response} in other units, up to rounding"
    if design.family.has_classes:
        seen = f"{column} alone decides {response} in every row"
    return f"{seen}: if it would not be known beforehand, leave it out."


def _influence(regression: Regression | None, style: Style) -> str:
    if regression is None or not regression.design.is_in_memory:
        return ""
    design, found = regression.design, influential_rows(regression)
    if not found:
        return ""
    if isinstance(found, OddValue):
        return (
            f"Row {design.sample.label(found.row)} dominates the fit, as its "
            f"{style.name(found.column)} is far from that of the other rows: check the value."
        )
    rows = listed([design.sample.label(row) for row in found], MOST_NAMED)
    response = style.name(design.spec.response.variable.name)
    if len(found) == 1:
        return f"In row {rows}, {response} is far from its prediction: check the value."
    return f"In rows {rows}, {response} is far from its prediction: check the values."


def _binary_response(design: Design, style: Style) -> str:
    if not (design.family.is_least_squares and checks.has_binary_response(design)):
        return ""
    return (
        f"{style.name(design.spec.response.variable.name)} holds only 0 and 1, and least squares "
        'can predict outside that range: for logistic regression, use family="binomial".'
    )


def _count_response(design: Design, style: Style) -> str:
    if not checks.has_counts_with_exposure(design):
        return ""
    return (
        f"{style.name(design.spec.response.variable.name)} holds counts, from which least squares "
        'subtracts the offset: for a model of rates, use family="poisson".'
    )


def _offset(design: Design, style: Style) -> str:
    if not checks.has_unlogged_offset(design):
        return ""
    offset = design.spec.offsets[0].variable.name
    return (
        f"{style.name(offset)} fits far worse than its logarithm: if it is an exposure, "
        f"write offset(log{offset.removeprefix('offset')})."
    )


def _separation(shown: Sequence[Regression], style: Style) -> str:
    separated = [
        own for own in shown if isinstance(own, MaximumLikelihood) and own.is_infinite.any()
    ]
    if not separated:
        return ""
    # The smallest model that separates the most rows names the cause best.
    regression = max(separated, key=lambda own: (own.maximum.is_separated.sum(), -len(own.terms)))
    causes = [
        f"{style.name(term)} ({listed(levels, 2)})" if levels else style.name(term)
        for term, levels in checks.separating_terms(regression).items()
    ]
    rows = counted(int(regression.maximum.is_separated.sum()), "row")
    return (
        f"Separation: {rows} can be predicted perfectly from {listed(causes, MOST_NAMED)}, so "
        "some coefficients have no finite estimate: merge levels, drop terms, or use ridge."
    )


def _overdispersion(
    design: Design, vcov: str | None, criterion: Criterion | None, style: Style
) -> str:
    """Robust errors and the default criterion allow for it."""
    family, ignoring = design.family, ["ordinary errors"] if vcov == "ordinary" else []
    if criterion and criterion.ignores_dispersion:
        ignoring.append(criterion.name)
    if family.estimates_dispersion or not ignoring:
        return ""
    if not (dispersion := full_dispersion(design.spec, family, design.rows)).is_clear:
        return ""
    return (
        f"The variance is {style.number(dispersion.value)} times the {family.name} family's, "
        f'which misleads {listed(ignoring)}: use family="quasi{family.name}".'
    )
