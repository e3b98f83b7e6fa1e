"""Fitting a table to a page: long names wrap, and columns that do not fit go in another panel."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from .document import Cell, Indented, Number, Row, Table

# In characters, and tuned by eye: names and headings wrap to no less than this.
NARROWEST_NAME, NARROWEST_HEADING = 14, 10
INDENT = 2
SHORT_GROUP = 10  # rows, which stay on one page


def one_line(text: str) -> str:
    """Text without line breaks or control characters, which a name may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


@dataclass(frozen=True)
class Panel(Table):
    """Columns of a table that fit the page. Each row is one line, and a heading may be several."""

    page_breaks: frozenset[int] = frozenset()  # the rows after which a page may end


@dataclass(frozen=True)
class Page:
    """Widths, in any one unit."""

    width: float
    gap: float  # between columns
    measure: Callable[[str], float]
    measure_number: Callable[[str], float]

    def wrap(self, text: str, width: float) -> list[str]:
        """Lines that are no wider than `width`."""
        if isinstance(text, Indented):
            return [Indented(line) for line in self.wrap(str(text), width - self._letters(INDENT))]
        text = one_line(text)
        if self.measure(text) <= width:
            return [text]
        characters = max(1, int(len(text) * width / self.measure(text)))
        while True:
            lines = textwrap.wrap(text, characters, break_on_hyphens=False) or [""]
            if characters == 1 or max(map(self.measure, lines)) <= width:
                return lines
            characters -= 1

    def panels(self, table: Table) -> list[Panel]:
        """The table as one or more that fit. A wrapped name takes further rows."""
        columns = list(zip(table.header, *table.rows, strict=True))
        natural = [self.column_width(column) for column in columns]
        least = [self._least_width(column) for column in columns]
        stubs = list(range(table.stubs))
        parts: list[list[int]] = []
        for j in range(table.stubs, len(columns)):
            if parts and self._fits([least[k] for k in (*parts[-1], j)]):
                parts[-1].append(j)
            else:
                parts.append([*stubs, j])
        panels = []
        for part in parts:
            widths = self._shrunk([natural[j] for j in part], [least[j] for j in part])
            panels.append(self._panel(table, dict(zip(part, widths, strict=True))))
        return panels

    def number_widths(self, cells: Sequence[Cell]) -> tuple[float, float]:
        """The room that a column's numbers take on each side of the decimal point."""
        numbers = [cell for cell in cells if isinstance(cell, Number)]
        heads = [self.measure_number(number.head) for number in numbers]
        tails = [self.measure_number(number.tail + number.stars) for number in numbers]
        return max(heads, default=0), max(tails, default=0)

    def column_width(self, cells: Sequence[Cell]) -> float:
        texts = [self._text_width(cell) for cell in cells if isinstance(cell, str)]
        return max([sum(self.number_widths(cells)), *texts])

    def _letters(self, count: int) -> float:
        return self.measure("n" * count)

    def _text_width(self, text: str) -> float:
        indent = self._letters(INDENT) if isinstance(text, Indented) else 0
        return indent + self.measure(text)

    def _least_width(self, column: Sequence[Cell]) -> float:
        heading, *cells = column
        if not any(isinstance(cell, Number) for cell in cells):
            return min(self.column_width(column), self._letters(NARROWEST_NAME))
        wrapped_heading = min(self.column_width([heading]), self._letters(NARROWEST_HEADING))
        return max(self.column_width(cells), wrapped_heading)

    def _fits(self, widths: Sequence[float]) -> bool:
        return sum(widths) + self.gap * (len(widths) - 1) <= self.width

    def _shrunk(self, natural: list[float], least: list[float]) -> list[float]:
        """Cap the widest columns until the whole fits."""
        cap = min(max(natural), self.width)
        while True:
            widths = [max(low, min(high, cap)) for low, high in zip(least, natural, strict=True)]
            if self._fits(widths) or cap < 1:
                return widths
            cap -= 0.5

    def _panel(self, table: Table, widths: dict[int, float]) -> Panel:
        """The columns in `widths`, each wrapped to its own."""
        header = ["\n".join(self.wrap(table.header[j], width)) for j, width in widths.items()]
        groups, page_breaks, count = [], set(), 0
        for group in filter(None, table.groups):
            rows: list[Row] = []
            for entry in _entries(group):
                rows += self._wrapped(entry, widths)
                is_heading = not any(entry[0][1:])
                if len(group) > SHORT_GROUP and not is_heading:
                    page_breaks.add(count + len(rows) - 1)
            groups.append(rows)
            count += len(rows)
            page_breaks.add(count - 1)
        return Panel(header, groups, table.stubs, frozenset(page_breaks))

    def _wrapped(self, entry: Sequence[Row], widths: dict[int, float]) -> list[Row]:
        """An entry's name runs on beside the rows beneath, so that they stay with their first."""
        first, *others = widths
        rests: list[Row] = []
        for row in entry:
            cells = [self._lines(row[j], widths[j]) for j in others]
            rests += zip_longest(*cells, fillvalue="")
        names = self._lines(entry[0][first], widths[first])
        blank = [""] * len(others)
        return [[name or "", *(rest or blank)] for name, rest in zip_longest(names, rests)]

    def _lines(self, cell: Cell, width: float) -> Sequence[Cell]:
        return [cell] if isinstance(cell, Number) else self.wrap(cell, width)


def with_stacked_intervals(table: Table) -> Table:
    """With each interval's ends on two lines, for a table that is too wide for one panel."""

    def lines(row: Row) -> list[Row]:
        if {isinstance(cell, Number) and ", " in cell.text for cell in row if cell} != {True}:
            return [row]
        return [[cell and Number(str(cell).split(" ")[end]) for cell in row] for end in (0, 1)]

    return replace(
        table, groups=[[line for row in own for line in lines(row)] for own in table.groups]
    )


def _entries(rows: Sequence[Row]) -> list[list[Row]]:
    """Each named row with the unnamed ones beneath it, such as an estimate with its interval."""
    entries: list[list[Row]] = []
    for row in rows:
        if row[0] or not entries:
            entries.append([])
        entries[-1].append(row)
    return entries
