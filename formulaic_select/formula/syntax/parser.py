"""R's formula language: from text to a response and a list of terms."""

from collections.abc import Collection, Iterable, Sequence

from ...errors import FormulaicSelectError
from .expanded import Formula
from .reader import Reader
from .terms import Term, Terms, term_name
from .tokens import Token, backticks_advice, spell, tokenize
from .translate import Variable

DEEPEST_NESTING = 50


def parse(text: str, columns: Collection[str], reserved: Collection[str] = ()) -> Formula:
    """Read a formula. `.` stands for the columns that are not reserved or in the response."""
    try:
        return _parse(text, columns, reserved)
    except FormulaicSelectError as error:
        raise FormulaicSelectError(f"{error}{backticks_advice(text, columns)}") from None


def parse_terms(text: str, columns: Collection[str], dot: Sequence[Term]) -> list[Term]:
    """Read the right side of a formula."""
    return Reader(tokenize(text), columns, lambda: Terms.of(dot)).read().listed()


def _parse(text: str, columns: Collection[str], reserved: Collection[str]) -> Formula:
    tokens = tokenize(text)
    tilde = _find_tilde(tokens)

    def dot() -> Terms:
        excluded = {*reserved, *response.columns}
        return Terms({name: name for name in columns if name not in excluded})

    reader = Reader(tokens[tilde + 1 :], columns, dot)
    response = reader.variable(tokens[:tilde])
    found = reader.read()
    terms = found.by_order()
    offsets = [v for code, v in reader.spellings.items() if code.startswith("offset(")]
    if offsets:
        _check_offsets(offsets, terms)
        terms = terms.without(set(offsets))
    return Formula(
        text=spell(tokens),
        response=response,
        terms=terms,
        intercept=found.intercept is not False,
        offsets=tuple(offsets),
        spelt_out=frozenset(reader.spelt_out),
        expressions=tuple(reader.spellings.values()),
        has_dot=any(token.text == "." for token in tokens),
    )


def _find_tilde(tokens: list[Token]) -> int:
    depth, tildes = 0, []
    for position, token in enumerate(tokens):
        if token.text == "$":
            raise FormulaicSelectError("A formula names columns directly: write x, not data$x.")
        depth += token.nesting
        if depth > DEEPEST_NESTING:
            raise FormulaicSelectError(f"Brackets may nest {DEEPEST_NESTING} deep, and no more.")
        if token.text == "~" and not depth:
            tildes.append(position)
    if len(tildes) != 1 or tildes[0] == 0:
        raise FormulaicSelectError(
            "A formula needs a response, one ~ and the terms, as in 'y ~ x + z', not "
            f"{spell(tokens)[:60]!r}."
        )
    return tildes[0]


def _check_offsets(offsets: Iterable[Variable], terms: Sequence[Term]) -> None:
    for offset in offsets:
        if mixed := [term for term in terms if len(term) > 1 and offset in term]:
            raise FormulaicSelectError(
                f"An offset cannot be in an interaction: {term_name(mixed[0])}."
            )
        if (offset,) not in terms:
            raise FormulaicSelectError(
                f"A minus does not remove or negate {offset.name}: R would add it all the same. "
                "Delete it, or put the minus inside, as in + offset(-z)."
            )
