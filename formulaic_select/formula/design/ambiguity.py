"""Columns that should not become dummies unless the user says so."""

import datetime
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Ints
from ..functions.levels import find_levels, is_categorical, tidy
from ..syntax.translate import Variable
from .faults import Fault

ROW_LABELS = "row labels"
DATES = "dates or times (as.numeric() turns one into days)"
TEXT_DATES = "dates or times in text (convert one with pd.to_datetime, then use as.numeric())"

MOST_UNDECLARED_LEVELS = 300  # tuned: enough for a panel of all countries
# Up to this many levels, values such as "1st" or "36 months" are plausible names of categories.
FEW_LEVELS = 12

CURRENCY = "$€£¥₹₩₽"
NUMBER = re.compile(
    rf"[-+−(]?[{CURRENCY}<>]?\s?[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[%{CURRENCY})]?"
)
FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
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
    | {YEAR}[-\ ]({MONTHS})                            # 2024 Jan
    | \d\d?/{YEAR} | \d\d:\d\d.* | \d:\d\d[:\ ].*     # 01/2024, 09:30
    | (\w+,?\s)?(\d\w*[-\s]?({MONTHS})[-.,\s]*\d+ | ({MONTHS})\.?[-\s]\d+)
      (?!\d*\ (-|–|to)\ ).*                           # 3 May 2024, but not Apr 24 - May 21""",
    re.IGNORECASE | re.VERBOSE,
)
TIMES = (datetime.date, datetime.time, datetime.timedelta, pd.Period, np.datetime64)
# Not "None" or "-", which are often real answers.
MISSING_MARKS = {"NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", "."}


class Tally(NamedTuple):
    """A column's levels."""

    levels: list[Any]
    texts: list[str]
    counts: Ints
    is_categorical: bool
    rows: int  # that have a value
    distinct: int  # an estimate, where `levels` are only a sample

    @classmethod
    def of(cls, values: pd.Series) -> "Tally":
        codes, levels = find_levels(values)
        texts = [str(tidy(level)).strip() for level in levels]
        counts = np.bincount(codes[codes >= 0])
        return cls(levels, texts, counts, is_categorical(values), int(counts.sum()), len(levels))

    @property
    def how_many(self) -> str:
        if self.distinct == len(self.levels):
            return f"{self.distinct:,}"
        return f"about {float(f'{self.distinct:.2g}'):,.0f}"

    def mostly(self, pattern: re.Pattern[str]) -> list[str]:
        """The levels that match, if they are most of the levels or hold most of the rows."""
        matches = np.array(
            [len(text) < 60 and bool(pattern.fullmatch(text)) for text in self.texts]
        )
        share = max(matches.mean(), self.counts[matches].sum() / self.counts.sum())
        return [self.texts[j] for j in np.flatnonzero(matches)] if share > 0.5 else []


def find_fault(variable: Variable, values: pd.Series, tally: Tally | None = None) -> Fault | None:
    """Why these values are not plainly a factor. Categories get more trust than text.

    With the `tally` of a whole column, `values` need only be its different ones.
    """
    if values.dtype.kind == "b" or values.isna().all():
        return None
    try:
        tally = tally or Tally.of(values)
    except TypeError:
        return Fault(
            f"{variable.name!r} holds values that are neither numbers nor levels, such as "
            f"{values.dropna().iloc[0]!r}. Convert the column, or leave it out."
        )
    if values.dtype.kind in "mM":
        return _typed_dates(variable, tally)
    if not tally.is_categorical:
        checks = [_dates, _numbers, _row_labels, _many_levels, _missing_marks, _spellings]
    elif len(tally.levels) > FEW_LEVELS:
        checks = [_dates, _numbers, _row_labels, _missing_marks, _spellings]
    else:
        checks = [_row_labels, _missing_marks, _spellings]
    return next(filter(None, (check(variable, tally) for check in checks)), None)


def is_numbers_as_text(tally: Tally) -> bool:
    if not any(isinstance(level, str) for level in tally.levels):
        return False
    if len(tally.levels) > FEW_LEVELS:
        return _have_units(tally.mostly(QUANTITY))
    # Open ranges alone, as in "<=60" and ">60", are the names of bands.
    return any(text[0] not in "<>" for text in tally.mostly(NUMBER))


def _have_units(quantities: list[str]) -> bool:
    """Units are few, and no hyphen joins one to its number, as it does the parts of an id."""
    words = [re.sub(r"[^a-z]", "", text.lower()) for text in quantities]
    joined = sum(bool(re.search(r"\d[-_][A-Za-z]", text)) for text in quantities)
    return len(set(words)) <= FEW_LEVELS and 2 * joined < len(quantities)


