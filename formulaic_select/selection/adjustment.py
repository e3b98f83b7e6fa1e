"""p-values and intervals that allow for the search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats, Mask
from ..data.design import Design
from ..data.plans import ten_fold
from ..data.schemes import MonteCarlo
from ..errors import FormulaicSelectError
from ..linalg.solution import Solution
from ..models.least_squares import NO_STARS_IN_GROUPS, t_table
from ..progress import progress
from .criteria import PValue, Quadratic
from .pivot import TruncatedEstimate
from .scope import no_full_model
from .search import Rules, Search
from .truncation import same_path, same_terms

METHODS = {
    "set": "given the selected set",
    "order": "given the set and its order, with Scheffé's bound",
}
LABELS = {
    "set": "given the set",
    "order": "given the order",
    "split": "split sample",
    "naive": "naive",
}
SCHEFFE_SHARE = 0.1
# Following every path visits about coefficients³ models. This much takes a few seconds.
MOST_WALK_WORK = 3e6
STEP_OVERHEAD_COLUMNS = 100


class Tests(NamedTuple):
    method: str
    columns: dict[str, Floats]


def obstacle(design: Design, rules: Rules) -> str:
    """Why there is no exact adjustment, or nothing if there is one."""
    if design.sample.groups is not None:
        return NO_STARS_IN_GROUPS
    if not isinstance(rules.criterion, Quadratic):
        return "no exact adjustment exists for a search by cross-validation"
    if isinstance(rules.criterion, PValue) and np.diff(rules.layout.bounds).max(initial=1) > 1:
        return "no exact adjustment exists for a search by p-values over terms of several columns"
    if no_full_model(design):
        return "there is no full model to estimate the noise"
    return "" if design.full.span.rss else "the full model fits perfectly"


def adjusted(
    design: Design,
    search: Search,
    choices: Sequence[int],
    selected: Mask,
    model: Solution,
    level: float,
) -> Tests:
    df, sigma = design.full.df_resid, np.sqrt(design.full.variance)
    errors = sigma * model.unit_errors[model.estimable]
    scores = model.coefficients[model.estimable] / errors
    method, sets = truncation_sets(search, choices, selected, model, sigma, _reach(scores, df))
    alpha = (1 - level) * (1 - SCHEFFE_SHARE if method == "order" else 1)
    estimates = [TruncatedEstimate(*pair, df) for pair in zip(scores, sets, strict=True)]
    p_values = np.array([estimate.p_value() for estimate in estimates])
    bounds = [estimate.interval(1 - alpha) for estimate in progress(estimates, "intervals")]
    lower, upper = np.reshape(bounds, (-1, 2)).T
    if method == "order":
        p_values, lower, upper = _with_scheffe(scores, p_values, lower, upper, design.full, level)
    columns = {"p_value": p_values, "lower": lower * errors, "upper": upper * errors}
    return Tests(method, {name: model.padded(values) for name, values in columns.items()})


def truncation_sets(
    search: Search,
    choices: Sequence[int],
    selected: Mask,
    model: Solution,
    sigma: float,
    reach: Floats,
) -> tuple[str, list[Floats]]:
    """How far each estimate could move, in standard errors, and leave the selection as it is."""
    directions = sigma * model.estimator.T / np.linalg.norm(model.estimator, axis=1)
    problem = search.problems[0]
    # With an intercept, the search never sees the coordinate that holds the mean.
    targets = np.column_stack([problem.targets, directions[model.intercept :]])
    moving = replace(search, problems=[replace(problem, targets=targets)])
    if search.rules.direction == "backward":
        # Along these lines no larger model's RSS changes, so no other path leads to the same set.
        return "set", same_path(moving, choices, reach)
    size = max(model.rank, len(search.rules.start) - model.rank + 1)
    if size**3 * (STEP_OVERHEAD_COLUMNS + len(problem.floors)) > MOST_WALK_WORK:
        return "order", same_path(moving, choices, reach)
    return "set", same_terms(moving, selected, reach) if len(reach) else []


def by_splitting(design: Design, rules: Rules, level: float, seed: int) -> pd.DataFrame:
    if design.sample.groups is not None:
        raise FormulaicSelectError(f"There are no true p-values, because {NO_STARS_IN_GROUPS}.")
    selecting, testing = next(MonteCarlo(train=0.5).splits(design.rows.units, seed))
    rows = design.rows.take(selecting)
    first = design.spec.coding if rules.needs_full_model else design.spec.layout.coding(rules.start)
    if Solution(first.summary(rows.summary), design.spec.layout.intercept).df_resid:
        terms = rules.on(rows.summary, rows.folds(ten_fold(rows.units), seed)).run()[1].terms
        coding = design.spec.layout.coding(terms)
        model = Solution(
            coding.summary(design.rows.summary_of(testing)), design.spec.layout.intercept
        )
        if model.df_resid:
            errors = np.sqrt(model.variance) * model.unit_errors
            table = t_table(model.coefficients, errors, model.df_resid, level)
            return pd.DataFrame({"estimate": model.coefficients, **table}, coding.names)
    raise FormulaicSelectError(
        f"Half of the rows, {len(testing)}, are too few for this search and its model. Use forward "
        "selection with a stricter criterion or with max_terms."
    )


def _reach(scores: Floats, df: int) -> Floats:
    """Lines are followed past zero, and on until no probability is left."""
    return 2 * np.abs(scores) + 20 + min(-special.stdtrit(df, 1e-9), 1e4)


def _with_scheffe(
    scores: Floats, p_values: Floats, lower: Floats, upper: Floats, full: Solution, level: float
) -> tuple[Floats, Floats, Floats]:
    """The tighter of each conditional result and one that holds for all models at once."""
    rank, df = full.rank, full.df_resid
    simultaneous = special.fdtrc(rank, df, scores**2 / rank)
    radius = np.sqrt(rank * special.fdtri(rank, df, 1 - SCHEFFE_SHARE * (1 - level)))
    p_values = np.minimum(p_values / (1 - SCHEFFE_SHARE), simultaneous / SCHEFFE_SHARE).clip(max=1)
    lower, upper = np.maximum(lower, scores - radius), np.minimum(upper, scores + radius)
    disjoint = lower >= upper
    lower[disjoint], upper[disjoint] = scores[disjoint] - radius, scores[disjoint] + radius
    return p_values, lower, upper
