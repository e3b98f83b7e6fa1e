"""LaTeX with booktabs. Each numeric column is a pair of columns that meet at the decimal point."""

import re

from ..errors import FormulaicSelectError
from .document import Cell, Document, Number, Row, Section, Table
from .page import Page
from .tex_text import escape, width

PACKAGES = r"\usepackage{booktabs, longtable}"
NEEDS = [f"% Needs {PACKAGES}", "% A table of several pages settles in a second run."]
PREAMBLE = [
    r"\documentclass{article}",
    r"\usepackage[margin=1in]{geometry}",
    PACKAGES,
    r"\begin{document}",
]
# In ems of \small: the text width of a plain article, and of ours with margins of an inch.
FRAGMENT, STANDALONE = Page(37.2, 1.1, width), Page(50.5, 1.1, width)
MOST_UNBROKEN_LINES = 44
LINE_CHARACTERS = 80


def render(document: Document, standalone: bool, caption: str | None, label: str | None) -> str:
    first = next((section for section in document.sections if section.table), None)
    title = document.title if caption is None else str(caption)
    if label is not None and not (first and re.fullmatch(r"[A-Za-z0-9:._/+ -]+", str(label))):
        raise FormulaicSelectError(
            f"label={label!r} must go with a table, and be a LaTeX key: letters, digits and : . _ -"
        )
    heading = "" if caption is None and label is None else rf"\caption{{{escape(title)}}}"
    heading += "" if label is None else rf"\label{{{label}}}"
    page = STANDALONE if standalone else FRAGMENT
    body = [r"\par\begingroup\raggedright\setlength{\tabcolsep}{0.5em}"]
    # A lone table with a caption is for pasting into a paper: it floats, and carries the header.
    if heading and first and len(document.sections) == 1:
        alone = Section("", first.table, (), [*first.text, *document.header, *first.notes])
        body += _section(alone, page, heading, floating=True)
    else:
        title = document.title if first else title
        body += [rf"{{\large\bfseries {escape(title)}\par}}\nopagebreak\smallskip"]
        body += [rf"{escape(line)}\par" for line in document.header]
        for section in document.sections:
            body += _section(section, page, heading if section is first else "", floating=False)
    body.append(r"\endgroup")
    lines = [*PREAMBLE, *body, r"\end{document}"] if standalone else [*NEEDS, *body]
    return "\n".join(lines) + "\n"


def _section(section: Section, page: Page, caption: str, floating: bool) -> list[str]:
    title = [rf"\textbf{{{escape(section.title)}}}\par\nopagebreak"] if section.title else []
    text = [rf"{escape(paragraph)}\par" for paragraph in section.text]
    notes = [rf"{{\footnotesize {escape(note)}\par}}" for note in section.notes]
    panels = page.panels(section.table) if section.table else []
    prose = [*section.text, *section.notes, caption]
    lines = sum(len(panel.rows) + 3 for panel in panels)
    lines += sum(len(paragraph) // LINE_CHARACTERS + 1 for paragraph in prose)
    if not panels or lines > MOST_UNBROKEN_LINES:
        tables = [_longtable(p, caption if p is panels[0] else "") for p in panels]
        return [r"\bigskip", *title, *text, *(line for table in tables for line in table), *notes]
    content = [line for panel in panels for line in _tabular(panel)]
    if floating:
        opening = [r"\begin{table}[htbp]\centering", caption, r"\smallskip"]
        return [*opening, *content, r"\raggedright", *notes, r"\end{table}"]
    if caption:  # outside a float, a caption must be told what it belongs to
        title = [rf"\expandafter\def\csname @captype\endcsname{{table}}{caption}"]
        content = [r"{\centering", *content, "}"]
    box = [*title, *text, r"\smallskip", *content, *notes]
    return [r"\bigskip\begin{minipage}{\linewidth}\raggedright", *box, r"\end{minipage}\par"]


def _tabular(table: Table) -> list[str]:
    opening = rf"{{\small\begin{{tabular}}{_columns(table)}"
    return [opening, *_head(table), *_body(table), r"\bottomrule", r"\end{tabular}\par}\smallskip"]


def _longtable(table: Table, caption: str) -> list[str]:
    return [
        r"{\small\setlength{\LTpre}{\smallskipamount}\setlength{\LTpost}{\smallskipamount}",
        rf"\begin{{longtable}}[l]{_columns(table)}",
        *([caption + r"\\"] if caption else []),
        *_head(table), r"\endfirsthead", *_head(table), r"\endhead", r"\bottomrule", r"\endfoot",
        *_body(table),
        # longtable counts itself even without a caption.
        r"\end{longtable}}" + ("" if caption else r"\addtocounter{table}{-1}"),
    ]  # fmt: skip


def _columns(table: Table) -> str:
    return "{@{}" + "".join("r@{}l" if numeric else "l" for numeric in table.numeric) + "@{}}"


def _head(table: Table) -> list[str]:
    names = [name.split("\n") for name in table.header]
    depth = max(map(len, names))
    rows = zip(*([*[""] * (depth - len(lines)), *lines] for lines in names), strict=True)
    return [r"\toprule", *(_row(row, table.numeric) + r" \\" for row in rows), r"\midrule"]


def _body(table: Table) -> list[str]:
    lines, numeric = [], table.numeric
    for group in table.groups:
        for row, following in zip(group, [*group[1:], None], strict=True):
            # No page break between an estimate and the standard error beneath it.
            end = r" \\*" if following and not following[0] else r" \\"
            lines.append(_row(row, numeric) + end)
        lines.append(r"\midrule")
    return lines[:-1]


def _row(row: Row, numeric: list[bool]) -> str:
    return " & ".join(map(_cell, row, numeric))


def _cell(cell: Cell, numeric: bool) -> str:
    if not isinstance(cell, Number):
        if not numeric:
            return escape(cell)
        return rf"\multicolumn{{2}}{{c}}{{{escape(cell)}}}" if cell else "&"
    stars = f"$^{{{cell.stars}}}$" if cell.stars else ""
    return f"{_maths(cell.head)} & {_maths(cell.tail)}{stars}"


def _maths(number: str) -> str:
    number = number.replace("−", "-")
    number = re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", number)
    for plain, maths in {",": "{,}", " ": r"\,", "%": r"\%", "∞": r"\infty", "<": "{<}"}.items():
        number = number.replace(plain, maths)
    return f"${number}$" if number else ""
