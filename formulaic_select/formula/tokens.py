"""The words of a formula."""

import re
from typing import NamedTuple

from ..errors import FormulaicSelectError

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


END = Token("end", "", False)


def tokenize(text: str) -> list[Token]:
    tokens, spaced = [], False
    for match in TOKEN.finditer(text):
        if match[0] in ("`", '"', "'"):
            raise FormulaicSelectError(
                f"The {match[0]} before {text[match.end() :][:30]!r} is never closed. "
                "A column name with quotes in it goes between backticks."
            )
        if match.lastgroup != "space":
            tokens.append(Token(str(match.lastgroup), match[0], spaced))
        spaced = match.lastgroup == "space"
    return tokens


def spell(tokens: list[Token]) -> str:
    """The tokens as they were typed, on one line."""
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def quote(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if BARE_NAME.fullmatch(name) else backticked(name)


def backticked(name: str) -> str:
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"
