"""Python's syntax tree of an expression, with its operators made calls of operators.py."""

import ast

# No operator of Python's binds as these do, so they pass through its parser as `a @ name @ b`.
SPECIAL = {"%%": "_remainder", "%/%": "_quotient", "%in%": "_among"}
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def as_r_computes(tree: ast.expr) -> ast.expr:
    if any(isinstance(node, ast.MatMult) for node in ast.walk(tree)):
        tree = _Special().visit(tree)
    return _Elementwise().visit(tree)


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
        if not isinstance(node.op, ARITHMETIC):
            return self.generic_visit(node)
        first: ast.expr = node
        steps: list[ast.expr] = []
        while isinstance(first, ast.BinOp) and isinstance(first.op, ARITHMETIC):
            steps[:0] = [_name_of(first.op), first.right]
            first = first.left
        return self._call("_arithmetic", first, *steps)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot | ast.NotIn):
            return self.generic_visit(node)
        if isinstance(node.ops[0], ast.In):
            return self._call("_among", node.left, node.comparators[0])
        return self._call("_compare", _name_of(node.ops[0]), node.left, node.comparators[0])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(value=ast.Name(id="np")):
                node.func = _call("_widened", node.func)
        return node

    def _call(self, function: str, *arguments: ast.expr) -> ast.expr:
        return _call(function, *map(self.visit, arguments))


def _name_of(operator: ast.AST) -> ast.expr:
    return ast.Constant(type(operator).__name__)


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])
