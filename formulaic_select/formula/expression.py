"""Evaluating a variable on the training rows, and later on new ones."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
import patsy

from ..errors import FormulaicSelectError
from .declared import Declared, declare
from .functions import FUNCTIONS
from .translate import Variable

Inputs = Mapping[str, pd.Series]

WITNESS_ROWS = 100


class Expression:
    """A variable's code, with what its transforms learn from the training rows."""

    def __init__(self, variable: Variable, names: dict[str, Any], training: Inputs) -> None:
        self.variable, self.names, self.training = variable, names, training
        self._learnt: Callable[[Inputs], Any] | None = None
        rows = len(training[variable.columns[0]])
        self._witnesses = slice(None, None, -max(2, rows // WITNESS_ROWS))
        self._witnessed = np.empty(0)  # their values when the model was fitted

    def __getstate__(self) -> dict[str, Any]:
        # patsy's state cannot be pickled, so it is learnt again. cloudpickle carries the caller's
        # functions, which another process could not import.
        return vars(self) | {"_learnt": None, "names": cloudpickle.dumps(self.names)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, names=cloudpickle.loads(state["names"]))

    def evaluate_training(self) -> Any:
        result = self.evaluate(self.training)
        self._witnessed = _cells(result)[self._witnesses].copy()
        return result

    def evaluate(self, inputs: Inputs) -> Any:
        """One value a row: a Series, a matrix of numbers, or a declared factor."""
        with self._explained():
            self._learnt = self._learnt or self._learn()
            result = self._learnt(inputs)
            values = result.values if isinstance(result, Declared) else result
            rows = len(next(iter(inputs.values())))
            if np.ndim(values) not in (1, 2) or len(values) != rows or not np.size(values):
                raise ValueError(f"it must give one value for each of the {rows} rows")
            if np.ndim(values) == 2 and not isinstance(result, Declared):
                return np.asarray(values, dtype=float)
            values = pd.Series(values).reset_index(drop=True)
            return declare(result, values=values) if isinstance(result, Declared) else values

    def evaluate_new(self, inputs: Inputs) -> Any:
        """As `evaluate`, but refuse where a row's value depends on the rows around it.

        The new rows are evaluated alone, and again behind some training rows. Both they and the
        training rows must keep their values.
        """
        inputs = {name: _like(column, inputs[name]) for name, column in self.training.items()}
        together = {
            name: pd.concat([column.iloc[self._witnesses], inputs[name]], ignore_index=True)
            for name, column in self.training.items()
        }
        alone = self.evaluate(inputs)
        old, new = np.split(_cells(self.evaluate(together)), [len(self._witnessed)])
        if not (_same(old, self._witnessed) and _same(new, _cells(alone))):
            raise FormulaicSelectError(
                f"The value of {self.variable.name} in one row depends on the other rows, or on "
                "something that has changed since the fit, so it cannot be carried to new rows. "
                "Use scale(), center(), mean() or cut(), which remember the training rows, or "
                "compute the column beforehand."
            )
        return alone

    def _learn(self) -> Callable[[Inputs], Any]:
        factor, state = patsy.EvalFactor(self.variable.code), dict[str, Any]()
        environment = patsy.EvalEnvironment([self.names, FUNCTIONS])
        for step in range(factor.memorize_passes_needed(state, environment)):
            factor.memorize_chunk(state, step, _lookup(self.training))
            factor.memorize_finish(state, step)
        return lambda inputs: factor.eval(state, _lookup(inputs))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")  # bad values are reported with their row instead
                yield
        except Exception as error:  # a formula is the user's code, and may raise anything
            cause = error.__cause__ if isinstance(error, patsy.PatsyError) else None
            reason = str(cause or error).strip().partition("\n")[0]
            text = [name for name, column in self.training.items() if column.dtype == object]
            hint = f" The column {text[0]!r} holds text." if text else ""
            raise FormulaicSelectError(
                f"{self.variable.name} cannot be computed: {reason}.{hint}"
            ) from error


def _like(training: pd.Series, new: pd.Series) -> pd.Series:
    """New values in the training rows' categories, whose order comparisons may need."""
    fits = training.dtype == "category" and new.isin(training.cat.categories).all()
    return new.astype(object).astype(training.dtype) if fits else new


def _lookup(inputs: Inputs) -> dict[str, Any]:
    # A copy, because the caller's function may write to its argument.
    return {"Q": lambda name: inputs[str(name)].copy()}


def _cells(result: Any) -> np.ndarray:
    return np.asarray(result.values if isinstance(result, Declared) else result)


def _same(found: np.ndarray, expected: np.ndarray) -> bool:
    if found.shape != expected.shape:
        return False
    if found.dtype.kind == expected.dtype.kind == "f":
        size = np.abs(expected[np.isfinite(expected)]).max(initial=0.0)
        return np.allclose(found, expected, rtol=1e-9, atol=1e-13 * size, equal_nan=True)
    return bool(np.all((found == expected) | (pd.isna(found) & pd.isna(expected))))
