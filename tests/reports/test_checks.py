"""Each check names its fault, with the right rows and numbers, and stays silent on clean data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from tests.helpers import simulated


@pytest.fixture
def clean():
    return simulated(0, 100, [1, 1, 0]).rename(index="r{}".format)


def checks(data, **options):
    return fs.glm("y ~ .", data, **options).checks.to_dict()


@pytest.mark.parametrize("rows, columns", [(15, 2), (40, 6), (500, 3)])
def test_clean_data_raises_none(rows, columns):
    assert not any(checks(simulated(seed, rows, np.ones(columns))) for seed in range(10))


def test_copies_are_counted_and_named_by_label(clean):
    sentence = checks(pd.concat([clean, clean[9:21].set_axis(list("abcdefghijkl"))]))["copies"]
    assert sentence.startswith("12 rows are identical") and "as row a is to row r9," in sentence


def test_costly_columns_are_named_with_their_gaps(clean):
    clean.iloc[:15, 0], clean.iloc[10:40, 1], clean.iloc[99, 2] = np.nan, np.nan, np.nan
    assert checks(clean) == {
        "missing": "Missing values cost 41 of 100 rows, with 30 in x1 and 15 in x0: pass "
        'missing="impute", or leave those columns out.'
    }


def test_no_column_is_blamed_for_a_missing_response(clean):
    clean.iloc[:30, 3], clean.iloc[40:51, 0] = np.nan, np.nan
    assert not checks(clean)


def test_levels_of_fewer_than_three_rows_are_named(clean):
    sentence = checks(clean.assign(g=[*"abbccc", *"d" * 94]))["rare_levels"]
    assert sentence.startswith("Some levels of g (“a” and “b”) have fewer than 3 rows")


@pytest.mark.parametrize("value", [999, 1e9])
def test_a_wild_value_is_named_by_row_and_column(clean, value):
    clean.loc["r37", "x1"] = value
    sentence = fs.forward("y ~ .", clean).checks["influence"]
    assert sentence.startswith("Row r37 dominates the fit, as its x1 is far from")


def test_wild_responses_are_named_though_they_are_little_of_the_rss():
    data = simulated(0, 2000, [1, 1])
    data.loc[[5, 70], "y"] += [13, -16]
    assert checks(data)["influence"].startswith("In rows 70 and 5, y is far from its prediction")


@pytest.mark.parametrize("level", ["a", "z"])
def test_a_row_alone_in_its_level_does_not_dominate(clean, level):
    data = clean.assign(g=["m", "n"] * 50)
    data.loc["r0", ["x0", "g"]] = 9, level
    assert list(checks(data)) == ["rare_levels"]


@pytest.mark.parametrize("convert", [lambda y: 32 - 1.8 * y, lambda y: np.exp(y + 5)])
def test_the_response_in_other_units_is_a_leak_and_leaves_no_stars(clean, convert):
    found = fs.compare("y ~ .", clean.assign(other=convert(clean.y).round(2)), cv=3)
    assert found.forward.inference().p_value.isna().all()
    assert found.checks["leak"].startswith("other is y in other units")
    assert "*" not in str(found) and "response itself" in " ".join(str(found).split())


def test_classes_that_are_cut_from_a_column_are_a_leak(clean):
    even, uneven = (clean.assign(y=clean.x1 > cut) for cut in (0.2, 1.5))
    assert checks(even, family="binomial")["leak"].startswith("x1 alone decides y")
    assert "leak" not in checks(uneven, family="binomial")


def test_classes_that_many_columns_part_are_no_leak(clean):
    is_far = np.arange(len(clean)) % 2 == 0
    far = clean.assign(x0=clean.x0 + 10 * is_far, x1=clean.x1 - 10 * is_far, y=is_far)
    assert set(checks(far, family="binomial").keys()) == {"separation"}


def test_pairs_are_no_rare_levels(clean):
    assert "rare_levels" not in checks(clean.assign(pair=[f"p{row // 2}" for row in range(100)]))


def test_a_very_close_fit_is_no_leak():
    assert not checks(simulated(0, 200, [1, 0], noise=0.01))


def test_a_far_row_that_follows_the_line_is_no_fault(clean):
    fit = fs.ols("y ~ .", clean)
    clean.loc["far"] = [12, 0, 0, fit.params["Intercept"] + 12 * fit.params["x0"]]
    assert not checks(clean)


def test_only_zeros_and_ones_suggest_the_binomial(clean):
    assert list(checks(clean.assign(y=1 * (clean.y > 0)))) == ["binary_response"]
    assert not checks(clean.assign(y=2 * (clean.y > 0)))


def test_separation_names_the_level_and_counts_its_rows(clean):
    data = clean.assign(g=np.resize(list("abcd"), 100))
    data["y"] = (data.y > 0) | (data.g == "c")
    sentence = checks(data[["x0", "g", "y"]], family="binomial")["separation"]
    assert sentence.startswith("Separation: 25 rows can be predicted perfectly from g (c),")


def test_overdispersion_is_pearsons(clean):
    counts = clean.assign(y=np.random.default_rng(0).negative_binomial(3, 0.3, 100))
    fit = smf.poisson("y ~ x0 + x1 + x2", counts).fit(disp=0)
    dispersion = np.sum(fit.resid**2 / fit.predict()) / fit.df_resid
    sentence = checks(counts, family="poisson", vcov="ordinary")["overdispersion"]
    assert f"is {dispersion:.2f} times" in sentence and "quasipoisson" in sentence
    assert not checks(counts, family="poisson")
    assert not checks(counts, family="quasipoisson", vcov="ordinary")


def test_the_section_stands_under_the_summary_and_takes_labels(clean):
    clean.loc["r37", "x1"] = 999
    blocks = fs.compare("y ~ .", clean, cv=3).to_text(labels={"x1": "Age"}).split("\n\n")
    assert blocks[1].startswith("What this shows\n")
    assert blocks[2].startswith("Checks\nRow r37 dominates the fit, as its Age")


def test_an_exposure_without_its_logarithm_is_pointed_out(clean):
    years = np.linspace(1, 9, 100)
    data = clean.assign(y=np.random.default_rng(0).poisson(3 * years), years=years)
    found = fs.glm("y ~ x0 + offset(years)", data, family="poisson").checks
    assert found["offset"].endswith("write offset(log(years)).")
    assert fs.glm("y ~ x0 + offset(log(years))", data, family="poisson").checks.empty


def test_counts_with_an_exposure_are_pointed_to_poisson(shop):
    assert 'family="poisson"' in fs.glm("stock ~ size + offset(log(price))", shop).checks.iloc[0]
    assert fs.glm("sales ~ size + offset(log(price))", shop).checks.empty


def test_rows_of_one_label_are_told_apart_by_position(clean):
    copied = pd.concat([clean, clean[4:16]])
    assert "row r4 (position 100) is to row r4 (position 4)" in checks(copied)["copies"]
    paired = copied.set_axis(pd.MultiIndex.from_arrays([np.arange(112) // 2, np.arange(112) % 2]))
    assert "row (50, 0) is to row (2, 0)" in checks(paired)["copies"]
