"""Plain text, at most 100 columns wide."""

import unicodedata
from collections.abc import Sequence

from tabulate import DataRow, TableFormat, tabulate

from .document import MINUS, Cell, Document, Indented, Number, Table
from .page import INDENT, Page, Panel, with_stacked_intervals

WIDTH = 100
ROWS = TableFormat(None, None, None, None, None, DataRow("", "   ", ""), 0, None)


def _columns(text: str) -> int:
    """The columns that a terminal gives a text, but never fewer than its characters."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide


PAGE = Page(WIDTH, 3, _columns, _columns)


def render(document: Document) -> str:
    title = PAGE.wrap(document.title, WIDTH)
    blocks = [[*title, "=" * max(map(len, title)), *_paragraphs(document.header)]]
    for section in document.sections:
        lines = [*_paragraphs([section.title] if section.title else []), *_paragraphs(section.text)]
        for panel in _panels(section.table) if section.table else []:
            lines += _table(panel)
        blocks.append(lines + _paragraphs(section.notes))
    return "\n\n".join("\n".join(lines) for lines in blocks).replace(MINUS, "-")


def _panels(table: Table) -> list[Panel]:
    if len(panels := PAGE.panels(table)) == 1:
        return panels
    stacked = PAGE.panels(with_stacked_intervals(table))
    return stacked if len(stacked) == 1 else panels


def _paragraphs(paragraphs: Sequence[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in PAGE.wrap(paragraph, WIDTH)]


def _table(table: Table) -> list[str]:
    headings = zip(*table.header_rows, strict=True)
    columns = [
        _aligned(heading, cells, numeric)
        for heading, numeric, *cells in zip(headings, table.numeric, *table.rows, strict=True)
    ]
    rows = list(zip(*columns, strict=True))
    laid = tabulate(
        rows, tablefmt=ROWS, disable_numparse=True, stralign=None, preserve_whitespace=True
    )
    lines = laid.split("\n")
    rule = "-" * max(map(_columns, lines))
    ruled, start = [rule], 0
    for group in table.header_rows, *table.groups:
        ruled += [*lines[start : start + len(group)], rule]
        start += len(group)
    return ruled


def _aligned(heading: Sequence[Cell], cells: Sequence[Cell], numeric: bool) -> list[str]:
    """A column's lines, all of one width. Numbers are centred as a block under their heading."""
    numbers = [cell for cell in cells if isinstance(cell, Number)]
    head = max((len(number.head) for number in numbers), default=0)
    block = iter(_padded([" " * (head - len(own.head)) + str(own) for own in numbers], False))
    body = [next(block) if isinstance(cell, Number) else _indented(cell) for cell in cells]
    return _padded([*map(str, heading), *body], centred=numeric)


def _indented(text: str) -> str:
    return " " * INDENT + text if isinstance(text, Indented) else text


def _padded(texts: list[str], centred: bool) -> list[str]:
    width, padded = max(map(_columns, texts), default=0), []
    for text in texts:
        spare = width - _columns(text)
        left = spare // 2 if centred else 0
        padded.append(" " * left + text + " " * (spare - left))
    return padded
