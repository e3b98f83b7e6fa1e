"""Tables of counts, relative weights, trials and dispersion, against expansion and statsmodels."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold

import formulaic_select as fs

PIMA = fs.load_dataset("pima")
TERMS = ["x0", "x1", "x2", "x3", "x4"]


def noisy_counts(seed, rows=120, columns=5, shape=2.0, level=2.0):
    """Only x0 and x1 matter. An infinite `shape` would give Poisson's variance."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    means = np.exp(level + 0.6 * data.x0 - 0.4 * data.x1) * random.gamma(shape, 1 / shape, rows)
    return data.assign(y=random.poisson(means))


@pytest.fixture
def table(shop):
    counts = np.arange(72.0) % 4
    counts[5] = np.nan
    data = shop.assign(n=counts, high=np.where(shop.sales > 8, "yes", "no"))
    data.loc[6, "price"] = np.nan
    return data.set_axis([f"r{row}" for row in range(72)])


def cases_of(table):
    return table.loc[table.index.repeat(table.n.fillna(0).astype(int))].drop(columns="n")


@pytest.fixture
def trials():
    random = np.random.default_rng(3)
    data = pd.DataFrame(random.normal(size=(40, 5)), columns=TERMS)
    sizes = random.integers(1, 60, 40)
    chances = 1 / (1 + np.exp(-data.x0 - random.normal(size=40)))
    successes = random.binomial(sizes, chances)
    return data.assign(s=successes, f=sizes - successes)


@pytest.mark.parametrize(
    ("response", "family"), [("sales", None), ("high", None), ("stock", "poisson")]
)
def test_counts_give_the_fit_of_their_cases_on_the_tables_rows(table, response, family):
    formula, cases = f"{response} ~ scale(price) + region + size", cases_of(table)
    found = fs.glm(formula, table, family=family, counts="n")
    expected = fs.glm(formula, cases, family=family, groups=np.arange(len(cases)))
    pd.testing.assert_frame_equal(found.inference(), expected.inference())
    used = table[(table.n > 0) & table.price.notna()]
    assert found.nobs == used.n.sum() and table[found.used].index.equals(used.index)
    pd.testing.assert_series_equal(found.fittedvalues, found.predict(used), check_names=False)
    pd.testing.assert_frame_equal(
        found.diagnostics, expected.diagnostics.groupby(level=0, sort=False).first()
    )


def test_counts_are_no_candidate_and_carry_weights_groups_and_a_test_set(table):
    table, groups = table.drop(columns="high"), np.arange(72) // 3
    options = {"models": ["full", "forward"], "cv": 3, "weights": "stock"}
    found = fs.cross_validate("sales ~ .", table, counts="n", groups=groups, test=table, **options)
    cases = cases_of(table.assign(g=groups))
    expected = fs.cross_validate("sales ~ .", cases, groups="g", test=cases, **options)
    pd.testing.assert_frame_equal(found.summary, expected.summary)


def test_given_splits_number_the_tables_rows(table):
    train, test = table[:50], table[50:]
    found = fs.cross_validate(
        "sales ~ price", table, counts="n", models="full", cv=[(range(50), range(50, 72))]
    )
    errors = (test.sales - fs.ols("sales ~ price", train, counts="n").predict(test)) ** 2
    assert found.summary["mse"]["full"] == pytest.approx((errors * test.n).sum() / test.n.sum())


@settings(max_examples=8)
@given(st.floats(-8, 8), st.sampled_from(["type", "npreg"]))
def test_the_scale_of_weights_changes_no_selection_or_interval(power, response):
    def search(weights):
        family = "poisson" if response == "npreg" else None
        return fs.backward(f"{response} ~ glu + bp + skin", PIMA, family=family, weights=weights)

    weights = np.linspace(0.5, 3, 200)
    found, expected = search(weights * 10**power).inference(), search(weights).inference()
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4)


