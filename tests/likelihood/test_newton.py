import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from formulaic_select.families import BINOMIAL, POISSON
from formulaic_select.likelihood import newton, quadratic
from formulaic_select.likelihood.optimum import Likelihood
from tests.likelihood.driver import PEERS, awkward, draw

both_families = pytest.mark.parametrize("family", [BINOMIAL, POISSON], ids=lambda f: f.name)


@both_families
@pytest.mark.parametrize("intercept", [True, False])
def test_fit_is_that_of_statsmodels_in_any_units(family, intercept):
    x, y, weights, offset = draw(0, family)
    design = sm.add_constant(x) if intercept else x
    expected = sm.GLM(y, design, PEERS[family], offset, var_weights=weights).fit(tol=1e-13)
    units = np.array([1e-40, 1, 1e40, 1e-5, 1e5])
    padded = np.column_stack([x * units, np.zeros(len(y)), x[:, 0] - x[:, 1]])
    found = Likelihood(padded, y, weights, offset, intercept, family).fit(np.arange(7))
    assert found.basis.tolist() == [0, 1, 2, 3, 4] and sorted(found.aliased) == [5, 6]
    assert found.converged and found.deviance == pytest.approx(expected.deviance, abs=1e-9)
    assert found.intercept == pytest.approx(expected.params[0] if intercept else 0, abs=1e-8)
    np.testing.assert_allclose(found.slopes * units, expected.params[-5:], atol=1e-8)
    np.testing.assert_allclose(family.mean(found.eta), expected.mu, rtol=1e-8)


@both_families
def test_raw_powers_fit_as_centred_ones_do(family):
    x, y, _, _ = draw(1, family)
    raw, centred = (
        Likelihood((x[:, :1] + origin) ** [1, 2, 3], y, None, None, True, family).fit(np.arange(3))
        for origin in (1000, 0)
    )
    assert raw.rank == 4 and raw.deviance == pytest.approx(centred.deviance, rel=1e-8)
    assert raw.slopes[2] == pytest.approx(centred.slopes[2], rel=1e-5)


@both_families
def test_a_level_of_zeros_leaves_the_deviance_of_the_other_rows(family):
    x, y, weights, offset = draw(2, family)
    level = np.arange(len(y)) < 7
    y[level] = 0
    rest = sm.GLM(y[7:], sm.add_constant(x[7:]), PEERS[family], offset[7:], var_weights=weights[7:])
    with np.errstate(all="raise"):
        likelihood = Likelihood(np.c_[x, level], y, weights, offset, True, family)
        found = likelihood.fit(np.arange(6))
    assert found.converged and found.rank == 7
    assert found.deviance == pytest.approx(rest.fit(tol=1e-13).deviance, abs=1e-9)


@pytest.mark.parametrize("gap", [1e-3, 1e-5, 1e-7])
@pytest.mark.parametrize("seed", range(5))
def test_separation_does_not_feed_on_the_rounding_error_of_collinear_columns(seed, gap):
    x, y, _, _ = draw(seed, POISSON, rows=40)
    y[:3] = 0
    expected = sm.GLM(y[3:], sm.add_constant(x[3:]), PEERS[POISSON]).fit().deviance
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    likelihood = Likelihood(np.c_[x, np.arange(40) < 3], y, None, None, True, POISSON)
    found = likelihood.fit(np.array([0, 1, 5])).add(np.array([2, 3, 4]))
    assert found.converged and found.deviance == pytest.approx(expected, rel=1e-13 / gap + 1e-10)


@pytest.mark.parametrize(("family", "cut"), [(BINOMIAL, 0), (BINOMIAL, -99), (POISSON, 99)])
def test_complete_separation_and_one_class_leave_no_deviance(family, cut):
    x = np.random.default_rng(3).normal(size=(2000, 3))
    with np.errstate(all="raise"):
        likelihood = Likelihood(x, 1.0 * (x.sum(axis=1) > cut), None, None, True, family)
        found = likelihood.fit(np.arange(3))
        response, weights = likelihood.loss.working(found.eta)
    assert (found.deviance, found.rank, found.converged) == (0, 4, True)
    assert likelihood.loss.deviance(found.intercept + x @ found.slopes) < 1e-9
    assert np.abs(response - found.eta).max() < 1.01 and weights.min() > 0


@both_families
def test_least_squares_on_the_working_response_gives_the_fit_and_its_errors(family):
    x, y, weights, offset = draw(4, family)
    design, likelihood = sm.add_constant(x), Likelihood(x, y, weights, offset, True, family)
    response, working = likelihood.loss.working(likelihood.fit(np.arange(5)).eta)
    found = sm.WLS(response, design, working).fit()
    expected = sm.GLM(y, design, PEERS[family], offset, var_weights=weights).fit(tol=1e-13)
    np.testing.assert_allclose(found.params, expected.params, atol=1e-9)
    np.testing.assert_allclose(found.normalized_cov_params, expected.cov_params(), atol=1e-8)


def test_rare_risky_and_separated_levels_take_few_steps(monkeypatch):
    """A first step overshoots the risky level, and plain steps gain only e on the separated one."""
    level = np.repeat([0, 1, 2], [3000, 6, 30])
    y = np.r_[np.arange(3000) < 100, np.arange(6) < 3, np.zeros(30)].astype(float)
    likelihood = Likelihood(np.eye(3)[level, 1:], y, None, None, True, BINOMIAL)
    null = likelihood.fit(np.arange(0))
    monkeypatch.setattr(newton, "MOST_STEPS", 14)
    found = null.add(np.arange(2))
    assert found.converged
    assert found.deviance == pytest.approx(6000 * stats.entropy([1, 29]) + 12 * np.log(2), abs=1e-8)


def test_rows_in_blocks_give_the_same_fit(monkeypatch):
    x, y, weights, offset = draw(6, POISSON)
    monkeypatch.setattr(quadratic, "BLOCK_CELLS", 100)
    found = Likelihood(x, y, weights, offset, True, POISSON).fit(np.arange(5))
    expected = sm.GLM(y, sm.add_constant(x), PEERS[POISSON], offset, var_weights=weights).fit()
    np.testing.assert_allclose([found.intercept, *found.slopes], expected.params, atol=1e-7)


def test_model_with_nothing_to_fit_is_its_offset():
    x, y, _, offset = draw(5, POISSON)
    found = Likelihood(x, y, None, offset, False, POISSON).fit(np.arange(0))
    assert (found.rank, found.intercept, found.converged) == (0, 0, True)
    assert found.deviance == pytest.approx(PEERS[POISSON].deviance(y, np.exp(offset)))


@given(st.integers(0, 10**6))
def test_warm_starts_end_where_cold_ones_do(seed):
    arguments, _ = awkward(seed)
    likelihood, columns = Likelihood(*arguments), np.random.default_rng(seed).permutation(11)
    with np.errstate(all="raise"):
        few, full = likelihood.fit(columns[:4]), likelihood.fit(columns)
        pairs = [(few.add(columns[4:]), full), (full.drop(columns[4:]), few)]
    for warm, cold in pairs:
        assert warm.converged and warm.rank == cold.rank
        assert warm.deviance == pytest.approx(cold.deviance, rel=1e-10, abs=1e-8)
