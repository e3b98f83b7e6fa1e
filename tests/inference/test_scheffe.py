"""A search with too many paths to follow falls back on Scheffé's bound, at a tenth of the rate."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import formulaic_select as fs
from tests.helpers import simulated

SHARE = 0.1
DATA = simulated(0, 300, np.linspace(0.3, 0.8, 32))


@pytest.fixture(scope="module")
def found():
    return fs.forward("y ~ .", DATA, vcov="ordinary")


@pytest.fixture(scope="module")
def full():
    """The search keeps every term, so this is its model too."""
    return sm.OLS(DATA.y, DATA.drop(columns="y").assign(Intercept=1.0)).fit()


def test_p_values_are_at_most_scheffes_and_often_equal_to_them(found, full):
    rank = len(full.params)
    bound = stats.f.sf(full.tvalues**2 / rank, rank, full.df_resid) / SHARE
    ratios = found.inference().p_value[full.params.index] / bound
    assert ratios.max() == pytest.approx(1) and np.isclose(ratios, 1).sum() > 10


def test_intervals_lie_within_scheffes_and_often_end_there(found, full):
    rank, table = len(full.params), found.inference()
    radius = np.sqrt(rank * stats.f.isf(SHARE * 0.05, rank, full.df_resid)) * full.bse
    for distance in full.params - table.lower, table.upper - full.params:
        ratios = distance / radius
        assert ratios.max() == pytest.approx(1) and np.isclose(ratios, 1).sum() > 10


def test_a_p_value_is_small_where_the_interval_leaves_out_zero(found):
    table = found.inference()
    excludes_zero = (table.lower > 0) | (table.upper < 0)
    assert excludes_zero.tolist() == (table.p_value < 0.05).tolist()
    assert set(excludes_zero) == {True, False}
