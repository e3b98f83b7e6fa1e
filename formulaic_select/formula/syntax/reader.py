"""The right side of a formula, read by recursive descent.

From the tightest binding: ``^``, ``:``, ``%in%``, ``*`` and ``/``, ``+`` and ``-``. Sums are read
in a loop, so a formula may write out any number of terms.
"""

import re
from collections.abc import Callable, Collection
from itertools import islice

from ...errors import FormulaicSelectError
from .terms import Terms, check_expansion
from .tokens import END, OPENERS, Token, spell
from .translate import UnknownColumns, Variable, variable

MOST_UNKNOWN_NAMES = 8
COMPARISONS = {"<", ">", "<=", ">=", "==", "!="}


class Reader:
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
        typed, exponent = spell(self.tokens[start : self.position + 1]), self._next.text
        has_dot = any(token.text == "." for token in self.tokens[start : self.position])
        is_one_term = len(base.terms) == 1 and not has_dot
        if is_one_term or not re.fullmatch("[1-9][0-9]{0,7}", exponent):
            raise FormulaicSelectError(
                f"In a formula, ^ crosses several terms with each other a whole number of times, "
                f"so {typed} is not a power. For a power, write I({typed})."
            )
        self.position += 1
        return base.power(int(exponent))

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
            if depth == 0:
                break
            if depth == 1 and token.text in COMPARISONS:
                return True
        return False

    def _expression(self) -> list[Token]:
        """A name, with the calls, subscripts and attributes that follow it."""
        start, depth = self.position, self._next.nesting
        self.position += 1
        while self._next is not END:
            is_attribute = self._next.text.startswith(".") and not self._next.spaced
            continues = self._next.text in OPENERS or (self._next.kind == "name" and is_attribute)
            if depth == 0 and not continues:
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
        advice = "Join terms with +, and put arithmetic inside I()."
        if self._next.text == "|":
            advice = 'There are no random effects: write factor(g), or pass groups="g".'
        return FormulaicSelectError(
            f"The formula cannot have {self._next.text!r} in {around!r}. {advice}"
        )
