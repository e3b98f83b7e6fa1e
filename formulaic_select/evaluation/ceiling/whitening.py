"""Columns turned so that their covariance is the identity."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg

from ...arrays import Floats
from ...data.rows import Rows
from ...errors import FormulaicSelectError, as_numbers, listed
from ...linalg.merging import merge
from ...linalg.ridge_path import RidgePath
from ...linalg.summarizing import summarize
from ...linalg.summary import ROUNDING


def by_known_covariance(rows: Rows, covariance: ArrayLike, names: list[str]) -> Rows:
    if isinstance(covariance, pd.DataFrame) and not isinstance(covariance.columns, pd.RangeIndex):
        frame = covariance.rename(index=str, columns=str)
        labelled = set(frame.index) & set(frame.columns)
        if missing := [name for name in names if name not in labelled]:
            raise FormulaicSelectError(f"covariance has no row and column for {listed(missing)}.")
        covariance = frame.loc[names, names]
    matrix = as_numbers("covariance", covariance)
    if matrix.shape != (len(names), len(names)):
        raise FormulaicSelectError(
            f"covariance must be 'identity' or a numeric matrix of shape {len(names)} × "
            f"{len(names)}, one row for each of {listed(names, 3)}. It has the shape "
            f"{matrix.shape}."
        )
    problem = FormulaicSelectError(
        "covariance must be symmetric and positive definite, and is not."
    )
    if (matrix.diagonal() <= 0).any():
        raise problem
    scales = np.sqrt(matrix.diagonal())
    correlation = matrix / scales / scales[:, None]
    factor, failed = linalg.lapack.dpotrf(correlation, lower=True)
    singular = failed or factor.diagonal().min(initial=1) < 1e-7
    if singular or not np.allclose(correlation, correlation.T):
        raise problem
    scaled = (rows.x - rows.summary.mean[:-1]) / scales
    white = linalg.solve_triangular(factor, scaled.T, lower=True).T
    return replace(rows, x=white, rounding=ROUNDING)


def by_unlabeled_rows(rows: Rows, unlabeled: Floats) -> Rows:
    """Whiten by the covariance of the labeled and the unlabeled rows together."""
    count = len(rows.y) + len(unlabeled)
    if not len(unlabeled) or count <= rows.x.shape[1] + 1:
        raise FormulaicSelectError(
            f"unlabeled has {len(unlabeled):,} usable rows, and the data {len(rows.y):,}. To give "
            f"the covariance of {rows.x.shape[1]:,} columns they must be more in all. Bring more, "
            "or none."
        )
    pooled = merge([summarize(x, np.zeros(len(x)), None) for x in (rows.x, unlabeled)])
    path = RidgePath.of(pooled, True, True)
    scaled = (rows.x - pooled.mean[:-1])[:, path.used] / path.scales
    return replace(rows, x=path.spectrum.scores(scaled) * np.sqrt(count - 1), rounding=ROUNDING)
