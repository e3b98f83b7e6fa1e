"""HTML with its styles inline, so that it keeps its looks in a notebook or a word processor."""

from collections.abc import Sequence
from html import escape

from .document import Cell, Document, Indented, Number, Row, Table

RULE = "border-{side}:{width}px solid currentColor;"
CELL = "padding:0.1em 0.7em;background:none;"


def render(document: Document) -> str:
    parts = [f"<h3>{escape(document.title)}</h3>"]
    parts += [f"<p>{escape(line)}</p>" for line in document.header]
    for section in document.sections:
        parts += [f"<h4>{escape(section.title)}</h4>"] if section.title else []
        parts += [f"<p>{escape(text)}</p>" for text in section.text]
        parts += [_table(section.table)] if section.table else []
        parts += [f'<p style="font-size:85%">{escape(note)}</p>' for note in section.notes]
    # These classes keep a notebook from reading the text between two dollar signs as maths.
    opening = '<div class="formulaic-select tex2jax_ignore mathjax_ignore" style="max-width:52em">'
    return "\n".join([opening, *parts, "</div>"])


def _table(table: Table) -> str:
    numeric = table.numeric
    tails = [_longest_tail(column) for column in zip(*table.rows, strict=True)]

    def row(cells: Row) -> str:
        return f"<tr>{''.join(map(_cell, cells, tails))}</tr>"

    header = "".join(
        f'<th style="{CELL}text-align:{"center" if number else "left"}">{escape(name)}</th>'
        for name, number in zip(table.header, numeric, strict=True)
    )
    frame = RULE.format(side="top", width=2) + RULE.format(side="bottom", width=2)
    lines = [
        f'<table style="border-collapse:collapse;font-variant-numeric:tabular-nums;{frame}">',
        f"<thead><tr>{header}</tr></thead>",
    ]
    for group in filter(None, table.groups):
        lines += [
            f'<tbody style="{RULE.format(side="top", width=1)}">',
            *map(row, group),
            "</tbody>",
        ]
    return "\n".join([*lines, "</table>"])


def _longest_tail(column: Sequence[Cell]) -> int:
    numbers = [cell for cell in column if isinstance(cell, Number)]
    return max((len(number.tail + number.stars) for number in numbers), default=0)


def _cell(cell: Cell, tail: int) -> str:
    if isinstance(cell, Indented):
        return f'<td style="{CELL}text-align:left;padding-left:1.7em">{escape(cell)}</td>'
    if not isinstance(cell, Number):
        return f'<td style="{CELL}text-align:left">{escape(cell)}</td>'
    # Tails of one width put the decimal points of a right-aligned column under each other.
    box = f'<span style="display:inline-block;width:{tail}ch;text-align:left;white-space:pre">'
    number = f"{escape(cell.head)}{box}{escape(cell.tail)}{cell.stars}</span>"
    return f'<td style="{CELL}text-align:right;white-space:nowrap">{number}</td>'
