import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from formulaic_select.families import BINOMIAL, POISSON
from formulaic_select.likelihood.loss import Loss
from formulaic_select.likelihood.optimum import Likelihood
from formulaic_select.likelihood.ridge_path import GlmRidgePath
from tests.likelihood.driver import draw

both_families = pytest.mark.parametrize("family", [BINOMIAL, POISSON], ids=lambda f: f.name)


def etas(found, x, offset):
    return found.intercepts[:, None] + found.slopes.T @ x.T + (0 if offset is None else offset)


def deviations(x, weights):
    return np.sqrt(np.average((x - np.average(x, 0, weights)) ** 2, 0, weights))


@both_families
@pytest.mark.parametrize("columns", [5, 70])
@pytest.mark.parametrize(("intercept", "standardize"), [(True, True), (True, False), (False, True)])
def test_coefficients_are_those_of_scikit_learn(family, columns, intercept, standardize):
    x, y, weights, _ = draw(0, family, 50, columns)
    x, penalties = (x + 1) * np.linspace(0.5, 3, columns), np.array([7.0, 0.1, 300.0])
    scales = deviations(x, weights) if standardize else 1
    path = GlmRidgePath(Likelihood(x, y, weights, None, intercept, family), standardize)
    found = path.fits(penalties, tight=True)
    options = {"fit_intercept": intercept, "solver": "newton-cholesky", "tol": 1e-12}
    assert found.converged
    for place, penalty in enumerate(penalties):
        if family is BINOMIAL:
            peer = LogisticRegression(C=1 / penalty, **options)
        else:
            peer = PoissonRegressor(alpha=penalty / weights.sum(), **options)
        peer.fit(x / scales, y, weights)
        np.testing.assert_allclose(found.slopes[:, place] * scales, peer.coef_.ravel(), atol=1e-6)
        np.testing.assert_allclose(found.intercepts[place], peer.intercept_, atol=1e-6)


@both_families
def test_with_an_offset_the_score_is_zero_and_the_freedom_is_the_hat_trace(family):
    x, y, weights, offset = draw(1, family)
    x, penalties = np.c_[x, x[:, 0], np.ones(len(y))], np.array([20.0])
    path = GlmRidgePath(Likelihood(x, y, weights, offset, True, family), standardize=False)
    found = path.fits(penalties, tight=True)
    mean, design = family.mean(etas(found, x, offset)[0]), np.c_[np.ones(len(y)), x]
    scores = design.T @ (weights * (y - mean))
    np.testing.assert_allclose(scores, [0, *20 * found.slopes[:, 0]], atol=1e-6)
    products = design.T * (weights * family.variance(mean)) @ design
    trace = np.trace(np.linalg.solve(products + np.diag([0] + [20] * 7), products))
    assert path.degrees_of_freedom(20, found.intercepts[0], found.slopes[:, 0]) == pytest.approx(
        trace - 1
    )


@both_families
@pytest.mark.parametrize("columns", [8, 150])
def test_grid_brackets_the_best_penalty_and_a_rough_path_finds_it(family, columns):
    x, y, _, _ = draw(2, family, 2100, columns)
    path = GlmRidgePath(Likelihood(x[:100], y[:100], None, None, True, family), standardize=True)
    grid, test = np.geomspace(*path.limits(), 30), Loss.of(y[100:], None, None, family)
    exact, rough = path.fits(grid, tight=True), path.fits(grid, tight=False)
    errors = [test.deviance(etas(found, x[100:], None)) for found in (exact, rough)]
    np.testing.assert_allclose(*errors, rtol=5e-3)
    assert errors[0][errors[1].argmin()] == pytest.approx(errors[0].min(), rel=1e-4)
    assert 0 < errors[0].argmin() < len(grid) - 1
    freedom = np.array([*map(path.degrees_of_freedom, grid, exact.intercepts, exact.slopes.T)])
    assert (np.diff(freedom) < 0).all() and freedom[-1] < 0.1


@both_families
@pytest.mark.parametrize("spread", [0, 1])
def test_one_class_gets_no_slopes(family, spread):
    x = spread * draw(3, family)[0]
    with np.errstate(all="raise"):
        path = GlmRidgePath(
            Likelihood(x, np.zeros(len(x)), None, None, True, family), standardize=True
        )
        found = path.fits(np.geomspace(*path.limits(), 30), tight=True)
    assert found.converged and np.abs(found.slopes).max() < 1e-9
    assert (family.mean(found.intercepts) < 1e-9).all()
