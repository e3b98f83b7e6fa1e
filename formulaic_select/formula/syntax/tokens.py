"""The words of a formula."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...errors import FormulaicSelectError

TOKEN = re.compile(
    r"""(?P<space>\s+|\#[^\n]*|(?:base|stats|splines)::)
    |(?P<quoted>`(?:\\.|[^`\\])*`)
    |(?P<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?(?![\w.]))
    |(?P<name>[\w.]+)
    |(?P<symbol>%in%|%%|%/%|\*\*|//|[<>=!]=|&&|\|\||.)""",
    re.VERBOSE | re.DOTALL,
)
BARE_NAME = re.compile(r"[^\W\d][\w.]*")
OPENERS, CLOSERS = {"(", "[", "{"}, {")", "]", "}"}


class Token(NamedTuple):
    kind: str
    text: str
    spaced: bool  # whether space comes before it

    @property
    def name(self) -> str:
        """The column that a name or a backticked name stands for."""
        return re.sub(r"\\([`\\])", r"\1", self.text[1:-1]) if self.kind == "quoted" else self.text

    @property
    def nesting(self) -> int:
        """How it changes the depth of brackets."""
        if self.text in OPENERS:
            return 1
        return -1 if self.text in CLOSERS else 0


END = Token("end", "", False)


def tokenize(text: str) -> list[Token]:
    tokens, spaced = [], False
    for match in TOKEN.finditer(text):
        if match[0] in ("`", '"', "'"):
            raise FormulaicSelectError(
                f"The {match[0]} before {text[match.end() :][:30]!r} is never closed."
            )
        if match.lastgroup != "space":
            tokens.append(Token(str(match.lastgroup), match[0], spaced))
        spaced = match.lastgroup == "space"
    return tokens


def spell(tokens: list[Token]) -> str:
    """The tokens as they were typed, on one line."""
    return "".join(f" {token.text}" if token.spaced else token.text for token in tokens).strip()


def quote(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if BARE_NAME.fullmatch(name) else backticked(name)


def backticks_advice(text: str, columns: Iterable[str]) -> str:
    """A sentence for the names that the text has bare, and that it cannot have so."""
    outside = re.sub(r"`(\\.|[^`\\])*`", "`", text)
    needy = [name for name in columns if name.strip() and name in outside and quote(name) != name]
    whole = [name for name in needy if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", outside)]
    return f" Write {', '.join(map(backticked, whole))} with the backticks." if whole else ""


def backticked(name: str) -> str:
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"
