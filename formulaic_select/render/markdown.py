"""Markdown with pipe tables."""

import re

from tabulate import tabulate

from .document import Cell, Document, Indented, Table
from .page import one_line

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word is no emphasis. At a line's start, a dash or a number opens a list.
MARKUP = re.compile(r"[\\`*\[\]|$~^#@{]|(?<![^\W_])_|_(?![^\W_])|^[-+=:]|:(?=//)|(?<=www)\.")


def render(document: Document) -> str:
    blocks = [f"## {escape(document.title)}", *map(_paragraph, document.header)]
    for section in document.sections:
        blocks += [f"### {escape(section.title)}"] if section.title else []
        blocks += map(_paragraph, section.text)
        blocks += [_table(section.table)] if section.table else []
        blocks += map(_paragraph, section.notes)
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    text = MARKUP.sub(r"\\\g<0>", one_line(text).strip())
    return re.sub("[&<>]", lambda match: ENTITIES[match[0]], text)


def _paragraph(text: str) -> str:
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escape(text))


def _cell(cell: Cell) -> str:
    indent = "&emsp;" if isinstance(cell, Indented) else ""  # a table drops plain spaces
    return indent + escape(str(cell))


def _table(table: Table) -> str:
    return tabulate(
        [[_cell(cell) for cell in row] for row in table.rows],
        headers=[escape(name) for name in table.header],
        tablefmt="pipe",
        colalign=["right" if numeric else "left" for numeric in table.numeric],
        disable_numparse=True,
    )
