"""What every result can do: print itself in four formats, from one document."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from ..errors import as_names, check_choice
from . import html, latex, markdown, text
from .document import Document, Section
from .style import Style

Value = TypeVar("Value")
Sections = dict[str, Callable[[Style], Section | None]]
Labels = Mapping[str, str] | None
Names = Sequence[str] | None


class derived(Generic[Value]):
    """A property that is computed once. Callers get a copy, so that the result cannot change."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.key = compute, f"_{compute.__name__}_value"
        self.__doc__ = compute.__doc__

    def __get__(self, result: Any, owner: type | None = None) -> Value:
        if result is None:
            return self  # type: ignore[return-value]
        if self.key not in vars(result):
            vars(result)[self.key] = self.compute(result)
        value = vars(result)[self.key]
        return copy.deepcopy(value)


class Result(ABC):
    """The four formats share these options.

    labels : dict
        What to print in place of a column, term or coefficient.
    digits : int
        Significant digits of estimates, at least, and decimals of R² and the like.
    caption : str
        The title.
    sections : list of str
        Which of `section_names` to print, in order.
    beneath : {"se", "interval", None}
        What stands under each estimate.
    rows : list of str
        Which coefficients or terms the table of coefficients has, in order.
    """

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _header(self, style: Style) -> list[str]: ...

    @abstractmethod
    def _sections(self) -> Sections:
        """How to make each section. One that gives None has nothing to show."""

    @property
    def section_names(self) -> tuple[str, ...]:
        return tuple(self._sections())

    def to_text(
        self,
        *,
        caption: str | None = None,
        labels: Labels = None,
        digits: int = 3,
        sections: Names = None,
        beneath: str | None = "se",
        rows: Names = None,
    ) -> str:
        """Plain text, at most 100 columns wide."""
        return text.render(self._document(Style(labels, digits, beneath, rows), sections, caption))

    def to_markdown(
        self,
        *,
        caption: str | None = None,
        labels: Labels = None,
        digits: int = 3,
        sections: Names = None,
        beneath: str | None = "se",
        rows: Names = None,
    ) -> str:
        """Markdown with pipe tables."""
        style = Style(labels, digits, beneath, rows)
        return markdown.render(self._document(style, sections, caption))

    def to_html(
        self,
        *,
        caption: str | None = None,
        labels: Labels = None,
        digits: int = 3,
        sections: Names = None,
        beneath: str | None = "se",
        rows: Names = None,
    ) -> str:
        """An HTML fragment."""
        return html.render(self._document(Style(labels, digits, beneath, rows), sections, caption))

    def to_latex(
        self,
        standalone: bool = False,
        caption: str | None = None,
        label: str | None = None,
        *,
        labels: Labels = None,
        digits: int = 3,
        sections: Names = None,
        beneath: str | None = "se",
        rows: Names = None,
    ) -> str:
        """A fragment that needs booktabs and longtable or, if `standalone`, a whole document."""
        document = self._document(Style(labels, digits, beneath, rows), sections, None)
        return latex.render(document, standalone, caption, label)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _document(self, style: Style, chosen: Names, caption: str | None) -> Document:
        makers = self._sections()
        names = as_names(makers if chosen is None else chosen)
        for name in names:
            check_choice("Each of sections", name, makers)
        sections = [section for name in names if (section := makers[name](style))]
        if len(sections) == 1:
            sections = [replace(sections[0], title="")]
        title = self._title() if caption is None else str(caption)
        return Document(title, self._header(style), sections)
