"""Intervals at 90%, against responses of known noise."""

import numpy as np
import pytest
from scipy import stats

import formulaic_select as fs
from tests.helpers import simulated

MARGIN = stats.norm.ppf(0.95)


def band(fit, new):
    table = fit.predict_interval(new, level=0.9)
    inside = new.y.between(table.lower, table.upper)
    return table.assign(inside=inside, margin=table.upper - table.prediction)


@pytest.mark.parametrize("model", [fs.ols, fs.backward, fs.ridge, fs.lasso])
def test_equal_noise_gets_the_textbook_width(model):
    data = simulated(0, 3100, [1, 1, 0], noise=2)
    table = band(model("y ~ .", data[:3000]), data[3000:])
    assert table.margin.mean() == pytest.approx(2 * MARGIN, rel=0.04)
    np.testing.assert_allclose(table.prediction - table.lower, table.margin)


def test_the_search_is_allowed_for():
    samples = [simulated(seed, 560, np.zeros(30)) for seed in range(6)]
    fits = [fs.forward("y ~ .", data[:60], criterion="aic") for data in samples]
    tables = [band(fit, data[60:]) for fit, data in zip(fits, samples, strict=True)]
    assert 0.87 < np.mean([table.inside.mean() for table in tables]) < 0.96


@pytest.mark.parametrize("source", ["x0", "x1"], ids=["the prediction", "another column"])
def test_the_width_follows_the_noise(source):
    """One width for all rows covers 0.65 of the noisiest, and all of the quietest."""
    data = simulated(0, 6000, [0, 0])
    data["y"] = 5 * data.x0 + data.y * np.exp(0.5 * data[source])
    inside = band(fs.ols("y ~ .", data[:2000]), data[2000:]).inside
    assert 0.8 < inside[data[source] > 1].mean() < 0.95
    assert 0.85 < inside[data[source] < -1].mean() < 0.97


def test_far_from_the_rows_the_width_grows_with_the_slopes_error():
    data = simulated(0, 1200, [0.01, 5])
    fit, new = fs.ols("y ~ .", data), data[:2].assign(x0=[0, 300], x1=0)
    textbook = fit.results.get_prediction(new).se_obs * MARGIN
    np.testing.assert_allclose(band(fit, new).margin, textbook, rtol=0.3)


def test_a_rows_weight_sets_its_width_if_it_is_given():
    data = simulated(0, 6000, [0]).assign(w=[1, 9] * 3000)
    data["y"] = data.x0 + data.y / np.sqrt(data.w)
    fit, new = fs.ols("y ~ x0", data[:3000], weights="w"), data[3000:]
    margins = band(fit, new).margin.groupby(new.w).mean()
    np.testing.assert_allclose(margins, [MARGIN, MARGIN / 3], rtol=0.06)
    assert band(fit, new.drop(columns="w")).inside.mean() == pytest.approx(0.9, abs=0.02)


def test_weights_that_say_nothing_of_the_noise_are_found_out():
    data = simulated(0, 6000, [1]).assign(w=[1, 9] * 3000)
    inside = band(fs.ols("y ~ x0", data[:3000], weights="w"), data[3000:]).inside
    np.testing.assert_allclose(inside.groupby(data.w).mean(), 0.9, atol=0.03)


def test_new_groups_are_covered():
    """Fifteen columns and the noise are nearly constant in a group, so rows would be easy."""
    shares = []
    for seed in range(6):
        data = simulated(seed, 230, np.zeros(15)).loc[np.repeat(np.arange(230), 5)]
        data += 0.05 * np.random.default_rng(seed).normal(size=data.shape)
        groups, data = data.index[:150].to_numpy(), data.reset_index(drop=True)
        shares.append(band(fs.ols("y ~ .", data[:150], groups=groups), data[150:]).inside.mean())
    assert np.mean(shares) > 0.86


def test_sizes_do_not_flatter_the_errors_that_they_were_fitted_to():
    samples = [simulated(seed, 1200, np.zeros(300)) for seed in range(3)]
    shares = [band(fs.ridge("y ~ .", d[:200], penalty=1e5), d[200:]).inside.mean() for d in samples]
    assert np.mean(shares) == pytest.approx(0.9, abs=0.03)


def test_gaps_offsets_and_models_without_terms(shop):
    shop = shop.rename(columns={"sales": "y"})
    fit = fs.ols("y ~ region + offset(price)", shop, weights="stock")
    new = shop[:4].assign(price=[1, np.nan, 3, 4], stock=[5, 5, 0, 5])
    table = band(fit, new)
    assert table.margin.isna().tolist() == [False, True, True, False]
    np.testing.assert_allclose(
        table.iloc[3, :3].astype(float), band(fit, new[3:]).iloc[0, :3].astype(float)
    )
    assert band(fit, new[:0]).empty and band(fit, new[1:2]).margin.isna().all()
    with np.errstate(all="raise"):
        assert 0.88 < band(fs.ols("y ~ 1", shop), shop).inside.mean() < 0.96


def test_a_perfect_fit_has_no_width(mtcars):
    data = mtcars.assign(y=2.0 * mtcars.cyl)
    assert band(fs.ols("y ~ cyl + wt", data), data).margin.max() < 1e-9


def test_too_few_groups_for_the_level_are_refused(mtcars):
    fit = fs.ols("mpg ~ wt", mtcars, groups=np.arange(32) % 9)
    assert fit.predict_interval(mtcars, 0.9).notna().all(axis=None)
    with pytest.raises(fs.FormulaicSelectError, match=r"9 independent.*takes 19.*0\.9 or less"):
        fit.predict_interval(mtcars)
