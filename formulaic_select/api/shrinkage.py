"""Models with a penalty on their coefficients."""

from __future__ import annotations

from numpy.typing import ArrayLike

from ..data.design import Design
from ..data.plans import Resampling
from ..errors import FormulaicSelectError
from ..inference.fitted import Fitted
from ..loading import build_design
from ..procedures.catalogue import kept_terms, read_penalties
from ..procedures.lasso import Lasso
from ..procedures.ridge import Ridge
from ..procedures.rules import TermNames
from ..procedures.tuning import Penalized
from ..reports.penalized import PenalizedFit, check_unpenalized
from .common import Frame, PerRow, public


@public
def ridge(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    penalty: ArrayLike | None = None,
    keep: TermNames = None,
    standardize: bool = True,
    rule: str = "min",
    cv: Resampling | str = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    seed: int = 0,
) -> PenalizedFit:
    """Minimise the deviance, or for least squares the SSE, + penalty × Σβ², with a free intercept.

    Parameters
    ----------
    {formula}
    {family}
    penalty : float or list of float, optional
        The penalty, or the ones to choose from. By default a grid follows the data's spectrum.
    {unpenalized}
    {tuning}
    {cv}
        For least squares it may also be "gcv".
    {weights}
    {groups}
    {seed}

    Returns
    -------
    PenalizedFit
        With the chosen `penalty`, the error `curve`, `params` and `predict()`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> round(fs.ridge("mpg ~ .", fs.load_dataset("mtcars"), rule="1se").penalty)
    59
    """
    design = build_design(formula, data, weights, groups, family, counts, missing)
    generalized = isinstance(cv, str) and _can_generalize(design, cv)
    design = design.resampled(None if isinstance(cv, str) else cv, seed)
    options = read_penalties(penalty), standardize, rule, generalized
    return _tuned(
        design, Ridge(design.spec, design.family, *options, kept=kept_terms(design, keep))
    )


@public
def lasso(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    penalty: ArrayLike | None = None,
    l1_ratio: float = 1.0,
    keep: TermNames = None,
    standardize: bool = True,
    rule: str = "min",
    cv: Resampling = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    seed: int = 0,
) -> PenalizedFit:
    """Minimise deviance / 2n + penalty × (l1_ratio × Σ|β| + (1 − l1_ratio) × Σβ² / 2).

    Parameters
    ----------
    {formula}
    {family}
    penalty : float or list of float, optional
        The penalty, or the ones to choose from. For the lasso it is glmnet's lambda. By default
        they go from one that sets every slope to zero, down as far as glmnet's do.
    l1_ratio : float
        1 for the lasso, and between 0 and 1 for the elastic net.
    {unpenalized}
    {tuning}
    {cv}
    {weights}
    {groups}
    {seed}

    Returns
    -------
    PenalizedFit
        As from `ridge`. Its `terms` are those with a coefficient that is not zero.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.lasso("mpg ~ .", fs.load_dataset("mtcars"), penalty=1.5).terms
    ('cyl', 'hp', 'wt')
    """
    design = build_design(formula, data, weights, groups, family, counts, missing).resampled(
        cv, seed
    )
    options = read_penalties(penalty), standardize, rule, l1_ratio
    return _tuned(
        design, Lasso(design.spec, design.family, *options, kept=kept_terms(design, keep))
    )


def _tuned(design: Design, procedure: Penalized) -> PenalizedFit:
    design.expect_folds()
    if procedure.penalties is not None and not procedure.penalties.any():
        check_unpenalized(design)  # before a fit that could take long
    return PenalizedFit(Fitted(design, procedure))


def _can_generalize(design: Design, cv: str) -> bool:
    """GCV would score each copied row by its twin, so those get the default folds."""
    if cv.lower() != "gcv":
        raise FormulaicSelectError(
            f"cv must be a number of folds, a scheme, a splitter, pairs or 'gcv', not {cv!r}."
        )
    if design.is_grouped or not design.family.is_least_squares:
        raise FormulaicSelectError(
            "cv='gcv' is for least squares without groups. Use LeaveOneOut() or KFold()."
        )
    rows = design.source.in_memory("cv='gcv'")
    return rows.distinct == rows.count
