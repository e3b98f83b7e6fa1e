"""LaTeX in one style: each table is centred, with its notes beneath it and no wider."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from ..errors import FormulaicSelectError
from .document import Document, Section, Table
from .page import Page, with_stacked_intervals
from .tex_table import TexTable
from .tex_text import TRUE_UNDERSCORE, escape, maths_width, width

PACKAGES = r"\usepackage{booktabs, longtable}"
NEEDS = [f"% Needs {PACKAGES}", "% A table of several pages settles in a second run."]
PREAMBLE = [
    r"\documentclass{article}",
    r"\usepackage[margin=1in]{geometry}",
    PACKAGES,
    r"\begin{document}",
]
# The text width in ems of each font: of a plain article at 10 to 12 points, and of our own.
FRAGMENT = {r"\small": 35.5, r"\footnotesize": 38.8, r"\scriptsize": 42.3}
STANDALONE = {r"\small": 50.5, r"\footnotesize": 55.0, r"\scriptsize": 58.8}
# In ems, and tuned by eye: the space between columns, and the least width that suits notes.
TIGHT_GAP, EASY_GAP, NARROWEST_NOTES = 0.8, 1.6, 24
MOST_UNBROKEN_LINES = 44
LINE_CHARACTERS, CHARACTERS_PER_EM = 80, 2.2
# Start a new page, rather than leave a title at the foot of this one without its long table.
NEEDS_ROOM = r"\par\penalty0\ifdim\dimexpr\pagegoal-\pagetotal<12\baselineskip\newpage\fi"


def render(document: Document, standalone: bool, caption: str | None, label: str | None) -> str:
    first = next((section for section in document.sections if section.table), None)
    if label is not None and not (first and re.fullmatch(r"[A-Za-z0-9:._/+ -]+", str(label))):
        raise FormulaicSelectError(
            f"label={label!r} must go with a table, and be a LaTeX key: letters, digits and : . _ -"
        )
    title = document.title if caption is None else str(caption)
    heading = "" if caption is None and label is None else rf"\caption{{{escape(title)}}}"
    heading += "" if label is None else rf"\label{{{label}}}"
    fonts = STANDALONE if standalone else FRAGMENT
    body = [r"\par\begingroup\raggedright" + TRUE_UNDERSCORE]
    # A lone table with a caption is for pasting into a paper: it floats, and carries the header.
    if heading and first and len(document.sections) == 1:
        alone = Section("", first.table, (), [*first.text, *document.header, *first.notes])
        body += _section(alone, fonts, heading, floating=True)
    else:
        title = document.title if first else title
        body += [rf"{{\large\bfseries {escape(title)}\par}}\nopagebreak\smallskip"]
        body += [rf"{escape(line)}\par" for line in document.header]
        for section in document.sections:
            body += _section(section, fonts, heading if section is first else "", floating=False)
    body.append(r"\endgroup")
    lines = [*PREAMBLE, *body, r"\end{document}"] if standalone else [*NEEDS, *body]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class _Block:
    """A table's panels and its notes, all of one width."""

    font: str
    tables: list[TexTable]
    notes: Sequence[str]

    @classmethod
    def of(cls, table: Table, notes: Sequence[str], fonts: dict[str, float]) -> "_Block":
        """In the largest font that keeps the table whole or, if none does, the largest of all."""
        blocks = []
        for form, (font, ems) in product([table, with_stacked_intervals(table)], fonts.items()):
            page = Page(ems, TIGHT_GAP, width, maths_width)
            blocks.append(cls(font, [TexTable(panel, page) for panel in page.panels(form)], notes))
        return next((block for block in blocks if len(block.tables) == 1), blocks[0])

    @property
    def width(self) -> float:
        wanted = max(table.width(EASY_GAP) for table in self.tables)
        if self.notes:
            wanted = max(wanted, NARROWEST_NOTES)
        return min(wanted, self.tables[0].page.width)

    @property
    def height(self) -> int:
        """Roughly, in lines."""
        rows = sum(len(table.panel.rows) + 3 for table in self.tables)
        return rows + _line_count(self.notes, CHARACTERS_PER_EM * self.width)

    def unbroken(self) -> list[str]:
        return self._framed([line for table in self.tables for line in table.tabular(self.width)])

    def breakable(self, caption: str) -> list[str]:
        first, *others = self.tables
        lines = first.longtable(self.width, caption)
        for table in others:
            lines += table.longtable(self.width, caption="")
        return self._framed(lines)

    def _framed(self, tables: list[str]) -> list[str]:
        margin = rf"\dimexpr(\linewidth-{self.width:.2f}em)/2\relax"
        narrowed = rf"\raggedright\leftskip={margin}\advance\rightskip\leftskip"
        font = r"\footnotesize" if self.font == r"\small" else self.font
        notes = [narrowed, *_small_print(self.notes, font)] if self.notes else []
        return [f"{{{self.font}", *tables, *notes, "}"]


def _section(section: Section, fonts: dict[str, float], caption: str, floating: bool) -> list[str]:
    above = [rf"\textbf{{{escape(section.title)}}}\par\nopagebreak"] if section.title else []
    above += [rf"{escape(paragraph)}\par" for paragraph in section.text]
    if not section.table:
        return [r"\bigskip", *above, *_small_print(section.notes, r"\footnotesize")]
    block = _Block.of(section.table, section.notes, fonts)
    if block.height + _line_count([*above, caption], LINE_CHARACTERS) > MOST_UNBROKEN_LINES:
        return [r"\bigskip" + NEEDS_ROOM, *above, *block.breakable(caption), r"\medskip"]
    if floating:
        return [r"\begin{table}[htbp]", caption, r"\smallskip", *block.unbroken(), r"\end{table}"]
    if caption:  # outside a float, a caption must be told what it belongs to
        above.append(rf"\expandafter\def\csname @captype\endcsname{{table}}{caption}")
    box = [*above, r"\smallskip", *block.unbroken()]
    return [r"\bigskip\begin{minipage}{\linewidth}\raggedright", *box, r"\end{minipage}\par"]


def _small_print(notes: Sequence[str], font: str) -> list[str]:
    return [rf"{{{font} {escape(note)}\par}}" for note in notes]


def _line_count(paragraphs: Sequence[str], characters: float) -> int:
    return sum(int(len(paragraph) / characters) + 1 for paragraph in paragraphs)
