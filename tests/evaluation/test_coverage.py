"""Among the runs that select a useless column, only adjusted intervals keep their level."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

import formulaic_select as fs
from tests.helpers import simulated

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


def test_double_selection_covers_the_kept_term_and_claims_nothing_of_the_controls():
    study = fs.selection_study(
        coefficients=[0.5, 0.2], correlation=0.9, keep="x1", runs=60, criterion="bic"
    )
    covers = study.coefficients.covers_true
    assert covers["double_selection", "x1"] > 0.88 and covers["forward", "x1"] < 0.75
    assert covers.isna()["double_selection", "x2"]


@pytest.mark.filterwarnings("ignore:Perfect separation")  # the target is fitted without noise
def test_a_logistic_search_of_few_rows_keeps_its_level():
    """Here the quadratic image often chooses otherwise than the search."""
    hits, one_sided = [], []
    for seed in range(60):
        data = simulated(seed, 100, [1, 1, 1, 0, 0, 0, 0, 0], shared=0.3, noise=0)
        chances = special.expit(data.y)
        data["y"] = np.random.default_rng(seed + 99).binomial(1, chances)
        table = fs.backward("y ~ .", data, family="binomial").inference()[1:]
        columns = sm.add_constant(data[table.index])
        target = sm.GLM(chances, columns, sm.families.Binomial()).fit().params[1:]
        hits += list(target.between(table.lower, table.upper))
        one_sided += list((table.estimate == table.lower) | (table.estimate == table.upper))
    assert np.mean(hits) >= 0.95 and np.mean(one_sided) < 0.06
