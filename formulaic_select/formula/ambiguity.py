"""Columns that should not become dummies unless the user says so."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import FormulaicSelectError
from .translate import Variable

MOST_UNDECLARED_LEVELS = 200
# Up to this many levels, values such as "1st" or "36 months" are plausible names of categories.
FEW_LEVELS = 12

CURRENCY = "$€£¥₹₩₽"
NUMBER = re.compile(
    rf"[-+−(]?[{CURRENCY}<>]?\s?[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%{CURRENCY})]?"
)
# A number with any short unit or sign of money, but not a band such as "25-34".
QUANTITY = re.compile(
    rf"(?!\d+ ?(-|–|to) ?\d+\D*$)([A-Z]{{0,3}}[{CURRENCY}] ?|[A-Z]{{3}} )?{NUMBER.pattern}.{{0,8}}"
)
MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
YEAR = r"(19|20)\d\d"
DATE = re.compile(
    rf"""\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(\b|T).*     # 2024-01-31, 31/1/24
    | {YEAR}([-/](0\d|1[0-2])|[-\ ]?[QW]\d\d?)          # 2024-01, 2024Q1
    | \d\d?/{YEAR} | \d\d:\d\d.* | \d:\d\d[:\ ].*     # 01/2024, 09:30
    | (\w+,?\s)?(\d\w*[-\s]?({MONTHS})[-.,\s]*\d+ | ({MONTHS})\.?[-\s]\d+).*""",
    re.IGNORECASE | re.VERBOSE,
)
TIMES = (datetime.date, datetime.time, datetime.timedelta, pd.Period, np.datetime64)


def check_levels(variable: Variable, levels: Sequence[Any], counts: Ints, category: bool) -> None:
    """Refuse values that look like numbers, dates or row labels, or that are spelt in two ways.

    A short list of levels with the category dtype is taken at its word.
    """
    name, meant = variable.name, f"If it is a factor, write factor({variable.source})."
    texts = [str(level).strip() for level in levels]

    def mostly(pattern: re.Pattern[str]) -> list[bool]:
        matches = np.array([len(text) < 60 and bool(pattern.fullmatch(text)) for text in texts])
        share = max(matches.mean(), matches @ counts / counts.sum())  # of the levels, or the rows
        return matches.tolist() if share > 0.5 else []

    if not category or len(levels) > FEW_LEVELS:
        dates = [isinstance(level, TIMES) for level in levels]
        if any(dates) or (dates := mostly(DATE)):
            raise FormulaicSelectError(
                f"{name!r} holds dates or times, such as {texts[dates.index(True)]!r}. Turn it "
                f"into a number, such as the days since a start, or leave it out. {meant}"
            )
        typed = any(isinstance(level, str) for level in levels)
        if typed and mostly(NUMBER if len(levels) <= FEW_LEVELS else QUANTITY):
            odd = [text for text in texts if not _is_float(text)]
            example = min(odd, key=lambda text: bool(NUMBER.fullmatch(text))) if odd else texts[0]
            raise FormulaicSelectError(
                f"{name!r} is mostly numbers but holds text, such as {example!r}. Clean it and "
                f"convert it with pd.to_numeric. {meant}"
            )
    rows = int(counts.sum())
    sparse = len(levels) > max(rows / 2, FEW_LEVELS) or len(levels) == rows > 2
    if sparse or (len(levels) > MOST_UNDECLARED_LEVELS and not category):
        raise FormulaicSelectError(
            f"{name!r} has {len(levels):,} different values in {rows:,} rows, such as "
            f"{texts[0]!r}, so it looks like row labels. Make it the index, or leave it out with "
            f"'- {variable.source}'. {meant}"
        )
    seen: dict[str, Any] = {}
    for text, level in zip(texts, levels, strict=True):
        if (twin := seen.setdefault(text.casefold(), level)) is not level:
            raise FormulaicSelectError(
                f"{name!r} has the levels {twin!r} and {level!r}, which differ only in letter case "
                f"or spaces. Merge them with .str.strip().str.lower(). If they do differ, write "
                f"factor({variable.source})."
            )


def _is_float(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text))
