import doctest
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import formulaic_select as fs
from formulaic_select import examples
from formulaic_select.sklearn import FormulaClassifier, FormulaRegressor, estimators, named_formula

CARS, PIMA = fs.load_dataset("mtcars"), fs.load_dataset("pima")
X, Y = CARS.drop(columns="mpg"), CARS["mpg"]
MSE = {"cv": KFold(4), "scoring": "neg_mean_squared_error"}


@pytest.mark.skipif(
    not hasattr(BaseEstimator, "__sklearn_tags__"),
    reason="these are the checks of 1.6 and later",
)
@parametrize_with_checks(
    [FormulaRegressor(), FormulaClassifier(), FormulaRegressor(model="full", family="poisson")]
)
def test_scikit_learns_own_checks(estimator, check):
    if check.func.__name__.startswith(("check_sample_weight_equiv", "check_sample_weights_invar")):
        pytest.xfail("weights are precisions, not counts of rows")
    check(estimator)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("forward", {"criterion": "bic", "keep": "drat"}),
        ("forward", {"criterion": "cv", "cv": 4, "seed": 3}),
        ("backward", {"max_terms": 2}),
        ("stepwise", {"start": ".", "family": "poisson"}),
        ("best_subset", {"criterion": "cp", "max_terms": 2}),
        ("ridge", {"rule": "1se", "standardize": False, "cv": 4}),
        ("lasso", {"penalty": 0.5, "l1_ratio": 0.3}),
    ],
)
def test_estimator_is_the_function_of_the_models_name(model, options):
    weights, groups = CARS["carb"].to_numpy(), np.arange(32) // 2
    weights = weights / weights.mean()
    expected = getattr(fs, model)("mpg ~ .", CARS, weights=weights, groups=groups, **options)
    fitted = clone(FormulaRegressor(model=model, **options)).fit(X, Y, weights, groups)
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_allclose(restored.predict(X.iloc[:, ::-1]), expected.predict(CARS))
    assert str(restored.result_) == str(expected)


def test_classifier_gives_the_chances_of_sorted_classes():
    x, y = PIMA.drop(columns="type"), PIMA["type"].map({"Yes": -1, "No": 7})
    fitted = FormulaClassifier(model="full").fit(x, y)
    diabetic = fs.glm("type ~ .", PIMA).predict(PIMA)
    assert fitted.classes_.tolist() == [-1, 7] and "type = 7" in str(fitted.result_)
    np.testing.assert_allclose(fitted.predict_proba(x), np.c_[diabetic, 1 - diabetic], rtol=1e-6)
    assert fitted.predict(x).tolist() == np.where(diabetic > 0.5, -1, 7).tolist()


@pytest.mark.parametrize("wrap", [OneVsRestClassifier, lambda estimator: estimator])
def test_a_gap_is_refused_or_imputed(wrap):
    x, y = PIMA[["glu", "bmi"]], PIMA["type"]
    gappy = x.assign(glu=x.glu.shift())
    with pytest.raises(fs.FormulaicSelectError, match="has 1 row without a value"):
        wrap(FormulaClassifier(model="full")).fit(x, y).predict(gappy)
    filled = wrap(FormulaClassifier(model="full", missing="impute")).fit(gappy.to_numpy(), y)
    expected = fs.glm("y ~ .", gappy.assign(y=y), missing="impute").predict(gappy)
    np.testing.assert_allclose(filled.predict_proba(gappy.to_numpy())[:, 1], expected, rtol=1e-6)


def test_a_new_level_is_the_average_with_a_warning():
    x = X[["carb"]].astype("category")
    fitted = FormulaRegressor(model="full").fit(x, Y)
    with pytest.warns(UserWarning, match="carb"):
        assert fitted.predict(x[:1].assign(carb=5)) == pytest.approx([Y.mean()])


def test_coefficients_are_scikit_learns():
    x, y = PIMA.drop(columns="type"), PIMA["type"]
    unpenalised = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(x, y)
    pairs = [
        (FormulaRegressor(model="full").fit(X, Y), LinearRegression().fit(X, Y)),
        (FormulaClassifier(model="full").fit(x, y), unpenalised),
    ]
    for ours, theirs in pairs:
        assert (ours.coef_.shape, np.shape(ours.intercept_)) == (
            theirs.coef_.shape, np.shape(theirs.intercept_)
        )  # fmt: skip
        np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-5)
        np.testing.assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-5)
    chosen = SelectFromModel(FormulaRegressor("~ . - cyl"), threshold=1e-9).fit(X, Y)
    assert list(chosen.get_feature_names_out()) == ["wt", "qsec", "am"]


