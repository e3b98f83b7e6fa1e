"""Terms that ridge and the lasso do not penalise."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import formulaic_select as fs
from tests.helpers import ROOT, simulated
from tests.lasso_checks import COLUMNS

GLMNET = pd.read_csv(ROOT / "tests/reference/kept.csv")
RESPONSES = {"gaussian": "mpg", "binomial": "am", "poisson": "carb"}
both_models = pytest.mark.parametrize("shrink", [fs.ridge, fs.lasso])


@pytest.mark.parametrize("case", [case for _, case in GLMNET.iterrows()])
def test_coefficients_are_glmnets(case, mtcars):
    options = {"l1_ratio": case.l1_ratio} if case.model == "lasso" else {}
    found = getattr(fs, case.model)(
        f"{case.response} ~ {int(case.intercept)} + {' + '.join(COLUMNS)}",
        mtcars,
        family=case.family,
        keep=["hp", "drat"],
        penalty=case.penalty,
        standardize=bool(case.standardize),
        weights=mtcars.gear / mtcars.gear.mean(),
        **options,
    )
    expected = case[["constant"] * case.intercept + COLUMNS].to_numpy(float)
    np.testing.assert_allclose(found.params, expected, rtol=1e-5)


@both_models
@pytest.mark.parametrize(("family", "response"), RESPONSES.items())
def test_a_great_penalty_leaves_the_kept_terms_and_their_margins(shrink, family, response, mtcars):
    options = {"family": family, "keep": "hp:drat", "penalty": 1e12}
    found = shrink(f"{response} ~ wt + hp * drat + I(2 * hp)", mtcars, **options)
    expected = fs.glm(f"{response} ~ hp * drat", mtcars, family=family).params
    np.testing.assert_allclose(found.params[expected.index], expected, rtol=1e-5)
    assert found.effective_df == pytest.approx(4)


@both_models
@pytest.mark.parametrize("columns", [5, 60])
def test_tuning_equals_refitting(shrink, columns):
    data, penalties = simulated(0, 30, np.full(columns, 0.5)), [0.1, 3.0]
    curve = shrink("y ~ .", data, keep="x1", penalty=penalties, cv=KFold(3)).curve

    def error(penalty, train, test):
        fit = shrink("y ~ .", data.iloc[train], keep="x1", penalty=penalty)
        return np.mean((fit.predict(data.iloc[test]) - data.y.iloc[test]) ** 2)

    expected = [np.mean([error(own, *s) for s in KFold(3).split(data)]) for own in penalties]
    np.testing.assert_allclose(curve["mse"], expected, rtol=1e-2 if shrink is fs.lasso else 1e-8)


def test_in_a_report_the_lasso_follows_keep_and_ridge_does_not():
    data = simulated(0, 100, [1, 0, 0])
    report = fs.compare("y ~ .", data, keep="x2", models=["lasso", "ridge"], cv=3)
    assert report.cv.selection_frequency["lasso"]["x2"] == 1
    np.testing.assert_allclose(report.ridge.params, fs.ridge("y ~ .", data, cv=3).params)


@both_models
def test_a_kept_term_that_separates_has_no_optimum(shrink, mtcars):
    fit = shrink("am ~ hp + I(gear > 3)", mtcars, family="binomial", keep="I(gear > 3)", penalty=1)
    assert not fit.glance.converged


def test_what_cannot_be_kept_is_refused(mtcars):
    with pytest.raises(fs.FormulaicSelectError, match="gcv"):
        fs.ridge("mpg ~ .", mtcars, keep="wt", cv="gcv")
    with pytest.raises(fs.FormulaicSelectError, match="no residual degree"):
        fs.lasso("mpg ~ wt + hp + disp", mtcars[2:5], keep=["wt", "hp"])
