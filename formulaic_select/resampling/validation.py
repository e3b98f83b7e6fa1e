"""How well each model predicts new rows, with its search or its tuning redone in every split."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..data.design import Design, build_design, held_out_summary
from ..data.folds import Folds
from ..data.plans import REPEATS, ten_fold
from ..errors import FormulaicSelectError, as_names, check_choice, listed
from ..linalg.summary import Summary
from ..progress import progress
from ..selection.criteria import Criterion
from ..selection.scope import make_rules, no_full_model
from ..selection.search import Rules
from .assessment import Trial
from .validation_report import CrossValidation

DEFAULT_MODELS = ("null", "full", "forward", "backward", "ridge")
SEARCHES = ("forward", "backward", "stepwise")


def cross_validate(
    formula: str,
    data: Any,
    *,
    models: Sequence[str] | None = None,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    cv: Any = None,
    test: Any = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> CrossValidation:
    """Estimate each model's error on new rows.

    Parameters
    ----------
    formula : str
    data : DataFrame
    models : list of str, optional
        Any of "full", "forward", "backward", "stepwise" and "ridge". "null" is always there. The
        default is all but "stepwise", as far as the training sets have the rows for them.
    criterion, keep : optional
        As for `forward`.
    cv : optional
        A number of folds, a scheme, a scikit-learn splitter, or pairs of row numbers. The default
        is 10-fold, repeated 5 times.
    test : DataFrame, optional
        Held-out rows. Each model is also fitted to all of `data`, and scored on these.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that must stay on one side of every split.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    asked = None if models is None else as_names(models)
    for model in asked or []:
        check_choice("Each of models", model, (*DEFAULT_MODELS, "stepwise"))
    names = possible_models(design) if asked is None else list(dict.fromkeys(["null", *asked]))
    criterion = make_rules(design, "forward", criterion, keep).criterion
    searches = {
        name: make_rules(design, name, criterion, keep) for name in names if name in SEARCHES
    }
    result = validate(
        design, names, searches, design.folds(cv, seed), held_out_summary(design, test)
    )
    if impossible := [name for name in asked or [] if name not in result.errors]:
        raise FormulaicSelectError(
            f"{listed(impossible)} cannot be cross-validated: the full model's {design.spec.width} "
            "columns leave no residual degree of freedom in some training sets. Use more folds "
            "or fewer terms."
        )
    return result


def possible_models(design: Design) -> list[str]:
    impossible = ("full", "backward") if no_full_model(design) else ()
    return [name for name in DEFAULT_MODELS if name not in impossible]


def validate(
    design: Design,
    models: Sequence[str],
    searches: Mapping[str, Rules],
    folds: Folds,
    test: Summary | None = None,
) -> CrossValidation:
    splits, tested = [], None
    for fold in progress(folds, "cross-validating"):
        trial = Trial(design, fold.train, fold.test, fold.distinct, partial(fold.inner, folds.seed))
        splits.append(trial.assess(models, searches))
    if test is not None:
        rows = design.rows
        inner = partial(rows.folds, ten_fold(rows.units, REPEATS), folds.seed)
        tested = Trial(design, rows.summary, test, len(rows.y), inner).assess(models, searches)
    criteria = {name: rules.criterion.describe() for name, rules in searches.items()}
    return CrossValidation(design, splits, tested, folds.scheme.describe(), criteria)
