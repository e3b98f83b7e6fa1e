"""Gaps in the predictors, new levels, and predictions on the original scale."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.formula.design import imputer
from formulaic_select.formula.design.construction import learn_spec
from formulaic_select.formula.design.imputer import Imputer
from formulaic_select.formula.syntax.translate import Variable

COVARIANCE = 0.8 ** np.abs(np.subtract.outer(range(4), range(4)))


def correlated(seed, rows):
    """y is the sum of a, b, c and d, with noise of variance 1."""
    random = np.random.default_rng(seed)
    x = random.multivariate_normal(np.zeros(4), COVARIANCE, rows)
    return pd.DataFrame(x, columns=list("abcd")).assign(y=x.sum(axis=1) + random.normal(size=rows))


def with_gaps(data, names, share, seed=0):
    random = np.random.default_rng(seed)
    return data.assign(**{n: data[n].mask(random.random(len(data)) < share) for n in names})


def test_a_gap_gets_its_true_conditional_mean_and_variance():
    data = correlated(0, 20_000)
    x = with_gaps(data, "ac", 0.3).assign(b=data.b.mask(data.d > 0.5))[list("abcd")].to_numpy()
    learnt, row = Imputer.learn(x), np.array([[np.nan, 1.0, np.nan, -1.0]])
    gaps, known, slopes = [0, 2], [1, 3], np.array([1.0, 5.0, -2.0, 5.0])
    regression = np.linalg.solve(COVARIANCE[known][:, known], COVARIANCE[known][:, gaps]).T
    np.testing.assert_allclose(learnt.fill(row)[0, gaps], regression @ [1, -1], atol=0.04)
    left = COVARIANCE[gaps][:, gaps] - regression @ COVARIANCE[known][:, gaps]
    expected = slopes[gaps] @ left @ slopes[gaps]
    assert learnt.variances(np.isnan(row), slopes)[0] == pytest.approx(expected, rel=0.06)


@given(st.integers(0, 99), st.integers(2, 40), st.integers(1, 12))
@settings(max_examples=25, derandomize=True, deadline=None)
def test_each_row_is_filled_as_it_would_be_alone(seed, rows, width):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width)).cumsum(axis=1)
    x[random.random(x.shape) < 0.3] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imputer, "BLOCK_WIDTHS", (5, 5))
        patch.setattr(imputer, "BATCH_CELLS", 4)
        learnt = Imputer.learn(x)
        filled = learnt.fill(x)
    np.testing.assert_allclose(filled, np.vstack([learnt.fill(row[None]) for row in x]), atol=1e-9)
    assert np.isfinite(filled).all() and np.array_equal(filled[~np.isnan(x)], x[~np.isnan(x)])


def test_the_response_is_never_read():
    data = with_gaps(correlated(0, 100), "ab", 0.3)
    designs = [
        learn_spec("y ~ .", d, missing="impute").x for d in (data, data.assign(y=-(data.y**2)))
    ]
    np.testing.assert_array_equal(*designs)


def test_slopes_stay_true_with_a_factor_and_an_interaction():
    data = correlated(1, 20_000)
    data = data.assign(g=np.where(data.b > 0, "high", "low"), y=data.y + data.a * (data.b <= 0))
    fit = fs.ols("y ~ a * g + b + c + d", with_gaps(data, "ag", 0.25), missing="impute")
    np.testing.assert_allclose(fit.params, [0, 1, 0, 1, 1, 1, 1], atol=0.1)


@pytest.mark.parametrize(
    ("formula", "share", "missing", "imputes"),
    [
        ("y ~ .", 0.1, None, False),
        ("y ~ .", 0.4, None, True),
        ("y ~ .", 0.4, "drop", False),
        ("y ~ a + b + c", 0.4, None, False),
    ],
)
def test_the_default_imputes_only_to_save_most_rows_under_the_dot(formula, share, missing, imputes):
    data = with_gaps(correlated(0, 200), "abc", share)
    sample = learn_spec(formula, data, missing=missing).sample
    assert len(sample.index) == (200 if imputes else len(data.dropna()))
    assert sample.imputed == (data[list("abc")].isna().sum().to_dict() if imputes else {})


def test_what_is_no_predictor_is_never_imputed():
    data = with_gaps(correlated(0, 200).assign(w=1.0, g=np.arange(200) // 5), "aywgd", 0.1)
    fit = fs.ols("y ~ a + offset(d)", data, weights="w", groups="g", missing="impute")
    np.testing.assert_array_equal(fit.used, data[list("ywgd")].notna().all(axis=1))


@pytest.mark.parametrize("variable", [Variable("a"), Variable("g")])
def test_an_observed_predictor_costs_its_rows(variable):
    data = with_gaps(correlated(0, 200).assign(g=["p", "q"] * 100), "abg", 0.2)
    sample = learn_spec("y ~ .", data, missing="impute", observed=[variable]).sample
    np.testing.assert_array_equal(sample.complete, data[variable.name].notna())
    assert set(sample.imputed) == set("abg") - {variable.name}


def test_mostly_empty_columns():
    data = correlated(0, 100).assign(pool=["good", "fair", None, None, None] * 20)
    data = data.assign(tick=["yes", None, None, None] * 25, d=data.d[:30])
    fit = fs.ols("y ~ .", data)
    filled = data.drop(columns="d").fillna({"pool": "none", "tick": "z"})
    np.testing.assert_allclose(fit.params, fs.ols("y ~ .", filled).params)
    np.testing.assert_allclose(fit.predict(data[2:3]), fit.fittedvalues[2:3])
    spec = learn_spec("y ~ .", data).spec
    assert spec.left_out == {"mostly empty": ("d",)} and spec.gap_levels == ["pool", "tick"]
    assert fs.ols("y ~ . + d", data, missing="impute").nobs == 30


@pytest.mark.parametrize("rare", ["a rare level", "z rare level", 1.0])
def test_a_rare_value_beside_a_gap_does_not_wreck_cross_validation(rare):
    data = correlated(0, 200)
    usual = [0.0] * 198 if rare == 1 else ["m", "n"] * 99
    data["g"] = [rare, None, *usual]
    assert fs.cross_validate("y ~ .", data, missing="impute").summary.mse["full"] < 1.3


def test_in_a_few_rows_a_gap_gets_each_levels_share():
    data = pd.DataFrame({"g": [*"aaabbbbccc", None], "y": range(11)})
    np.testing.assert_allclose(learn_spec("y ~ g", data, missing="impute").x[-1], [0.4, 0.3])


def test_new_rows_are_filled_from_the_columns_that_are_given():
    data = with_gaps(correlated(0, 500).assign(g=["p", "q"] * 250), "ab", 0.2)
    fit = fs.forward("y ~ .", data, keep="a", max_terms=1, missing="impute")
    fit = pickle.loads(pickle.dumps(fit))
    np.testing.assert_allclose(fit.predict(data), fit.fittedvalues)
    row = pd.DataFrame({"a": [None], "b": [2.0], "g": ["new, but not in the model"]})
    assert fit.predict(row)[0] == pytest.approx(fit.params @ [1, 1.6], rel=0.15)
    assert fit.predict(row[["a"]])[0] == pytest.approx(fit.params @ [1, data.a.mean()], abs=0.15)


@pytest.mark.parametrize("share", [0.0, 0.3])
def test_intervals_are_wider_for_a_row_with_gaps(share):
    fit = fs.ols("y ~ .", with_gaps(correlated(0, 1500), "abc", share), missing="impute")
    new = correlated(1, 4000)
    for absent in "", "a", "abc":
        band = fit.predict_interval(with_gaps(new, absent, 1.0), level=0.9)
        assert new.y.between(band.lower, band.upper).mean() == pytest.approx(0.9, abs=0.035)


@pytest.mark.parametrize("right", ["region * price", "0 + C(region, contr.sum) + region:promo"])
def test_a_new_level_is_the_average_of_the_training_rows_levels(shop, right):
    train, row = shop[7:], shop[:1]
    fit = fs.ols(f"sales ~ {right}", train)
    expected = fit.predict(row.loc[[0] * len(train)].assign(region=list(train.region))).mean()
    assert fit.predict(row.assign(region="moon"), unseen="average")[0] == pytest.approx(expected)
    with pytest.warns(UserWarning, match="region.* 1 row: 'moon'"):
        assert fit.predict(row.assign(region="moon"), unseen="warn")[0] == pytest.approx(expected)
    with pytest.raises(fs.FormulaicSelectError, match='unseen="average"'):
        fit.predict_interval(row.assign(region="moon"), level=0.9)


@pytest.mark.parametrize(
    ("left", "inverse"),
    [
        ("log(mpg)", np.exp),
        ("np.log10(mpg)", lambda v: 10**v),
        ("log(mpg, base = 2)", lambda v: 2**v),
        ("log1p(mpg)", np.expm1),
        ("I(log(5 + mpg))", lambda v: np.exp(v) - 5),
        ("sqrt(mpg - 3)", lambda v: v**2 + 3),
    ],
)
def test_the_original_scale_is_duans_mean(mtcars, left, inverse):
    fit, new = fs.ridge(f"{left} ~ wt + offset(am / 10)", mtcars, penalty=1.0), mtcars[:3]
    expected = inverse(np.add.outer(fit.predict(new).to_numpy(), fit.resid.to_numpy())).mean(axis=1)
    np.testing.assert_allclose(fit.predict(new, original_scale=True), expected)
    band = fit.predict_interval(new, 0.9, original_scale=True)
    np.testing.assert_allclose(band.prediction, expected)
    np.testing.assert_allclose(
        band.iloc[:, 1:], inverse(fit.predict_interval(new, 0.9).iloc[:, 1:])
    )


@pytest.mark.parametrize("left", ["mpg", "1 / mpg", "log(mpg / hp)", "log(50 - mpg)", "log2(mpg)"])
def test_any_other_left_side_is_refused(mtcars, left):
    def log2(values):
        return values

    with pytest.raises(fs.FormulaicSelectError, match="original_scale"):
        fs.ols(f"{left} ~ wt", mtcars).predict(mtcars, original_scale=True)


def test_no_exposure_predicts_no_event(mtcars):
    fit = fs.glm("carb ~ wt + offset(log(hp))", mtcars, family="poisson")
    assert fit.predict(mtcars[:2].assign(hp=[0, 110])).tolist() == [0, fit.predict(mtcars).iloc[1]]
