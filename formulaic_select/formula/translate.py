"""An expression in R's spelling, as Python.

Every column becomes ``Q('name')``, a string, so that no column's name is ever run as code.
"""

import ast
import keyword
from collections.abc import Collection
from typing import NamedTuple

from ..errors import FormulaicSelectError, did_you_mean
from .tokens import CLOSERS, END, Token, quote, spell

# Python's `and`, `or` and `not` bind as R's operators do; `&` and `|` would bind too tightly.
LOGIC = {"!": "not", "&": "and", "&&": "and", "|": "or", "||": "or"}
# No operator of Python's binds as these do, so they pass through its parser as `a @ name @ b`.
SPECIAL = {"%%": "_remainder", "%/%": "_quotient", "%in%": "_among"}
OPERATORS = {"^": "**", **LOGIC, **{symbol: f"@ {name} @" for symbol, name in SPECIAL.items()}}
CONSTANTS = {"TRUE": "True", "FALSE": "False", "NULL": "None"}
R_FAMILIES = ("as.", "is.", "contr.")


class Variable(NamedTuple):
    """A column, or an expression in columns. Terms are products of variables."""

    name: str
    code: str = ""  # empty for a column as it stands
    inputs: tuple[str, ...] = ()  # the columns that the code reads
    free_names: tuple[str, ...] = ()  # the functions and values that the code needs

    @property
    def columns(self) -> tuple[str, ...]:
        return self.inputs if self.code else (self.name,)

    @property
    def source(self) -> str:
        """How a formula writes it."""
        return self.name if self.code else quote(self.name)


def column(name: str, columns: Collection[str]) -> Variable:
    if name not in columns:
        advice = did_you_mean(name, columns) or " A name with spaces or signs needs `backticks`."
        raise FormulaicSelectError(f"The data has no column {name!r}.{advice}")
    return Variable(name)


def variable(tokens: list[Token], columns: Collection[str]) -> Variable:
    if len(tokens) == 1 and tokens[0].kind in ("name", "quoted"):
        return column(tokens[0].name, columns)
    text = spell(tokens)
    try:
        parsed = ast.parse(_python(tokens, columns), mode="eval")
        tree = _Elementwise().visit(_Special().visit(parsed)).body
        code = ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise FormulaicSelectError(
            f"{text!r} is not a valid expression. A name with spaces or signs needs `backticks`."
        ) from error
    nodes = list(ast.walk(tree))
    used = [column(name, columns).name for node in nodes if (name := _quoted(node)) is not None]
    if _quoted(tree) is not None:
        return column(used[0], columns)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    free = sorted({node.id for node in names} - bound - {"Q"})
    return Variable(text, code, tuple(dict.fromkeys(used)), tuple(free))


def _python(tokens: list[Token], columns: Collection[str]) -> str:
    words = ["("]
    padded, subscripts = [END, END, *tokens, END], 0
    for earlier, before, token, after in zip(padded, padded[1:], tokens, padded[3:], strict=False):
        subscripts += (token.text == "[") - (token.text == "]")
        if (earlier.kind, before.text, token.kind) == ("number", ":", "number") and not subscripts:
            negative = words[-3:-2] == ["-"] and words[-4][-1] in "(,=@"
            first = "".join(words[-2 - negative : -1])
            words[-2 - negative :] = [f"seq({first}, {token.text.rstrip('L')})"]
        elif token.kind == "number":
            words.append(token.text.rstrip("L"))
        elif token.kind == "quoted":
            words.append(f"Q({token.name!r})")
        elif token.kind != "name":
            words.append(OPERATORS.get(token.text, token.text))
        elif token.text.startswith(".") and (before.text in CLOSERS or before.kind == "quoted"):
            words.append(token.text)
        else:
            words.append(_name(token.text, after.text, columns))
    return " ".join(words[1:])


def _name(name: str, following: str, columns: Collection[str]) -> str:
    if following == "=" or (name.startswith(R_FAMILIES) and name not in columns):
        return name.replace(".", "_")
    parts = name.split(".")
    # The longest start that is a column; the rest are its attributes. What is called is no column.
    for length in range(len(parts) - (following == "("), 0, -1):
        head = ".".join(parts[:length])
        if head in columns and (head != "np" or length == len(parts)):
            return ".".join([f"Q({head!r})", *parts[length:]])
    if keyword.iskeyword(name) or all(part.isidentifier() for part in parts):
        return CONSTANTS.get(name, name)
    return f"Q({name!r})"


def _quoted(node: ast.AST) -> str | None:
    match node:
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=name)]):
            return str(name)
    return None


class _Special(ast.NodeTransformer):
    """Turn R's %operators% into calls that bind more tightly than * and /."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        match node.left:
            case ast.BinOp(left, ast.MatMult(), ast.Name(name)) if name in SPECIAL.values():
                # An operand in brackets starts later than the whole.
                bare = getattr(left, "col_offset", -1) == node.col_offset
                if bare and isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult | ast.Div):
                    left.right = _call(name, left.right, node.right)
                    return left
                return _call(name, left, node.right)
        return node


class _Elementwise(ast.NodeTransformer):
    """Make logic work row by row, and arithmetic count True as 1, as in R."""

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        return self._call("_all" if isinstance(node.op, ast.And) else "_any", *node.values)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return self._call("_not", node.operand)
        if isinstance(node.op, ast.Invert):
            return self.generic_visit(node)
        return ast.UnaryOp(node.op, self._call("_number", node.operand))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, ast.Pow):
            return self._call("_power", node.left, node.right)
        return ast.BinOp(
            self._call("_number", node.left), node.op, self._call("_number", node.right)
        )

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot | ast.NotIn):
            return self.generic_visit(node)
        if isinstance(node.ops[0], ast.In):
            return self._call("_among", node.left, node.comparators[0])
        operator = ast.Constant(type(node.ops[0]).__name__)
        return self._call("_compare", operator, node.left, node.comparators[0])

    def _call(self, function: str, *arguments: ast.expr) -> ast.expr:
        return _call(function, *map(self.visit, arguments))


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])
