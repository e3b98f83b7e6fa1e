"""Faults of the data that bear on a fit. Each function gives what it found, or nothing."""

from dataclasses import replace

import numpy as np

from ..data.design import Design
from ..families import POISSON
from ..formula.design.encoders import Factor
from .regression import MaximumLikelihood, null_deviance

# These were set so that few of the data sets in tests/benchmarks/sweep.py raise a check idly.
MOST_ROWS_LOST, COSTLY_COLUMN = 0.2, 0.1  # shares of the rows
FEWEST_ROWS_A_LEVEL = 3
FAR_WORSE = 2.0  # times the deviance


def costly_columns(design: Design) -> dict[str, int]:
    """The columns whose gaps cost many rows, the worst first."""
    sample = design.sample
    rows = design.count + sample.missing
    # Rows that lack the response are missing too, and no column is to blame for them.
    if min(sample.missing, sum(sample.gaps.values())) < MOST_ROWS_LOST * rows:
        return {}
    worst_first = dict(sorted(sample.gaps.items(), key=lambda item: -item[1]))
    costly = {name: count for name, count in worst_first.items() if count >= COSTLY_COLUMN * rows}
    return costly or worst_first  # if each costs a little, together they still cost much


def separating_terms(regression: MaximumLikelihood) -> dict[str, list[str]]:
    """The terms with an infinite coefficient, each with its levels that have only one outcome."""
    layout, coding = regression.design.spec.layout, regression.coding
    x, separated = coding.apply(regression.design.rows.x), regression.maximum.is_separated
    words, found = layout.words(regression.terms), {}
    for term in np.unique(coding.owners[regression.is_infinite[int(layout.intercept) :]]):
        columns, levels = np.flatnonzero(coding.owners == term), {}
        if layout.has_factor(term) and not separated.all():
            levels = {words[column].level: x[:, column] != 0 for column in columns}
            levels[words[columns[0]].reference] = ~x[:, columns].any(axis=1)
        pure = [name for name, own in levels.items() if name and own.any() and separated[own].all()]
        found[layout.names[term]] = pure
    return found


def rare_levels(design: Design) -> dict[str, list[str]]:
    if design.family.has_trials:  # one row can hold any number of them
        return {}
    found = {}
    for variable, factor in design.spec.layout.encoders.items():
        if isinstance(factor, Factor):
            counted = zip(factor.labels, factor.counts, strict=True)
            # Two rows a level are the design of matched pairs, and of a panel of two periods.
            fewest = 2 if np.median(factor.counts) == 2 else FEWEST_ROWS_A_LEVEL
            if rare := [str(label) for label, count in counted if count < fewest]:
                found[variable.name] = rare
    return found


def has_binary_response(design: Design) -> bool:
    """Zeros and ones are known by their variance, so this needs no pass over the rows."""
    summary = design.summary
    share = summary.mean[-1]
    return bool(np.isclose(summary.squares[-1] / summary.weight, share * (1 - share), 1e-9, 0))


def has_counts_with_exposure(design: Design) -> bool:
    """Whether least squares has been given what a Poisson model of rates takes."""
    has_exposure = any("log(" in offset.variable.name for offset in design.spec.offsets)
    if not (has_exposure and design.family.is_least_squares and design.is_in_memory):
        return False
    response = design.response
    return np.allclose(response, np.abs(response).round(), rtol=0, atol=1e-6)


def has_unlogged_offset(design: Design) -> bool:
    """Whether a Poisson model's one offset fits far worse than its logarithm would."""
    names = [offset.variable.name for offset in design.spec.offsets]
    if design.family.name != POISSON.name or len(names) != 1 or "log" in names[0].lower():
        return False
    if (offset := design.rows.offset) is None or offset.min() <= 0:
        return False
    logged = replace(design, source=replace(design.rows, offset=np.log(offset)))
    return null_deviance(design) > FAR_WORSE * null_deviance(logged)
