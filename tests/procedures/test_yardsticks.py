"""Best subset, the lasso, own formulas and the error by size, through the public calls."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.model_selection import KFold

import formulaic_select as fs
from tests.helpers import simulated

CARS, PIMA = fs.load_dataset("mtcars"), fs.load_dataset("pima")
TERMS = ["C(cyl)", "hp", "wt", "qsec", "am", "wt:am"]
FORMULA = "mpg ~ " + " + ".join(TERMS)


@cache
def every_model():
    subsets = (own for size in range(7) for own in combinations(TERMS, size))
    allowed = [own for own in subsets if "wt:am" not in own or {"wt", "am"} <= set(own)]
    return {
        own: smf.wls("mpg ~ " + "+".join(["1", *own]), CARS, weights=CARS.gear).fit()
        for own in allowed
    }


def value(criterion, fit):
    variance, rank = every_model()[tuple(TERMS)].scale, len(fit.params)
    values = {"bic": fit.bic, "cp": fit.ssr / variance - 32 + 2 * rank, "adj_r2": fit.rsquared_adj}
    return values[criterion]


@pytest.mark.parametrize("criterion", ["bic", "cp", "adj_r2"])
@pytest.mark.parametrize(("keep", "most"), [([], 6), ([], 2), (["C(cyl)"], 6), (["hp"], 3)])
def test_best_subset_equals_brute_force(criterion, keep, most):
    fits = {t: fit for t, fit in every_model().items() if {*keep} <= {*t} and len(t) <= most}
    found = fs.best_subset(
        FORMULA, CARS, criterion=criterion, keep=keep, max_terms=most, weights="gear"
    )
    best = max if criterion == "adj_r2" else min
    assert found.terms == best(fits, key=lambda terms: value(criterion, fits[terms]))
    assert list(found.by_size.index) == list(range(len(keep), most + 1))
    for size, row in found.by_size.iterrows():
        terms = min((t for t in fits if len(t) == size), key=lambda t: fits[t].ssr)
        expected = fits[terms].ssr, value(criterion, fits[terms])
        assert row.terms == terms and (row.rss, row.criterion) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (simulated(0, 30, np.ones(60)), {}, "among 60 terms .* 20 billion .* max_terms"),
        (simulated(0, 30, np.ones(60)), {"criterion": "cp"}, "needs the full model"),
        (simulated(0, 30, [1]), {"criterion": "cv"}, "error_by_size"),
        (simulated(0, 30, [1]), {"criterion": "p_value"}, "cannot go by p-value"),
        (PIMA.rename(columns={"type": "y"}), {}, "least squares only"),
    ],
)
def test_best_subset_refuses(data, options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.best_subset("y ~ .", data, **options)


def mean_deviance(fit, test):
    predicted = fit.predict(test)
    if fit.family == "gaussian":
        return ((test[predicted.name] - predicted) ** 2).mean()
    return -2 * np.log(predicted.where(test.type == "Yes", 1 - predicted)).mean()


@pytest.mark.parametrize(("formula", "data"), [("mpg ~ .", CARS), ("type ~ .", PIMA)])
@pytest.mark.parametrize("model", ["lasso", "ridge"])
def test_nested_tuning_equals_refitting_on_each_training_set(formula, data, model):
    """Under our 5-fold, each training set is tuned on its own four folds."""
    folds, errors, chosen = np.empty(len(data)), [], []
    for number, (_, rows) in enumerate(fs.KFold(5).split(data)):
        folds[rows] = number
    for number in range(5):
        inner = folds[folds != number]
        pairs = [(np.flatnonzero(inner != n), np.flatnonzero(inner == n)) for n in set(inner)]
        fit = getattr(fs, model)(formula, data[folds != number], cv=pairs)
        errors.append(mean_deviance(fit, data[folds == number]))
        chosen += fit.terms
    found = fs.cross_validate(formula, data, models=model, cv=5)
    np.testing.assert_allclose(found.errors[model], errors, rtol=1e-6)
    if model == "lasso":
        shares = found.selection_frequency["lasso"]
        assert shares.to_dict() == {term: chosen.count(term) / 5 for term in shares.index}


@pytest.mark.parametrize(
    ("formula", "data"),
    [
        ("y ~ .", simulated(0, 90, [1, 1, 0.01, 0, 0, 0], noise=0.001)),
        ("y ~ .", simulated(0, 90, [1, 1, 0.01, 0, 0, 0])),
        ("type ~ .", PIMA),
    ],
)
def test_the_lassos_curve_is_that_of_exact_fits_however_small_the_noise(formula, data):
    curve, splits = fs.lasso(formula, data, cv=KFold(3)).curve, list(KFold(3).split(data))
    for penalty, row in curve[::8].iterrows():
        errors = [
            mean_deviance(fs.lasso(formula, data.iloc[train], penalty=penalty), data.iloc[test])
            for train, test in splits
        ]
        assert row.iloc[0] == pytest.approx(np.mean(errors), rel=0.01)
        assert row.df == np.count_nonzero(fs.lasso(formula, data, penalty=penalty).params)


@pytest.mark.parametrize(
    "formula",
    ["mpg ~ C(cyl) * wt * am", "mpg ~ 0 + C(am) + C(cyl) * hp", "mpg ~ C(am):C(cyl) + C(vs) / wt"],
)
@pytest.mark.parametrize("penalty", [0.05, 0.5, 2, 50])
def test_the_lasso_predicts_with_its_coefficients_and_names_its_terms(formula, penalty):
    fit, full = fs.lasso(formula, CARS, penalty=penalty), fs.ols(formula, CARS).results.model
    columns = pd.DataFrame(full.exog, columns=full.exog_names)
    np.testing.assert_allclose(fit.predict(CARS), columns @ fit.params, atol=1e-9)
    table = fit.tidy().drop("Intercept", errors="ignore")
    assert set(fit.terms) == set(table.term[table.estimate != 0])
    if fit.terms:
        assert len(fs.ols(fit.formula, CARS).terms) == len(fit.terms)


@pytest.mark.parametrize("penalty", [None, 0.05])
def test_the_plot_draws_the_curve_and_the_path_around_the_penalty(penalty):
    fit = fs.lasso("type ~ glu + ped", PIMA, penalty=penalty, cv=3)
    error, path = fit.plot().axes
    curve, dotted = error.lines
    assert dotted.get_xdata()[0] == fit.penalty and len(curve.get_xdata()) > 30
    assert dict(curve.get_xydata())[fit.penalty] == pytest.approx(
        fit.curve["deviance"][fit.penalty], rel=1e-3
    )
    standard = fit.params["glu"] * PIMA.glu.std(ddof=0)
    assert dict(path.lines[1].get_xydata())[fit.penalty] == pytest.approx(standard, rel=1e-5)
    assert error.get_ylabel() == "Mean deviance ± SE"


def test_the_tuning_table_shows_the_best_and_the_chosen_penalty():
    fit = fs.lasso("mpg ~ .", CARS, penalty=[0.01, 0.5, 1.2, 5], rule="1se", cv=4)
    lines = map(str.split, fit.to_text(sections=["tuning"]).splitlines())
    rows = {words[0]: words[1:] for words in lines if words}
    for mark, penalty in {"Least": 0.01, "Best": 0.5, "Chosen": 1.2, "Greatest": 5}.items():
        shown = [float(cell.strip("()")) for cell in rows[mark]]
        assert shown == pytest.approx([penalty, *fit.curve.loc[penalty]], rel=0.01)


def test_own_formulas_share_the_rows_and_the_folds():
    data = PIMA.assign(skin=PIMA.skin.mask(PIMA.index < 20))
    models = {"Small": "~ ped + glu", "Search": "forward"}
    report = fs.compare("type ~ .", data, models=models, cv=4)
    alone = fs.cross_validate("type ~ ped + glu", PIMA[20:], models="full", cv=4)
    np.testing.assert_allclose(report.cv.errors["Small"], alone.errors["full"])
    expected = fs.glm("type ~ ped + glu", PIMA[20:]).params
    np.testing.assert_allclose(report.models["Small"].params[expected.index], expected)
    with pytest.raises(fs.FormulaicSelectError, match=r"lacks log\(glu\). Add it there"):
        fs.compare("type ~ .", data, models={"Own": "~ log(glu)"})


def models_by_size(search, data, terms):
    """By refitting every model that the search could take."""

    @cache
    def fit(own):
        return fs.glm(f"{data.columns[-1]} ~ {' + '.join(['1', *own])}", data, family=family)

    family = "binomial" if "type" in data else "gaussian"
    sizes, found, last = range(len(terms) + 1), {}, None
    for size in reversed(sizes) if search is fs.backward else sizes:
        rivals = list(combinations(terms, size))
        if last is not None and search is not fs.best_subset:
            rivals = [own for own in rivals if len(set(own) ^ set(last)) == 1]
        last = min(rivals, key=lambda own: fit(own).deviance)
        found[size] = fit(last)
    return found


@pytest.mark.parametrize(
    ("search", "data"),
    [
        (fs.forward, CARS[["cyl", "wt", "qsec", "am", "mpg"]]),
        (fs.best_subset, CARS[["cyl", "wt", "qsec", "am", "mpg"]]),
        (fs.backward, PIMA[["glu", "bp", "ped", "age", "type"]]),
    ],
)
def test_error_by_size_equals_brute_force(search, data):
    terms, errors = list(data.columns[:-1]), []
    for train, test in KFold(3).split(data):
        fits = models_by_size(search, data.iloc[train], terms)
        errors.append([mean_deviance(fits[size], data.iloc[test]) for size in range(5)])
    means, ses = np.mean(errors, axis=0), np.std(errors, axis=0, ddof=1) * np.sqrt(1 / 3 + 1 / 2)
    found = search(f"{data.columns[-1]} ~ .", data).error_by_size(KFold(3))
    table, on_all_rows = found.summary, models_by_size(search, data, terms)
    np.testing.assert_allclose(table.iloc[:, 0], means, rtol=1e-6)
    np.testing.assert_allclose(table["se"], ses, rtol=2e-3)
    np.testing.assert_allclose(table["r2"], 1 - means / means[0], atol=1e-6)
    assert list(map(set, table["terms"])) == [set(on_all_rows[size].terms) for size in range(5)]

    best = means.argmin()
    smallest = np.flatnonzero(means <= means[best] + ses[best])[0]
    text = " ".join(str(found).split())
    assert f"least at size {best}." in text and found.smallest_within_one_se == smallest
    assert (f"within one standard error of that is {smallest}." in text) == (smallest < best)
    axes = found.plot().axes[0]
    np.testing.assert_allclose(axes.lines[0].get_ydata().astype(float), means, rtol=1e-6)
    np.testing.assert_allclose(axes.lines[-1].get_xydata(), [[best, means[best]]], rtol=1e-6)
    bars = np.array(axes.collections[0].get_segments())[:, :, 1]
    np.testing.assert_allclose(np.ptp(bars, axis=1), 2 * ses, rtol=2e-3)


def test_best_subset_refuses_a_training_set_of_one_row(mtcars):
    with pytest.raises(fs.FormulaicSelectError, match="passes through every row"):
        fs.best_subset("mpg ~ wt + hp", mtcars[1:4], groups="cyl").error_by_size()
    with pytest.raises(fs.FormulaicSelectError):
        fs.cross_validate("mpg ~ wt + hp", mtcars[1:4], groups="cyl", models=["best_subset"])


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_an_elastic_nets_freedom_is_how_far_its_fit_follows_the_response(family):
    data = simulated(0, 30, np.full(80, 0.3), shared=0.3)
    data["y"] = data["y"] if family == "gaussian" else (data["y"] > 0) * 1.0
    fit = fs.lasso("y ~ .", data, family=family, penalty=0.2, l1_ratio=0.05)
    kept = data[list(fit.terms)].to_numpy()
    x = np.column_stack([np.ones(30), kept / kept.std(axis=0)])
    variances = 1.0 if family == "gaussian" else (fit.fittedvalues * (1 - fit.fittedvalues)).values
    products, ridge = x.T * variances @ x, np.r_[0, np.full(len(fit.terms), 30 * 0.2 * 0.95)]
    assert len(fit.terms) > 30
    assert fit.effective_df == pytest.approx(
        np.trace(np.linalg.solve(products + np.diag(ridge), products))
    )
