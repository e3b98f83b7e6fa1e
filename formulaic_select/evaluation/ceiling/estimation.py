"""learnability(): checks the options, and picks the estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...data.design import Design, build_design
from ...data.folds import Rows
from ...data.schemes import generator
from ...errors import FormulaicSelectError, as_numbers, check_choice, check_count
from ...formula.columns import as_frame
from ...formula.new_rows import encode
from . import kong_valiant
from .estimators import Estimate, by_default, classical, floor_of, reml
from .report import Learnability
from .spectral import Spectral
from .whitening import by_known_covariance, by_unlabeled_rows

FEWEST_ROWS = 10
METHODS = ("auto", "classical", "reml", "kong_valiant")


def learnability(
    formula: str,
    data: Any,
    *,
    method: str = "auto",
    metric: str | None = None,
    covariance: Any = None,
    unlabeled: Any = None,
    order: int | None = None,
    eigenvalue_range: tuple[float, float] | None = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> Learnability:
    """Estimate the R², or the accuracy, of the best linear model given unlimited rows.

    Parameters
    ----------
    formula : str
    data : DataFrame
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
    weights, groups : str or array, optional
        With groups, one row of each is used.
    seed : int
        Picks those rows, and the splits of the learning curve.
    """
    design = build_design(formula, data, weights, groups, allow_classes=True)
    check_choice("method", method, METHODS)
    metric = _metric(design, metric)
    rows = independent_rows(design, seed)
    options = {
        "covariance": covariance,
        "unlabeled": unlabeled,
        "order": order,
        "eigenvalue_range": eigenvalue_range,
    }
    _check_together(method, {name for name, value in options.items() if value is not None})
    if covariance is not None:
        estimate = _with_covariance(design, rows, method, covariance)
    elif unlabeled is not None:
        estimate = _with_unlabeled(design, rows, method, unlabeled)
    elif method == "kong_valiant":
        estimate = _polynomial(rows, order, eigenvalue_range)
    else:
        estimate = _plain(rows, method)
    informed = covariance is not None or unlabeled is not None
    return Learnability(design, estimate, metric, informed, seed)


def default_learnability(design: Design, seed: int) -> Learnability | None:
    """R² by the default method, or None where the rows are too few."""
    if design.rows.unit_count < FEWEST_ROWS:
        return None
    return Learnability(design, _plain(independent_rows(design, seed), "auto"), "r2", False, seed)


def independent_rows(design: Design, seed: int) -> Rows:
    """The full model's columns, on one row of each group."""
    rows, random = design.rows, generator(seed)
    if design.spec.coding.mix is not None:
        rows = replace(
            rows, x=design.spec.coding.apply(rows.x), rounding=design.full.summary.rounding
        )
    if design.sample.groups is not None:
        shuffled = random.permutation(len(rows.y))
        rows = rows.take(shuffled[np.unique(rows.units[shuffled], return_index=True)[1]])
    if len(rows.y) < FEWEST_ROWS:
        noun = "complete rows" if design.sample.groups is None else "rows from different groups"
        raise FormulaicSelectError(
            f"Learnability needs at least {FEWEST_ROWS} {noun}, and there are {len(rows.y)}."
        )
    if np.ptp(rows.y) == 0:
        raise FormulaicSelectError(
            "The response is constant in the one row drawn from each group. Try another seed."
        )
    return rows


def _metric(design: Design, given: str | None) -> str:
    if given is None:
        return "accuracy" if design.spec.response.classes and not design.spec.offsets else "r2"
    check_choice("metric", given, ("r2", "accuracy"))
    if given == "accuracy" and (values := len(np.unique(design.rows.y))) != 2:
        raise FormulaicSelectError(
            "metric='accuracy' needs a response of two classes, and "
            f"{design.spec.response.variable.name!r} has {values:,} values. Use metric='r2'."
        )
    return given


def _check_together(method: str, given: set[str]) -> None:
    sources, tuning = given & {"covariance", "unlabeled"}, given & {"order", "eigenvalue_range"}
    if len(sources) > 1:
        raise FormulaicSelectError("Give covariance or unlabeled, not both.")
    if sources and method == "classical":
        raise FormulaicSelectError("method='classical' has no use for covariance or unlabeled.")
    if tuning and (sources or method != "kong_valiant"):
        raise FormulaicSelectError(
            "order and eigenvalue_range go with method='kong_valiant', without covariance or "
            "unlabeled."
        )


def _with_covariance(design: Design, rows: Rows, method: str, covariance: Any) -> Estimate:
    if not isinstance(covariance, str):
        names = design.spec.coding.names[design.spec.layout.intercept :]
        return _whitened(rows, by_known_covariance(rows, covariance, names), method, surviving=1.0)
    check_choice("covariance", covariance, ["identity"])
    if method == "kong_valiant":
        return kong_valiant.pairwise(rows, standardize=True)
    return _plain(rows, method)


def _with_unlabeled(design: Design, rows: Rows, method: str, unlabeled: Any) -> Estimate:
    extra = encode(
        design.spec, as_frame(unlabeled, "unlabeled"), design.spec.all_terms, skip_unseen=True
    ).x
    white = by_unlabeled_rows(rows, design.spec.coding.apply(extra))
    # Whitening by rows that include the labeled ones pulls those apart, by this much.
    surviving = 1 - white.x.shape[1] / (len(rows.y) + len(extra) - 1)
    return _whitened(rows, white, method, surviving)


def _plain(rows: Rows, method: str) -> Estimate:
    data = Spectral.of(rows)
    if method == "classical" and not data.free:
        raise FormulaicSelectError(
            f"method='classical' needs more rows than coefficients, and there are {data.m + 1:,} "
            f"rows for {data.d:,} columns. Use method='reml'."
        )
    return {"auto": by_default, "classical": classical, "reml": reml}[method](data)


def _whitened(rows: Rows, white: Rows, method: str, surviving: float) -> Estimate:
    if method == "kong_valiant":
        return kong_valiant.pairwise(white, standardize=False, surviving=surviving)
    estimate = (reml if method == "reml" else by_default)(Spectral.of(white, standardize=False))
    # Whitening hides a signal in the strong directions, which the columns as given show well.
    return estimate._replace(floor=max(estimate.floor, floor_of(Spectral.of(rows))))


def _polynomial(rows: Rows, order: int | None, extremes: Any) -> Estimate:
    if order is not None:
        check_count("order", order, 1)
        if order > (highest := min(kong_valiant.HIGHEST_ORDER, len(rows.y) - 4)):
            raise FormulaicSelectError(f"order can be at most {highest} here, not {order}.")
    if extremes is not None:
        bounds = as_numbers("eigenvalue_range", extremes)
        if bounds.shape != (2,) or not 0 <= bounds[0] <= 1 <= bounds[1]:
            raise FormulaicSelectError(
                "eigenvalue_range must be (least, greatest) for the columns' correlation matrix, "
                f"so 0 ≤ least ≤ 1 ≤ greatest, not {extremes!r}."
            )
        extremes = tuple(bounds)
    data = Spectral.of(rows)
    if data.free and not (data.rss and data.rank):
        return classical(data)._replace(method="kong_valiant")
    return kong_valiant.polynomial(data, order, extremes)
