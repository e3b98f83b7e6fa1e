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


def test_terms_are_tested_as_in_a_formula_fit(both):
    for ask in (
        lambda results: results.wald_test_terms(scalar=True).table.astype(float),
        lambda results: results.t_test_pairwise("region").result_frame.iloc[:, :4],
    ):
        pd.testing.assert_frame_equal(*map(ask, both), rtol=1e-5)


@pytest.mark.parametrize("weights", [None, "stock"])
def test_sequential_anova_is_that_of_nested_fits(shop, weights):
    formulas = ["1", "price", "price + region", "price * region"]
    rss = [fs.ols(f"sales ~ {terms}", shop, weights=weights).rss for terms in formulas]
    table = sm.stats.anova_lm(fs.ols("sales ~ price * region", shop, weights=weights).results)
    np.testing.assert_allclose(table["sum_sq"], [*-np.diff(rss), rss[-1]])


def test_an_ordinary_fit_gets_plain_statsmodels(shop):
    assert type(fs.ols(FORMULA, shop).results.model) is sm.OLS
    fit = fs.glm(FORMULA, shop, family="poisson")
    assert type(fit.results.model) is sm.GLM
    np.testing.assert_allclose(fit.results.get_distribution().mean(), fit.fittedvalues)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("offset", ["", " + offset(log(price))"])
def test_results_predict_after_their_data_is_removed(shop, family, offset, tmp_path):
    fit = fs.glm(FORMULA + offset, shop, family=family)
    fit.results.save(tmp_path / "fit", remove_data=True)
    np.testing.assert_allclose(sm.load(tmp_path / "fit").predict(shop), fit.fittedvalues)


def test_aliased_columns_predict_but_refuse_tests_of_terms(shop):
    fit = fs.ols("sales ~ price + I(2 * price) + region", shop)
    np.testing.assert_allclose(fit.results.predict(shop), fit.fittedvalues)
    for ask in fit.results.wald_test_terms, lambda: sm.stats.anova_lm(fit.results):
        with pytest.raises(fs.FormulaicSelectError, match=r"fit\.anova\(\)"):
            ask()


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("offset", ["", " + offset(log(price))"])
def test_penalised_results_read_frames_by_name(shop, family, offset):
    fit = fs.ridge(f"stock ~ region + sales{offset}", shop, family=family, penalty=5.0)
    pd.testing.assert_series_equal(fit.results.params, fit.params)
    np.testing.assert_allclose(fit.results.predict(shop.iloc[:, ::-1]), fit.fittedvalues)


@pytest.mark.parametrize(
    ("offset", "keep"), [("", None), ("", "price"), (" + offset(price)", None)]
)
def test_ridge_is_fit_regularized(shop, offset, keep):
    fit = fs.ridge(FORMULA + offset, shop, penalty=5.0, keep=keep)
    model = fs.ols(FORMULA + offset, shop).results.model
    variances = model.exog.var(axis=0) * [name != keep for name in model.exog_names]
    refit = model.fit_regularized(L1_wt=0, alpha=5.0 * variances / 72)
    np.testing.assert_allclose(fit.params, refit.params)
    np.testing.assert_allclose(fit.coefficient_path.iloc[0], refit.params)
    np.testing.assert_allclose(refit.predict(shop.iloc[:, ::-1]), fit.fittedvalues)


def test_least_squares_has_its_robust_covariances_and_influence(shop):
    ours, theirs = fs.ols(FORMULA, shop).results, smf.ols(FORMULA, shop).fit()
    for ask in (
        lambda results: results.get_robustcov_results("HC3").bse,
        lambda results: results.get_robustcov_results("HC3").get_prediction(shop).se_mean,
        lambda results: results.get_influence().cooks_distance[0],
    ):
        np.testing.assert_allclose(ask(ours), ask(theirs))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_offsets_and_gaps(shop, family):
    fit = fs.glm("stock ~ region + offset(log(price))", shop, family=family)
    new = shop[:4].assign(price=[1, np.nan, 3, 4])
    expected = fit.predict(new)
    assert expected.isna().tolist() == [False, True, False, False]
    np.testing.assert_allclose(fit.results.predict(new), expected)
    np.testing.assert_allclose(fit.results.predict(new.to_dict("list")), expected)
    np.testing.assert_allclose(fit.results.get_prediction(new).predicted_mean, expected)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_an_imputed_fit_fills_the_gaps_of_new_rows(shop, family):
    shop.loc[::5, "price"] = np.nan
    fit = fs.glm(FORMULA, shop, family=family, missing="impute")
    np.testing.assert_allclose(fit.results.predict(shop), fit.fittedvalues, equal_nan=False)
    np.testing.assert_allclose(fit.results.get_prediction(shop).predicted_mean, fit.fittedvalues)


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
