"""The two simulations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from ..data.design import Design
from ..data.schemes import generator
from ..errors import FormulaicSelectError, check_count
from ..evaluation.studies.coefficients import simulate_selection
from ..evaluation.studies.penalties import simulate_regrets, training_size
from ..evaluation.studies.truth import Truth, generated_frame
from ..formula.syntax.tokens import quote
from ..loading import build_design
from ..procedures.criteria import Criterion
from ..procedures.rules import TermNames
from ..reports.resampling_study import ResamplingStudy
from ..reports.selection_study import SelectionStudy
from .common import Frame, PerRow, public


@public
def selection_study(
    formula: str | None = None,
    data: Frame | None = None,
    *,
    coefficients: Mapping[str, float] | Sequence[float] | None = None,
    sigma: float | None = None,
    rows: int | None = None,
    correlation: ArrayLike | None = None,
    short: TermNames = None,
    criterion: str | Criterion | None = None,
    keep: TermNames = None,
    runs: int = 500,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    vcov: str = "robust",
    seed: int = 0,
) -> SelectionStudy:
    """Draw many responses from a known model, and see what each way of fitting makes of it.

    Parameters
    ----------
    formula, data : optional
        The design, which stays fixed. Leave both out to generate the predictors.
    coefficients : dict or list, optional
        The truth, by name or as the slopes in order. Names left out are zero. With data, the
        default is the full fit.
    sigma : float, optional
        The noise's standard deviation. The default is the full fit's, or 1 without data.
    rows, correlation : optional
        For generated predictors: how many rows (100), and their correlation matrix, or a number ρ
        for ρ^|i − j| (0).
    short : str or list of str, optional
        The terms of a fixed short model, whose bias a formula predicts. The default is the true
        model without its weakest term.
    {criterion}
    {keep}
        The study then has double selection for them too.
    runs : int
    {weights}
    {vcov}
    seed : int

    Returns
    -------
    SelectionStudy
        With each model's bias and coverage in `coefficients`, and its error in `summary`.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> list(fs.selection_study(coefficients=[1, 0.2, 0], keep="x1", runs=5).summary.index)
    ['full', 'forward', 'backward', 'double_selection', 'true', 'short']
    """
    check_count("runs", runs, 2)
    random = generator(seed)
    if formula is None and data is None:
        data = generated_frame(coefficients, rows, correlation, random)
        formula, sigma = f"{quote(data.columns[0])} ~ .", 1.0 if sigma is None else sigma
    elif formula is None or rows is not None or correlation is not None:
        raise FormulaicSelectError(
            "Give either a formula and data, or rows and correlation, not a mix."
        )
    truth = Truth.on(
        _least_squares(build_design(formula, data, weights, None, None, counts, missing)),
        coefficients,
        sigma,
    )
    return SelectionStudy(simulate_selection(truth, short, criterion, keep, vcov, runs, random))


@public
def resampling_study(
    formula: str,
    data: Frame,
    *,
    runs: int = 200,
    train: float | None = None,
    weights: PerRow = None,
    counts: PerRow = None,
    missing: str | None = None,
    groups: PerRow = None,
    seed: int = 0,
) -> ResamplingStudy:
    """Let each scheme choose a ridge penalty on a sample, and score it on the rows not drawn.

    Parameters
    ----------
    {formula}
    runs : int
        How many training samples to draw.
    train : int or float, optional
        The rows in each sample, or their share. The default is half of the rows, up to 100.
    {weights}
    groups : str or array, optional
        Whole groups are drawn, and `train` counts them.
    seed : int

    Returns
    -------
    ResamplingStudy
        With each scheme's regret in `summary`, and the `answers` to five questions.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> len(fs.resampling_study("mpg ~ wt + hp", fs.load_dataset("mtcars"), runs=2).answers)
    5
    """
    design = _least_squares(build_design(formula, data, weights, groups, None, counts, missing))
    check_count("runs", runs, 2)
    size = training_size(train, design.source.unit_count)
    return ResamplingStudy(design, simulate_regrets(design, size, runs, seed), size)


def _least_squares(design: Design) -> Design:
    """A study draws its rows or responses at random, so their order means nothing."""
    rows = design.source.in_memory("A study")
    if not design.family.is_least_squares:
        raise FormulaicSelectError(
            "The studies are for least squares only. Give a numeric response, or compare "
            "classifiers with cross_validate."
        )
    return replace(design, source=rows.ignoring_order())
