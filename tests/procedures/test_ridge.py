import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import linear_model
from sklearn.preprocessing import scale

import formulaic_select as fs
from tests.helpers import arrays, ridge_by_least_squares, simulated

PENALTIES = [0.01, 2.0, 300.0]


@pytest.mark.parametrize("columns", [5, 60])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(
    "cv", [fs.KFold(4, 2), fs.MonteCarlo(repeats=3), fs.Bootstrap(3), fs.LeaveOneOut()]
)
@pytest.mark.parametrize("standardize", [False, True])
def test_weighted_curve_equals_refitting(columns, cv, grouped, standardize):
    data = simulated(0, 36, np.full(columns, 0.3), shared=0.5) * np.arange(1, columns + 2) + 20
    (x, y), weights = arrays(data), np.linspace(0.3, 3, 36)
    groups = np.arange(36) // 3 if grouped else None

    def error(train, test, penalty):
        b = ridge_by_least_squares(x[train], y[train], penalty, weights[train], standardize)
        return np.average((y[test] - b[0] - x[test] @ b[1:]) ** 2, weights=weights[test])

    errors = [
        [error(*split, penalty) for penalty in PENALTIES] for split in cv.split(x, groups=groups)
    ]
    fit = fs.ridge(
        "y ~ .",
        data,
        penalty=PENALTIES,
        cv=cv,
        weights=weights,
        groups=groups,
        standardize=standardize,
    )
    np.testing.assert_allclose(fit.curve.mse, np.mean(errors, axis=0), rtol=1e-7)
    path = [ridge_by_least_squares(x, y, penalty, weights, standardize) for penalty in PENALTIES]
    np.testing.assert_allclose(fit.coefficient_path, path, rtol=1e-6)
    np.testing.assert_allclose(fit.params, fit.coefficient_path.loc[fit.penalty], rtol=1e-6)


@pytest.mark.parametrize("columns", [5, 60])
def test_gcv_and_degrees_of_freedom_follow_the_hat_matrix(columns):
    data = simulated(0, 30, np.full(columns, 0.3))
    x, y = arrays(data)
    curve = fs.ridge("y ~ .", data, penalty=PENALTIES, cv="gcv").curve
    for penalty in PENALTIES:
        hat = 1 / 30 + scale(x) @ np.linalg.solve(
            scale(x).T @ scale(x) + penalty * np.eye(columns), scale(x).T
        )
        assert curve.df[penalty] == pytest.approx(np.trace(hat))
        assert curve.mse[penalty] == pytest.approx(
            np.mean((y - hat @ y) ** 2) / (1 - np.trace(hat) / 30) ** 2
        )


def test_leave_one_out_on_many_rows_scales_once_and_says_so():
    data = simulated(0, 1200, [1, 0.1]) * [1, 50, 1]
    fit = fs.ridge("y ~ .", data, penalty=PENALTIES, cv=fs.LeaveOneOut())
    x, y = arrays(data)
    expected = linear_model.RidgeCV(PENALTIES).fit(scale(x), y)
    assert (fit.penalty, fit.curve.mse.min()) == pytest.approx(
        (expected.alpha_, -expected.best_score_)
    )
    assert "once, on all rows" in " ".join(str(fit).split())


def test_penalty_converts_as_the_docs_say():
    data = simulated(0, 40, [1, 2, 0], shared=0.5)
    x, y = arrays(data)
    slopes = fs.ridge("y ~ .", data, penalty=7).params[1:] * x.std(axis=0)
    np.testing.assert_allclose(slopes, linear_model.Ridge(7).fit(scale(x), y).coef_)
    np.testing.assert_allclose(
        slopes, sm.OLS(y - y.mean(), scale(x)).fit_regularized(alpha=7 / 40, L1_wt=0).params
    )


def test_without_an_intercept_nothing_is_centred():
    data = simulated(0, 40, [1, 2]) + 5
    expected = linear_model.Ridge(7, fit_intercept=False).fit(*arrays(data)).coef_
    np.testing.assert_allclose(
        fs.ridge("y ~ 0 + .", data, penalty=7, standardize=False).params, expected
    )


@pytest.mark.parametrize(
    ("formula", "data"),
    [
        ("fat ~ . - water - protein", fs.load_dataset("tecator")),
        ("TOTEMP ~ .", fs.load_dataset("longley")),
        ("y ~ .", simulated(0, 2000, [1, 1], shared=0.9, noise=0.01)),
        ("y ~ .", simulated(0, 30, np.ones(80), shared=0.5)),
        ("y ~ .", simulated(0, 50, np.zeros(5))),
    ],
)
def test_no_penalty_outside_the_automatic_grid_does_better(formula, data):
    best = fs.ridge(formula, data, cv=5).curve.mse.min()
    wide = fs.ridge(formula, data, cv=5, penalty=np.geomspace(1e-14, 1e14, 300)).curve.mse.min()
    assert best < wide * 1.002


def test_one_standard_error_rule(mtcars):
    fit = fs.ridge("mpg ~ .", mtcars, rule="1se")
    best = fit.curve.loc[fit.curve.mse.idxmin()]
    assert (
        fit.curve.mse[fit.penalty]
        <= best.mse + best.se
        < fit.curve.mse[fit.curve.index > fit.penalty].min()
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"penalty": -1}, "not negative"),
        ({"penalty": "auto"}, "finite numbers"),
        ({"penalty": 0}, "no single solution"),
        ({"rule": "best"}, "'min', '1se'"),
        ({"rule": "1se", "cv": fs.MonteCarlo(repeats=1)}, "several splits"),
        ({"cv": "gcv", "groups": "x0"}, "groups"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.ridge("y ~ .", simulated(0, 10, np.ones(12)), **options)