def test_the_way_out_for_whole_weights_makes_them_relative():
    with pytest.raises(fs.FormulaicSelectError, match=r"counts='age'.*divide them by their sum"):
        fs.glm("type ~ glu", PIMA, weights="age")
    found = fs.glm("type ~ glu", PIMA, weights=PIMA.age / PIMA.age.sum(), vcov="ordinary")
    weights = PIMA.age / PIMA.age.mean()
    expected = sm.GLM(
        PIMA.type == "Yes", sm.add_constant(PIMA.glu), sm.families.Binomial(), var_weights=weights
    ).fit(tol=1e-12)
    np.testing.assert_allclose([found.params, found.bse], [expected.params, expected.bse], 1e-5)


def test_trials_are_fitted_as_by_statsmodels(trials):
    empty = trials[:1].assign(s=0, f=0)
    found = fs.glm("cbind(s, f) ~ x0 + x1", pd.concat([trials, empty]), vcov="ordinary")
    expected = smf.glm("s + f ~ x0 + x1", trials, family=sm.families.Binomial()).fit(tol=1e-12)
    for fit in found, found.results:
        for name in "params", "bse", "deviance", "aic", "df_resid", "fittedvalues":
            np.testing.assert_allclose(getattr(fit, name), getattr(expected, name), rtol=1e-6)


def test_held_out_trials_score_as_their_cases(trials):
    cases = trials.melt(TERMS, var_name="y", value_name="n")
    options = {"models": "full", "cv": 3}
    found = fs.cross_validate("cbind(s, f) ~ x0", trials, test=trials, **options)
    expected = fs.cross_validate("y ~ x0", cases, counts="n", test=cases, **options)
    scores = ["test_accuracy", "test_auc"]
    pd.testing.assert_frame_equal(found.summary[scores], expected.summary[scores])


def test_quasi_families_have_pearsons_errors(trials):
    counts = noisy_counts(0)
    poisson = smf.glm("y ~ x0", counts, family=sm.families.Poisson()).fit(tol=1e-12)
    binomial = smf.glm("s + f ~ x0", trials, family=sm.families.Binomial()).fit(tol=1e-12)
    for found, plain in (
        (fs.glm("y ~ x0", counts, family="quasipoisson", vcov="ordinary"), poisson),
        (fs.glm("cbind(s, f) ~ x0", trials, family="quasibinomial", vcov="ordinary"), binomial),
    ):
        dispersion = plain.pearson_chi2 / plain.df_resid
        assert found.statistics["dispersion"] == pytest.approx(dispersion) and np.isnan(found.aic)
        for errors in found.bse, found.results.bse:
            np.testing.assert_allclose(errors, plain.bse * np.sqrt(dispersion), rtol=1e-5)


@pytest.mark.parametrize("unit", [1, 1e4])
@pytest.mark.parametrize(
    ("options", "charge"), [({"family": "poisson"}, 2), ({"criterion": "bic"}, np.log(120))]
)
def test_search_by_a_quasi_criterion_equals_brute_force(unit, options, charge):
    data = noisy_counts(1).assign(y=lambda own: own.y / unit)

    def refit(terms):
        x = data[sorted(terms)].assign(one=1.0)
        return sm.GLM(data.y, x, sm.families.Poisson()).fit(tol=1e-14)

    def score(terms):
        return refit(terms).deviance / dispersion + charge * (len(terms) + 1)

    dispersion, inside = refit(TERMS).pearson_chi2 / 114, set(TERMS)
    values = [score(inside)]
    while (best := min((score(inside - {term}), term) for term in inside))[0] < values[-1]:
        inside, values = inside - {best[1]}, [*values, best[0]]
    found = fs.backward("y ~ .", data, **{"family": "quasipoisson"} | options)
    assert set(found.terms) == inside and f"dispersion of {dispersion:.3g}" in str(found)
    np.testing.assert_allclose(found.path["criterion"], values, rtol=1e-6)


