"""What is wrong with the data, a sentence for each fault, with the way out."""

from collections.abc import Sequence

import pandas as pd

from ..data.design import Design
from ..data.rows import Rows
from ..errors import counted, listed
from ..families import POISSON
from ..inference import checks
from ..inference.regression import MaximumLikelihood, Regression
from ..render.document import Section
from ..render.style import Style

MOST_NAMED = 4


def check_sentences(
    design: Design, shown: Sequence[Regression], largest: Regression | None, style: Style
) -> pd.Series:
    """`shown` are the unpenalised fits of the report. `largest` has every column that it can."""
    sentences = {
        "copies": _copies(design),
        "missing": costly_columns_sentence(design, style),
        "rare_levels": _rare_levels(design, style),
        "influence": _influence(largest, style),
        "binary_response": _binary_response(design, style),
        "separation": _separation(shown, style),
        "overdispersion": _overdispersion(largest, style),
    }
    return pd.Series({name: text for name, text in sentences.items() if text}, dtype=object)


def checks_section(sentences: pd.Series) -> Section | None:
    return None if sentences.empty else Section("Checks", text=list(sentences))


def costly_columns_sentence(design: Design, style: Style) -> str:
    if not (costly := checks.costly_columns(design)):
        return ""
    costs = [f"{style.name(name)} ({count:,})" for name, count in costly.items()]
    rows, them = design.count + design.sample.missing, "it" if len(costs) == 1 else "those"
    return (
        f"Missing values cost {design.sample.missing:,} of {rows:,} rows, mostly in "
        f"{listed(costs, MOST_NAMED)}: fill {them} in, or leave {them} out of the formula."
    )


def _copies(design: Design) -> str:
    if not (copies := design.count - design.distinct):
        return ""
    first, second = checks.first_copy(design)
    rows = "1 row is a copy" if copies == 1 else f"{copies:,} rows are copies"
    return (
        f"{rows} (row {second} of row {first}), counted once in splits, robust errors and "
        "learnability but not in coefficients: if that is a mistake in the data, use "
        "drop_duplicates()."
    )


def _rare_levels(design: Design, style: Style) -> str:
    if not (rare := checks.rare_levels(design)):
        return ""
    factors = [f"{style.name(name)} ({listed(own, 2)})" for name, own in rare.items()]
    return (
        f"Some levels of {listed(factors, MOST_NAMED)} have fewer than "
        f"{checks.FEWEST_ROWS_A_LEVEL} rows, too few to estimate: merge them with others."
    )


def _influence(regression: Regression | None, style: Style) -> str:
    if regression is None or not isinstance(regression.design.source, Rows):
        return ""
    if not (found := checks.dominant_row(regression)):
        return ""
    column = style.name(found.column or regression.design.spec.response.variable.name)
    others = "the other rows'" if found.column else "its prediction"
    return (
        f"Row {found.label} dominates the fit, as its {column} is far from {others}: check the "
        "value, and see whether the results hold without that row."
    )


def _binary_response(design: Design, style: Style) -> str:
    if not (design.family.is_gaussian and checks.has_binary_response(design)):
        return ""
    return (
        f"{style.name(design.spec.response.variable.name)} holds only 0 and 1, and least squares "
        'can predict outside that range: for logistic regression, use family="binomial".'
    )


def _separation(shown: Sequence[Regression], style: Style) -> str:
    separated = [
        own for own in shown if isinstance(own, MaximumLikelihood) and own.is_infinite.any()
    ]
    if not separated:
        return ""
    # The smallest model that separates the most rows names the cause best.
    regression = max(separated, key=lambda own: (own.separation.rows.sum(), -len(own.terms)))
    causes = [
        f"{style.name(term)} ({listed(levels, 2)})" if levels else style.name(term)
        for term, levels in checks.separating_terms(regression).items()
    ]
    rows = counted(int(regression.separation.rows.sum()), "row")
    return (
        f"Separation: {rows} can be predicted perfectly from {listed(causes, MOST_NAMED)}, so "
        "some coefficients have no finite estimate, and get no error or star: merge levels, drop "
        "terms, or use ridge."
    )


def _overdispersion(regression: Regression | None, style: Style) -> str:
    if regression is None or regression.design.family.name != POISSON.name:
        return ""
    if not (dispersion := checks.overdispersion(regression)):
        return ""
    errors = "Robust errors allow for that"
    if regression.vcov == "ordinary":
        errors = 'Ordinary errors are then too small (use vcov="robust")'
    return (
        f"The counts vary {style.number(dispersion)} times as much as Poisson's. {errors}, but a "
        'search by AIC or its kin keeps too many terms: use criterion="cv".'
    )
