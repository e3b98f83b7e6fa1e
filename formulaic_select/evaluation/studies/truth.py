"""A design with known coefficients, from which responses can be drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data.design import Design
from ...data.units import Dependence
from ...errors import FormulaicSelectError, as_numbers, check_count, did_you_mean
from ...procedures.full_model import no_full_model

GENERATED_ROWS = 100


@dataclass(frozen=True, eq=False)
class Truth:
    design: Design
    coefficients: Floats
    sigma: float

    @classmethod
    def on(cls, design: Design, coefficients: Any, sigma: float | None) -> "Truth":
        """What is not given is taken from the full fit."""
        if reason := no_full_model(design):
            raise FormulaicSelectError(f"The study needs the full model, but {reason}.")
        names, full = design.spec.coding.names, design.full
        if not design.spec.width:
            raise FormulaicSelectError("The study needs a formula with terms to select from.")
        if aliased := [
            name for name, value in zip(names, full.coefficients, strict=True) if np.isnan(value)
        ]:
            raise FormulaicSelectError(
                f"{aliased[0]!r} is aliased, so it has no true coefficient. Leave it out."
            )
        sigma = np.sqrt(full.variance) if sigma is None else sigma
        if not isinstance(sigma, Real) or not 0 < float(sigma) < np.inf:
            raise FormulaicSelectError(f"sigma must be a positive number, not {sigma!r}.")
        if coefficients is None:
            return cls(design, full.coefficients, float(sigma))
        return cls(design, _read(coefficients, names, full.intercept), float(sigma))

    @property
    def terms(self) -> tuple[int, ...]:
        """The terms that have an effect, with their margins."""
        owners = self.design.spec.coding.owners[
            self.coefficients[self.design.spec.layout.intercept :] != 0
        ]
        return self.design.spec.layout.with_margins(owners.tolist())

    @cached_property
    def mean(self) -> Floats:
        intercept = self.design.spec.layout.intercept
        x = self.design.spec.coding.apply(self.design.rows.x)
        return self.coefficients[:intercept].sum() + x @ self.coefficients[intercept:]

    @cached_property
    def noiseless(self) -> Design:
        return self._with_response(self.mean)

    def draw(self, random: np.random.Generator) -> Design:
        noise = random.normal(size=len(self.mean)) / np.sqrt(self.design.rows.weights_or_ones)
        return self._with_response(self.mean + self.sigma * noise)

    def _with_response(self, y: Floats) -> Design:
        rows = replace(self.design.rows, y=y, known_dependence=Dependence.declared(len(y)))
        return replace(self.design, source=rows)


def generated_frame(
    coefficients: Any, rows: int | None, correlation: Any, random: np.random.Generator
) -> pd.DataFrame:
    """Gaussian columns of unit variance, with exactly these correlations in the sample."""
    if np.ndim(coefficients) != 1 and not isinstance(coefficients, Mapping):
        raise FormulaicSelectError(
            "Give a formula and data or, for generated predictors, a list or dict of coefficients."
        )
    names = [f"x{j + 1}" for j in range(len(coefficients))]
    if isinstance(coefficients, Mapping | pd.Series):
        names = [str(name) for name in dict(coefficients) if name != "Intercept"]
    rows = GENERATED_ROWS if rows is None else rows
    check_count("rows", rows, len(names) + 2)
    matrix = as_numbers("correlation", 0 if correlation is None else correlation)
    if matrix.ndim == 0:
        matrix = matrix ** np.abs(np.subtract.outer(range(len(names)), range(len(names))))
    valid = bool(names) and matrix.shape == (len(names), len(names))
    if not valid or not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix)[0] < 1e-12:
        raise FormulaicSelectError(
            f"correlation must be a number between -1 and 1, or a symmetric positive definite "
            f"matrix with one row for each of the {len(names)} coefficients."
        )
    noise = random.normal(size=(rows, len(names)))
    x = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(rows) @ np.linalg.cholesky(matrix).T
    frame = pd.DataFrame(x, columns=names)
    frame.insert(0, "y" if "y" not in names else "response", random.normal(size=rows))
    return frame


def _read(given: Any, names: list[str], intercept: bool) -> Floats:
    if not isinstance(given, Mapping | pd.Series):
        if np.ndim(given) != 1 or len(given) != len(names) - intercept:
            raise FormulaicSelectError(
                f"coefficients must be a dict by name, or a list of {len(names) - intercept} "
                "slopes."
            )
        given = dict(zip(names[intercept:], given, strict=True))
    values = dict.fromkeys(names, 0.0)
    for name, value in given.items():
        if str(name) not in values:
            raise FormulaicSelectError(
                f"coefficients names {name!r}, which the full model "
                f"lacks.{did_you_mean(str(name), names)}"
            )
        if not isinstance(value, Real) or not np.isfinite(float(value)):
            raise FormulaicSelectError(
                f"The coefficient of {name!r} must be a number, not {value!r}."
            )
        values[str(name)] = float(value)
    return np.array(list(values.values()))
