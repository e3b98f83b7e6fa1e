"""Where things land on the page."""

import re
import subprocess

import pytest

from formulaic_select.render import html, latex, markdown, text
from formulaic_select.render.document import Document, Indented, Number, Section, Table
from tests.helpers import needs_latex, pdf_text

NOTE = "Every word of this note stays within the width of its table. " * 4
ARTICLE = (
    r"\documentclass[%dpt]{article}\usepackage{booktabs,longtable}\begin{document}%s\end{document}"
)


def factors(count, level="Gentoo", models=1, interval="[−6.44, −1.69]"):
    rows = []
    for factor in range(count):
        rows.append([f"factor{factor} (reference: Adelie)", *[""] * models])
        for _ in range(1 + factor % 3):
            rows.append([Indented(level), *[Number("−4.07", "***")] * models])
            rows.append(["", *[Number(interval)] * models])
    table = Table(["", *["Estimate"] * models], [rows, [["LAST", *[Number("32")] * models]]])
    return Document("Title", [], [Section("", table, notes=[NOTE])])


def words(folder):
    """Each word of the PDF, with its left and right edges in points."""
    boxes = subprocess.check_output(["pdftotext", "-bbox", "paper.pdf", "-"], cwd=folder).decode()
    found = re.findall(r'xMin="([\d.]+)".*?xMax="([\d.]+)".*?>(.*?)</word>', boxes)
    return [(word, float(left), float(right)) for left, right, word in found]


def test_levels_are_indented_in_html_and_markdown():
    document = factors(1, "<b>")
    assert re.search(r"\| &emsp;&lt;b&gt; +\|", markdown.render(document))
    assert re.findall(r'padding-left[^>]*">([^<]*)', html.render(document)) == ["&lt;b&gt;"]


def test_a_wrapped_level_stays_indented_and_its_interval_stays_beneath_the_estimate():
    lines = text.render(factors(1, "long " * 40)).splitlines()
    level = [line for line in lines if "long" in line]
    assert len(level) == 3 and all(line.startswith("  long") for line in level)
    assert "-4.07***" in level[0] and "[-6.44, -1.69]" in level[1]
    assert max(map(len, lines)) <= 100


@needs_latex
@pytest.mark.parametrize("caption", [None, "Caption"])
@pytest.mark.parametrize("count", [2, 30])
def test_a_table_is_centred_and_its_notes_are_as_wide(count, caption, tmp_path):
    pdf_text(latex.render(factors(count), True, caption, None), tmp_path)
    found = words(tmp_path)
    lefts = {word: left for word, left, _ in found}
    note = [(left, right) for word, left, right in found if word in NOTE.split()]
    left, right = min(left for left, _ in note), max(right for _, right in note)
    page_width = float(re.search(r"([\d.]+) x", pdf_info(tmp_path))[1])
    assert left == pytest.approx(lefts["LAST"], abs=0.5) and lefts["Gentoo"] > left + 5
    assert 0 <= page_width - left - right < 30 and left > 150


def pdf_info(folder):
    return subprocess.check_output(["pdfinfo", "paper.pdf"], cwd=folder).decode()


@needs_latex
def test_a_long_table_settles_and_no_page_ends_on_a_heading_or_above_an_interval(tmp_path):
    document = factors(150, "One_and_Half_Story_Finished", interval="[−3.99e−05, 0.000252]")
    (tmp_path / "paper.tex").write_text(latex.render(document, True, "Caption", None))
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    first, second = (subprocess.check_output(command, cwd=tmp_path) for _ in range(2))
    assert b"Overfull" not in first + second and b"Rerun" not in second
    pages = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path)
    *full_pages, _, _ = pages.decode().split("\f")
    assert len(full_pages) > 10
    for page in full_pages:
        *_, last_word, _page_number = page.split()
        assert last_word.endswith("]")


@needs_latex
@pytest.mark.parametrize("points", [10, 11, 12])
@pytest.mark.parametrize("interval", ["[−6.44, −1.69]", "[−0.0668, 0.0238]"])
def test_four_columns_of_intervals_fit_a_plain_article(points, interval, tmp_path):
    fragment = latex.render(factors(2, models=4, interval=interval), False, "Caption", None)
    assert pdf_text(ARTICLE % (points, fragment), tmp_path).count("LAST") == 1
