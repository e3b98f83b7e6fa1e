"""Robust errors where R has no answer: too little data, many blocks, and the approximate df."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import formulaic_select as fs
from formulaic_select.data import rows
from formulaic_select.inference import anova, covariance
from tests.helpers import simulated


def margins(fit):
    table = fit.inference()
    return table.upper - table.estimate


@pytest.fixture
def panel():
    """Twenty units over ten periods. One unit is treated, in the second half."""
    data = simulated(0, 200, [1, 0]).assign(unit=np.arange(200) % 20, time=np.arange(200) // 20)
    data["chosen"] = 1.0 * (data.unit == 0)
    data["treated"] = data.chosen * (data.time >= 5)
    return data.assign(y=data.y + 3 * data.chosen + 3 * data.treated, site=data.unit % 2)


@pytest.mark.parametrize("lone", ["a", "z"], ids=["as the reference", "as another level"])
def test_a_level_of_one_row_gets_the_pooled_variance(lone):
    data = simulated(0, 60, [1]).assign(g=[lone] + ["m"] * 59)
    data.loc[0, "y"] += 6
    ordinary = smf.ols("y ~ x0 + g", data).fit()
    name = ordinary.params.index[1]
    for fit in fs.ols("y ~ x0 + g", data), fs.backward("y ~ x0 + g", data):
        assert fit.bse[name] == pytest.approx(ordinary.bse[name], rel=0.02)
        assert margins(fit)[name] > 1.96 * ordinary.bse[name]
    fit = fs.ols("y ~ x0 + g", data)
    assert fit.anova().p_value["g"] == pytest.approx(fit.inference().p_value[name], rel=1e-6)


@pytest.mark.parametrize(
    ("others", "term", "groups"),
    [
        ("", "site", "site"),
        ("", "chosen", "unit"),
        ("+ factor(unit) + factor(time)", "treated", "unit"),
    ],
    ids=["two groups", "one treated group", "difference in differences"],
)
def test_what_rests_on_one_group_has_no_error(panel, others, term, groups):
    formula = f"y ~ x0 + x1 {others} + {term}"
    full = fs.ols(formula, panel, groups=groups)
    for fit in full, fs.backward(formula, panel, groups=groups, keep=term):
        table = fit.inference()
        assert (
            np.isnan(fit.bse[term]) and table.loc[term, ["p_value", "lower", "upper"]].isna().all()
        )
        assert table.loc["x0"].notna().all()
    assert full.anova().p_value.isna()[[term, "x0"]].tolist() == [True, False]
    assert "rests on one group" in " ".join(str(full).split())


def test_a_shift_that_rests_on_one_group_has_no_error(panel):
    panel["x0"] += panel.chosen
    panel["y"] = panel.x0 + panel.x1
    report = fs.compare("y ~ x0 + chosen", panel, groups="unit", keep="x0", criterion="bic")
    assert report.backward.terms == ("x0",)
    assert report.bias.loc["backward"].se.isna().all()


def test_entering_every_row_twice_shrinks_no_error():
    data = simulated(0, 100, [1]).assign(g=["z"] + ["m"] * 99)
    once, twice = (fs.ols("y ~ x0 + g", own).bse for own in (data, pd.concat([data, data])))
    np.testing.assert_allclose(twice, once, rtol=0.01)


def test_a_level_whose_rows_all_agree_has_no_error_of_zero():
    data = pd.DataFrame({"g": list("aaabbbbb"), "y": [0, 0, 0, 1, 0, 1, 2, 4.0]})
    fit = fs.ols("y ~ g", data, groups=np.arange(8))
    assert fit.bse.isna().tolist() == [True, False]


@given(st.integers(0, 10**6), st.integers(8, 40))
def test_a_term_of_one_column_has_its_coefficients_p_value(seed, groups):
    data = simulated(seed, 40, [0.3, 0]).assign(lone=np.arange(40) == 39)
    fit = fs.ols("y ~ x0 + x1 + lone", data, groups=np.arange(40) % groups)
    np.testing.assert_allclose(fit.anova().p_value, fit.inference().p_value[1:], rtol=1e-6)


@pytest.mark.parametrize("groups", [None, "stock"])
def test_chunks_of_rows_add_up(shop, monkeypatch, groups):
    def answers():
        fit = fs.ols("sales ~ price + region", shop, groups=groups, weights="price")
        return [*margins(fit), *fit.anova().p_value]

    whole = answers()
    monkeypatch.setattr(rows, "CHUNK_CELLS", 0)
    monkeypatch.setattr(rows, "FEWEST_CHUNK_ROWS", 7)
    np.testing.assert_allclose(answers(), whole)


@pytest.mark.parametrize("groups", [None, np.arange(600) % 60])
def test_the_bound_on_the_degrees_of_freedom_is_safe_and_close(monkeypatch, groups):
    data = np.exp(simulated(0, 600, [1, 0, 0])).assign(g=list("abc") * 200)

    def answers():
        fit = fs.ols("y ~ .", data, groups=groups)
        return margins(fit), fit.anova().df_denominator

    exact_margins, exact_df = answers()
    monkeypatch.setattr(covariance, "MOST_EXACT_WORK", 0)
    monkeypatch.setattr(anova, "MOST_EXACT_WORK", 0)
    wider, fewer = answers()
    assert (wider / exact_margins).between(1 + 1e-9, 1.02).all()
    assert (fewer / exact_df).between(0.85, 1 - 1e-9).all()


def test_few_rows_for_the_rank_get_exact_degrees_of_freedom_whatever_the_work(monkeypatch):
    monkeypatch.setattr(covariance, "MOST_EXACT_WORK", 0)
    data = simulated(0, 24, np.ones(20))
    x = np.column_stack([np.ones(24), data.drop(columns="y")])
    residual_maker = np.eye(24) - x @ np.linalg.pinv(x)
    b = np.linalg.pinv(x)[1] / np.sqrt(np.diag(residual_maker))
    values = np.linalg.eigvalsh(b[:, None] * residual_maker * b)
    fit, df = fs.ols("y ~ .", data), values.sum() ** 2 / np.sum(values**2)
    assert margins(fit)["x0"] == pytest.approx(stats.t.ppf(0.975, df) * fit.bse["x0"])


def test_few_groups_of_many_columns_take_little_memory():
    fit = fs.ols("y ~ .", simulated(0, 700, np.ones(300)), groups=np.arange(700) ** 2 // 10**5)
    tracemalloc.start()
    errors, (_, peak) = fit.bse, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(errors) == 301 and peak < 50e6


def test_with_nothing_to_select_the_interval_is_nearly_the_robust_one(mtcars):
    """The scale is matched at 95%, and the search gets nine tenths of the error rate."""
    kept = fs.forward("mpg ~ wt + hp", mtcars, keep=["wt", "hp"])
    ratio = stats.t.isf(0.9 * 0.025, 29) / stats.t.isf(0.025, 29)
    expected = ratio * margins(fs.ols("mpg ~ wt + hp", mtcars))
    np.testing.assert_allclose(margins(kept), expected, rtol=1e-3)


@pytest.mark.parametrize("vcov", ["robust", "ordinary"])
def test_a_wild_value_that_is_predicted_perfectly_has_no_say_in_a_logistic_error(vcov):
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.normal(0, 10, 500)})
    data["y"] = 1 * (0.1 * data["x"] + random.logistic(size=500) > 0)
    expected = fs.glm("y ~ x", data, family="binomial", vcov=vcov).bse
    data.loc[500] = 999_999_999, 1
    found = fs.glm("y ~ x", data, family="binomial", vcov=vcov).bse
    pd.testing.assert_series_equal(found, expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_an_aliased_level_stays_aliased_when_it_is_separated_too(seed):
    random = np.random.default_rng(seed)
    level = np.r_[random.integers(150, size=1500), 150, 150]
    trait = random.normal(size=151)[level]
    data = pd.DataFrame({"g": level, "trait": trait, "x": random.normal(size=1502)})
    data["y"] = random.poisson(np.exp(2 + 2 * data["x"])) * (level < 150)
    found = fs.glm("y ~ trait + x + factor(g)", data, family="poisson")
    expected = fs.glm("y ~ x + factor(g)", data, family="poisson")
    assert found.df_resid == expected.df_resid
    assert found.bse["x"] == pytest.approx(expected.bse["x"], rel=1e-6)
