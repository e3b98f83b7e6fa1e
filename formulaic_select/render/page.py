"""Fitting a table to a page: long names wrap, and columns that do not fit go in another panel."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from .document import Cell, Number, Row, Table

NARROWEST_NAME = 20  # characters


def one_line(text: str) -> str:
    """Text without line breaks or control characters, which a name may hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


@dataclass(frozen=True)
class Page:
    """Widths, in any one unit."""

    width: float
    gap: float  # between columns
    measure: Callable[[str], float]

    def wrap(self, text: str, width: float) -> list[str]:
        """Lines that are no wider than `width`."""
        text = one_line(text)
        if self.measure(text) <= width:
            return [text]
        characters = max(1, int(len(text) * width / self.measure(text)))
        while True:
            lines = textwrap.wrap(text, characters, break_on_hyphens=False) or [""]
            if characters == 1 or max(map(self.measure, lines)) <= width:
                return lines
            characters -= 1

    def panels(self, table: Table) -> list[Table]:
        """The table as one or more that fit. A wrapped name takes further rows."""
        columns = list(zip(table.header, *table.rows, strict=True))
        numeric, stubs = table.numeric, list(range(table.stubs))
        widths = [self._natural(column) for column in columns]
        least = self.measure("n" * NARROWEST_NAME)
        floors = [
            max(self._natural(column[1:]), min(width, least * 0.6)) if number else min(width, least)
            for column, width, number in zip(columns, widths, numeric, strict=True)
        ]
        chosen: list[list[int]] = []
        for j in range(table.stubs, len(columns)):
            if not chosen or self._total([floors[k] for k in (*chosen[-1], j)]) > self.width:
                chosen.append(list(stubs))
            chosen[-1].append(j)
        return [
            self._panel(
                table, own, self._shrunk([widths[j] for j in own], [floors[j] for j in own])
            )
            for own in chosen
        ]

    def _natural(self, cells: Sequence[Cell]) -> float:
        numbers = [cell for cell in cells if isinstance(cell, Number)]
        head = max((self.measure(number.head) for number in numbers), default=0)
        tail = max((self.measure(number.tail + number.stars) for number in numbers), default=0)
        return max([head + tail, *(self.measure(cell) for cell in cells if isinstance(cell, str))])

    def _total(self, widths: Sequence[float]) -> float:
        return sum(widths) + self.gap * (len(widths) - 1)

    def _shrunk(self, widths: list[float], floors: list[float]) -> list[float]:
        """Cap the widest columns until the whole fits."""
        cap = min(max(widths), self.width)
        while True:
            capped = [
                max(floor, min(width, cap)) for width, floor in zip(widths, floors, strict=True)
            ]
            if self._total(capped) <= self.width or cap < 1:
                return capped
            cap -= 0.5

    def _panel(self, table: Table, columns: list[int], widths: list[float]) -> Table:
        def lines(cell: Cell, width: float) -> Sequence[Cell]:
            return [cell] if isinstance(cell, Number) else self.wrap(cell, width)

        def wrapped(rows: Sequence[Row]) -> list[Row]:
            found: list[Row] = []
            for row in rows:
                cells = [lines(row[j], width) for j, width in zip(columns, widths, strict=True)]
                found += zip_longest(*cells, fillvalue="")
            return found

        header = [
            "\n".join(self.wrap(table.header[j], w)) for j, w in zip(columns, widths, strict=True)
        ]
        return Table(header, [wrapped(group) for group in table.groups if group], table.stubs)
