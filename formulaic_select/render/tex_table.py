"""Tables in LaTeX, with booktabs. A numeric column is a pair that meets at the decimal point.

An invisible first row, the gauge, gives each column its estimated width. So the table's width is
known before LaTeX runs: notes can be set to it, and the pages of a long table agree at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .document import Cell, Indented, Number, Row
from .page import Page, Panel
from .tex_text import escape, maths


@dataclass(frozen=True)
class TexTable:
    """Widths are in ems."""

    panel: Panel
    page: Page

    def width(self, gap: float) -> float:
        """With this much space between columns."""
        return sum(map(sum, self._widths)) + gap * (len(self._widths) - 1)

    def tabular(self, width: float) -> list[str]:
        return [
            rf"{{\centering{self._spacing(width)}\begin{{tabular}}{self._columns}",
            self._gauge + r" \\[-\arraystretch\normalbaselineskip]",
            *self._head,
            *self._body,
            r"\bottomrule",
            r"\end{tabular}\par}\smallskip",
        ]

    def longtable(self, width: float, caption: str) -> list[str]:
        # longtable counts itself even without a caption.
        uncount = "" if caption else r"\addtocounter{table}{-1}"
        return [
            r"{\setlength{\LTpre}{\smallskipamount}\setlength{\LTpost}{\smallskipamount}",
            r"\setlength{\LTcapwidth}{\linewidth}" + self._spacing(width),
            rf"\begin{{longtable}}[c]{self._columns}",
            self._gauge + r" \kill",
            *([caption + r"\\"] if caption else []),
            *self._head, r"\endfirsthead",
            *self._head, r"\endhead",
            r"\bottomrule", r"\endfoot",
            *self._body,
            r"\end{longtable}}" + uncount,
        ]  # fmt: skip

    def _spacing(self, width: float) -> str:
        gap = (width - self.width(gap=0)) / (len(self._widths) - 1)
        return rf"\setlength{{\tabcolsep}}{{{gap / 2:.3f}em}}"

    @cached_property
    def _numeric(self) -> list[bool]:
        return self.panel.numeric

    @cached_property
    def _widths(self) -> list[tuple[float, ...]]:
        """One width for a column of text. Two for numbers, which centre them on their heading."""
        widths: list[tuple[float, ...]] = []
        for heading, *cells in zip(self.panel.header, *self.panel.rows, strict=True):
            whole = self.page.column_width([*str(heading).split("\n"), *cells])
            head, tail = self.page.number_widths(cells)
            margin = (whole - head - tail) / 2
            widths.append((head + margin, tail + margin) if head + tail else (whole,))
        return widths

    @property
    def _gauge(self) -> str:
        return " & ".join(rf"\hspace{{{part:.2f}em}}" for parts in self._widths for part in parts)

    @property
    def _columns(self) -> str:
        return "{@{}" + "".join("r@{}l" if numeric else "l" for numeric in self._numeric) + "@{}}"

    @property
    def _head(self) -> list[str]:
        rows = [self._row(row) + r" \\" for row in self.panel.header_rows]
        return [r"\toprule", *rows, r"\midrule"]

    @property
    def _body(self) -> list[str]:
        lines, first = [], 0
        for group in self.panel.groups:
            for number, row in enumerate(group, first):
                end = r" \\" if number in self.panel.page_breaks else r" \\*"
                lines.append(self._row(row) + end)
            lines.append(r"\midrule")
            first += len(group)
        return lines[:-1]

    def _row(self, row: Row) -> str:
        return " & ".join(_cell(cell, j, self._numeric) for j, cell in enumerate(row))


def _cell(cell: Cell, column: int, numeric: Sequence[bool]) -> str:
    if isinstance(cell, Number):
        stars = f"$^{{{cell.stars}}}$" if cell.stars else ""
        return f"{maths(cell.head)} & {maths(cell.tail)}{stars}"
    text = (r"\quad " if isinstance(cell, Indented) else "") + escape(cell)
    if not numeric[column]:
        return text
    left = "@{}" if column == 0 else ""
    right = "@{}" if column == len(numeric) - 1 else ""
    return rf"\multicolumn{{2}}{{{left}c{right}}}{{{text}}}" if text else "&"
