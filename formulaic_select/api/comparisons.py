"""Several models at once: the whole report, its cross-validation, and an exposure's effect."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..data.plans import Resampling
from ..errors import FormulaicSelectError, listed
from ..evaluation.lineup import Lineup
from ..inference.double_selection import entangled_terms
from ..inference.exposure import Exposure
from ..loading import build_design
from ..procedures.catalogue import ModelNames
from ..procedures.criteria import Criterion
from ..procedures.rules import TermNames
from ..reports.comparison import Comparison
from ..reports.effect import Effect
from ..reports.validation import CrossValidation
from .common import Frame, PerRow, public


@public
def compare(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    models: ModelNames = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    cv: Resampling = None,
    test: Frame | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
    seed: int = 0,
) -> Comparison:
    """Set the full model, forward and backward selection and a tuned ridge side by side.

    The report says which terms belong, how well each model predicts new rows, and how good a
    linear model could get with unlimited rows.

    Parameters
    ----------
    {formula}
    {family}
    {models}
    {criterion}
    {keep}
        The report then has their effect, by double selection. The lasso does not penalise them,
        though ridge does.
    {cv}
    {test}
    {weights}
    {groups}
    {vcov}
    {seed}

    Returns
    -------
    Comparison
        Print it, or use `to_latex()` or `plot()`. Its parts are `full`, `forward`, `backward`,
        `ridge`, `cv` and `learnability`. `signal` is the p-value of "no candidate term is related
        to the response".

    Examples
    --------
    >>> import formulaic_select as fs
    >>> report = fs.compare("mpg ~ .", fs.load_dataset("mtcars"))
    >>> report.coefficients.loc["wt"].round(2).to_dict()
    {'full': -3.72, 'forward': -3.17, 'backward': -3.92, 'ridge': -1.23}
    """
    design = build_design(formula, data, weights, groups, family, counts, missing).resampled(
        cv, seed
    )
    design.expect_folds()
    lineup = Lineup.of(design, models, criterion, keep, test, vcov)
    if not lineup.procedures:
        raise FormulaicSelectError("models must name at least one model besides 'null'.")
    return Comparison(lineup)


@public
def cross_validate(
    formula: str,
    data: Frame,
    *,
    family: str | None = None,
    models: ModelNames = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    cv: Resampling = None,
    test: Frame | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    seed: int = 0,
) -> CrossValidation:
    """Estimate each model's error on new rows, with its search or tuning redone in every split.

    Parameters
    ----------
    {formula}
    {family}
    {models}
        "null", the mean alone, is always there.
    {criterion}
    {keep}
    {cv}
    {test}
    {weights}
    {groups}
    {seed}

    Returns
    -------
    CrossValidation
        With a `summary` of the errors, the `best` model, and those `tied` with it.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> models = {"Theory": "mpg ~ wt + hp", "Search": "backward"}
    >>> fs.cross_validate("mpg ~ .", fs.load_dataset("mtcars"), models=models).best
    'Theory'
    """
    design = build_design(formula, data, weights, groups, family, counts, missing).resampled(
        cv, seed
    )
    design.expect_folds()
    lineup = Lineup.of(design, models, criterion, keep, test)
    return CrossValidation(lineup.validation, lineup.rules.criterion)


@public
def effect(
    formula: str,
    data: Frame,
    *,
    of: TermNames,
    family: str | None = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    vcov: str = "robust",
) -> Effect:
    """Estimate an exposure's effect, holding fixed the terms that predict it or the response.

    It cannot allow for confounders that are not in the data. Leave consequences of the exposure out
    of the formula.

    Parameters
    ----------
    {formula}
    of : str or list of str
        The exposure: a term of the formula, which may be a factor. All others are candidates.
    {family}
    {criterion}
    keep : str or list of str, optional
        Controls that are held fixed whatever the searches find.
    {weights}
    {groups}
    {vcov}

    Returns
    -------
    Effect
        `inference()` has the estimate and its interval, and `controls` what was held fixed.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> found = fs.effect("mpg ~ am + wt + qsec + vs", fs.load_dataset("mtcars"), of="am")
    >>> list(found.inference().index), "wt" in found.controls
    (['am'], True)
    """
    load = partial(build_design, formula, data, weights, groups, family, counts)
    design = load(missing)
    if design.spec.imputer:  # a row without the exposure says nothing of its effect
        exposure = [v for t in design.spec.find("of", of) for v in design.spec.layout.terms[t]]
        design = load("impute", observed=exposure)
    spec, layout = design.spec, design.spec.layout
    if not (terms := layout.with_margins(spec.find("of", of))):
        raise FormulaicSelectError("of must name the exposure, which is a term of the formula.")
    if entangled := [layout.names[t] for t in entangled_terms(layout, terms)]:
        raise FormulaicSelectError(
            f"{listed(entangled)} cannot be held fixed while the exposure changes. Add such terms "
            "to of, or take them out of the formula."
        )
    kept = tuple(t for t in layout.with_margins(spec.find("keep", keep)) if t not in terms)
    lineup = Lineup.of(design, None, criterion, [layout.names[t] for t in terms + kept], None, vcov)
    if lineup.rules.criterion.needs_folds:
        design.expect_folds()
    unpenalized = {name: own for name, own in lineup.procedures.items() if name != "ridge"}
    rivals, chosen = replace(lineup, procedures=unpenalized).fits, lineup.rules.criterion
    return Effect(Exposure.of(design, terms, chosen, vcov, rivals, kept), chosen)
