"""What every result can do: print itself in four formats, from one document."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import FrozenInstanceError, replace
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, cast

from ..entry import entry_point
from ..errors import FormulaicSelectError, as_names, check_choice, did_you_mean, listed
from ..render import html, latex, markdown, text
from ..render.document import Document, Section
from ..render.style import Style

if TYPE_CHECKING:
    from typing_extensions import Unpack

Value = TypeVar("Value")
Method = TypeVar("Method", bound=Callable[..., str])
Sections = dict[str, Callable[[Style], Section | list[Section] | None]]

OPTIONS_HELP = """

        Parameters
        ----------
        caption : str, optional
            The title or, in LaTeX, the first table's caption.
        sections : list of str or "all", optional
            Which of `section_names` to print, in order. The default is a short report.
        labels : dict, optional
            What to print in place of a column, term or coefficient.
        digits : int, default 3
            Significant digits of estimates, at least, and decimals of R² and the like.
        beneath : {"auto", "se", "interval", "p", None}
            What stands under each estimate. "auto" is the interval in a table with a selected
            model or with ratios, and else the standard error.
        rows : list of str, optional
            Which coefficients or terms the table of coefficients has, in order.
        omit : list of str, optional
            Terms to show as one row, with "Yes" for each model that has them.
        notes : list of str, optional
            Your notes, under the first table, in place of all of ours.
        statistics : list of str, optional
            Which rows stand under the coefficients, by their printed names, such as "n" and "R²".
        extra_rows : dict, optional
            Your own rows after those, each from its name to one text for each model.
        stars : bool or list of float, default True
            The levels are 0.05, 0.01 and 0.001, unless they are given.
        exponentiate : bool, default False
            Print odds ratios or rate ratios in place of coefficients.
"""


class Options(TypedDict, total=False):
    sections: Sequence[str] | None
    labels: Mapping[str, str] | None
    digits: int
    beneath: str | None
    rows: Sequence[str] | None
    omit: Sequence[str] | None
    notes: Sequence[str] | None
    statistics: Sequence[str] | None
    extra_rows: Mapping[str, Sequence[object]] | None
    stars: bool | Sequence[float]
    exponentiate: bool


class derived(Generic[Value]):
    """A property that is computed once. Callers get a copy, so that the result cannot change."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.key = entry_point(compute), f"_{compute.__name__}_value"
        self.__doc__ = compute.__doc__

    def __get__(self, result: Any, owner: type | None = None) -> Value:
        if result is None:
            return cast(Value, self)  # read from the class, as help() does
        if self.key not in vars(result):
            vars(result)[self.key] = self.compute(result)
        return copy.deepcopy(vars(result)[self.key])


def _with_options(method: Method) -> Method:
    method.__doc__ = f"{method.__doc__}{OPTIONS_HELP}"
    return method


class Result(ABC):
    """A result prints as text, shows as HTML in a notebook, and cannot be changed."""

    _on_request: tuple[str, ...] = ()  # the sections that the default leaves out

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _header(self, style: Style) -> list[str]: ...

    @abstractmethod
    def _sections(self) -> Sections:
        """How to make each section. One that gives None has nothing to show."""

    @property
    def section_names(self) -> tuple[str, ...]:
        """What the option `sections` can name."""
        return tuple(self._sections())

    @_with_options
    def to_text(self, *, caption: str | None = None, **options: "Unpack[Options]") -> str:
        """Plain text, at most 100 columns wide."""
        return text.render(self._printing(caption, **options))

    @_with_options
    def to_markdown(self, *, caption: str | None = None, **options: "Unpack[Options]") -> str:
        """Markdown with pipe tables."""
        return markdown.render(self._printing(caption, **options))

    @_with_options
    def to_html(self, *, caption: str | None = None, **options: "Unpack[Options]") -> str:
        """An HTML fragment."""
        return html.render(self._printing(caption, **options))

    @_with_options
    def to_latex(
        self,
        standalone: bool = False,
        caption: str | None = None,
        label: str | None = None,
        **options: "Unpack[Options]",
    ) -> str:
        """A fragment that needs booktabs and longtable or, if `standalone`, a whole document.

        `label` is the LaTeX key of the first table.
        """
        is_for_paper = caption is not None or label is not None
        document = self._printing(None, is_for_paper, **options)
        return latex.render(document, standalone, caption, label)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return self.to_text()

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise FrozenInstanceError(f"A result cannot be changed, so {name} cannot be set.")
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        design = vars(self).get("_design")
        if design and not design.is_in_memory:
            self.to_text(sections="all")  # a pickle keeps no Dask frame, so it is read now
        return vars(self)

    def _repr_html_(self) -> str:
        return self.to_html()

    def _ask_rows(self) -> None:
        """Ask for all that the sections will read from the rows, so that they share a pass."""
        return

    def _asked_for(self, sections: Sequence[str] | None) -> Sequence[str]:
        if sections is None:
            return [name for name in self.section_names if name not in self._on_request]
        if (names := as_names(sections)) == ["all"]:
            return self.section_names
        for name in names:
            check_choice("Each of sections", name, self.section_names)
        return names

    @entry_point
    def _printing(
        self,
        caption: str | None,
        is_for_paper: bool = False,
        /,
        sections: Sequence[str] | None = None,
        notes: Sequence[str] | None = None,
        **choices: Any,
    ) -> Document:
        _check_options(choices)
        style, makers = Style(**choices, is_brief=sections is None), self._sections()
        names = self._asked_for(sections)
        self._ask_rows()
        made = {name: own for name in names if (own := makers[name](style))}
        shown = [part for own in made.values() for part in _as_list(own)]
        if is_for_paper and list(made) == ["checks", "coefficients"]:  # one table can float
            checks, table = shown
            shown = [replace(table, notes=[*table.notes, *checks.text])]
        if notes is not None:
            shown = _with_notes(shown, notes)
        if len(shown) == 1:
            shown = [replace(shown[0], title="")]
        title = self._title() if caption is None else str(caption)
        # A lone table for a paper has the header among its notes, which the user's replace.
        has_own_notes_only = is_for_paper and len(shown) == 1 and notes is not None
        return Document(title, [] if has_own_notes_only else self._header(style), shown)


def _check_options(given: Iterable[str]) -> None:
    known = list(Options.__annotations__)
    for name in given:
        if name in ("standalone", "label"):
            raise FormulaicSelectError(f"Only to_latex has {name!r}.{did_you_mean(name, known)}")
        if name not in known:
            advice = did_you_mean(name, [*known, "caption", "standalone"])
            advice = advice or f" The options are {listed(known, len(known))}."
            raise FormulaicSelectError(f"There is no option {name!r}.{advice}")


def _as_list(made: Section | list[Section]) -> list[Section]:
    return made if isinstance(made, list) else [made]


def _with_notes(sections: list[Section], notes: Sequence[str]) -> list[Section]:
    holder = next((own for own in sections if own.table), sections[0] if sections else None)
    return [replace(own, notes=as_names(notes) if own is holder else []) for own in sections]
