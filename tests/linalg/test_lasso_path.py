import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formulaic_select.linalg.elastic_net import TIGHT, solve
from formulaic_select.linalg.exact_net import solve_exactly
from formulaic_select.linalg.lasso_path import LassoPath
from formulaic_select.linalg.summarizing import summarize
from tests.helpers import ROOT, arrays, simulated
from tests.lasso_checks import COLUMNS, assert_optimal, awkward_columns, glmnet_cases, inputs

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("case", glmnet_cases("gaussian"))
def test_fit_and_grid_are_glmnets(case, mtcars):
    x, y, weights, offset = inputs(case, mtcars)
    summary = summarize(x, y - offset, weights)
    path = LassoPath.of(summary, case.intercept, case.standardize, case.l1_ratio)
    slopes = path.fits(np.array([case.penalty]), tight=True).slopes[:, 0]
    expected = case[["constant"] * case.intercept + COLUMNS].to_numpy(float)
    np.testing.assert_allclose(summary.with_intercept(slopes, case.intercept), expected, rtol=1e-6)
    np.testing.assert_allclose(path.grid()[[0, 99]], [1e-4 * case.top, case.top], rtol=1e-6)


def test_collinear_spectra_give_glmnets_slopes():
    meat = pd.read_csv(ROOT / "datasets/tecator.csv")
    answers = pd.read_csv(ROOT / "tests/reference/lasso_tecator.csv", index_col="penalty")
    summary = summarize(meat[answers.columns].to_numpy(), meat.fat.to_numpy(), None)
    slopes = (
        LassoPath.of(summary, True, True, 1.0).fits(answers.index.to_numpy(), tight=True).slopes
    )
    np.testing.assert_allclose(slopes.T, answers, rtol=1e-5)


@given(
    st.integers(0, 10**6),
    st.sampled_from([(60, 5), (14, 12), (12, 60)]),
    st.sampled_from([1.0, 0.5, 0.05]),
)
def test_slopes_are_optimal_in_the_order_given(seed, shape, l1_ratio):
    random = np.random.default_rng(seed)
    x, signal = awkward_columns(random, shape)
    y = signal + random.choice([0, 1]) * random.normal(size=len(x))
    weights = random.uniform(0.1, 5, len(x))
    path = LassoPath.of(summary := summarize(x, y, weights), True, True, l1_ratio)
    penalties = path.grid()[[40, 0, -1, 90]]
    with np.errstate(all="raise"):
        tight, loose = (
            path.fits(penalties, tight=True).slopes,
            path.fits(penalties, tight=False).slopes,
        )
    assert not tight[:, 2].any() and path.fits(penalties, tight=True).converged
    for penalty, slopes in zip(penalties, tight.T, strict=True):
        residuals = y - summary.with_intercept(slopes, True)[0] - x @ slopes
        assert_optimal(x, residuals, weights, slopes, penalty, l1_ratio)
    assert (x @ (tight - loose)).std(axis=0).max() < 0.02 * y.std()


@pytest.mark.parametrize(("intercept", "mean"), [(True, 1e4), (False, 1e4), (False, 1e6)])
def test_an_elastic_net_of_many_columns_a_row_is_optimal_without_their_square(intercept, mean):
    x, y = arrays(simulated(0, 20, np.ones(3000), shared=0.3))
    x = x + mean * (np.arange(3000) == 0)
    path, penalty = LassoPath.of(summary := summarize(x, y, None), intercept, True, 0.01), 10.0
    tracemalloc.start()
    slopes = path.fits(np.array([penalty]), tight=True).slopes[:, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.count_nonzero(slopes) ** 2
    residuals = y - intercept * summary.with_intercept(slopes, True)[0] - x @ slopes
    assert_optimal(x, residuals, np.ones(20), slopes, penalty, 0.01)


@given(st.integers(0, 10**6), st.integers(0, 8), st.sampled_from([0.5, 0.01]))
def test_a_wide_elastic_net_is_the_exact_one_whatever_the_columns_lengths(seed, long, l1_ratio):
    random = np.random.default_rng(seed)
    columns, target = random.normal(size=(10, 80)), random.normal(size=10)
    columns[:, :long] *= 10 ** random.uniform(3, 7, long)
    lengths = np.linalg.norm(columns, axis=0)
    expected = solve_exactly(columns, target, 0.1, l1_ratio, np.zeros(80))
    found = solve(columns, target, 0.1, l1_ratio, TIGHT, np.zeros(80))
    np.testing.assert_allclose(found * lengths, expected * lengths, atol=1e-6)


def test_a_net_that_rounding_error_keeps_from_its_optimum_says_so():
    verdicts = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        x, y = random.normal(size=(10, 200)), random.normal(size=10)
        path = LassoPath.of(
            summarize(x + 1e8 * random.uniform(0.5, 2, 200), y, None), False, False, 0.5
        )
        fits = path.fits(np.array([0.1]), tight=True)
        expected = solve_exactly(path.columns, path.target, 0.1, 0.5, np.zeros(200))
        assert fits.converged == np.allclose(fits.slopes[:, 0], expected, atol=1e-4)
        verdicts.append(fits.converged)
    assert not all(verdicts)


@given(st.integers(0, 10**6), st.sampled_from([20, 100, 200]), st.sampled_from([1e-2, 1e-4]))
def test_a_wide_net_of_many_columns_far_from_zero_is_the_exact_one(seed, far, l1_ratio):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(10, 200)), random.normal(size=10)
    x[:, :far] += 1e5 * random.uniform(0.5, 2, far)  # a million costs digits, as the docs say
    path = LassoPath.of(summarize(x, y, None), False, False, l1_ratio)
    expected = solve_exactly(path.columns, path.target, 0.1, l1_ratio, np.zeros(200))
    np.testing.assert_allclose(path.fits(np.array([0.1]), True).slopes[:, 0], expected, atol=1e-5)


def test_no_penalty_is_least_squares_and_a_great_one_leaves_no_slope():
    x, y = arrays(simulated(0, 50, [1, 0, -2], shared=0.5))
    path = LassoPath.of(summarize(x, y, None), True, True, 1.0)
    expected = np.linalg.lstsq(np.c_[np.ones(50), x], y, rcond=None)[0][1:]
    slopes = path.fits(np.array([0.0, 100.0]), tight=False).slopes
    np.testing.assert_allclose(slopes, np.c_[expected, np.zeros(3)])


@pytest.mark.parametrize(
    ("x", "y"),
    [(np.ones((5, 2)), np.arange(5.0)), (np.eye(5, 2), np.ones(5)), (np.eye(5, 0), np.arange(5.0))],
)
def test_nothing_to_explain_or_to_explain_it_with(x, y):
    path = LassoPath.of(summarize(x, y, None), True, True, 1.0)
    np.testing.assert_array_equal(
        path.fits(path.grid(), tight=True).slopes, np.zeros((x.shape[1], 1))
    )


def test_global_random_state_is_left_alone():
    path = LassoPath.of(summarize(*arrays(simulated(0, 50, [1, 0])), None), True, True, 1.0)
    before = np.random.get_state()[2]  # noqa: NPY002
    path.fits(path.grid(), tight=False)
    assert np.random.get_state()[2] == before  # noqa: NPY002
