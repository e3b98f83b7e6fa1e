"""Logistic and Poisson models through the public calls, against refits by statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import KFold

import formulaic_select as fs
from formulaic_select.likelihood import newton
from tests.helpers import simulated

PIMA = fs.load_dataset("pima").assign(
    yes=lambda d: (d.type == "Yes") * 1.0,
    build=lambda d: pd.cut(d.bmi, [0, 28, 35, 99]),
    exposure=lambda d: np.log(d.age / 30),
    weight=lambda d: (0.5 + d.index % 3) / (0.5 + d.index % 3).to_numpy().mean(),
)
TERMS = ["glu", "bp", "build", "ped", "skin"]
RESPONSES = {"binomial": "yes", "poisson": "npreg"}
PEERS = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}
SPLITS = list(KFold(3).split(PIMA))
COLUMNS = {t: pd.get_dummies(PIMA[[t]], drop_first=True).to_numpy(float) for t in TERMS}


def formula(family):
    return f"{RESPONSES[family]} ~ {' + '.join(TERMS)} + offset(exposure)"


def refit(family, terms, train=slice(None), test=slice(None)):
    """statsmodels' fit to some rows, and its mean deviance on others."""
    x = np.column_stack([np.ones(len(PIMA)), *(COLUMNS[term] for term in terms)])
    y, offset, weights = PIMA[[RESPONSES[family], "exposure", "weight"]].to_numpy().T
    fit = sm.GLM(
        y[train], x[train], PEERS[family], offset[train], freq_weights=weights[train]
    ).fit()
    means = fit.predict(x[test], offset=offset[test])
    return fit, PEERS[family].deviance(y[test], means, weights[test]) / weights[test].sum()


def score(family, criterion, terms):
    if criterion == "cv":
        return np.mean([refit(family, terms, *split)[1] for split in SPLITS])
    fit = refit(family, terms)[0]
    n, k = 200, len(fit.params)
    penalties = {"aicc": 2 * k * n / (n - k - 1), "ebic": k * (np.log(n) + 2 * np.log(6))}
    return -2 * fit.llf + penalties[criterion]


@pytest.mark.parametrize("family", RESPONSES)
@pytest.mark.parametrize("criterion", ["aicc", "ebic", "cv"])
@pytest.mark.parametrize("search", [fs.forward, fs.backward])
def test_search_equals_brute_force(family, criterion, search):
    inside = set() if search is fs.forward else set(TERMS)
    waiting, moves, values = list(TERMS), [], [score(family, criterion, inside)]
    while waiting:
        value, term = min((score(family, criterion, inside ^ {t}), t) for t in waiting)
        if value >= values[-1]:
            break
        inside, moves, values = inside ^ {term}, [*moves, term], [*values, value]
        waiting.remove(term)
    cv = SPLITS if criterion == "cv" else None
    found = search(
        formula(family), PIMA, family=family, criterion=criterion, weights="weight", cv=cv
    )
    assert found.path["term"][1:].tolist() == moves
    np.testing.assert_allclose(found.path["criterion"], values, rtol=1e-7)


@pytest.mark.parametrize("family", RESPONSES)
def test_p_values_are_those_of_the_likelihood_ratio(family):
    def p_value(inside, term):
        short, long = refit(family, inside)[0], refit(family, [*inside, term])[0]
        return stats.chi2.sf(short.deviance - long.deviance, COLUMNS[term].shape[1])

    inside, values = [], []
    while len(inside) < len(TERMS):
        value, term = min((p_value(inside, t), t) for t in TERMS if t not in inside)
        if value >= 0.3:
            break
        inside, values = [*inside, term], [*values, value]
    rule = fs.PValue(0.3, 0.3)
    found = fs.forward(formula(family), PIMA, family=family, criterion=rule, weights="weight")
    assert list(found.terms) == inside and len(inside) > 1
    np.testing.assert_allclose(found.path["criterion"][1:], values, rtol=1e-5)