@pytest.mark.parametrize("formula", ["~ log(wt)", "~ wt:hp", "~ wt + offset(hp)", "~ gear", "~ am"])
def test_there_is_no_coef_unless_each_term_is_a_numeric_column(formula):
    x = X.assign(gear=X.gear.astype("category"), am=X.am.map({0: "auto", 1: "manual"}))
    assert not hasattr(FormulaRegressor(formula, model="full").fit(x, Y), "coef_")


def test_weights_are_relative_so_that_boosting_works():
    x, y = PIMA.drop(columns="type"), PIMA["type"]
    shares = FormulaClassifier().fit(x, y, np.full(len(y), 1 / len(y)))
    assert shares.result_.terms == FormulaClassifier().fit(x, y).result_.terms
    ridges = [FormulaRegressor(model="ridge", penalty=9).fit(X, Y, k * X.carb) for k in (1, 1e-3)]
    np.testing.assert_allclose(ridges[0].coef_, ridges[1].coef_)
    boosted = AdaBoostClassifier(FormulaClassifier(), n_estimators=3).fit(x.to_numpy(), y)
    assert boosted.score(x.to_numpy(), y) > 0.75


def test_names_that_come_or_go_are_pointed_out():
    with pytest.warns(UserWarning, match="X does not have valid feature names"):
        FormulaRegressor().fit(X, Y).predict(X.to_numpy())
    with pytest.warns(UserWarning, match="was fitted without feature names"):
        FormulaRegressor().fit(X.to_numpy(), Y).predict(X)
    for formula in "~ wt", "~ log(wt)":
        pipeline = make_pipeline(StandardScaler(with_mean=False), FormulaRegressor(formula))
        with pytest.raises(fs.FormulaicSelectError, match="set_output"):
            pipeline.fit(X, Y)
        assert pipeline.set_output(transform="pandas").fit(X, Y).score(X, Y) > 0.7


def test_three_classes_go_through_one_against_the_rest():
    birds = fs.load_dataset("penguins").dropna()
    estimator = OneVsRestClassifier(FormulaClassifier("~ bill_length_mm + bill_depth_mm + sex"))
    assert estimator.fit(birds, birds["species"]).score(birds, birds["species"]) > 0.95


def test_columns_of_a_bare_array_are_numbered():
    pipeline = make_pipeline(StandardScaler(), FormulaRegressor("~ x2 * x4", model="full"))
    expected = fs.ols("mpg ~ hp * wt", CARS).fittedvalues
    np.testing.assert_allclose(pipeline.fit(X, Y).predict(X), expected)


def test_grid_search_finds_the_errors_of_cross_validate():
    grid = GridSearchCV(FormulaRegressor(model="forward"), {"criterion": ["aic", "bic"]}, **MSE)
    expected = [
        fs.cross_validate("mpg ~ .", CARS, models="forward", criterion=own, cv=KFold(4))
        for own in ("aic", "bic")
    ]
    errors = -grid.fit(X, Y).cv_results_["mean_test_score"]
    np.testing.assert_allclose(errors, [own.summary.mse["forward"] for own in expected])


def test_local_names_outlive_their_function_and_survive_clone_and_pickle():
    def make(knot):
        def hinge(x, at):
            return np.maximum(x - at, 0)

        wt = (row for row in CARS)  # noqa: F841  (cannot be pickled, and the column is meant)
        return FormulaRegressor("~ wt + hinge(hp, knot)", model="full")

    knot = 0  # noqa: F841  (not the one that the formula was written with)
    estimator = pickle.loads(pickle.dumps(clone(make(150))))
    expected = cross_val_score(FormulaRegressor("~ wt + pmax(hp, 150)", model="full"), X, Y, **MSE)
    np.testing.assert_allclose(cross_val_score(estimator, X, Y, **MSE), expected)


def test_a_grid_of_formulas_finds_functions_that_the_first_did_not_name():
    def square(x):
        return x * x

    estimator = FormulaRegressor(model="full")
    estimator.formula = "~ wt"
    grid = GridSearchCV(estimator, {"formula": np.array(["~ square(wt)", "~ I(wt^2)"])}, **MSE)
    own, built_in = grid.fit(X, Y).cv_results_["mean_test_score"]
    assert own == pytest.approx(built_in)


