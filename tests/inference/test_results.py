"""`fit.results` answers as statsmodels' own formula fits do, or refuses."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import formulaic_select as fs

FORMULA = "stock ~ region + price"


@pytest.fixture(params=["ols", "wls", "poisson"])
def both(request, shop):
    if request.param == "poisson":
        theirs = smf.glm(FORMULA, shop, family=sm.families.Poisson(), var_weights=shop.sales)
        return fs.glm(FORMULA, shop, family="poisson", weights="sales").results, theirs.fit(
            tol=1e-12
        )
    if request.param == "wls":
        theirs = smf.wls(FORMULA, shop, weights=shop.sales)
        return fs.ols(FORMULA, shop, weights="sales").results, theirs.fit()
    return fs.ols(FORMULA, shop).results, smf.ols(FORMULA, shop).fit()


@pytest.mark.parametrize(
    "ask",
    [
        lambda results, new: results.predict(new),
        lambda results, new: results.get_prediction(new).summary_frame(),
        lambda results, new: results.model.fit(cov_type="HC1").get_prediction(new).se_mean,
        lambda results, new: results.model.fit().predict(new),
        lambda results, new: pickle.loads(pickle.dumps(results)).predict(new),
        lambda results, new: [*results.bse, *results.tvalues, results.llf, results.df_model],
    ],
)
def test_frames_are_read_by_name(both, shop, ask):
    new = shop.iloc[:5, ::-1].drop(columns="sales")
    ours, theirs = (np.asarray(ask(results, new)) for results in both)
    np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def test_a_new_rows_interval_follows_its_weight(shop):
    ours = fs.ols(FORMULA, shop, weights="sales").results.get_prediction(shop)
    theirs = smf.wls(FORMULA, shop, weights=shop.sales).fit().get_prediction()
    np.testing.assert_allclose(ours.summary_frame(), theirs.summary_frame())


def test_the_summary_has_the_same_table(both):
    ours, theirs = (str(results.summary().tables[1]) for results in both)
    assert ours == theirs


def test_what_needs_the_terms_refuses(both):
    for ask in both[0].wald_test_terms, lambda: both[0].t_test_pairwise("region"):
        with pytest.raises(fs.FormulaicSelectError, match=r"fit\.anova\(\)"):
            ask()


def test_least_squares_has_its_robust_covariances_and_influence(shop):
    ours, theirs = fs.ols(FORMULA, shop).results, smf.ols(FORMULA, shop).fit()
    for ask in (
        lambda results: results.get_robustcov_results("HC3").bse,
        lambda results: results.get_robustcov_results("HC3").get_prediction(shop).se_mean,
        lambda results: results.get_influence().cooks_distance[0],
    ):
        np.testing.assert_allclose(ask(ours), ask(theirs))
    with pytest.raises(fs.FormulaicSelectError, match=r"fit\.anova\(\)"):
        sm.stats.anova_lm(ours, typ=2)
    with pytest.raises(fs.FormulaicSelectError, match=r"fit\.diagnostics"):
        fs.ols(FORMULA, shop, weights="sales").results.get_influence()


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_offsets_and_gaps(shop, family):
    fit = fs.glm("stock ~ region + offset(log(price))", shop, family=family)
    new = shop[:4].assign(price=[1, np.nan, 3, 4])
    expected = fit.predict(new)
    assert expected.isna().tolist() == [False, True, False, False]
    np.testing.assert_allclose(fit.results.predict(new), expected)
    np.testing.assert_allclose(fit.results.predict(new.to_dict("list")), expected)
    np.testing.assert_allclose(fit.results.get_prediction(new).predicted_mean, expected)


def test_a_callers_offset_counts(shop):
    results = fs.glm(FORMULA, shop, family="poisson").results
    doubled = results.predict(shop, offset=np.full(72, np.log(2)))
    np.testing.assert_allclose(doubled, 2 * results.predict(shop))


def test_a_cubic_in_calendar_years_keeps_its_digits():
    data = pd.DataFrame({"year": np.arange(1990.0, 2020), "y": np.sin(np.arange(30))})
    ours = fs.ols("y ~ year + I(year^2) + I(year^3)", data).results
    theirs = smf.ols("y ~ t + I(t**2) + I(t**3)", data.assign(t=data.year - 2005)).fit()
    leverages = theirs.get_influence().hat_matrix_diag
    np.testing.assert_allclose(ours.get_influence().hat_matrix_diag, leverages, rtol=1e-5)
    errors = theirs.get_prediction().se_mean
    np.testing.assert_allclose(ours.get_prediction(data).se_mean, errors, rtol=1e-5)
