"""Which rows a table of several fits has, and which of them it can show."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..errors import FormulaicSelectError, as_names, counted, did_you_mean
from ..render.style import Style
from .glance import Shown
from .words import WORDS

Fits = Mapping[str, Shown]

# A table of more rows than this folds its large terms. If that is not enough, it shows the selected
# coefficients, or else the largest.
MOST_ROWS, MOST_IN_A_REPORT, LARGEST_ROWS = 60, 30, 20


@dataclass(frozen=True, eq=False)
class Aligned:
    """Each fit's tidy frame, with one name for one meaning."""

    frames: Mapping[str, pd.DataFrame]
    selecting: list[str]  # the fits whose terms the data chose

    @classmethod
    def of(cls, fits: Fits, tests: bool) -> "Aligned":
        frames = {name: fit.tidy(tests) for name, fit in fits.items()}
        spellings: dict[tuple[str, ...], tuple[str, str]] = {}
        for name in sorted(frames, key=lambda name: -len(frames[name])):
            frames[name] = _respelt(frames[name], spellings)
        return cls(frames, [name for name, fit in fits.items() if tests and fit.glance.selected])

    @cached_property
    def words(self) -> pd.DataFrame:
        """Of every coefficient, in the order of the largest fit, with each term's together."""
        stacked = pd.concat(
            own[WORDS] for own in sorted(self.frames.values(), key=len, reverse=True)
        )
        words = stacked[~stacked.index.duplicated()]
        keys = {
            "is_slope": words["term"] != "Intercept",
            "term": pd.factorize(words["term"])[0],
            "reference": pd.factorize(words["reference"])[0],
        }
        return words.loc[pd.DataFrame(keys).sort_values(list(keys), kind="stable").index]

    @property
    def estimates(self) -> pd.DataFrame:
        columns = {name: frame["estimate"] for name, frame in self.frames.items()}
        return pd.DataFrame(columns, self.words.index)

    @property
    def selected(self) -> set[str]:
        frames = (self.frames[name] for name in self.selecting)
        return {name for frame in frames for name in frame.index[frame["estimate"] != 0]}

    @property
    def by_size(self) -> list[str]:
        """The slopes, from the largest in standard units."""
        sizes = pd.concat((own["estimate"] * own["unit"]).abs() for own in self.frames.values())
        return list(sizes.dropna().sort_values(ascending=False, kind="stable").index.unique())

    def rows_to_show(
        self, style: Style, of_groups: set[str], most: int
    ) -> tuple[pd.DataFrame, set[str], str]:
        """The words of the coefficients to print, the terms to fold, and a note on the rest.

        `of_groups` are the factors that only mark the groups.
        """
        words = self.words
        folded = set(words["term"][self._named("omit", style.omit)]) if style.omit else set()
        if style.rows is not None:
            asked = pd.Index(self._named("rows", style.rows), dtype=object)
            shown = words.loc[asked.append(words.index[words["term"].isin(folded)]).unique()]
            return shown, folded, _left_off("the ones asked for", len(words) - len(shown))
        folded |= of_groups
        widths = words["term"][~words["term"].isin(folded)].value_counts()
        excess, too_long = widths.sum() - most, []
        for term, width in widths[widths > 1].items():  # the widest first
            if excess > 0:
                too_long.append(term)
                excess -= width - 1
        folded.update(too_long)
        note = f"Too many rows to show: {style.names(too_long, 3)}; see params." if too_long else ""
        if excess <= 0:
            return words, folded, note
        if wanted := self.selected:
            rule = "the selected ones"
        else:
            plain = words.index[~words["term"].isin(folded)]
            largest = [name for name in self.by_size if name in plain][:LARGEST_ROWS]
            wanted = {"Intercept", *largest, *words.index.difference(plain)}
            rule = "the largest in standard units"
        shown = words[words.index.isin(wanted)]
        return shown, folded, f"{note} {_left_off(rule, len(words) - len(shown))}".strip()

    def _named(self, option: str, given: object) -> list[str]:
        terms, names = self.words["term"], []
        for name in as_names(given):
            found = [own for own, term in terms.items() if _parts(name) in map(_parts, (own, term))]
            if not found:
                raise FormulaicSelectError(
                    f"{option} names {name!r}, which is no coefficient or term of this table."
                    + did_you_mean(name, [*terms, *terms.index])
                )
            names += found
        return list(dict.fromkeys(names))


def _respelt(
    frame: pd.DataFrame, spellings: dict[tuple[str, ...], tuple[str, str]]
) -> pd.DataFrame:
    """a:b and b:a are one coefficient. A level that is measured from another reference is not."""
    names = []
    for name, reference in zip(frame.index.tolist(), frame["reference"].tolist(), strict=True):
        spelling, first = spellings.setdefault(_parts(name), (name, reference))
        is_alike = first == reference or _parts(first, " × ") == _parts(reference, " × ")
        names.append(spelling if is_alike else f"{spelling} (reference: {reference})")
    # Two of one fit's names can look alike, if its columns have colons in their names.
    return frame.set_axis(names) if len(set(names)) == len(names) else frame


def _parts(name: str, separator: str = ":") -> tuple[str, ...]:
    """What the spellings of one interaction share."""
    return tuple(sorted(name.split(separator)))


def _left_off(rule: str, count: int) -> str:
    return f"Only {rule} are shown: {counted(count, 'more coefficient')} left off." if count else ""
