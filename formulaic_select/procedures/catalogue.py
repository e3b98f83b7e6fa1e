"""The models that `models=` can name, and the user's own formulas beside them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..data.design import Design
from ..errors import FormulaicSelectError, as_names, check_choice
from ..formula.nested import nested_terms
from .best_subset import BestSubset
from .criteria import Criterion
from .fixed import Fixed, Null
from .lasso import Lasso
from .procedure import Procedure
from .ridge import Ridge
from .rules import TermNames
from .stepwise import Stepwise

ModelNames = str | Sequence[str] | Mapping[str, str] | None
Maker = Callable[[Design, str | Criterion | None, TermNames], Procedure]  # with criterion and keep

CATALOGUE: dict[str, Maker] = {
    "null": lambda design, *_: Null(design.spec, design.family),
    "full": lambda design, *_: Fixed(design.spec, design.family, design.spec.all_terms),
    "forward": partial(Stepwise.of, "forward"),
    "backward": partial(Stepwise.of, "backward"),
    "stepwise": partial(Stepwise.of, "stepwise"),
    "best_subset": BestSubset.of,
    "ridge": lambda design, *_: Ridge(design.spec, design.family),
    "lasso": lambda design, *_: Lasso(design.spec, design.family),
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
        if name == "null" != kind:
            raise FormulaicSelectError(
                "In models, 'null' stands for the mean. Choose another name."
            )
    return {name: kind for name, kind in asked.items() if kind != "null"}


def make_procedure(
    kind: str, design: Design, criterion: str | Criterion | None, keep: TermNames
) -> Procedure:
    if kind in CATALOGUE:
        return CATALOGUE[kind](design, criterion, keep)
    return Fixed(design.spec, design.family, nested_terms(design.spec, kind))