def spelling_key(text: str) -> str:
    """What is left of a word without case, spacing, Unicode's variants and a closing stop."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    visible = "".join(letter for letter in letters if letter.isprintable() and letter != " ")
    return visible.rstrip(".,;") or visible


def _as_factor(variable: Variable) -> str:
    return f"If it is a factor, write factor({variable.source})."


def _typed_dates(variable: Variable, tally: Tally) -> Fault:
    days = f"as.numeric({variable.source})"
    return Fault(
        f"{variable.name!r} holds dates or times, such as {tally.texts[0]!r}. Write {days} to "
        f"count days, or leave it out. {_as_factor(variable)}",
        replacement=days,
        left_out_as=DATES,
    )


def _dates(variable: Variable, tally: Tally) -> Fault | None:
    replacement = ""
    if typed := [level for level in tally.levels if isinstance(level, TIMES)]:
        example, advice = str(typed[0]), "Turn it into a number"
    elif written := tally.mostly(DATE):
        example = written[0]
        advice = f"Convert it with pd.to_datetime and write as.numeric({variable.source})"
        # Only this form is safe to read unasked: 01/02/2024 could be in either month.
        days = pd.to_datetime(tally.levels, format="%Y-%m-%d", errors="coerce")
        if days.notna().all() and not tally.is_categorical:
            replacement = f"as.numeric(pd.to_datetime({variable.source}))"
    else:
        return None
    return Fault(
        f"{variable.name!r} holds dates or times, such as {example!r}. {advice}, or leave it out. "
        + _as_factor(variable),
        replacement,
        left_out_as=TEXT_DATES,
    )


def _numbers(variable: Variable, tally: Tally) -> Fault | None:
    if not is_numbers_as_text(tally):
        return None
    odd = [text for text in tally.texts if not FLOAT.fullmatch(text)]
    oddest = [text for text in odd if not NUMBER.fullmatch(text)]
    replacement = ""
    if not odd:
        replacement = f"as.numeric(as.character({variable.source}))"
    elif len(tally.levels) <= FEW_LEVELS and MISSING_MARKS.isdisjoint(odd):
        replacement = f"factor({variable.source})"
    problem = (
        f"is mostly numbers but holds text, such as {(oddest or odd)[0]!r}. Clean it and convert"
        if odd
        else f"holds numbers as text, such as {tally.texts[0]!r}. Convert"
    )
    return Fault(
        f"{variable.name!r} {problem} it with pd.to_numeric. " + _as_factor(variable),
        replacement,
    )


def _row_labels(variable: Variable, tally: Tally) -> Fault | None:
    levels, rows = tally.distinct, tally.rows
    all_differ = levels == rows and rows > 2
    if not all_differ and levels <= max(rows / 2, FEW_LEVELS):
        return None
    return Fault(
        f"{variable.name!r} has {tally.how_many} different values in {rows:,} rows, such as "
        f"{tally.texts[0]!r}, so it looks like row labels. Make it the index, or leave it out. "
        + _as_factor(variable),
        left_out_as=ROW_LABELS,
    )


def _many_levels(variable: Variable, tally: Tally) -> Fault | None:
    if len(tally.levels) <= MOST_UNDECLARED_LEVELS:
        return None
    return Fault(
        f"{variable.name!r} has {tally.how_many} different values, such as "
        f"{tally.texts[0]!r}. If they mark groups of rows, pass it as groups=. "
        + _as_factor(variable)
    )


def _missing_marks(variable: Variable, tally: Tally) -> Fault | None:
    marks = [text for text in tally.texts if text in MISSING_MARKS]
    if not marks:
        return None
    return Fault(
        f"{variable.name!r} has the level {marks[0]!r}, which looks like a missing value. Replace "
        f"it with None. If it is a level, write factor({variable.source})."
    )


def _spellings(variable: Variable, tally: Tally) -> Fault | None:
    first_spelt: dict[str, Any] = {}
    for text, level in zip(tally.texts, tally.levels, strict=True):
        twin = first_spelt.setdefault(spelling_key(text), level)
        if twin is not level:
            is_plain = unicodedata.is_normalized("NFKC", f"{twin}{level}")
            shown = f"{twin!r} and {level!r}" if is_plain else f"{twin!a} and {level!a}"
            return Fault(
                f"{variable.name!r} has the levels {shown}, which look like one word spelt in two "
                f"ways. Merge them with .replace(). If they do differ, write "
                f"factor({variable.source})."
            )
    return None