def test_only_a_clear_dispersion_and_no_named_criterion_gives_qaic(trials):
    def name(data, **options):
        return fs.forward("y ~ .", data, family="poisson", **options).criterion

    assert name(noisy_counts(0)) == fs.forward("cbind(s, f) ~ .", trials).criterion == "QAIC"
    assert name(noisy_counts(0), criterion="aic") == name(noisy_counts(0, shape=1e9)) == "AIC"
    # Here Pearson's estimate is far below one, only because many means are nearly zero.
    rare = noisy_counts(0, shape=1e9, level=-1).assign(y=lambda own: own.y * (own.x2 > 0))
    assert name(rare) == "AIC"


def test_a_perfect_fit_gives_no_dispersion_to_price_noise_by():
    data = noisy_counts(0).assign(y=lambda own: np.exp(2 + own.x0))
    assert fs.backward("y ~ .", data, family="poisson").params.to_dict() == pytest.approx(
        {"Intercept": 2, "x0": 1}
    )


def test_each_training_set_has_its_own_dispersion():
    data, errors = noisy_counts(2), []
    data.loc[:29, "y"] *= np.tile([0, 6], 15)
    for train, test in KFold(4).split(data):
        means = fs.forward("y ~ .", data.iloc[train], family="poisson").predict(data.iloc[test])
        errors.append(sm.families.Poisson().deviance(data.y.iloc[test], means) / len(test))
    found = fs.cross_validate("y ~ .", data, family="poisson", models="forward", cv=KFold(4))
    np.testing.assert_allclose(found.errors["forward"], errors, rtol=1e-5)


def test_overdispersion_does_not_fill_a_wide_model():
    data = noisy_counts(0, rows=100, columns=150, shape=4.0, level=3.0)
    terms = fs.forward("y ~ .", data, family="poisson").terms
    assert set(terms[:2]) == {"x0", "x1"} and len(terms) <= 3
    assert len(fs.forward("y ~ .", data, family="poisson", criterion="ebic").terms) > 5


def test_no_exposure_predicts_no_events_and_is_no_test(shop):
    formula, new = "stock ~ size + offset(log(price))", shop[:9].assign(price=np.arange(9.0))
    assert fs.glm(formula, shop, family="poisson").predict(new).eq(0).tolist() == [1] + [0] * 8
    found, expected = (
        fs.cross_validate(formula, shop, family="poisson", models="full", cv=2, test=test).summary
        for test in (new, new[1:])
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("x0 ~ x1", {"counts": "x2"}, "whole numbers, 0 or more"),
        ("x0 ~ x1", {"counts": ["a"] * 40}, "must be numbers"),
        ("x0 ~ x1", {"counts": [10**12] * 40}, "cbind"),
        ("s + f ~ x0", {"family": "binomial"}, r"write cbind\(s, f\)"),
        ("cbind(s, -f) ~ x0", {}, "counts of successes and of failures"),
        ("cbind(x1, x2) ~ x0", {}, "counts of successes and of failures"),
        ("cbind(s, 2 * s) ~ x0", {}, "constant"),
        ("cbind(s, f) ~ x0", {"family": "poisson"}, "must be one column"),
        ("I(s > 9) ~ x0", {"family": "quasibinomial"}, "family='binomial'"),
        ("I(s / 1e12) ~ x0", {"family": "poisson"}, "too small"),
        ("s ~ x0 + offset(f + 1)", {"family": "poisson"}, r"offset\(log\(f \+ 1\)\)"),
    ],
)
def test_what_cannot_be_meant_is_refused(trials, formula, options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.glm(formula, trials, **options)


@pytest.mark.parametrize(
    ("formula", "options"),
    [("cbind(s, f) ~ x0", {}), ("x1 ~ x0", {"counts": "s"}), ("x1 ~ x0", {"missing": "impute"})],
)
def test_dask_refuses(trials, formula, options):
    with pytest.raises(fs.FormulaicSelectError, match=r"data\.compute\(\)"):
        fs.glm(formula, dd.from_pandas(trials, npartitions=2), **options)
