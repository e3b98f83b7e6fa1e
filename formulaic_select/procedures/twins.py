"""Columns that the rows cannot tell from a selected one, so that only their order chose."""

import numpy as np

from ..data.design import Design
from ..linalg.problem import Problem

PERFECT_CORRELATION = 1 - 1e-12


def twins(design: Design, terms: tuple[int, ...]) -> dict[str, list[str]]:
    """From a column of these terms to those of other terms that equal it, but for units or sign."""
    coding, intercept = design.spec.coding, design.spec.layout.intercept
    problem, names = Problem.of(design.full.summary, intercept), coding.names[intercept:]
    lengths = np.sqrt(problem.squares)
    lengths[lengths <= problem.tolerances] = np.inf
    is_selected = np.isin(coding.owners, terms)
    selected = np.flatnonzero(is_selected)
    correlations = (problem.columns[:, selected] / lengths[selected]).T @ problem.columns / lengths
    are_twins = (np.abs(correlations) > PERFECT_CORRELATION) & ~is_selected
    return {
        names[column]: [names[twin] for twin in np.flatnonzero(own)]
        for column, own in zip(selected, are_twins, strict=True)
        if own.any()
    }
