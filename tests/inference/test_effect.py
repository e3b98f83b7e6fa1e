import numpy as np
import pytest
import statsmodels.formula.api as smf

import formulaic_select as fs
from tests.helpers import simulated


@pytest.fixture
def trial():
    """x0 drives the exposure d, x1 the response, and x2 only the exposure's highest level."""
    data, random = simulated(0, 300, [0, 1, 0, 0, 0]), np.random.default_rng(1)
    data["d"] = data.x0 + random.normal(size=300)
    data["arm"] = np.where(data.d > 0, "b", "a")
    data.loc[data.x2 + random.normal(size=300) > 1, "arm"] = "c"
    return data


def words(result):
    return " ".join(str(result).split())


def test_the_controls_are_those_of_two_searches(trial):
    data = trial.drop(columns="arm")
    found = fs.effect("y ~ .", data, of="d", criterion="bic", keep="x4")
    assert found.controls == ("x0", "x1", "x4")
    expected = smf.ols("y ~ x0 + x1 + x4 + d", data).fit(cov_type="HC2")
    assert (found.params["d"], found.bse["d"]) == pytest.approx((expected.params.d, expected.bse.d))
    table = found.estimates.loc["d"]
    assert table.controls["forward"] == ("x1", "x4") and table.controls["unadjusted"] == ()
    assert table.estimate["unadjusted"] == pytest.approx(smf.ols("y ~ d", data).fit().params.d)
    assert table.upper["double_selection"] == found.inference().upper["d"]


def test_every_level_of_a_factor_brings_its_controls(trial):
    found = fs.effect("y ~ . - d", trial, of="arm", criterion="bic")
    assert found.controls == ("x0", "x1", "x2")
    assert list(found.params.index) == ["arm[T.b]", "arm[T.c]"]
    assert "arm: c against a" in words(found)


@pytest.mark.parametrize("columns", [10, 150])
def test_it_covers_where_one_search_does_not(columns):
    hits = []
    for seed in range(30):
        data, random = simulated(seed, 100, np.zeros(columns)), np.random.default_rng(seed + 99)
        data["d"] = data.x0 + data.x1 + 0.3 * random.normal(size=100)
        data["y"] += 0.3 * (data.x0 + data.x1)
        found = fs.effect("y ~ .", data, of="d", criterion="ebic")
        single = fs.forward("y ~ .", data, keep="d", criterion="ebic").inference(method="naive")
        hits.append(
            [table.lower["d"] < 0 < table.upper["d"] for table in (found.inference(), single)]
        )
    double, single = np.mean(hits, axis=0)
    assert double >= 0.85 and single <= 0.3


def test_the_table_and_the_plot_show_the_estimates(mtcars):
    found = fs.effect("mpg ~ .", mtcars, of="am")
    table, axes = found.estimates.loc["am"], found.plot().axes[0]
    assert "am Unadjusted 7.24*** [3.29, 11.2] none" in words(found)
    assert "Double selection 2.67 [-1.93, 7.27] 5 terms" in words(found)
    assert "Double selection 2.67 [-1.93, 7.27]" in words(fs.compare("mpg ~ .", mtcars, keep="am"))
    np.testing.assert_allclose(axes.lines[0].get_xdata(), table.estimate)
    ends = np.array(axes.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(ends, table[["lower", "upper"]])
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels[::2] == [
        "Unadjusted (0 controls)", "Forward (3 controls)", "Double selection (5 controls)"
    ]  # fmt: skip


def test_a_missing_interval_is_explained(trial):
    sites = np.arange(300) % 10
    lone = fs.effect("y ~ x1 + d", trial.assign(d=1.0 * (sites == 0)), of="d", groups=sites)
    assert lone.inference().p_value.isna().all() and "cannot give an error" in words(lone)


def test_a_slope_beside_its_interaction_is_not_shown_as_the_effect(mtcars):
    text = words(fs.compare("mpg ~ wt * am + qsec", mtcars, keep="am"))
    section = text[text.index("The effect of the kept terms") : text.index("Paths")]
    assert "Models with wt:am are left out" in section and "Backward" not in section
    with pytest.raises(fs.FormulaicSelectError, match="cannot be held fixed"):
        fs.effect("mpg ~ wt * am", mtcars, of="am")


@pytest.mark.parametrize("exposure", ["treated", "arm"])
def test_controls_that_determine_the_exposure_or_one_level_are_refused(trial, exposure):
    data = trial.assign(untreated=1.0 * (trial.arm == "a"), treated=1.0 * (trial.arm != "a"))
    with pytest.raises(fs.FormulaicSelectError, match="determine it exactly"):
        fs.effect(f"y ~ {exposure} + untreated + x1", data, of=exposure)


def test_the_exposure_is_never_imputed(shop):
    shop.loc[::6, "price"], shop.loc[1::5, "region"] = np.nan, None
    found = fs.effect("sales ~ .", shop, of="price", missing="impute")
    expected = fs.effect("sales ~ .", shop.dropna(subset="price"), of="price", missing="impute")
    np.testing.assert_allclose(found.inference(), expected.inference())
    assert "60 used" in str(found)
