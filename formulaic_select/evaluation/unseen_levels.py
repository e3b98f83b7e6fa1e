"""Predictions for levels that a training set lacks, whatever the order of the levels.

Such a level leaves a direction in which the slopes can move without changing the fit. We move them
so that each term's own part of the predictions varies least about its training average. A term's
own part is what its margins do not span, which no choice of reference level changes.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..formula.layout import Layout
from ..linalg.roots import triangular_factor
from ..linalg.summary import Summary
from ..procedures.procedure import Model

NEGLIGIBLE = 1e-8


def at_the_average(model: Model, layout: Layout, train: Summary, test: Summary) -> Model:
    if model.null_space is None:
        return model
    rows = np.vstack([train.root[:], test.about(train.mean)[:]])[:, :-1]
    lengths = np.linalg.norm(rows, axis=0)
    # Rounding leaves dust in directions that are aliased in the validation rows too.
    scaled = model.null_space * lengths[:, None]
    sizes = np.abs(scaled).max(axis=0)
    is_open = np.linalg.norm(rows @ model.null_space, axis=0) > NEGLIGIBLE * sizes
    if not is_open.any():
        return model
    is_involved = (np.abs(scaled) > NEGLIGIBLE * sizes).any(axis=1)
    involved = {t for t in model.terms if is_involved[layout.columns([t])].any()}
    is_used = sizes > 0
    slopes = np.column_stack([model.slopes, model.null_space[:, is_used] / sizes[is_used]])
    parts = np.vstack(_own_parts(rows, slopes, layout, model.terms, involved))
    steps = np.linalg.lstsq(parts[:, 1:], -parts[:, 0], rcond=NEGLIGIBLE)[0]
    change = slopes[:, 1:] @ steps
    intercept = model.intercept - float(train.mean[:-1] @ change)
    return replace(model, intercept=intercept, slopes=model.slopes + change, null_space=None)


def _own_parts(
    rows: Floats, slopes: Floats, layout: Layout, terms: tuple[int, ...], involved: set[int]
) -> list[Floats]:
    """From the highest order down, each term hands its margins whatever they can span."""
    slopes, parts, (inner, outer) = slopes.copy(), [], layout.margins
    wanted = set(layout.with_margins(list(involved))).intersection(terms)
    for term in sorted(terms, key=lambda t: -len(layout.terms[t])):
        margins = [t for t in inner[outer == term].tolist() if t in terms]
        if term not in wanted and wanted.isdisjoint(margins):
            continue
        columns = layout.columns([term])
        part = rows[:, columns] @ slopes[columns]
        if margins:
            margin_columns = layout.columns(margins)
            handed = _regression(rows, margin_columns, part)
            slopes[margin_columns] += handed
            part -= rows[:, margin_columns] @ handed
        if term in wanted:
            parts.append(triangular_factor(part))
    return parts


def _regression(rows: Floats, columns: Ints, targets: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(rows[:, columns], axis=0), 1e-300)
    return (
        np.linalg.lstsq(rows[:, columns] / lengths, targets, rcond=NEGLIGIBLE)[0] / lengths[:, None]
    )
