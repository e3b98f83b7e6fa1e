"""R's formula language: from text to a response and a list of terms.

From the tightest binding: ``^``, ``:``, ``%in%``, ``*`` and ``/``, ``+`` and ``-``. Sums are read
in a loop, so a formula may write out any number of terms.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from ..errors import FormulaicSelectError
from .expanded import Formula
from .terms import Term, Terms, check_expansion, term_name
from .tokens import END, OPENERS, Token, backticks_advice, spell, tokenize
from .translate import UnknownColumns, Variable, variable

DEEPEST_NESTING = 50
MOST_UNKNOWN_NAMES = 8
COMPARISONS = {"<", ">", "<=", ">=", "==", "!="}


def parse(text: str, columns: Collection[str], reserved: Collection[str] = ()) -> Formula:
    """Read a formula. `.` stands for the columns that are not reserved or in the response."""
    try:
        return _parse(text, columns, reserved)
    except FormulaicSelectError as error:
        raise FormulaicSelectError(f"{error}{backticks_advice(text, columns)}") from None


def parse_terms(text: str, columns: Collection[str], dot: Sequence[Term]) -> list[Term]:
    """Read the right side of a formula."""
    return list(_Reader(tokenize(text), columns, lambda: Terms.of(dot)).read().terms.values())


def _parse(text: str, columns: Collection[str], reserved: Collection[str]) -> Formula:
    tokens = tokenize(text)
    tilde = _find_tilde(tokens)

    def dot() -> Terms:
        excluded = {*reserved, *response.columns}
        return Terms.of_columns(name for name in columns if name not in excluded)

    reader = _Reader(tokens[tilde + 1 :], columns, dot)
    response = reader.variable(tokens[:tilde])
    found = reader.read()
    terms = sorted(found.terms.values(), key=len)
    offsets = [v for code, v in reader.spellings.items() if code.startswith("offset(")]
    if offsets:
        _check_offsets(offsets, terms)
        terms = [term for term in terms if term[0] not in offsets]
    return Formula(
        text=spell(tokens),
        response=response,
        terms=tuple(terms),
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


def _check_offsets(offsets: Iterable[Variable], terms: list[Term]) -> None:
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


class _Reader:
    def __init__(
        self, tokens: list[Token], columns: Collection[str], dot: Callable[[], Terms]
    ) -> None:
        self.tokens, self.position = [*tokens, END], 0
        self.columns, self.dot = columns, dot
        self.spelt_out: set[Variable] = set()
        self.unknown: list[str] = []  # a sentence for each name that is no column
        self.spellings: dict[str, Variable] = {}

    def read(self) -> Terms:
        found = self._sum()
        if self._next is not END:
            raise self._unexpected()
        if self.unknown:
            raise FormulaicSelectError("\n".join(dict.fromkeys(self.unknown)))
        return found

    def variable(self, tokens: list[Token]) -> Variable:
        """An unknown name does not stop the reading, so that one refusal can list several."""
        if len(self.unknown) >= MOST_UNKNOWN_NAMES:
            return Variable(spell(tokens))
        try:
            return variable(tokens, self.columns)
        except UnknownColumns as error:
            self.unknown.append(str(error))
            return Variable(spell(tokens))

    @property
    def _next(self) -> Token:
        return self.tokens[self.position]

    def _take(self, *symbols: str) -> str:
        if (text := self._next.text) not in symbols:
            return ""
        self.position += 1
        return text

    def _sum(self) -> Terms:
        total, sign = Terms(), self._take("+", "-") or "+"
        while sign:
            while repeated := self._take("+", "-"):
                sign = "+" if repeated == sign else "-"
            if sign == "+":
                total.include(self._product())
            else:
                total.exclude(self._product())
            check_expansion(len(total.terms) - len(self.columns))
            sign = self._take("+", "-")
        return total

    def _product(self) -> Terms:
        left = self._nesting()
        while symbol := self._take("*", "/"):
            right = self._operand(left, symbol, self._nesting())
            if symbol == "*":
                crossed = left.times(right)
                left.include(right).include(crossed)
            else:
                left.include(left.joined().times(right))
            check_expansion(len(left.terms))
        return left

    def _nesting(self) -> Terms:
        left = self._interaction()
        while self._take("%in%"):
            left = left.times(self._operand(left, "%in%", self._interaction()).joined())
        return left

    def _interaction(self) -> Terms:
        left = self._power()
        while self._take(":"):
            left = left.times(self._operand(left, ":", self._power()))
        return left

    def _operand(self, left: Terms, symbol: str, right: Terms) -> Terms:
        if any(not side.terms and side.intercept is not None for side in (left, right)):
            raise FormulaicSelectError(
                f"In a formula, {symbol} joins terms, not numbers. Put arithmetic inside I()."
            )
        return right

    def _power(self) -> Terms:
        start = self.position
        base = self._atom()
        if not self._take("^", "**"):
            return base
        typed, exponent = spell(self.tokens[start : self.position + 1]), self._next
        dotted = any(token.text == "." for token in self.tokens[start : self.position])
        whole = exponent.kind == "number" and exponent.text.isdigit() and len(exponent.text) < 9
        if not whole or int(exponent.text) < 1 or (len(base.terms) == 1 and not dotted):
            raise FormulaicSelectError(
                f"In a formula, ^ crosses several terms with each other a whole number of times, "
                f"so {typed} is not a power. For a power, write I({typed})."
            )
        self.position += 1
        return base.power(int(exponent.text))

    def _atom(self) -> Terms:
        comparison = self._next.text == "(" and self._holds_comparison()
        if not comparison and self._take("("):
            inner = self._sum()
            if not self._take(")"):
                raise self._unexpected()
            return inner
        if digit := self._take("0", "1"):
            return Terms({}, digit == "1")
        if self._take("."):
            return self.dot()
        if self._next.kind not in ("name", "quoted") and not comparison:
            raise self._unexpected()
        found = self.variable(self._expression())
        if found.code:
            found = self.spellings.setdefault(found.code, found)
        self.spelt_out.add(found)
        return Terms.of([[found]])

    def _holds_comparison(self) -> bool:
        """Whether the brackets that open here are a variable, as in ``x * (z > 0)``."""
        depth = 0
        for token in islice(self.tokens, self.position, None):
            depth += token.nesting
            if not depth or (depth == 1 and token.text in COMPARISONS):
                return bool(depth)
        return False

    def _expression(self) -> list[Token]:
        """A name, with the calls, subscripts and attributes that follow it."""
        start, depth = self.position, int(self._next.text == "(")
        self.position += 1
        while self._next is not END:
            attribute = self._next.kind == "name" and self._next.text[0] == "."
            if not (depth or self._next.text in OPENERS or (attribute and not self._next.spaced)):
                break
            depth += self._next.nesting
            self.position += 1
        if not depth and self._next.kind in ("name", "number"):
            raise self._unexpected()
        return self.tokens[start : self.position]

    def _unexpected(self) -> FormulaicSelectError:
        if self._next is END:
            return FormulaicSelectError("The formula ends too soon: a term or a ) is missing.")
        around = spell(self.tokens[max(0, self.position - 3) : self.position + 3])
        return FormulaicSelectError(
            f"The formula cannot have {self._next.text!r} in {around!r}. Join terms with +, and "
            "put arithmetic inside I()."
        )
