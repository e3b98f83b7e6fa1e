"""How good a linear model could get."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ..errors import FormulaicSelectError
from ..evaluation.ceiling.ceiling import estimate_ceiling
from ..loading import build_design
from ..reports.learnability import Learnability
from .common import Frame, PerRow, public


@public
def learnability(
    formula: str,
    data: Frame,
    *,
    method: str = "auto",
    metric: str | None = None,
    covariance: ArrayLike | None = None,
    unlabeled: Frame | None = None,
    order: int | None = None,
    eigenvalue_range: tuple[float, float] | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    seed: int = 0,
) -> Learnability:
    """Estimate the R², or the accuracy, of the best linear model given unlimited rows.

    Parameters
    ----------
    {formula}
        It may have fewer rows than columns.
    method : {"auto", "classical", "reml", "kong_valiant"}
        "auto" takes adjusted R² where rows are plenty, and REML where they are not.
    metric : {"r2", "accuracy"}, optional
        The default is accuracy for a text, categorical or boolean response of two classes.
    covariance : "identity" or matrix, optional
        The covariance of the design's columns, if it is known. "identity" means uncorrelated.
    unlabeled : DataFrame, optional
        More rows, without a response, from which to estimate that covariance.
    order, eigenvalue_range : optional
        For "kong_valiant" with unknown covariance: how many moments to use, and bounds on the
        eigenvalues of the columns' correlation matrix. By default the data choose both.
    {weights}
    groups : str or array, optional
        Labels of rows that belong together. The error of the estimate is clustered by them.
    seed : int
        Picks the learning curve's splits, and one row a group where groups are few for the columns.

    Returns
    -------
    Learnability
        With the `estimate`, its 95% `interval`, and whether that is `conclusive`. `forecast(rows)`
        and `rows_for(gain)` say what more rows would buy.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> found = fs.learnability("mpg ~ wt + hp", fs.load_dataset("mtcars"))
    >>> round(found.estimate, 3), found.conclusive
    (0.815, True)
    """
    design = build_design(formula, data, weights, groups, None, counts, missing).resampled(
        None, seed
    )
    if design.family.has_trials:
        raise FormulaicSelectError(
            "learnability needs one outcome a row. Give the successes and the failures rows of "
            "their own, and pass their numbers as counts=."
        )
    ceiling = estimate_ceiling(
        design,
        method=method,
        metric=metric,
        covariance=covariance,
        unlabeled=unlabeled,
        order=order,
        eigenvalue_range=eigenvalue_range,
        seed=seed,
    )
    return Learnability(design, ceiling)
