"""R's formula language: from text to a response and a list of terms.

From the tightest binding: ``^``, ``:``, ``%in%``, ``*`` and ``/``, ``+`` and ``-``. Sums are read
in a loop, so a formula may write out any number of terms.
"""

import gc
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from ..errors import FormulaicSelectError
from .terms import Term, Terms, check_expansion, term_name
from .tokens import CLOSERS, END, OPENERS, Token, spell, tokenize
from .translate import Variable, variable

DEEPEST_NESTING = 50
COMPARISONS = {"<", ">", "<=", ">=", "==", "!="}


@dataclass(frozen=True)
class Formula:
    response: Variable
    terms: tuple[Term, ...]  # main effects first, as R orders them
    intercept: bool
    offsets: tuple[Variable, ...]
    named: frozenset[str]  # the columns that the text itself mentions, apart from those under `.`
    expressions: tuple[Variable, ...]  # all that the right side computes, in removed terms too


def parse(text: str, columns: Collection[str], reserved: Collection[str] = ()) -> Formula:
    """Read a formula. `.` stands for the columns that are not reserved or in the response."""
    tokens = tokenize(text)
    depth, tildes = 0, []
    for position, token in enumerate(tokens):
        if token.text == "$":
            raise FormulaicSelectError(
                "A formula names columns directly: write x, not data$x. A name with a $ in it "
                "needs `backticks`."
            )
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth > DEEPEST_NESTING:
            raise FormulaicSelectError(f"Brackets may nest {DEEPEST_NESTING} deep, and no more.")
        if token.text == "~" and not depth:
            tildes.append(position)
    if len(tildes) != 1 or tildes[0] == 0:
        raise FormulaicSelectError(
            "A formula needs a response, one ~ and the terms, as in 'y ~ x + z', not "
            f"{text[:60]!r}."
        )
    response = variable(tokens[: tildes[0]], columns)
    excluded = {*reserved, *response.columns}

    def dot() -> Terms:
        with _collector_paused():
            variables = [Variable(name) for name in columns if name not in excluded]
            return Terms({variable: (variable,) for variable in variables})

    reader = _Reader(tokens[tildes[0] + 1 :], columns, dot)
    found = reader.read()
    terms = sorted(found.terms.values(), key=len)
    offsets = [v for code, v in reader.spellings.items() if code.startswith("offset(")]
    if offsets:
        if mixed := [term for term in terms if len(term) > 1 and set(term) & set(offsets)]:
            raise FormulaicSelectError(
                f"An offset cannot be in an interaction: {term_name(mixed[0])}."
            )
        offsets = [offset for offset in offsets if offset in found.terms]
        terms = [term for term in terms if term[0] not in offsets]
    intercept = found.intercept is not False
    return Formula(
        response,
        tuple(terms),
        intercept,
        tuple(offsets),
        frozenset(reader.named),
        tuple(reader.spellings.values()),
    )


def parse_terms(text: str, columns: Collection[str], dot: Sequence[Term]) -> list[Term]:
    """Read the right side of a formula."""
    return list(_Reader(tokenize(text), columns, lambda: Terms.of(dot)).read().terms.values())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Thousands of new terms would set off a sweep of the caller's whole heap, and free nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class _Reader:
    def __init__(
        self, tokens: list[Token], columns: Collection[str], dot: Callable[[], Terms]
    ) -> None:
        self.tokens, self.position = [*tokens, END], 0
        self.columns, self.dot = columns, dot
        self.named: set[str] = set()
        self.spellings: dict[str, Variable] = {}

    def read(self) -> Terms:
        found = self._sum()
        if self._next is not END:
            raise self._unexpected()
        return found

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
            (total.include if sign == "+" else total.exclude)(self._product())
            check_expansion(len(total.terms) - len(self.columns))
            sign = self._take("+", "-")
        return total

    def _product(self) -> Terms:
        left = self._nesting()
        while symbol := self._take("*", "/"):
            right = self._operand(left, symbol, self._nesting())
            crossed = (left if symbol == "*" else left.joined()).times(right)
            left = (left.include(right) if symbol == "*" else left).include(crossed)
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
        found = variable(self._expression(), self.columns)
        self.named.update(found.columns)
        return Terms.of([[self.spellings.setdefault(found.code, found) if found.code else found]])

    def _holds_comparison(self) -> bool:
        """Whether the brackets that open here are a variable, as in ``x * (z > 0)``."""
        depth = 0
        for token in islice(self.tokens, self.position, None):
            depth += (token.text in OPENERS) - (token.text in CLOSERS)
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
            depth += (self._next.text in OPENERS) - (self._next.text in CLOSERS)
            self.position += 1
        if not depth and self._next.kind in ("name", "number"):
            raise self._unexpected()
        return self.tokens[start : self.position]

    def _unexpected(self) -> FormulaicSelectError:
        if self._next is END:
            return FormulaicSelectError("The formula ends too soon: a term or a ) is missing.")
        around = spell(self.tokens[max(0, self.position - 3) : self.position + 3])
        return FormulaicSelectError(
            f"The formula cannot have {self._next.text!r} in {around!r}. Join terms with +, put "
            "arithmetic inside I(), and put `backticks` around a name with spaces or signs."
        )
