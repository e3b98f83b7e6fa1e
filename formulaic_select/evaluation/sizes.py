"""Cross-validated error by the number of terms, with the search redone in each training set."""

import numpy as np
import pandas as pd

from ..data.design import Design
from ..data.error_bars import standard_error
from ..errors import FormulaicSelectError
from ..procedures.criteria import Criterion
from ..procedures.fixed import Null
from ..procedures.path import criterion_value
from ..procedures.procedure import Procedure
from ..progress import progress
from .scores import for_validation, held_out_scores
from .validation import NULL, explained


def error_by_size(procedure: Procedure, design: Design) -> pd.DataFrame:
    """One row for each size that the search reaches on all the rows and in every training set."""
    folds, null = design.folds, Null(design.spec, design.family)
    on_all_rows, errors, ratios = procedure.by_size(design), [], []
    for fold in progress(folds, "cross-validating"):
        if reason := procedure.obstacle(fold.train):
            raise FormulaicSelectError(
                f"{procedure.title} cannot run on every training set: {reason}. Use more folds."
            )
        models = {NULL: null.fit(fold.train)} | procedure.by_size(fold.train)
        models = {size: for_validation(procedure, own, fold) for size, own in models.items()}
        scores = {size: held_out_scores(design.family, own, fold) for size, own in models.items()}
        errors.append({size: own["error"] for size, own in scores.items()})
        ratios.append(fold.held_out_ratio)
    by_split = pd.DataFrame(errors).dropna(axis=1)
    sizes = sorted(size for size in on_all_rows if size in by_split)
    names = design.spec.layout.names
    columns = {
        design.family.wording.error: by_split.mean()[sizes].to_numpy(),
        "se": standard_error(by_split[sizes].to_numpy(), ratios),
        "r2": explained(by_split.mean())[sizes].to_numpy(),
        "terms": [tuple(names[t] for t in on_all_rows[size].terms) for size in sizes],
    }
    return pd.DataFrame(columns, pd.Index(np.array(sizes), name="size"))


def best_of_each_size(procedure: Procedure, design: Design, criterion: Criterion) -> pd.DataFrame:
    names, rows = design.spec.layout.names, {}
    for size, model in procedure.by_size(design).items():
        rss = design.solve(design.spec.coding_of(model.terms)).span.rss
        value = criterion_value(design, criterion, model.terms)
        rows[size] = tuple(names[t] for t in model.terms), rss, value
    index = pd.Index(list(rows), name="size")
    return pd.DataFrame(list(rows.values()), index, ["terms", "rss", "criterion"])