@pytest.mark.parametrize("family", RESPONSES)
def test_held_out_deviance_and_the_share_explained(family):
    found = fs.cross_validate(
        formula(family), PIMA, family=family, models="full", cv=SPLITS, weights="weight"
    )
    null, full = score(family, "cv", []), score(family, "cv", TERMS)
    np.testing.assert_allclose(found.summary["deviance"], [null, full], rtol=1e-7)
    assert found.summary["r2"]["full"] == pytest.approx(1 - full / null, abs=1e-7)


@pytest.mark.parametrize("text", ["type ~ glu + ped + offset(exposure)", "type ~ I(glu > 140)"])
def test_accuracy_and_auc_are_scikit_learns(text):
    def scores(train, test):
        chances = fs.glm(text, train, weights="weight").predict(test)
        weights = {"sample_weight": test.weight}
        return (
            2 * metrics.log_loss(test.yes, chances, **weights),
            metrics.accuracy_score(test.yes, chances > 0.5, **weights),
            metrics.roc_auc_score(test.yes, chances, **weights),
        )

    train, test = PIMA[:140], PIMA[140:]
    found = fs.cross_validate(text, train, models="full", cv=KFold(3), weights="weight", test=test)
    by_split = [scores(train.iloc[a], train.iloc[b]) for a, b in KFold(3).split(train)]
    row, names = found.summary.loc["full"], pd.Index(["deviance", "accuracy", "auc"])
    np.testing.assert_allclose(row[names], np.mean(by_split, axis=0), rtol=1e-7)
    np.testing.assert_allclose(row["test_" + names], scores(train, test), rtol=1e-7)


def test_a_boolean_response_is_least_squares_unless_the_family_is_given():
    data = PIMA.assign(type=PIMA.type == "Yes")
    plain = fs.forward("type ~ glu + ped", data)
    logistic = fs.forward("type ~ glu + ped", data, family="binomial")
    np.testing.assert_allclose(plain.params, fs.ols("yes ~ glu + ped", PIMA).params)
    np.testing.assert_allclose(logistic.params, fs.glm("type ~ glu + ped", PIMA).params)


@pytest.mark.parametrize("kind", ["complete", "one level"])
def test_separation_stops_nothing(kind):
    data = simulated(0, 40, [2, 0])
    data["y"] = (data.x0 if kind == "complete" else data.y) > 0
    data["g"] = np.where(data.y & (data.y.cumsum() <= 5), "rare", "usual")
    models = ["full", "forward", "backward", "ridge", "lasso"]
    report = fs.compare("y ~ .", data, family="binomial", models=models, cv=KFold(3))
    assert "separation" in report.checks.index
    assert (report.cv.summary["accuracy"].drop("null") > 0.7).all()
    assert all("x0" in fit.terms and fit.glance.converged for fit in report.models.values())
    for shrink in fs.ridge, fs.lasso:
        with pytest.raises(fs.FormulaicSelectError, match="separation"):
            shrink("y ~ .", data, family="binomial", penalty=0)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize("shrink", [fs.ridge, fs.lasso])
def test_penalty_zero_is_the_unpenalised_fit(family, shrink):
    text = formula("binomial")
    expected = fs.glm(text, PIMA, family=family).params
    np.testing.assert_allclose(shrink(text, PIMA, family=family, penalty=0).params, expected, 1e-6)


@pytest.mark.parametrize("fit", [fs.forward, fs.ridge, fs.lasso])
def test_a_fit_that_did_not_converge_says_so(fit, monkeypatch):
    options = {} if fit is fs.forward else {"penalty": 0.001}
    assert "converge" not in str(fit("type ~ glu + ped", PIMA, **options))
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    assert "not converge" in " ".join(str(fit("type ~ glu + ped", PIMA, **options)).split())


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_more_columns_than_rows(family):
    data = simulated(0, 60, np.r_[3, np.zeros(79)])
    responses = {"gaussian": data.y, "binomial": data.y > 0, "poisson": np.exp(data.y / 3).round()}
    data["y"], models = responses[family], ["forward", "lasso"]
    report = fs.compare("y ~ .", data, family=family, models=models, cv=KFold(3))
    assert report.forward.terms[0] == "x0" and "x0" in report.models["lasso"].terms
    assert report.cv.summary["r2"]["lasso"] > 0.25
