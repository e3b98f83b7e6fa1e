"""Which estimator of the ceiling a user asks for, and the way to each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...data.rows import Rows
from ...errors import FormulaicSelectError, as_numbers, check_choice, check_count
from ...formula.design.columns import as_frame
from ...formula.design.new_rows import encode
from ...formula.design.spec import Spec
from . import kong_valiant
from .bounds import Estimate, Pending, finished, floor_of
from .classical import classical, log_noise_error
from .components import Components
from .reml import reml, reml_r2
from .whitening import by_known_covariance, by_unlabeled_rows

METHODS = ("auto", "classical", "reml", "kong_valiant")
# Residual degrees of freedom at which adjusted R² is used, and can overrule REML. Both are tuned.
PLENTY_FREE, SOME_FREE = 100, 30
Z_DISAGREE = 2.58  # two-sided 1%


@dataclass(frozen=True, eq=False)
class Estimator:
    method: str
    covariance: ArrayLike | None
    unlabeled: pd.DataFrame | None
    order: int | None
    eigenvalue_range: tuple[float, float] | None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        if self.covariance is not None and self.unlabeled is not None:
            raise FormulaicSelectError("Give covariance or unlabeled, not both.")
        if self.knows_covariance and self.method == "classical":
            raise FormulaicSelectError("method='classical' has no use for covariance or unlabeled.")
        shapes_polynomial = self.order is not None or self.eigenvalue_range is not None
        if shapes_polynomial and (self.knows_covariance or self.method != "kong_valiant"):
            raise FormulaicSelectError(
                "order and eigenvalue_range go with method='kong_valiant', without covariance or "
                "unlabeled."
            )

    @property
    def knows_covariance(self) -> bool:
        return self.covariance is not None or self.unlabeled is not None

    @property
    def allows_adjusted_r2(self) -> bool:
        return self.method in ("auto", "classical") and not self.knows_covariance

    @property
    def needs_only_components(self) -> bool:
        return self.method != "kong_valiant" and not self.knows_covariance


def from_components(data: Components, method: str) -> Estimate | Pending:
    if method == "classical" and not data.free:
        raise FormulaicSelectError(
            f"method='classical' needs more rows than coefficients, and there are {data.m + 1:,} "
            f"rows for {data.d:,} columns. Use method='reml'."
        )
    if method == "classical" or (method == "auto" and _prefers_classical(data)):
        return classical(data)
    return reml(data)


def from_rows(rows: Rows, spec: Spec, estimator: Estimator) -> Estimate:
    """By any method, from independent rows in memory that have the full model's columns."""
    method = estimator.method
    if estimator.unlabeled is not None:
        return _with_unlabeled(rows, spec, method, estimator.unlabeled)
    if isinstance(estimator.covariance, str):
        check_choice("covariance", estimator.covariance, ["identity"])
        if method == "kong_valiant":
            return kong_valiant.pairwise(rows, standardize=True)
    elif estimator.covariance is not None:
        names = spec.coding.names[1:] if spec.layout.intercept else spec.coding.names
        white = by_known_covariance(rows, estimator.covariance, names)
        return _whitened(rows, white, method, surviving=1.0)
    if method == "kong_valiant":
        return _polynomial(rows, estimator.order, estimator.eigenvalue_range)
    return finished(from_components(Components.of(rows), method))


def _prefers_classical(data: Components) -> bool:
    """Where rows are plenty, or where adjusted R² shows REML's assumption to be wrong."""
    if data.free >= min(PLENTY_FREE, data.m / 2):
        return True
    if data.free < SOME_FREE or data.is_certain:
        return False
    reml_noise = max(1 - reml_r2(data), 1e-300)
    classical_noise = data.rss / data.free
    return bool(abs(np.log(reml_noise / classical_noise)) > Z_DISAGREE * log_noise_error(data))


def _with_unlabeled(rows: Rows, spec: Spec, method: str, unlabeled: pd.DataFrame) -> Estimate:
    new = encode(spec, as_frame(unlabeled, "unlabeled"), spec.all_terms, unseen="average")
    extra = new.x[~new.unseen]
    white = by_unlabeled_rows(rows, spec.coding.apply(extra))
    # Whitening by rows that include the labeled ones pulls those apart, by this much.
    surviving = 1 - white.x.shape[1] / (len(rows.y) + len(extra) - 1)
    return _whitened(rows, white, method, surviving)


def _whitened(rows: Rows, white: Rows, method: str, surviving: float) -> Estimate:
    if method == "kong_valiant":
        return kong_valiant.pairwise(white, standardize=False, surviving=surviving)
    estimate = finished(from_components(Components.of(white, standardize=False), method))
    # Whitening hides a signal in the strong directions, which the columns as given show well.
    return estimate._replace(floor=max(estimate.floor, floor_of(Components.of(rows))))


def _polynomial(rows: Rows, order: int | None, extremes: tuple[float, float] | None) -> Estimate:
    if order is not None:
        check_count("order", order, 1)
        if order > (highest := min(kong_valiant.MOST_MOMENTS, len(rows.y) - 4)):
            raise FormulaicSelectError(f"order can be at most {highest} here, not {order}.")
    if extremes is not None:
        bounds = as_numbers("eigenvalue_range", extremes)
        if bounds.shape != (2,) or not 0 <= bounds[0] <= 1 <= bounds[1]:
            raise FormulaicSelectError(
                "eigenvalue_range must be (least, greatest) for the columns' correlation matrix, "
                f"so 0 ≤ least ≤ 1 ≤ greatest, not {extremes!r}."
            )
        extremes = bounds[0], bounds[1]
    data = Components.of(rows)
    if data.is_certain:
        return finished(classical(data))._replace(method="kong_valiant")
    return kong_valiant.polynomial(data, order, extremes)
