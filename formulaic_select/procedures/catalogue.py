"""The models that `models=` can name, and the user's own formulas beside them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..data.design import Design
from ..errors import FormulaicSelectError, as_names, as_numbers, check_choice, listed
from ..formula.design.nested import nested_terms
from .best_subset import BestSubset
from .criteria import Criterion
from .fixed import Fixed, Full, Null
from .lasso import Lasso
from .procedure import Procedure, passes_through_rows
from .ridge import Ridge
from .rules import TermNames
from .stepwise import Stepwise
from .tuning import Penalized

ModelNames = str | Sequence[str] | Mapping[str, str] | None


class Entry(NamedTuple):
    make: Callable[..., Procedure]  # from a design, and any of the options by name
    options: tuple[str, ...] = ()


def _penalized(
    kind: type[Penalized],
    design: Design,
    penalty: ArrayLike | None = None,
    keep: TermNames = None,
    **options: Any,
) -> Procedure:
    kept = kept_terms(design, keep)
    return kind(design.spec, design.family, read_penalties(penalty), kept=kept, **options)


def kept_terms(design: Design, keep: TermNames) -> tuple[int, ...]:
    """Those that a penalty is to spare, with their margins."""
    spec = design.spec
    kept = spec.layout.with_margins(spec.find("keep", keep))
    if kept and passes_through_rows(spec, design, kept):
        raise FormulaicSelectError(
            f"The terms in keep leave no residual degree of freedom in {design.distinct:,} rows. "
            "Name fewer."
        )
    return kept


SEARCH, TUNING = ("criterion", "keep", "max_terms"), ("penalty", "standardize", "rule", "keep")
CATALOGUE = {
    "null": Entry(lambda design: Null(design.spec, design.family)),
    "full": Entry(Full.of),
    "forward": Entry(partial(Stepwise.of, "forward"), SEARCH),
    "backward": Entry(partial(Stepwise.of, "backward"), SEARCH),
    "stepwise": Entry(partial(Stepwise.of, "stepwise"), (*SEARCH, "start")),
    "best_subset": Entry(BestSubset.of, SEARCH),
    "ridge": Entry(partial(_penalized, Ridge), TUNING),
    "lasso": Entry(partial(_penalized, Lasso), (*TUNING, "l1_ratio")),
}
DEFAULT_MODELS = ("full", "forward", "backward", "ridge")


def read_models(models: ModelNames) -> dict[str, str]:
    """From each model's name in the report to its name in the catalogue, or its formula."""
    if not isinstance(models, Mapping):
        models = {name: name for name in as_names(DEFAULT_MODELS if models is None else models)}
    asked = {str(name): kind for name, kind in models.items()}
    for name, kind in asked.items():
        if not (isinstance(kind, str) and "~" in kind):
            check_choice("Each of models, unless it is a formula,", kind, CATALOGUE)
        if name == "null" and kind != "null":
            raise FormulaicSelectError(
                "In models, 'null' stands for the mean. Choose another name."
            )
    return {name: kind for name, kind in asked.items() if kind != "null"}


def make_procedure(
    kind: str, design: Design, criterion: str | Criterion | None, keep: TermNames
) -> Procedure:
    """One of a report's models. The report's criterion and kept terms go to those that select."""
    if kind not in CATALOGUE:
        return Fixed(design.spec, design.family, nested_terms(design.spec, kind))
    shared = {"criterion": criterion, "keep": None if kind == "ridge" else keep}
    own = {name: value for name, value in shared.items() if name in CATALOGUE[kind].options}
    return with_options(kind, design, own)


def with_options(kind: str, design: Design, options: Mapping[str, Any]) -> Procedure:
    """A model of the catalogue. An option that is None has the model's default."""
    check_choice("model", kind, CATALOGUE)
    entry = CATALOGUE[kind]
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := [name for name in given if name not in entry.options]:
        takers = [repr(name) for name, other in CATALOGUE.items() if foreign[0] in other.options]
        raise FormulaicSelectError(
            f"The model {kind!r} has no {foreign[0]}, which is for {listed(takers)}. Leave it out, "
            "or in a grid search give each model a grid of its own."
        )
    return entry.make(design, **given)


def read_penalties(given: ArrayLike | None) -> Floats | None:
    if given is None:
        return None
    penalties = as_numbers("penalty", given)
    if penalties.ndim > 1 or not penalties.size or penalties.min() < 0:
        raise FormulaicSelectError(
            f"penalty must be a number or a list, and not negative: {given!r}."
        )
    return np.unique(penalties)
