"""The one model of a report. Every string in it is plain text, which each format escapes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MINUS = "−"


@dataclass(frozen=True)
class Number:
    """A formatted number. A column of them lines up where `head` meets `tail`."""

    text: str
    stars: str = ""

    def __str__(self) -> str:
        return self.text + self.stars

    @property
    def head(self) -> str:
        """What comes before the decimal point or, in an interval, through the comma."""
        low, comma, _ = self.text.partition(", ")
        return f"{low}," if comma else re.split(r"[.e)%\]]|,$", self.text)[0]

    @property
    def tail(self) -> str:
        return self.text[len(self.head) :]


class Indented(str):
    """A name in the first column that belongs under a heading row, as a level under its factor."""


Cell = str | Number
Row = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    """Groups of rows, with a rule between groups. The first `stubs` columns name the row."""

    header: Sequence[str]
    groups: Sequence[Sequence[Row]]
    stubs: int = 1

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group]

    @property
    def header_rows(self) -> list[Row]:
        """The header line by line, with its shorter headings at the bottom."""
        headings = [heading.split("\n") for heading in self.header]
        depth = max(map(len, headings))
        columns = [[""] * (depth - len(lines)) + lines for lines in headings]
        return list(zip(*columns, strict=True))

    @property
    def numeric(self) -> list[bool]:
        rows = self.rows
        return [any(isinstance(row[j], Number) for row in rows) for j in range(len(self.header))]


@dataclass(frozen=True)
class Section:
    title: str
    table: Table | None = None
    text: Sequence[str] = ()  # paragraphs above the table
    notes: Sequence[str] = ()  # small print below it; an empty note is skipped

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", [note for note in self.notes if note])


@dataclass(frozen=True)
class Document:
    title: str
    header: Sequence[str]
    sections: Sequence[Section]
