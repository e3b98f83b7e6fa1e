"""Whether there is a full model: to show, to measure noise and bias by, and to go backward from."""

from ..data.design import Design
from ..data.rows import Rows, likelihood_of
from ..data.source import Data
from ..families import Family
from ..formula.design.spec import Spec
from .procedure import passes_through_rows

# Up to this many columns, a search goes through separated models as R's does. With the 30
# of the Wisconsin breast cancer data, that took most of a minute and explained 0.44 against 0.77.
MOST_SEPARATING_COLUMNS = 20


def no_full_model(design: Design) -> str:
    """Why there is none, or nothing if there is one."""
    spec = design.spec
    if has_full_model(spec, design.family, design):
        return ""
    columns = f"its {spec.width:,} columns"
    rows = f"{design.distinct:,} {'rows' if design.distinct == design.count else 'distinct rows'}"
    if not are_too_many(spec, design, spec.all_terms):
        return f"{columns} separate the classes in all {rows}"
    if passes_through_rows(spec, design, spec.all_terms):
        return f"{columns} leave no residual degree of freedom in {rows}"
    return f"{columns} are too many for {rows}, so their order would decide which of them count"


def has_full_model(spec: Spec, family: Family, data: Data) -> bool:
    if are_too_many(spec, data, spec.all_terms):
        return False
    is_small = spec.width <= MOST_SEPARATING_COLUMNS
    return is_small or not separate_rows(spec, family, data, spec.all_terms)


def are_too_many(spec: Spec, data: Data, terms: tuple[int, ...]) -> bool:
    """Whatever their rank. Constant columns, such as an interaction's empty cells, do not count."""
    layout = spec.layout
    columns = layout.columns(terms)
    if data.has_more_rows_than(len(columns) + layout.intercept):
        return False
    varying = int(data.summary.varies[columns].sum())
    return varying + layout.intercept >= data.distinct or passes_through_rows(spec, data, terms)


def separate_rows(spec: Spec, family: Family, data: Data, terms: tuple[int, ...]) -> bool:
    """Whether they tell the classes apart in every row."""
    if family.is_least_squares:
        return False
    sides = family.open_sides(data.rows.y)

    def are_separated(rows: Rows) -> bool:
        eta = likelihood_of(rows, family, spec.layout.intercept).fit(spec.layout.columns(terms)).eta
        return bool((sides * (eta - rows.offset_or_zero) > 0).all())

    return bool(sides.all()) and data.rows.shared(("separated", terms), are_separated)
