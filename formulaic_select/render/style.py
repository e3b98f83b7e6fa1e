"""A reader's choices: how names and numbers are written, and which rows are shown."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..errors import FormulaicSelectError, check_choice, check_count, check_share, listed
from .document import MINUS, Cell, Number

USUAL_STARS, MOST_STARS = (0.05, 0.01, 0.001), 4
MOST_DIGITS = 15
LARGEST_EXPONENT = 709
NEAR_ONE = 0.1  # a ratio's logarithm
NARROW = 0.25  # an interval's width, as a share of its farther end


@dataclass(frozen=True)
class Style:
    labels: Mapping[str, str] | None = None
    digits: int = 3
    beneath: str | None = "auto"
    rows: Sequence[str] | None = None
    omit: Sequence[str] | None = None
    stars: bool | Sequence[float] = True
    exponentiate: bool = False
    statistics: Sequence[str] | None = None
    extra_rows: Mapping[str, Sequence[object]] | None = None
    is_brief: bool = False  # as the default report is
    most_whole_digits: int = 7  # past these, a number takes a power of ten

    def __post_init__(self) -> None:
        check_count("digits", self.digits, 1)
        if self.digits > MOST_DIGITS:
            raise FormulaicSelectError(
                f"digits must be {MOST_DIGITS} or less: a float has no more."
            )
        if self.beneath is not None:
            check_choice("beneath", self.beneath, ("auto", "se", "interval", "p"))
        if self.exponentiate not in (True, False):
            raise FormulaicSelectError("exponentiate must be True or False.")
        if len(self.star_levels) > MOST_STARS:
            raise FormulaicSelectError(f"stars may have at most {MOST_STARS} levels.")
        if not isinstance(self.extra_rows, Mapping | None):
            raise FormulaicSelectError("extra_rows must be a dict from a name to one text a model.")
        if not isinstance(self.labels, Mapping | None):
            raise FormulaicSelectError("labels must be a dict from names to what to print instead.")

    def finer(self) -> "Style":
        """With more digits, for a column whose small changes matter."""
        return replace(self, digits=min(self.digits + 2, MOST_DIGITS))

    def for_column(self, values: Iterable[float]) -> "Style":
        """If one large value takes a power of ten, its neighbours do."""
        has_powers = any(abs(value) >= 10**self.most_whole_digits for value in values)
        return replace(self, most_whole_digits=0) if has_powers else self

    def name(self, name: str) -> str:
        """A name with its label, also where the labelled column is part of it: log(x), x:z."""
        if name in self._labels:
            return self._labels[name]
        return self._parts.sub(lambda match: self._labels[match[2]], name) if self._labels else name

    def has_label(self, name: str) -> bool:
        return name in self._labels

    def on_scale(self, coefficients: Sequence[float]) -> list[float]:
        """As they are, or as ratios."""
        if not self.exponentiate:
            return list(coefficients)
        return [math.inf if value > LARGEST_EXPONENT else math.exp(value) for value in coefficients]

    def for_estimate(self, *coefficients: float) -> "Style":
        """With the digits that tell an estimate and its ends, as ratios, from 1."""
        size = max((abs(value) for value in coefficients if not math.isnan(value)), default=0.0)
        if not (self.exponentiate and 0 < size < NEAR_ONE):
            return self
        zeros = -math.floor(math.log10(size)) - 1
        return replace(self, digits=min(self.digits + zeros, MOST_DIGITS))

    def marks(self, p_value: float) -> str:
        return "*" * sum(p_value < level for level in self.star_levels)

    @cached_property
    def star_levels(self) -> Sequence[float]:
        """From the level of one star down."""
        if not isinstance(self.stars, Iterable) and self.stars in (True, False):
            return USUAL_STARS if self.stars else ()
        if not isinstance(self.stars, Iterable) or isinstance(self.stars, str):
            raise FormulaicSelectError(
                "stars must be True, False or a list of levels, such as [0.1, 0.05, 0.01]."
            )
        for level in self.stars:
            check_share("Each of stars", level)
        return sorted(set(self.stars), reverse=True)

    @property
    def stars_note(self) -> str:
        levels = [f"{'*' * count} p < {own:g}" for count, own in enumerate(self.star_levels, 1)]
        return ", ".join(levels) + "." if levels else ""

    def names(self, names: Iterable[str], most: int = 8) -> str:
        return listed([self.name(name) for name in names], most)

    def number(self, value: float, stars: str = "") -> Cell:
        """A value with `digits` significant digits. A missing one is an empty cell."""
        return "" if math.isnan(value) else Number(self._significant(value), stars)

    def bracketed(self, value: float) -> Cell:
        return "" if math.isnan(value) else Number(f"({self._significant(value)})")

    def interval(self, low: float, high: float) -> Cell:
        if math.isnan(low):
            return ""
        return Number(f"[{self._significant(low)}, {self._significant(high)}]")

    def short_interval(self, low: float, high: float) -> Cell:
        """With a digit fewer, unless it is too narrow to spare one."""
        if self.digits < 3 or not high - low > NARROW * max(abs(low), abs(high)):
            return self.interval(low, high)
        return replace(self, digits=self.digits - 1).interval(low, high)

    def share(self, value: float) -> Cell:
        """A value on the scale of 1, such as R², with `digits` decimals."""
        return self.number(value) if abs(value) >= 10 else fixed(value, self.digits)

    def score(self, value: float) -> Cell:
        """A value whose differences matter more than its size, such as AIC."""
        return fixed(value, max(self.digits - 1, 1))

    def p_value(self, value: float) -> Cell:
        least = 10.0**-self.digits
        return Number(f"<{least:.{self.digits}f}") if value < least else self.share(value)

    def _significant(self, value: float) -> str:
        if value == 0 or math.isinf(value):
            return str(fixed(value, 0))
        scientific = f"{value:.{self.digits - 1}e}"
        exponent = int(scientific.partition("e")[2])
        if not -5 < exponent < max(self.most_whole_digits, self.digits):
            return scientific.replace("-", MINUS)
        return str(fixed(value, max(self.digits - 1 - exponent, 0)))

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {str(name): str(label) for name, label in (self.labels or {}).items()}

    @cached_property
    def _parts(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True)))
        before = r"(?:^|(?<=[:(,*/+^-])|(?<=[,*/+^-] ))"
        return re.compile(rf"{before}(`?)({names})\1(?=$|[:\[),]| ?[*/+^<>=-])")


def fixed(value: float, decimals: int) -> Cell:
    if math.isnan(value):
        return ""
    text = f"{round(value, decimals) + 0.0:.{decimals}f}"  # adding zero turns -0.0 into 0.0
    return Number(text.replace("-", MINUS).replace("inf", "∞"))


def whole(value: float) -> Cell:
    return "" if math.isnan(value) else Number(f"{int(value):,}")


def percent(value: float) -> Cell:
    return "" if math.isnan(value) else Number(f"{value:.0%}")
