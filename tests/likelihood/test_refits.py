import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import formulaic_select as fs
from formulaic_select.families import BINOMIAL, FAMILIES, POISSON, TRIALS
from formulaic_select.formula.design.construction import learn_spec
from formulaic_select.likelihood import refits as refits_module
from formulaic_select.likelihood.loss import Loss
from formulaic_select.likelihood.optimum import Likelihood
from formulaic_select.likelihood.refits import Refits
from tests.helpers import ROOT
from tests.likelihood.driver import PEERS, awkward, check_against_refits, draw, search

R_STEPS = pd.read_csv(ROOT / "tests/likelihood/steps.csv", keep_default_na=False)


def singles(start, stop):
    return np.arange(start, stop), np.arange(start, stop) + 1


def bic(deviance, rank):
    return deviance + 6.0 * rank


@pytest.mark.parametrize("case", list(R_STEPS.itertuples()))
def test_takes_the_steps_of_r(case):
    data = fs.load_dataset(case.data).dropna()
    spec, _, x, y, offset = learn_spec(case.formula, data, allow_classes=True)
    likelihood, layout = Likelihood(x, y, None, offset, True, FAMILIES[case.family]), spec.layout
    path, end = search(likelihood, layout.bounds, case.direction, 2, layout.margins.T.tolist())
    # R orders an interaction's variables as they entered.
    expected = [(step[0], set(step[2:].split(":"))) for step in case.steps.split("; ") if step]
    assert [(sign, set(layout.names[term].split(":"))) for sign, term in path] == expected
    assert end.deviance == pytest.approx(case.deviance, abs=1e-6)


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["backward", "stepwise"]))
@example(35, "stepwise")  # a first step would send perfectly fitted rows to 10¹⁸
@example(167, "backward")  # a drop that costs nothing, along a direction that damping would hide
@example(24935, "backward")  # large residuals make rounding error seem a slope, out to η = −10¹⁷
@example(986, "stepwise")
def test_screening_equals_refitting_every_move(seed, direction):
    arguments, bounds = awkward(seed)
    with np.errstate(all="raise"):
        search(Likelihood(*arguments), bounds, direction, 2, check=check_against_refits)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(["backward", "stepwise"]))
def test_screening_equals_refitting_for_shares_of_trials(seed, direction):
    (x, y, _, offset, intercept, _), bounds = awkward(seed)
    trials = np.random.default_rng(seed).choice([1.0, 3, 40, 2000], len(y))
    shares = np.round(trials * y / (1 + y) * 1.9).clip(max=trials) / trials
    likelihood = Likelihood(x, shares, trials, offset, intercept, TRIALS)
    search(likelihood, bounds, direction, 2, check=check_against_refits)


def test_a_drop_that_leaves_light_rows_far_on_the_wrong_side_converges():
    (x, y, _, offset, intercept, family), bounds = awkward(1216)
    weights = 10 ** np.random.default_rng(1216).uniform(-3, 3, len(y))
    likelihood = Likelihood(x, y, weights, offset, intercept, family)
    search(likelihood, bounds, "backward", 2 * weights.mean(), check=check_against_refits)


def test_a_column_whose_outlier_hides_it_from_the_score_test_still_enters():
    x, y, _, _ = draw(0, BINOMIAL, 300, 3)
    x[:, 2] = 4 * y + x[:, 2]
    x[y.argmax(), 2] = 1e5
    assert len(y) * np.corrcoef(x[:, 2], y)[0, 1] ** 2 < 2
    path, _ = search(Likelihood(x, y, None, None, True, BINOMIAL), np.arange(4), "forward", 2)
    assert path[0] == ("+", 2)


def test_p_values_serve_as_costs():
    x, y, weights, offset = draw(1, POISSON, columns=12, size=0.2)
    optimum = Likelihood(x, y, weights, offset, True, POISSON).fit(np.arange(1))

    def costs(deviance, rank):
        log_p = stats.chi2.logsf(optimum.deviance - deviance, np.maximum(rank - optimum.rank, 1))
        return np.where(rank == optimum.rank, 0, log_p - np.log(0.05))

    bounds = np.array([1, 4, 5, 6, 11, 12])
    check_against_refits(Refits(optimum, adds=(bounds[:-1], bounds[1:])), costs)


def test_few_of_many_columns_are_fitted_and_the_winner_only_once(monkeypatch):
    x, y, _, _ = draw(2, BINOMIAL, 400, 1000, size=0.7)
    optimum = Likelihood(x, y, None, None, True, BINOMIAL).fit(np.arange(2))
    moves, maximize, sizes = (
        Refits(optimum, singles(0, 2), singles(2, 1000)),
        refits_module.maximize_likelihood,
        [],
    )

    def counted(loss, axes, guesses, *rest):
        sizes.append(len(guesses))
        return maximize(loss, axes, guesses, *rest)

    monkeypatch.setattr(refits_module, "maximize_likelihood", counted)
    winner = bic(moves.deviances(bic), moves.rank).argmin()
    assert sum(sizes) < 100
    monkeypatch.delattr(refits_module, "maximize_likelihood")
    expected = sm.GLM(y, sm.add_constant(x[:, :3]), PEERS[BINOMIAL]).fit()
    np.testing.assert_allclose(moves.after(winner).slopes, expected.params[1:], rtol=1e-7)


def test_a_search_that_may_not_stay_gets_the_least_bad_move():
    x, y, _, _ = draw(3, BINOMIAL, 600, 3, size=0.8)
    optimum = Likelihood(x, y, None, None, True, BINOMIAL).fit(np.arange(3))
    moves, exact = Refits(optimum, singles(0, 3)), [optimum.drop(np.array([j])) for j in range(3)]
    assert np.isinf(moves.deviances(bic)).all()
    least = min(refit.deviance for refit in exact)
    assert moves.deviances(bic, may_stay=False).min() == pytest.approx(least)


@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
def test_held_out_deviances_are_those_of_statsmodels(family):
    x, y, weights, offset = draw(4, family, 150, 8)
    x[:100, 7] = 0
    train, test = slice(100), slice(100, None)
    likelihood = Likelihood(x[train], y[train], weights[train], offset[train], True, family)
    drops, adds = (np.array([0, 1]), np.array([1, 3])), (np.r_[3, 4, 5, 7], np.r_[4, 5, 7, 8])
    moves = Refits(likelihood.fit(np.arange(3)), drops, adds)
    loss = Loss.of(y[test], weights[test], offset[test], family)
    found = moves.measured(
        lambda fit: loss.deviance(fit.intercept + x[test, fit.basis] @ fit.slopes + offset[test])
    )
    models = [1, 2], [0], [0, 1, 2, 3], [0, 1, 2, 4], [0, 1, 2, 5, 6], [0, 1, 2]
    for deviance, columns in zip(found, models, strict=True):
        design, peer = sm.add_constant(x[:, columns]), PEERS[family]
        fit = sm.GLM(y[train], design[train], peer, offset[train], var_weights=weights[train]).fit()
        mean = fit.predict(design[test], offset=offset[test])
        assert deviance == pytest.approx(peer.deviance(y[test], mean, weights[test]), rel=1e-7)


def test_rows_with_wild_values_are_free_to_go_far_out():
    x = np.r_[1e50, 1e40, np.arange(300.0)][:, None]
    y = np.r_[0, 0, np.arange(300) % 3 == 0].astype(float)
    fit = Likelihood(x, y, None, None, True, BINOMIAL).fit(np.arange(1))
    assert fit.converged
    assert fit.deviance == pytest.approx(600 * stats.entropy([1, 2]), abs=1e-8)
