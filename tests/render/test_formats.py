import html
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.render.style import Style
from tests.helpers import needs_latex, pdf_text, simulated

NAMES = ["5% & #1 {a}_b", r"$x$ ~ ^ \input", "<i>a|b</i>", "[0, 1) *new*", 'a--b "q"', "Größe éñ"]
FORMATS = ["to_text", "to_latex", "to_markdown", "to_html"]


@pytest.fixture(scope="module")
def awkward():
    return fs.compare("y ~ .", simulated(0, 60, np.ones(6)).set_axis([*NAMES, "y"], axis=1))


@pytest.fixture(scope="module")
def report():
    return fs.compare("mpg ~ .", fs.load_dataset("mtcars"))


def in_article(fragment):
    packages = fragment.splitlines()[0].removeprefix("% Needs ")
    body = rf"\begin{{document}}See \ref{{key}}.{fragment}\end{{document}}"
    return rf"\documentclass{{article}}{packages}{body}"


@given(
    st.floats(
        allow_nan=False,
        allow_infinity=False,
        allow_subnormal=False,
        min_value=-1e300,
        max_value=1e300,
    ),
    st.integers(1, 8),
)
@settings(max_examples=300)
def test_a_number_keeps_its_digits_at_any_scale(value, digits):
    text = str(Style(digits=digits).number(value)).replace("−", "-")
    assert float(text) == pytest.approx(value, rel=0.51 * 10.0 ** (1 - digits), abs=0)
    assert not re.fullmatch(r"-0\.?0*", text) and len(text) <= digits + 8


def test_a_share_that_rounds_to_zero_has_no_sign():
    assert str(Style().share(-1e-9)) == "0.000"


def test_decimal_points_line_up(report):
    table = report.forward.to_text(sections="coefficients", beneath="se").split("---\n")[2:4]
    assert (
        len({line.index(".") for part in table for line in part.splitlines() if "." in line}) == 1
    )


def test_html_and_markdown_hold_names_as_text(awkward):
    assert "<i>" not in awkward.to_html() + awkward.to_markdown()
    cells = [
        html.unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", awkward.to_html())
    ]
    rows = [
        re.split(r"(?<!\\)\|", line)
        for line in awkward.to_markdown(sections="coefficients").splitlines()
    ]
    assert {len(row) for row in rows} == {1, 5}  # three models share a column
    firsts = [
        html.unescape(re.sub(r"\\(.)", r"\1", row[1])).strip() for row in rows if len(row) > 1
    ]
    assert set(NAMES) <= set(cells) and set(NAMES) <= set(firsts)


@needs_latex
def test_latex_prints_names_as_typed(awkward, tmp_path):
    text = pdf_text(awkward.to_latex(True, caption="R&D, 100% β $5 中"), tmp_path)
    for name in [*NAMES[:5], "R&D, 100% β $5 [U+4E2D]", "Table 1"]:
        assert name in text


@needs_latex
def test_every_latin_and_greek_letter_compiles(tmp_path):
    letters = [chr(code) for code in [*range(0x180), *range(0x384, 0x3CF), *range(0x2010, 0x2040)]]
    text = fs.ols("y ~ .", simulated(0, 9, [1])).to_latex(True, caption=" ".join(letters))
    assert "Intercept" in pdf_text(text, tmp_path)


@needs_latex
@pytest.mark.parametrize("columns", [3, 70])
def test_a_fragment_fits_a_plain_article_and_can_be_cited(columns, tmp_path):
    fit = fs.backward("y ~ .", simulated(0, 200, np.ones(columns)))
    for sections in None, ["coefficients"]:
        fragment = fit.to_latex(caption="Results", label="key", sections=sections)
        text = pdf_text(in_article(fragment), tmp_path)
        assert "See 1." in text and "Table 1: Results" in text and f"x{columns - 1}" in text


@needs_latex
def test_many_models_and_long_names_stay_on_the_page(tmp_path):
    data = simulated(0, 50, [1e-8, 1e8]).set_axis(["W" * 90, "a long name, " * 9, "y"], axis=1)
    table = fs.table({f"Model number {j} of many": fs.ols("y ~ .", data[j:]) for j in range(9)})
    options = {"digits": 6, "beneath": "interval"}
    assert max(map(len, table.to_text(**options).splitlines())) <= 100
    assert pdf_text(in_article(table.to_latex(**options)), tmp_path).count("Intercept") > 1


@needs_latex
def test_a_name_in_another_script_wraps(tmp_path):
    data = simulated(0, 30, [2]).rename(columns={"x0": "平均每个家庭的年度可支配收入"})
    assert "[U+5E73]" in pdf_text(in_article(fs.compare("y ~ .", data, cv=3).to_latex()), tmp_path)


def test_latex_has_real_minus_signs_and_powers_of_ten():
    text = fs.ols("y ~ .", simulated(0, 30, [-2e-9], noise=1e-15)).to_latex()
    assert r"$-2$ & $.00{\times}10^{-9}$" in text


@pytest.mark.parametrize("method", FORMATS)
def test_labels_reach_interactions_levels_and_sentences(shop, method):
    report = fs.compare("sales ~ log(price) * region + promo", shop)
    text = getattr(report, method)(labels={"price": "Cost", "region": "Area", "sales": "Units"})
    assert not re.search("price|region|sales", text) and "log(Cost):Area" in text


def test_rows_sections_and_intervals(report):
    text = report.to_text(
        sections=["forward", "coefficients"], rows=np.array(["wt", "Intercept"]), beneath="interval"
    )
    assert (
        text.index("add wt") < text.index("\nwt ") < text.index("\nIntercept")
        and "\nqsec" not in text
    )
    low, high = report.backward.inference().loc["wt", ["lower", "upper"]]
    assert f"[{low:.1f}, {high:.1f}]" in text and "9 more coefficients" in text
    error = f"({report.full.bse['wt']:.2f})"
    assert error in report.to_text(beneath="se") and error not in report.to_text(beneath=None)
    assert f"[{low:.2f}, {high:.2f}]" in str(report.backward) and error in str(report.full)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sections": ["coeficients"]}, "mean 'coefficients'"),
        ({"rows": ["Wt"]}, "mean 'wt'"),
        ({"digits": 0}, "digits"),
        ({"beneath": "t"}, "beneath"),
        ({"label": r"x}\bad"}, "LaTeX key"),
    ],
)
def test_bad_options_are_refused(report, options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        report.to_latex(**options)