def test_a_function_that_hides_ours_reaches_any_worker():
    estimator = FormulaRegressor("~ wt", model="full")

    def scale(x):  # defined after the estimator, and not named by its formula
        return 1 / x

    travelled = pickle.loads(pickle.dumps(clone(estimator)))
    worker = threading.Thread(target=travelled.set_params, kwargs={"formula": "~ scale(hp)"})
    worker.start()
    worker.join()
    expected = fs.ols("mpg ~ I(1 / hp)", CARS).fittedvalues
    np.testing.assert_allclose(travelled.fit(X, Y).predict(X), expected)


def test_a_pickle_holds_none_of_the_users_data():
    df, hp, wt, shift, c = CARS, CARS.hp, np.zeros(5000), CARS, CARS  # noqa: F841
    knots = np.array([100, 150])  # noqa: F841
    formula = FormulaRegressor("~ ns(hp, df = 3) + I(wt.shift(1)) + ns(disp, knots=knots)").formula
    assert set(vars(formula)["names"]) == {"knots"} and len(pickle.dumps(formula)) < 1000


def test_names_are_lent_only_for_the_fit():
    def hidden():
        half = 0.5  # noqa: F841
        return FormulaRegressor("~ I(half * wt)")

    hidden().fit(X, Y)
    with pytest.raises(fs.FormulaicSelectError, match="'half' is neither"):
        fs.ols("mpg ~ I(half * wt)", CARS)


SCRIPT = """
import numpy as np, formulaic_select as fs
from formulaic_select.sklearn import Formula, FormulaRegressor
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
def log(x): return x ** 3  # hides the built-in one
def root(x): return np.sqrt(x)
cars, estimator = fs.load_dataset("mtcars"), FormulaRegressor("~ log(hp)", model="full")
grid = {"formula": ["~ log(wt)", "~ I(wt^3)", Formula("~ root(wt)"), "~ sqrt(wt)"]}
found = GridSearchCV(estimator, grid, n_jobs=2, error_score="raise").fit(cars, cars.mpg)
"""


def test_a_scripts_functions_reach_other_processes():
    names = {"__name__": "__main__"}
    exec(SCRIPT, names)
    own_log, cube, own_root, root = names["found"].cv_results_["mean_test_score"]
    assert (own_log, own_root) == pytest.approx((cube, root)) and cube != root


@pytest.mark.parametrize("y", [Y.to_numpy(), Y.rename("y"), Y.rename("wt"), Y.to_list()])
def test_a_predictor_may_have_the_responses_name(y):
    x = X[["wt"]].assign(y=X.hp, y_=X.am)
    fitted = FormulaRegressor(model="full").fit(x, y)
    np.testing.assert_allclose(fitted.predict(x), fs.ols("mpg ~ wt + hp + am", CARS).fittedvalues)
    assert list(x) == ["wt", "y", "y_"]


@pytest.mark.parametrize(("formula", "y"), [("~ .", Y), ("mpg ~ .", Y.to_numpy())])
def test_the_response_among_the_columns_is_no_predictor(formula, y):
    assert FormulaRegressor(formula).fit(CARS, y).result_.formula == "mpg ~ wt + qsec + am"


def test_rows_are_matched_by_position_and_text_is_a_factor():
    birds = fs.load_dataset("penguins").dropna()
    y = birds["body_mass_g"].set_axis(birds.index[::-1])
    fitted = FormulaRegressor("~ species * sex", model="full").fit(birds, y)
    expected = fs.ols("body_mass_g ~ species * sex", birds).predict(birds)
    pd.testing.assert_series_equal(
        pd.Series(fitted.predict(birds), birds.index), expected, check_names=False
    )


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (
            FormulaRegressor(penalty=1),
            "'backward' has no penalty, which is for 'ridge' and 'lasso'",
        ),
        (FormulaRegressor(model="lasso", max_terms=2), "'lasso' has no max_terms"),
        (FormulaRegressor(model="lasso", penalty=-1), "not negative"),
        (FormulaRegressor(model="laso"), "Did you mean 'lasso'"),
        (FormulaRegressor("log(mpg) ~ ."), "TransformedTargetRegressor"),
        (FormulaRegressor(family="binomial"), "'gaussian', 'poisson'"),
        (FormulaClassifier(model="best_subset"), "least squares only"),
    ],
)
def test_refusals(estimator, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        estimator.fit(X, Y > 20)


@pytest.mark.parametrize("module", [estimators, named_formula, examples])
def test_examples_in_the_help(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("model", ["ridge", "lasso"])
def test_no_penalty_on_aliased_columns_is_refused(mtcars, model):
    x = mtcars[["wt", "hp"]].assign(both=mtcars.wt + mtcars.hp)
    with pytest.raises(fs.FormulaicSelectError, match="no single solution"):
        FormulaRegressor(model=model, penalty=0).fit(x, mtcars.mpg)
