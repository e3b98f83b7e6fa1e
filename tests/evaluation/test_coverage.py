"""Among the runs that select a useless column, only adjusted intervals keep their level."""

import pytest
from scipy import stats

import formulaic_select as fs

USELESS = ["x1", "x2", "x3", "x4"]


@pytest.fixture(scope="module")
def study():
    return fs.selection_study(coefficients=[0, 0, 0, 0, 1], rows=100, runs=120, criterion="bic")


def pooled(table, rate):
    return (table[rate] * table.selected).sum() / table.selected.sum()


@pytest.mark.parametrize("search", ["forward", "backward"])
@pytest.mark.parametrize("target", ["covers_true", "covers_own"])
def test_adjusted_intervals_cover_where_naive_ones_do_not(study, search, target):
    table = study.coefficients.loc[search].loc[USELESS]
    # BIC admits a column at |t| > 2.1, where its naive interval has already left zero.
    assert pooled(table, f"{target}_naive") < 0.4
    assert pooled(table, target) > 0.8


def test_a_fixed_model_needs_no_adjustment(study):
    table = study.coefficients.loc["full"]
    low, high = stats.binom.interval(0.999, 120, 0.95)
    assert (120 * table.covers_true).round().between(low, high).all()
