"""What the public functions share: the types of their options, and the help for those."""

import re
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar

import pandas as pd
from numpy.typing import ArrayLike

from ..data.design import Design
from ..entry import entry_point
from ..errors import FormulaicSelectError
from ..inference.fitted import Fitted
from ..procedures.procedure import Procedure
from ..render.style import Style
from ..reports.checks import costly_columns_sentence

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class OtherFrame(Protocol):
    """A Polars or Dask DataFrame."""

    @property
    def columns(self) -> Any: ...


Frame: TypeAlias = pd.DataFrame | OtherFrame
PerRow = str | ArrayLike | None  # a column's name, or one value a row

HELP = {
    "formula": """formula : str
        The response and the terms, as in R: ``"y ~ . - id + log(x) + a*b"``.
    data : DataFrame
        Of pandas, Polars or Dask.""",
    "family": """family : str, optional
        "gaussian", "binomial", "poisson", or to estimate the dispersion "quasibinomial" or
        "quasipoisson". By default, text or categories of two classes and ``cbind(successes,
        failures)`` are binomial, and all else is Gaussian.""",
    "criterion": """criterion : str or PValue, optional
        "aic", "aicc", "bic", "ebic", "p_value" or "cv", and for least squares "cp" or "adj_r2". The
        default is "aic" where there is a full model with two rows a column, and otherwise "ebic".
        For counts and trials, the default allows for a dispersion that is clearly not 1.""",
    "keep": """keep : str or list of str, optional
        Terms that every selected model has, with their margins.""",
    "unpenalized": """keep : str or list of str, optional
        Terms that are not penalised, with their margins, as with glmnet's penalty.factor of 0.""",
    "max_terms": """max_terms : int, optional
        The most terms that the selected model may have, kept ones included.""",
    "weights": """weights : str or array, optional
        How much each row matters beside the others: a column's name, or one number a row.
    counts : str or array, optional
        How many independent cases each row stands for, as in a table of frequencies.
    missing : {"drop", "impute"}, optional
        Drop the rows with gaps in the predictors, or fill the gaps from the other predictors.
        The default drops them, unless under ``.`` that would lose over half of the rows.""",
    "groups": """groups : str or array, optional
        Labels of rows that belong together. They cluster errors, and stay together in splits.""",
    "vcov": """vcov : {"robust", "ordinary"}
        "robust" is HC2 or, with groups or copied rows, CR2. "ordinary" is as R's summary().""",
    "cv": """cv : int, scheme, scikit-learn splitter or pairs of row numbers, optional
        The splits. The default is 10-fold, repeated 5 times up to 1,000 rows and 50,000 cells.""",
    "criterions_cv": """cv : int, scheme, scikit-learn splitter or pairs of row numbers, optional
        The splits of the criterion "cv". The default is 10-fold.""",
    "seed": """seed : int
        Draws the splits.""",
    "models": """models : list of str or dict, optional
        Any of "full", "forward", "backward", "stepwise", "best_subset", "ridge" and "lasso", or a
        dict from your own names to those or to formulas of the main formula's terms. The default is
        full, forward, backward and ridge, as far as the rows can support them.""",
    "test": """test : DataFrame, optional
        Held-out rows. Each model is also fitted to all of `data`, and scored on these.""",
    "tuning": """standardize : bool
        Whether the penalty applies to columns scaled to unit variance. Either way the coefficients
        come back on the data's scale.
    rule : {"min", "1se"}
        Take the penalty of least error, or the largest within one standard error of it.""",
}


def public(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """An entry point, with the shared help in place of each line ``{name}`` of its docstring."""
    text = function.__doc__ or ""

    def shared_help(line: re.Match[str]) -> str:
        return line[1] + HELP[line[2]].replace("\n    ", f"\n{line[1]}")

    function.__doc__ = re.sub(r"^( *)\{(\w+)\}$", shared_help, text, flags=re.MULTILINE)
    return entry_point(function)


def fit_or_refuse(design: Design, procedure: Procedure, vcov: str) -> Fitted:
    if reason := procedure.obstacle(design):
        way_out = costly_columns_sentence(design, Style())
        raise FormulaicSelectError(
            f"{procedure.title} cannot run: {reason}. "
            + (way_out or "Use fewer terms, ridge, or a search with the default options.")
        )
    return Fitted(design, procedure, vcov)
