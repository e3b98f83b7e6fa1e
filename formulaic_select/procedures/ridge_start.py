"""Where there is no full model, backward selection starts from the terms that a ridge leaves.

Ridge is fitted to all the terms, the tenth that are worth least leave, and so on until the rest
can be fitted without a penalty. A term's worth is the mean of its squared slopes. Times the
penalty, their sum is the least by which the penalised loss would rise without it.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.source import Data
from ..families import Family
from ..formula.design.layout import Layout
from ..formula.design.spec import Spec
from ..linalg.bases import extend
from ..linalg.problem import Problem
from ..linalg.span import Span
from ..linalg.subset_tree import by_worth
from ..linalg.summarizing import summarize
from ..linalg.summary import Summary
from .full_model import are_too_many, separate_rows

# For each column in play, on columns of variance one. From 0.05 to 0.15 it makes little difference.
PENALTY = 0.1
# The share that leaves in a round, for each column a row: at least a tenth, and at most a half.
LEAVING = 0.05
# If so few separate the classes, that is no accident, and the search must be given them.
FEW_TERMS = 5


def ridge_start(spec: Spec, family: Family, data: Data, keep: Mask) -> tuple[int, ...]:
    """The kept terms, and others with some n / log n columns in all."""
    summary, kept = _working_summary(family, data), tuple(np.flatnonzero(keep).tolist())

    def can_start(terms: tuple[int, ...]) -> bool:
        if are_too_many(spec, data, terms):
            return False
        # Among models that separate the classes the likelihood has no preference, and ridge has.
        return len(terms) <= len(kept) + FEW_TERMS or not separate_rows(spec, family, data, terms)

    return next(filter(can_start, _small_models(spec.layout, summary, keep, data.distinct)), kept)


def _small_models(
    layout: Layout, summary: Summary, keep: Mask, rows: int
) -> Iterator[tuple[int, ...]]:
    """What each round leaves, once that is few columns for the rows."""
    problem, kept, free = Problem.of(summary, True), np.flatnonzero(keep), np.flatnonzero(~keep)
    axes, owners = _own_axes(problem, layout, keep)
    span = Span.of(problem, layout.columns(kept.tolist()))
    if len(kept):  # which are not penalised
        axes -= span.from_axes(span.on_axes(axes))
    rows, widths = rows - len(span.basis), np.bincount(owners, minlength=len(keep))
    # A saturated table, such as a * b * c, needs only to lose the term that contains all others.
    is_table = np.bincount(layout.margins[1]).max(initial=0) == len(keep) - 1
    room = rows if is_table else rows / math.log(rows + 1)
    while len(free):
        columns_per_row = len(axes) / rows
        slopes = _ridge(axes, span.residuals[:, 0], PENALTY * columns_per_row)
        worth = np.bincount(owners, slopes**2, len(keep)) / np.maximum(widths, 1)
        staying = 1 - np.clip(LEAVING * columns_per_row, 0.1, 0.5)
        free = free[by_worth(free, worth[free], layout.margins)[: int(staying * len(free))]]
        stays = np.isin(owners, free)
        axes, owners = axes[stays], owners[stays]
        if np.minimum(widths[free], room / 2).sum() <= room:  # a large factor leaves others room
            yield tuple(np.union1d(free, kept).tolist())


def _working_summary(family: Family, data: Data) -> Summary:
    """A GLM is least squares on the rows of Newton's first step."""
    if family.is_least_squares:
        return data.summary
    rows, weights = data.rows, data.rows.weights_or_ones
    eta = family.link((rows.y + np.average(rows.y, weights=weights)) / 2)
    residuals, variances = family.derivatives(rows.y, eta)
    response = eta - rows.offset_or_zero + residuals / variances
    return summarize(rows.x, response, weights * variances, rounding=rows.rounding)


def _own_axes(problem: Problem, layout: Layout, keep: Mask) -> tuple[Floats, Ints]:
    """Orthonormal rows for what each free term adds to its margins, and the term of each row.

    So the penalty does not depend on units, reference levels or a spline's basis.
    """
    lengths, owners = np.sqrt(problem.squares), layout.owners
    counts = (lengths > problem.tolerances) & ~keep[owners]
    axes = problem.columns.T / np.where(counts, lengths, np.inf)[:, None]
    inner, outer = layout.margins
    for term in (term for term in layout.compound if not keep[term]):
        terms = [*inner[outer == term], term]
        columns = np.concatenate([np.arange(*layout.bounds[t : t + 2]) for t in terms])
        found, sources = extend(axes[:0], problem.columns, columns, problem.tolerances)
        is_own = owners[sources] == term
        counts[layout.bounds[term] : layout.bounds[term + 1]] = False
        axes[sources[is_own]], counts[sources[is_own]] = found[is_own], True
    return (axes, owners) if counts.all() else (axes[counts], owners[counts])


def _ridge(axes: Floats, target: Floats, penalty: float) -> Floats:
    """The slopes, by the equations of the shorter side."""
    count, dimension = axes.shape
    if count <= dimension:
        return np.linalg.solve(axes @ axes.T + penalty * np.eye(count), axes @ target)
    return axes @ np.linalg.solve(axes.T @ axes + penalty * np.eye(dimension), target)
