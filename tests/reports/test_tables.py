"""The table of coefficients, read back from each format."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from tests.helpers import needs_latex, pdf_text, simulated


@pytest.fixture(params=["text", "markdown", "html", pytest.param("latex", marks=needs_latex)])
def read(request, tmp_path):
    """The words and numbers that a reader sees, with one space between them."""

    def seen(result, **options):
        if request.param == "latex":
            text = pdf_text(result.to_latex(standalone=True, **options), tmp_path)
            text = re.sub(r"(?<=\d) ?\. ?(?=\d)", ".", text).replace("R2", "R²")
        else:
            text = getattr(result, f"to_{request.param}")(**options)
        if request.param == "html":
            text = re.sub("<[^>]*>", " ", re.sub("</?span[^>]*>", "", text))
        text = html.unescape(text).replace("\\", "").replace("|", " ")
        return " ".join(text.replace("−", "-").replace("∗", "*").split())

    return seen


def prose(result, **options):
    return " ".join(result.to_text(**options).split())


def test_a_papers_table(shop, read):
    fits = {"A": fs.ols("sales ~ region + size", shop), "B": fs.ols("sales ~ 0 + price", shop)}
    options = {"omit": ["size"], "notes": ["Source: ours."], "labels": {"region": "Area"}}
    text = read(fs.table(fits), stars=False, **options)
    north, error = fits["A"].params["region[T.north]"], fits["A"].bse["region[T.north]"]
    assert f"Area (reference: east) north {north:.2f} ({error:.3f}) west" in text
    assert "size Yes price" in text and "small" not in text and "Source: ours." in text
    assert f"Uncentred R² {fits['B'].rsquared:.3f}" in text
    assert "*" not in text and "parentheses" not in text


def test_odds_ratios_have_their_intervals(shop, read):
    fit = fs.glm("promo ~ sales", shop, family="binomial")
    ratio, lower, upper = np.exp(fit.inference().loc["sales", ["estimate", "lower", "upper"]])
    text = read(fit, exponentiate=True, stars=False)
    assert f"sales {ratio:.2f} [{lower:.2f}, {upper:.2f}]" in text and "Odds ratios." in text


def test_a_ratios_standard_error_is_by_the_delta_method(shop):
    fit = fs.glm("promo ~ sales", shop, family="binomial")
    error = np.exp(fit.params["sales"]) * fit.bse["sales"]
    assert f"({error:.3f})" in prose(fit, exponentiate=True, beneath="se")


def test_other_references_get_other_rows_and_a_note(shop):
    other = shop.assign(region=pd.Categorical(shop.region, ["west", "north", "east"]))
    fits = {"A": fs.ols("sales ~ region", shop), "B": fs.ols("sales ~ region", other)}
    text = prose(fs.table(fits), beneath=None, stars=False)
    first, second = (fit.params["region[T.north]"] for fit in fits.values())
    assert f"region (reference: east) north {first:.2f} west" in text
    assert f"region (reference: west) north {second:.2f} east" in text
    assert "differ in the reference of region" in text
    assert fs.table(fits).coefficients.drop("Intercept").count(axis=1).max() == 1
    assert "differ in" not in prose(fs.table({"A": fits["A"], "B": fits["A"]}))


def test_a_long_table_folds_its_widest_factor_only():
    data = simulated(0, 400, [1]).assign(firm=np.arange(400) % 80, year=np.arange(400) % 7)
    text = prose(fs.ols("y ~ factor(firm) + factor(year) + x0", data))
    assert "factor(firm) Yes factor(year) (reference: 0) 1 " in text and " x0 " in text
    assert "Too many rows to show: factor(firm);" in text


def test_omit_takes_either_spelling_and_goes_with_rows(shop):
    fit = fs.ols("sales ~ price + region * size", shop)
    text = prose(fit, rows=["price"], omit=["size:region"])
    assert "region:size Yes" in text and "north" not in text


def test_a_missing_error_is_given_its_true_cause(shop):
    sold = shop.assign(promo=shop.promo | (shop.region == "west"))
    text = prose(fs.glm("promo ~ price + region", sold, family="binomial"))
    assert "No finite estimate for region (west), because of separation" in text
    assert "No error for" not in text
    text = prose(
        fs.ols("sales ~ price + region", shop, groups="region"), rows=["Intercept", "region"]
    )
    assert (
        "for the intercept and region (north and west): an estimate that rests on one group" in text
    )
    text = prose(fs.ols("sales ~ price + I(2 * price)", shop))
    assert "I(2 * price) aliased" in text and "No error for" not in text


def test_each_models_kind_of_error_is_named(shop):
    fits = {vcov: fs.ols("sales ~ price", shop, vcov=vcov) for vcov in ("robust", "ordinary")}
    table = fs.table({"A": fits["robust"], "B": fits["ordinary"], "C": fits["robust"]})
    assert "in parentheses: robust (HC2) for A and C; ordinary for B." in prose(table)


def test_models_of_one_sample_share_a_line_of_the_header(shop):
    whole, part = fs.ols("sales ~ price", shop), fs.ols("sales ~ price", shop[:50])
    lines = str(fs.table({"A": whole, "B": part, "C": whole})).splitlines()
    assert lines[2].startswith("A and C. Response: sales. Rows: 72") and "Rows: 50" in lines[3]


def test_a_captioned_table_floats_with_its_checks_or_with_the_users_notes_alone(mtcars):
    fit = fs.ols("mpg ~ wt + factor(carb)", mtcars)
    floating = fit.to_latex(caption="Fuel").partition(r"\begin{table}")[2]
    assert "too few to estimate" in floating and "Rows: 32" in floating
    own = fit.to_latex(caption="Fuel", notes=["Mine."])
    assert r"\begin{table}" in own and "Mine." in own
    assert "too few" not in own and "Rows: 32" not in own


def test_a_ratio_near_one_gets_the_digits_that_show_it():
    pima = fs.load_dataset("pima")
    fit = fs.glm("type ~ glu", pima.assign(glu=30 * pima.glu))
    estimate, _, lower, upper = np.exp(fit.inference().loc["glu"])
    text = fit.to_text(exponentiate=True)
    assert f"{estimate:.4f}***" in text and f"[{lower:.4f}, {upper:.4f}]" in text


def test_aliasing_in_a_folded_term_is_still_told(shop):
    fit = fs.ols("sales ~ north + region", shop.assign(north=shop.region == "north"))
    assert "left out: region (north)." in fit.to_text(omit=["region"])


def test_a_glm_without_a_constant_is_measured_from_even_odds():
    fit = fs.glm("type ~ 0 + glu", fs.load_dataset("pima"))
    assert fit.rsquared == pytest.approx(1 - fit.deviance / (400 * np.log(2)))
    assert fit.rsquared == pytest.approx(0.0285, abs=5e-5)  # as in R
