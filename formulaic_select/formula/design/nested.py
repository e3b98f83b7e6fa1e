"""A second formula, as some of the terms of a Spec's."""

from ...errors import FormulaicSelectError
from ..syntax.expanded import Formula
from ..syntax.parser import parse
from ..syntax.terms import term_name
from ..syntax.tokens import tokenize
from .spec import Spec


def nested_terms(spec: Spec, text: str) -> tuple[int, ...]:
    """The response may be left off. `.` stands for the columns that the Spec's terms use."""
    layout, response = spec.layout, spec.response.variable
    short = _parsed(spec, response.source + text if text.lstrip().startswith("~") else text)
    if (short.response.code, short.response.columns) != (response.code, response.columns):
        raise _not_nested(text, "their responses differ. Give both the same one")
    if short.intercept != layout.intercept:
        raise _not_nested(text, "only one has an intercept. Give it to both, or neither")
    if {v.code for v in short.offsets} != {offset.variable.code for offset in spec.offsets}:
        raise _not_nested(text, "their offsets differ. Write the same in both")
    terms = []
    for term in short.terms:
        if (index := layout.index(term)) is None:
            raise _not_nested(text, f"the long one lacks {term_name(term)}. Add it there")
        terms.append(index)
    if uncodable := layout.uncodable(terms):
        name = layout.names[uncodable[0]]
        raise _not_nested(
            text, f"it has {name} without the margins that the long one has. Add them"
        )
    return tuple(terms)


def _parsed(spec: Spec, text: str) -> Formula:
    variables = [v for term in spec.layout.terms for v in term] + [spec.response.variable]
    used = dict.fromkeys(name for variable in variables for name in variable.columns)
    in_offsets = [name for offset in spec.offsets for name in offset.variable.columns]
    reserved = [name for name in in_offsets if name not in used]
    try:
        return parse(text, [*used, *reserved], reserved)
    except FormulaicSelectError:  # it may name other columns, which are then its own terms
        names = (token.name for token in tokenize(text) if token.kind in ("name", "quoted"))
        reserved += [name for name in dict.fromkeys(names) if name not in used and name != "."]
        return parse(text, [*used, *reserved], reserved)


def _not_nested(text: str, cause: str) -> FormulaicSelectError:
    return FormulaicSelectError(f"{text!r} must be nested in the long, main formula, but {cause}.")
