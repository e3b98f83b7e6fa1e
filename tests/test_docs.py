"""Every Python block in the docs runs, and a text block right after one is what it prints."""

import inspect
import re

import pytest

import formulaic_select as fs
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows_and_links_lead_somewhere(
    page, capsys, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__docs__"}
    for code, shown in EXAMPLE.findall(text):
        exec(code, names)
        printed = capsys.readouterr().out
        if shown:
            assert list(map(str.rstrip, printed.splitlines())) == shown.splitlines()
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_api_page_lists_every_name_and_option():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in set(fs.__all__) - {"FormulaicSelectError"}:
        line = next(line for line in text.splitlines() if line.startswith(f"| `{name}("))
        options = re.findall(r"\w+", re.sub(r"=[^,)]+", "", line.split("`")[1]))[1:]
        assert options == list(inspect.signature(getattr(fs, name)).parameters)
