import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulaic_select.families import BINOMIAL, FAMILIES, POISSON
from formulaic_select.likelihood import newton
from formulaic_select.likelihood.lasso_path import GlmLassoPath
from formulaic_select.likelihood.optimum import Likelihood
from tests.lasso_checks import COLUMNS, assert_optimal, awkward_columns, glmnet_cases, inputs
from tests.likelihood.driver import draw

pytestmark = pytest.mark.filterwarnings("error")


def path_of(*arguments):
    *rows, standardize, l1_ratio = arguments
    return GlmLassoPath(Likelihood(*rows), standardize, l1_ratio)


@pytest.mark.parametrize("case", glmnet_cases("binomial", "poisson"))
def test_fit_and_grid_are_glmnets(case, mtcars):
    options = case.intercept, FAMILIES[case.family], case.standardize, case.l1_ratio
    path = path_of(*inputs(case, mtcars), *options)
    fits = path.fits(np.array([case.penalty]), tight=True)
    expected = case[["constant", *COLUMNS]].to_numpy(float)
    np.testing.assert_allclose(np.r_[fits.intercepts, fits.slopes[:, 0]], expected, rtol=1e-6)
    assert fits.converged and path.grid()[99] == pytest.approx(case.top)


@given(
    st.integers(0, 10**6),
    st.sampled_from([(80, 5), (16, 12), (16, 50)]),
    st.sampled_from([BINOMIAL, POISSON]),
    st.sampled_from([1.0, 0.5]),
)
def test_fits_are_optimal_even_under_separation(seed, shape, family, l1_ratio):
    random = np.random.default_rng(seed)
    x, signal = awkward_columns(random, shape)
    signal = (signal - signal.mean()) / signal.std()
    if family is BINOMIAL:
        y = 1.0 * (signal + random.choice([0, 0.3]) * random.normal(size=len(x)) > 0)
    else:
        y = 1.0 * random.poisson(np.exp(signal + random.choice([0, 8])))
    weights, offset = random.uniform(0.1, 5, len(x)), random.normal(size=len(x))
    with np.errstate(all="raise"):
        path = path_of(x, y, weights, offset, True, family, True, l1_ratio)
        penalties = path.grid()[[40, 0, -1, 90]]
        fits = path.fits(penalties, tight=True)
    assert fits.converged and not fits.slopes[:, 2].any()
    for penalty, intercept, slopes in zip(penalties, fits.intercepts, fits.slopes.T, strict=True):
        residuals = y - family.mean(offset + intercept + x @ slopes)
        assert abs(np.average(residuals, weights=weights)) < 1e-7 * y.mean()
        assert_optimal(x, residuals, weights, slopes, penalty, l1_ratio)


@pytest.mark.parametrize(("family", "response"), [(BINOMIAL, "am"), (POISSON, "carb")])
def test_loose_path_is_close_to_the_tight_one(family, response, mtcars):
    x, y = mtcars[COLUMNS].to_numpy(float), mtcars[response].to_numpy(float)
    path = path_of(x, y, None, None, True, family, True, 1.0)
    fits = [path.fits(path.grid(), tight) for tight in (False, True)]
    loose, tight = (family.mean(fit.intercepts + x @ fit.slopes) for fit in fits)
    np.testing.assert_allclose(loose, tight, atol=0.03 * y.std())


@pytest.mark.parametrize(("family", "value"), [(BINOMIAL, 0), (BINOMIAL, 1), (POISSON, 0)])
def test_response_that_never_varies_is_predicted(family, value):
    path = path_of(np.eye(9, 3), np.full(9, 1.0 * value), None, None, True, family, True, 1)
    fits = path.fits(np.array([0.01]), tight=True)
    assert not fits.slopes.any() and np.isfinite(fits.intercepts).all()
    assert family.mean(fits.intercepts) == pytest.approx(value, abs=1e-9)


def test_the_straight_end_of_a_loose_path_takes_one_fit(monkeypatch):
    x, y, _, _ = draw(0, BINOMIAL, 200, 3)
    path, fit, fitted = path_of(x, y, None, None, True, BINOMIAL, True, 1.0), GlmLassoPath._fit, []
    monkeypatch.setattr(path, "_fit", lambda *at, tight: fitted.append(at) or fit(path, *at, tight))
    loose = path.fits(path.grid(), tight=False)
    assert len(fitted) < len(path.grid()) / 2
    np.testing.assert_allclose(loose.slopes, path.fits(path.grid(), tight=True).slopes, atol=0.01)


def test_fit_that_is_cut_short_says_so(mtcars, monkeypatch):
    monkeypatch.setattr(newton, "MOST_STEPS", 2)
    x, y = mtcars[COLUMNS].to_numpy(float), mtcars.am.to_numpy(float)
    path = path_of(x, y, None, None, True, BINOMIAL, True, 1.0)
    assert not path.fits(np.array([0.001]), tight=True).converged
