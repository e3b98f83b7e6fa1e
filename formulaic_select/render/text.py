"""Plain text, at most 100 columns wide."""

import unicodedata
from collections.abc import Sequence

from tabulate import DataRow, TableFormat, tabulate

from .document import MINUS, Cell, Document, Number, Table
from .page import Page

WIDTH = 100
ROWS = TableFormat(None, None, None, None, None, DataRow("", "   ", ""), 0, None)


def _columns(text: str) -> int:
    """The columns that a terminal gives a text, but never fewer than its characters."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide


PAGE = Page(WIDTH, 3, _columns)


def render(document: Document) -> str:
    title = PAGE.wrap(document.title, WIDTH)
    blocks = [[*title, "=" * max(map(len, title)), *_paragraphs(document.header)]]
    for section in document.sections:
        lines = [*_paragraphs([section.title] if section.title else []), *_paragraphs(section.text)]
        for panel in PAGE.panels(section.table) if section.table else []:
            lines += _table(panel)
        blocks.append(lines + _paragraphs(section.notes))
    return "\n\n".join("\n".join(lines) for lines in blocks).replace(MINUS, "-")


def _paragraphs(paragraphs: Sequence[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in PAGE.wrap(paragraph, WIDTH)]


def _table(table: Table) -> list[str]:
    headers = [name.split("\n") for name in table.header]
    depth = max(map(len, headers))
    columns = [
        _aligned([*[""] * (depth - len(header)), *header], cells, numeric)
        for header, numeric, *cells in zip(headers, table.numeric, *table.rows, strict=True)
    ]
    rows = list(zip(*columns, strict=True))
    laid = tabulate(
        rows, tablefmt=ROWS, disable_numparse=True, stralign=None, preserve_whitespace=True
    )
    lines = laid.split("\n")
    rule = "-" * int(max(map(_columns, lines)))
    ruled, start = [rule, *lines[:depth], rule], depth
    for group in table.groups:
        ruled += [*lines[start : (start := start + len(group))], rule]
    return ruled


def _aligned(header: list[str], cells: Sequence[Cell], numeric: bool) -> list[str]:
    head = max((len(cell.head) for cell in cells if isinstance(cell, Number)), default=0)
    texts = [" " * (head - len(c.head)) + str(c) if isinstance(c, Number) else c for c in cells]
    body = max(map(_columns, texts), default=0)
    width = max(body, *map(_columns, header))
    texts = [text + " " * (body - _columns(text)) for text in texts]

    def padded(text: str) -> str:
        spare = width - _columns(text)
        return " " * (spare // 2 * numeric) + text + " " * (spare - spare // 2 * numeric)

    return [padded(text) for text in [*header, *texts]]
