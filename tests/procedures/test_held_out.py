"""One confidently wrong row cannot decide a held-out error."""

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from formulaic_select.families import BINOMIAL, POISSON
from formulaic_select.procedures.held_out import row_deviances

# The training rows are separated by x, and the last row contradicts them.
DATA = pd.DataFrame({"x": [*range(-5, 0), *range(1, 6), 9, -9], "y": [0] * 5 + [1] * 7})
SPLIT = [(np.arange(10), np.arange(10, 12))]
BOUND = 2 * np.log(2 * 10 + 2)


def test_only_a_confidently_wrong_row_is_scored_at_the_least_chance():
    y, eta = np.array([1.0, 0, 1, 0, 1]), np.array([-50.0, 50, 50, -50, -3])
    expected = [BOUND, BOUND, 0, 0, 2 * np.log1p(np.exp(3))]
    np.testing.assert_allclose(row_deviances(BINOMIAL, y, eta, 10), expected, atol=1e-12)


def test_a_count_is_scored_at_the_least_rate_and_a_large_error_stays():
    y, means = np.array([3.0, 0, 1000]), np.array([1e-20, 1e-20, 1])
    expected = [2 * (3 * np.log(3 * 22) - 3 + 1 / 22), 0, 2 * (1000 * np.log(1000) - 999)]
    np.testing.assert_allclose(row_deviances(POISSON, y, np.log(means), 10), expected, atol=1e-12)


@pytest.mark.parametrize("shrink", [fs.ridge, fs.lasso])
def test_tuning_bounds_the_loss(shrink):
    curve = shrink("y ~ x", DATA, family="binomial", penalty=[1e-6, 1e6], cv=SPLIT).curve
    np.testing.assert_allclose(curve["deviance"], [BOUND / 2, 2 * np.log(2)], rtol=1e-4)


def test_a_search_by_held_out_error_bounds_the_loss():
    found = fs.backward("y ~ x", DATA, family="binomial", criterion="cv", cv=SPLIT)
    np.testing.assert_allclose(found.path["criterion"], [BOUND / 2, 2 * np.log(2)], rtol=1e-6)
