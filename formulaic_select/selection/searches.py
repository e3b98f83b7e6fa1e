"""forward, backward and stepwise."""

from typing import Any

from ..data.design import Design, build_design
from ..data.plans import ten_fold
from ..errors import FormulaicSelectError
from .criteria import Criterion, CrossValidated
from .scope import make_rules
from .search import Rules
from .selected import Selection


def forward(
    formula: str,
    data: Any,
    *,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    max_terms: int | None = None,
    weights: Any = None,
    groups: Any = None,
    cv: Any = None,
    seed: int = 0,
) -> Selection:
    """Start from the `keep` terms, and add the best term for as long as the criterion improves.

    Parameters
    ----------
    formula : str
        The response, and every term that may be selected.
    data : DataFrame
    criterion : str or PValue, optional
        "aic", "aicc", "bic", "ebic", "cp", "adj_r2", "p_value" or "cv". The default is "aic" with
        at least twice as many rows as columns, and "ebic" below that.
    keep : str or list of str, optional
        Terms that are in every model, with their margins.
    max_terms : int, optional
        The most terms that the selected model may have, kept ones included.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that belong together.
    cv : optional
        The splits of the criterion "cv". The default is 10-fold.
    seed : int
        Draws those splits.
    """
    design = build_design(formula, data, weights, groups)
    return select(design, make_rules(design, "forward", criterion, keep, max_terms), cv, seed)


def backward(
    formula: str,
    data: Any,
    *,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    max_terms: int | None = None,
    weights: Any = None,
    groups: Any = None,
    cv: Any = None,
    seed: int = 0,
) -> Selection:
    """Start from every term, and drop the worst for as long as the criterion improves.

    The options are those of `forward`. With `max_terms`, it drops until no more are left.
    """
    design = build_design(formula, data, weights, groups)
    return select(design, make_rules(design, "backward", criterion, keep, max_terms), cv, seed)


def stepwise(
    formula: str,
    data: Any,
    *,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    start: Any = None,
    max_terms: int | None = None,
    weights: Any = None,
    groups: Any = None,
    cv: Any = None,
    seed: int = 0,
) -> Selection:
    """Add or drop a term, whichever is best, for as long as the criterion improves.

    The options are those of `forward`, and `start`: the terms of the first model besides the kept
    ones, or "." for all of them.
    """
    design = build_design(formula, data, weights, groups)
    rules = make_rules(design, "stepwise", criterion, keep, max_terms, start)
    return select(design, rules, cv, seed)


def select(design: Design, rules: Rules, cv: Any = None, seed: int = 0) -> Selection:
    if cv is not None and not isinstance(rules.criterion, CrossValidated):
        raise FormulaicSelectError(
            "In a search, cv goes with criterion='cv'. For the error of a search, use "
            "cross_validate."
        )
    rows = design.rows
    search = rules.on(rows.summary, design.folds(ten_fold(rows.units) if cv is None else cv, seed))
    choices, last = search.run()
    return Selection(design, last.terms, search, tuple(choices))
