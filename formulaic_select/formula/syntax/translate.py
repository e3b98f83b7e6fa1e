"""An expression in R's spelling, as Python.

Every column becomes ``Q('name')``, a string, so that no column's name is ever run as code.
"""

import ast
import keyword
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from ...errors import FormulaicSelectError, did_you_mean, listed
from .rewriting import SPECIAL, as_r_computes
from .tokens import CLOSERS, END, OPENERS, Token, quote, spell

# Python's `and`, `or` and `not` bind as R's operators do; `&` and `|` would bind too tightly.
LOGIC = {"!": "not", "&": "and", "|": "or"}
OPERATORS = {"^": "**", **LOGIC, **{symbol: f"@ {name} @" for symbol, name in SPECIAL.items()}}
CONSTANTS = {"TRUE": "True", "FALSE": "False", "NULL": "None"}
R_FAMILIES = ("as.", "is.", "contr.")
POWERS = ("^", "**")


class Variable(NamedTuple):
    """A column, or an expression in columns. Terms are products of variables."""

    name: str
    code: str = ""  # empty for a column as it stands
    inputs: tuple[str, ...] = ()  # the columns that the code reads
    free_names: tuple[str, ...] = ()  # the functions and values that the code needs
    has_attributes: bool = False  # as np.log(x) and x.shift(1) have

    @property
    def columns(self) -> tuple[str, ...]:
        return self.inputs if self.code else (self.name,)

    @property
    def source(self) -> str:
        """How a formula writes it."""
        return self.name if self.code else quote(self.name)


class UnknownColumns(FormulaicSelectError):
    """Raised apart from other faults, so that the parser can gather them into one refusal."""


def column(name: str, columns: Collection[str]) -> Variable:
    if name not in columns:
        advice = did_you_mean(name, columns) or first_columns(columns)
        raise UnknownColumns(f"The data has no column {name!r}.{advice}")
    return Variable(name)


def first_columns(columns: Collection[str]) -> str:
    """A sentence that reveals a wrong separator, or a title row read as the header."""
    shown = [repr(name if len(name) <= 60 else name[:60] + "…") for name in islice(columns, 6)]
    if len(columns) > len(shown):
        return f" Its first columns are {listed(shown)}."
    if len(columns) == 1:
        return f" Its only column is {shown[0]}: was the file read with the right separator?"
    return f" Its columns are {listed(shown)}." if shown else " It has no columns."


def variable(tokens: list[Token], columns: Collection[str]) -> Variable:
    if len(tokens) == 1 and tokens[0].kind in ("name", "quoted"):
        word = tokens[0].name
        has_attributes = word not in columns and _column_part(word, columns)  # as day.dt.year
        if tokens[0].kind == "quoted" or not has_attributes:
            return column(word, columns)
    text = spell(tokens)
    try:
        tree = as_r_computes(ast.parse(_python(tokens, columns), mode="eval").body)
        code = ast.unparse(tree)
    except FormulaicSelectError:
        raise
    except (SyntaxError, ValueError) as error:
        raise FormulaicSelectError(f"{text!r} is not a valid expression.") from error
    except (RecursionError, MemoryError) as error:
        raise FormulaicSelectError(
            f"{text[:40]}… is too long an expression. Compute the column beforehand."
        ) from error
    nodes = list(ast.walk(tree))
    used = [column(name, columns).name for node in nodes if (name := _quoted(node)) is not None]
    if _quoted(tree) is not None:
        return column(used[0], columns)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    free = sorted({node.id for node in names} - bound - {"Q"})
    dotted = any(isinstance(node, ast.Attribute) for node in nodes)
    return Variable(text, code, tuple(dict.fromkeys(used)), tuple(free), has_attributes=dotted)


def _python(tokens: list[Token], columns: Collection[str]) -> str:
    _check_unambiguous(tokens)
    words, padded = [], [END, *_with_ranges(tokens), END]
    for before, token, after in zip(padded, padded[1:], padded[2:], strict=False):
        if token.kind == "number":
            words.append(token.text.rstrip("L"))
        elif token.kind == "quoted":
            words.append(f"Q({token.name!r})")
        elif token.kind != "name":
            words.append(OPERATORS.get(token.text, token.text))
        elif token.text.startswith(".") and _ends_operand(before):
            words.append(token.text)
        else:
            words.append(_name(token.text, after.text, columns))
    return " ".join(words)


def _check_unambiguous(tokens: list[Token]) -> None:
    """Refuse what R and Python both accept, and read differently."""
    padded = [END, *tokens, END]
    for before, token, after in zip(padded, tokens, padded[2:], strict=False):
        if token.text in ("&&", "||"):
            raise FormulaicSelectError(
                f"In {spell(tokens)}, write {token.text[0]}. R's {token.text} reads one row only."
            )
        is_subscript = token.text == "[" and _ends_operand(before)
        if is_subscript and after.kind != "string" and not before.text.endswith(".str"):
            raise FormulaicSelectError(
                f"{spell(tokens)} has a subscript, which R would count from 1 and Python from 0. "
                "Ask for the part directly, as in quantile(x, 0.25), or compute it beforehand."
            )


def _with_ranges(tokens: list[Token]) -> list[Token]:
    """The tokens with each range of two numbers, such as -1:3, made one call of seq."""
    done, brackets = [END, END], ["("]
    remaining = [END, *reversed(tokens)]
    while (token := remaining.pop()) is not END:
        if token.text in OPENERS:
            brackets.append(token.text)
        elif token.text in CLOSERS and len(brackets) > 1:
            brackets.pop()
        between_numbers = done[-1].kind == remaining[-1].kind == "number"
        if token.text == ":" and between_numbers and brackets[-1] == "(":  # no slice or dict
            first, last = done.pop().text.rstrip("L"), remaining.pop().text.rstrip("L")
            if done[-1].text == "-" and not _ends_operand(done[-2]):
                first = done.pop().text + first
            if done[-1].text in POWERS or remaining[-1].text in POWERS:
                raise FormulaicSelectError(
                    f"In {spell(tokens)}, a power binds more tightly than the colon. Write "
                    "seq(a, b^2) or (a:b)^2."
                )
            token = Token("range", f"seq({first}, {last})", spaced=False)
        done.append(token)
    return done[2:]


def _ends_operand(token: Token) -> bool:
    if token.kind == "name":
        return not keyword.iskeyword(token.text)
    return token.kind in ("quoted", "number", "string", "range") or token.text in CLOSERS


def _name(name: str, following: str, columns: Collection[str]) -> str:
    if following == "=":  # an argument's name
        return f"{name}_" if keyword.iskeyword(name) else name.replace(".", "_")
    if name.startswith(R_FAMILIES) and (following == "(" or name not in columns):
        return name.replace(".", "_")
    # What is called is no column, though it may be a column's method.
    callee_owner = name.rpartition(".")[0]
    head = _column_part(callee_owner if following == "(" else name, columns)
    if head and (head != "np" or name == "np"):
        return f"Q({head!r}){name.removeprefix(head)}"
    if keyword.iskeyword(name) or _are_identifiers(name.split(".")):
        return CONSTANTS.get(name, name)
    return f"Q({name!r})"


def _column_part(name: str, columns: Collection[str]) -> str:
    """The longest start of a dotted name that is a column, with attributes after it."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        head = ".".join(parts[:length])
        if head in columns and _are_identifiers(parts[length:]):
            return head
    return ""


def _are_identifiers(parts: Sequence[str]) -> bool:
    return all(part.isidentifier() for part in parts)


def _quoted(node: ast.AST) -> str | None:
    match node:
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=name)]):
            return str(name)
    return None
