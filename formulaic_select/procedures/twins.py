"""Columns that the rows cannot tell from a selected one, so that only their order chose."""

from collections import defaultdict

import numpy as np

from ..data.design import Design

# Twins are told by their parts along a few random directions, to this many decimals.
DIRECTIONS, DECIMALS = 3, 8


def twins(design: Design, terms: tuple[int, ...]) -> dict[str, list[str]]:
    """From a column of these terms to those of other terms that equal it, but for units or sign."""
    coding, summary = design.spec.coding, design.full.summary
    intercept, varying = design.spec.layout.intercept, np.flatnonzero(summary.varies[:-1])
    directions = np.random.default_rng(0).normal(size=(DIRECTIONS, len(summary.root)))
    parts = np.vstack([directions @ summary.root, summary.mean * (not intercept)])[:, varying]
    parts *= np.sign(parts[0]) / np.sqrt(summary.squares[varying])
    selected, others = {}, defaultdict(list)
    are_selected = np.isin(coding.owners, terms)
    for column, key in zip(varying, map(tuple, parts.T.round(DECIMALS).tolist()), strict=True):
        name = coding.names[column + intercept]
        if are_selected[column]:
            selected[name] = key
        else:
            others[key].append(name)
    return {name: others[key] for name, key in selected.items() if key in others}
