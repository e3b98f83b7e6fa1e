import numpy as np
import pandas as pd
import pytest
from scipy import stats

import formulaic_select as fs
from formulaic_select.evaluation.studies import penalties
from formulaic_select.reports.resampling_study import ResamplingStudy
from tests.helpers import simulated


def test_selection_study_reproduces_the_theory_of_fixed_models():
    study = fs.selection_study(coefficients=[1, 0.15], correlation=0.7, runs=300)
    full, short = study.coefficients.loc["full", "x1"], study.coefficients.loc["short", "x1"]
    assert short.predicted_bias == pytest.approx(0.7 * 0.15)
    assert abs(short.bias - 0.105) < 3 * short.bias_se and abs(full.bias) < 3 * full.bias_se
    assert abs(full.variance - 1 / (100 * (1 - 0.7**2))) < 3 * full.variance_se
    assert full.covers_true > 0.91 and short.covers_own > 0.91 and short.covers_true < 0.87
    assert abs(study.summary.mse["full"] - 1.03) < 3 * study.summary.mse_se["full"]
    assert 0 < study.coefficients.loc["backward", "x1"].bias < short.bias


def test_selection_study_on_the_users_design(shop):
    formula = "sales ~ price + region + stock"
    fitted = fs.selection_study(formula, shop, weights="stock", runs=5).coefficients.loc[
        "full", "true"
    ]
    np.testing.assert_allclose(fitted, fs.ols(formula, shop, weights="stock").params)
    given = fs.selection_study(formula, shop, coefficients={"region[T.west]": 9}, sigma=1, runs=5)
    assert (
        given.summary.terms["true"] == 1
        and given.coefficients.selected["forward", "region[T.north]"] == 1
    )


def test_a_factor_counts_as_selected_however_it_is_coded(shop):
    study = fs.selection_study("sales ~ 0 + size + region", shop, runs=5)
    assert study.coefficients.selected["forward", "region[T.north]"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"coefficients": {"prise": 1}}, "'prise'.*mean 'price'"),
        ({"coefficients": [1, 2, 3]}, "list of 2 slopes"),
        ({"sigma": 0}, "positive"),
        ({"correlation": 0.5}, "not a mix"),
        ({"short": "size"}, "short names 'size'"),
    ],
)
def test_selection_study_refuses_bad_options(shop, options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.selection_study("sales ~ price + stock", shop, **options)


def test_resampling_study_scores_a_choice_as_ridge_would():
    data = simulated(0, 60, np.full(8, 0.3))
    study = fs.resampling_study("y ~ .", data, runs=2, train=25, seed=4)
    drawn = np.random.default_rng(4).permutation(60) < 25
    fit, rest = fs.ridge("y ~ .", data[drawn], cv=fs.LeaveOneOut()), data[~drawn]
    predictions = fit.coefficient_path @ rest.drop(columns="y").assign(Intercept=1.0).T
    errors = ((predictions - rest.y) ** 2).mean(axis=1)
    assert study.regrets["Leave-one-out"][0] == pytest.approx(
        errors[fit.penalty] / errors.min() - 1
    )
    np.testing.assert_allclose(study.summary[["good", "average", "poor"]].sum(axis=1), 1)
    assert len(study.answers) == 5 and all(
        question in str(study) for question in study.answers.index
    )


def test_answers_name_only_clear_paired_differences():
    names = fs.resampling_study("y ~ .", simulated(0, 40, [1]), runs=2).regrets.columns
    shared = np.random.default_rng(0).exponential(size=(100, 1))
    regrets = pd.DataFrame(shared + np.zeros(len(names)), columns=names)
    regrets["Bootstrap ×50"] += np.linspace(-0.01, 0.02, 100)
    study = ResamplingStudy(None, regrets, 20)
    assert study.answers.iloc[-1] == "Monte Carlo ×50 beats Bootstrap ×50."
    assert study.answers.iloc[-2] == "No clear difference."
    last = study.comparisons.iloc[-1]
    paired = stats.ttest_rel(regrets[last.worse], regrets[last.better])
    assert last.difference / last.se == pytest.approx(paired.statistic)


@pytest.mark.parametrize("formula", ["mpg ~ .", "mpg ~ 0 + factor(carb) * wt + hp"])
def test_stacked_splits_give_the_regrets_of_one_ridge_at_a_time(mtcars, monkeypatch, formula):
    options = {"runs": 2, "weights": "qsec"}
    stacked = fs.resampling_study(formula, mtcars, **options).regrets
    monkeypatch.setattr(penalties, "MOST_STACKED_ROWS", 0)
    pd.testing.assert_frame_equal(stacked, fs.resampling_study(formula, mtcars, **options).regrets)


def test_a_study_draws_rows_whatever_their_order():
    panel = (
        simulated(0, 30, [1]).iloc[np.repeat(np.arange(30), 8)]
        + 0.3 * simulated(1, 240, [1]).to_numpy()
    )
    assert "order" in fs.ols("y ~ .", panel).checks
    assert "each trained on 100 rows" in str(fs.resampling_study("y ~ .", panel, runs=2))
