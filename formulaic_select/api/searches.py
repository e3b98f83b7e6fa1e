"""Models whose terms the data choose."""

from __future__ import annotations

from ..data.design import Design
from ..data.plans import Resampling
from ..errors import FormulaicSelectError
from ..loading import build_design
from ..procedures.best_subset import BestSubset
from ..procedures.criteria import Criterion
from ..procedures.rules import TermNames
from ..procedures.stepwise import Stepwise
from ..reports.selection import SearchFit, SubsetFit
from .common import Frame, PerRow, fit_or_refuse, public


@public
def forward(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    max_terms: int | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
    cv: Resampling = None,
    seed: int = 0,
) -> SearchFit:
    """Start from the `keep` terms, and add the best term for as long as the criterion improves.

    Parameters
    ----------
    {formula}
    {family}
    {criterion}
    {keep}
    {max_terms}
    {weights}
    {groups}
    {vcov}
    {criterions_cv}
    {seed}

    Returns
    -------
    SearchFit
        The selected model, with its `path`, and `inference()` that allows for the search.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.forward("mpg ~ .", fs.load_dataset("mtcars")).formula
    'mpg ~ wt + cyl + hp'
    """
    design = build_design(formula, data, weights, groups, family, counts, missing)
    procedure = Stepwise.of("forward", design, criterion, keep, max_terms)
    return _search(design, procedure, vcov, cv, seed)


@public
def backward(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    max_terms: int | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
    cv: Resampling = None,
    seed: int = 0,
) -> SearchFit:
    """Start from every term, and drop the worst for as long as the criterion improves.

    Where the rows cannot support the full model, it starts from the terms that a ridge leaves, and
    takes the best model on the way down.

    Parameters
    ----------
    {formula}
    {family}
    {criterion}
    {keep}
    {max_terms}
    {weights}
    {groups}
    {vcov}
    {criterions_cv}
    {seed}

    Returns
    -------
    SearchFit
        The selected model, with its `path`, and `inference()` that allows for the search.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.backward("mpg ~ .", fs.load_dataset("mtcars")).formula
    'mpg ~ wt + qsec + am'
    """
    design = build_design(formula, data, weights, groups, family, counts, missing)
    procedure = Stepwise.of("backward", design, criterion, keep, max_terms)
    return _search(design, procedure, vcov, cv, seed)


@public
def stepwise(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    start: TermNames = None,
    max_terms: int | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
    cv: Resampling = None,
    seed: int = 0,
) -> SearchFit:
    """Add or drop a term, whichever is best, for as long as the criterion improves.

    Parameters
    ----------
    {formula}
    {family}
    {criterion}
    {keep}
    start : str or list of str, optional
        The terms of the first model besides the kept ones, or "." for all of them.
    {max_terms}
    {weights}
    {groups}
    {vcov}
    {criterions_cv}
    {seed}

    Returns
    -------
    SearchFit
        The selected model, with its `path`, and `inference()` that allows for the search.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.stepwise("mpg ~ .", fs.load_dataset("mtcars"), criterion="bic").formula
    'mpg ~ wt + cyl'
    """
    design = build_design(formula, data, weights, groups, family, counts, missing)
    procedure = Stepwise.of("stepwise", design, criterion, keep, max_terms, start)
    return _search(design, procedure, vcov, cv, seed)


@public
def best_subset(
    formula: str,
    data: Frame,
    *,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    max_terms: int | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
) -> SubsetFit:
    """Find the terms with the best criterion of all, for least squares.

    It refuses where that would take more than some tens of seconds of work.

    Parameters
    ----------
    {formula}
    criterion : {"aic", "aicc", "bic", "ebic", "cp", "adj_r2"}, optional
        The default is "aic" where there is a full model with two rows a column, or else "ebic".
    {keep}
    {max_terms}
    {weights}
    {groups}
    {vcov}

    Returns
    -------
    SubsetFit
        The best model, with `by_size`, and `inference()` that allows for the search.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.best_subset("mpg ~ .", fs.load_dataset("mtcars")).formula
    'mpg ~ wt + qsec + am'
    """
    design = build_design(formula, data, weights, groups, None, counts, missing)
    return SubsetFit(fit_or_refuse(design, BestSubset.of(design, criterion, keep, max_terms), vcov))


def _search(design: Design, procedure: Stepwise, vcov: str, cv: Resampling, seed: int) -> SearchFit:
    if cv is not None and not procedure.rules.criterion.needs_folds:
        raise FormulaicSelectError(
            "In a search, cv goes with criterion='cv'. For the error of a search, use "
            "cross_validate."
        )
    design = design.resampled(cv, seed)
    if procedure.rules.criterion.needs_folds:
        design.expect_folds()
    return SearchFit(fit_or_refuse(design, procedure, vcov))
